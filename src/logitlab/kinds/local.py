"""Locally weighted regression: for each query, a line fitted with weights exp(−‖x − q‖²/(2τ²)).

Weights are taken relative to the nearest row's, so that they cannot all underflow, and the line is
measured from that row, so that a distant neighbour's tiny weight still sets the slope exactly.
"""

from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.linalg import lstsq

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.diagnosis.explain import column_findings
from logitlab.core.kernels.neighbours import local_moments
from logitlab.core.penalty import Strength
from logitlab.core.threads import in_threads, numerics
from logitlab.errors import InputError
from logitlab.kinds.base import Fitted, Kind
from logitlab.kinds.parameters import Neighbourhood, Parameters
from logitlab.kinds.training import Training
from logitlab.verify.outcome import Outcome
from logitlab.verify.verdict import Verdict
lazy from logitlab.verify.local import judge_local

MOST_COLUMNS = 500
_QUERIES_PER_TASK = 64
_WELL_CONDITIONED = 1e-5  # the least eigenvalue at which the normal equations keep 11 digits


class Local(Kind):
    seeks_optimum = False

    def fit_path(self, training: Training, strengths: list[Strength], seed: int) -> list[Fitted]:
        ((response, _),), (strength,) = self.responses(training), strengths
        problem, blocks = self.problem(training, response, strength), training.blocks
        assert isinstance(blocks, LocalBlocks), "local regression needs the rows at hand"
        if blocks.width > MOST_COLUMNS:
            raise InputError(
                f"'kind: local' takes up to {MOST_COLUMNS} terms, not {blocks.width:,}."
            )
        every = Block(blocks.rows)
        X, y, weights = (np.array(part, float) for part in (dense(every.X), every.y, every.weights))
        scale, columns = problem.penalty.scale[1:], problem.whitening.columns
        rows = Neighbourhood(X, y, weights, scale, columns, self.settings.tau, strength.l2)
        parameters = Parameters(problem.design.anchor, np.zeros((0, len(columns))), rows)
        return [Fitted(parameters, [], column_findings(problem, training.terms))]

    def check(
        self, training: Training, parameters: Parameters, outcomes: list[Outcome], queries: Matrix
    ) -> list[Verdict]:
        assert parameters.neighbourhood
        design, columns = training.design(self.settings.intercept), parameters.neighbourhood.columns
        ours = self.scores(parameters, queries)[:, 0]
        return [judge_local(design, self.settings, columns, dense(queries), ours)]

    def vector_count(self, classes: list[Any]) -> int | None:
        return None if classes else 0

    def scores(self, parameters: Parameters, X: Matrix) -> Array:
        assert parameters.neighbourhood
        return _Lines(**vars(parameters.neighbourhood)).predict(X)[:, None]


class _Lines(Neighbourhood):
    def predict(self, X: Matrix) -> Array:
        queries = np.ascontiguousarray(dense(X), float)
        if not np.isfinite(queries).all():
            return np.where(np.isfinite(queries).all(axis=1), 0.0, np.nan)
        tasks = np.array_split(queries, len(queries) // _QUERIES_PER_TASK + 1)
        with numerics():
            return np.concatenate(list(in_threads(self._predict, tasks)))

    @cached_property
    def _table(self) -> Array:
        """A row for each column of X, then one for y."""
        return np.vstack([self.X.T, self.y]).astype(float, order="C")

    def _predict(self, queries: Array) -> Array:
        has_intercept, reach = bool(self.columns[0]), self.scale * self.tau
        nearest, sums = local_moments(self._table, self.weights, queries, 1 / reach, has_intercept)
        origins = self._table[:, nearest].T * has_intercept
        rows = np.column_stack([np.ones(len(queries)), queries - origins[:, :-1]])[:, self.columns]
        used = np.flatnonzero(self.columns)
        gram = sums[:, used][:, :, used] + sums[:, :1, :1] * np.diag(self._ridge)
        sizes = np.sqrt(np.einsum("qii->qi", gram))
        is_easy = sizes.min(axis=1) > 1e-130
        sizes[~is_easy] = 1
        gram /= sizes[:, :, None] * sizes[:, None, :]
        is_easy &= np.linalg.eigvalsh(gram)[:, 0] > _WELL_CONDITIONED
        lines = np.empty_like(rows)
        right = (sums[:, used, -1] / sizes)[is_easy, :, None]
        lines[is_easy] = np.linalg.solve(gram[is_easy], right)[..., 0] / sizes[is_easy]
        for q in np.flatnonzero(~is_easy):
            lines[q] = self._line_by_qr(queries[q], origins[q])
        return origins[:, -1] + (rows * lines).sum(axis=1)

    @property
    def _ridge(self) -> Array:
        return np.append(0, self.l2 * self.scale**2)[self.columns]

    def _line_by_qr(self, query: Array, origin: Array) -> Array:
        """Pivoted QR, heaviest row first. A slope that the neighbours leave open stays zero."""
        distances = (((self.X - query) / (self.scale * self.tau)) ** 2).sum(axis=1)
        roots = np.sqrt(self.weights) * np.exp((distances.min() - distances) / 4)
        order = np.argsort(-roots, kind="stable")[: np.count_nonzero(roots)]
        rows = np.column_stack([np.ones(len(order)), self._table.T[order] - origin])
        rows *= roots[order, None]
        penalty = np.diag(np.sqrt(self._ridge * (roots @ roots)))
        left = np.vstack([rows[:, :-1][:, self.columns], penalty])
        sizes = np.abs(left).max(axis=0)
        sizes[sizes < 1e-290] = np.inf
        right = np.append(rows[:, -1], np.zeros(len(penalty)))
        return lstsq(left / sizes, right, cond=1e-12, lapack_driver="gelsy")[0] / sizes
