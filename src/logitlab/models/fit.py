"""The result of `logitlab.fit`: a model, how it was reached, and what can be said of it."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.config.settings import Settings
from logitlab.core.blocks import LocalBlocks, serial_blas
from logitlab.core.diagnosis.culprits import Factor
from logitlab.core.diagnosis.explain import wide_finding
from logitlab.core.problem import Point, Problem
from logitlab.core.trace import Trace
from logitlab.errors import Finding, InputError, listing
from logitlab.kinds.base import Estimate, objective_for, train
from logitlab.kinds.local import MOST_COLUMNS, Neighbourhood, dense
from logitlab.kinds.training import Training
from logitlab.limits import MAX_HESSIAN_SIDE
from logitlab.models.model import Model, in_original_units
from logitlab.models.saved import save_model

FINISHED = ("converged", "solved")


@dataclass(repr=False)
class Fit:
    model: Model
    pieces: list[Estimate]
    findings: list[Finding]
    factors: list[Factor]
    obstacle: str  # why the rows give no standard errors, if that is so
    witness: Point | None  # of the first objective: it comes out the same while the rows do

    @property
    def coef(self) -> Array:
        """Slopes in original units: shape (d,), or (K, d) with one vector per class."""
        return self._per_class(self.model.coefficients[:, 1:])

    @property
    def intercept(self) -> Any:
        return self._per_class(self.model.coefficients[:, 0])

    @property
    def classes(self) -> list[Any]:
        return self.model.classes

    @property
    def stop_reason(self) -> str:
        """converged, solved, max_iter, stalled, diverged or ill_conditioned."""
        reasons = [piece.solution.stop_reason for piece in self.pieces] or ["solved"]
        return next((reason for reason in reasons if reason not in FINISHED), reasons[0])

    @property
    def iterations(self) -> int:
        return max((piece.solution.iterations for piece in self.pieces), default=0)

    @property
    def has_estimate(self) -> bool:
        """False if the objective has no finite minimum."""
        infinite = any(piece.existence.exists is False for piece in self.pieces)
        return self.model.settings.is_perceptron or not infinite

    @cached_property
    def trace(self) -> Trace:
        """Over several objectives, their sum; one that has finished keeps its last entry."""
        traces, anchor = [piece.solution.trace for piece in self.pieces], self.model.anchor
        merged = Trace(sorted({iteration for trace in traces for iteration in trace.iteration}))
        for iteration in merged.iteration:
            places = [(t, np.searchsorted(t.iteration, iteration, "right") - 1) for t in traces]
            for name in ("passes", "objective", "seconds"):
                getattr(merged, name).append(sum(getattr(t, name)[i] for t, i in places))
            merged.gradient_norm.append(math.hypot(*(t.gradient_norm[i] for t, i in places)))
            if traces[0].path:
                theta = np.vstack([t.path[i] for t, i in places])
                merged.path.append(in_original_units(theta, anchor))
        return merged

    @cached_property
    def summary(self) -> str:
        """The coefficient table, with standard errors where they are valid."""
        from logitlab.models.summary import summary

        if self.pieces and not self._has_its_rows():
            raise InputError(
                "The summary needs the training rows, and X, y or the weights were changed after "
                "the fit. Read the summary first, or fit to a copy."
            )
        return summary(self)

    def predict(self, X: Any) -> Array:
        return self.model.predict(X)

    def predict_proba(self, X: Any) -> Array:
        return self.model.predict_proba(X)

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, for `logitlab.load` and `logitlab predict`."""
        save_model(self.model, Path(path))

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process or for disk keeps its summary, and not the training rows."""
        pieces = [replace(piece, objective=None) for piece in self.pieces]  # type: ignore[arg-type]
        with suppress(InputError):
            self.summary  # noqa: B018 (it is cached)
        return vars(self) | {"pieces": pieces, "witness": None}

    def __repr__(self) -> str:
        return f"<logitlab.Fit: {self.model.settings.kind}, {self.stop_reason}>"

    def __str__(self) -> str:
        return self.summary

    def _has_its_rows(self) -> bool:
        """The rows are not copied, so their owner may have edited them."""
        if self.witness is None:
            return False
        with serial_blas(), np.errstate(all="ignore"):
            again = self.pieces[0].objective.at(self.witness.theta.copy())
        now, then = (np.append(point.gradient, point.value) for point in (again, self.witness))
        return np.array_equal(now, then, equal_nan=True)

    def _per_class(self, values: Array) -> Any:
        if self.model.local:
            raise InputError("Local regression fits a line per query, so it has no coefficients.")
        return values[0] if len(values) == 1 else values


def fit_training(training: Training, settings: Settings, seed: int) -> Fit:
    with serial_blas(), np.errstate(all="ignore"):  # overflow is seen in results, and reported
        if settings.kind == "local":
            objective, pieces = objective_for(training, settings), []
            theta, local = np.zeros((0, len(objective.ridge))), _neighbourhood(objective, settings)
            witness = None
        else:
            pieces, local = train(training, settings, seed), None
            objective, theta = pieces[0].objective, np.vstack([p.solution.theta for p in pieces])
            last = pieces[0].solution.last  # without an estimate, perhaps of a penalised objective
            witness = last if pieces[0].existence.exists else objective.at(last.theta)
    anchor = objective.whitening.anchor
    model = Model(
        settings, training.terms, training.classes, anchor, theta, training.encoder, local
    )
    findings = _column_findings(objective, training.terms)
    if not settings.is_perceptron:
        causes = [finding for piece in pieces for finding in piece.existence.findings]
        findings += causes or _unexamined(objective)
        if training.obstacle and pieces and not objective.is_penalised:
            findings.append(Finding("no_errors", [], f"No standard errors: {training.obstacle}."))
    distinct = {finding.message: finding for finding in findings}
    return Fit(model, pieces, list(distinct.values()), training.factors, training.obstacle, witness)


def _neighbourhood(objective: Problem, settings: Settings) -> Neighbourhood:
    design, blocks = objective.design, objective.blocks
    assert isinstance(blocks, LocalBlocks), "local regression needs the rows at hand"
    if blocks.width > MOST_COLUMNS:
        raise InputError(f"'kind: local' takes up to {MOST_COLUMNS} terms, not {blocks.width:,}.")
    weights = np.ones(blocks.count) if blocks.weights is None else blocks.weights
    scale = design.scale if settings.standardize else np.ones(blocks.width)
    X, y, weights = (np.array(part, float) for part in (dense(blocks.X), blocks.y, weights))
    l2 = settings.penalty(design.n)
    return Neighbourhood(X, y, weights, scale, objective.whitening.columns, settings.tau, l2)


def _column_findings(objective: Problem, terms: list[str]) -> list[Finding]:
    if objective.design.is_wide:
        return [wide_finding(objective.design)]
    left_out, varies = ~objective.whitening.columns[1:], objective.design.informative[1:]
    reasons = {
        "constant in the training rows": left_out & ~varies,
        "a combination of earlier terms": left_out & varies,
    }
    named = {why: [terms[j] for j in np.flatnonzero(mask)] for why, mask in reasons.items()}
    causes = [f"{listing(names)} ({why})" for why, names in named.items() if names]
    message = f"Left out, as no coefficient can be told for: {'; '.join(causes)}."
    return (
        [Finding("aliased", [terms[j] for j in np.flatnonzero(left_out)], message)]
        if causes
        else []
    )


def _unexamined(objective: Problem) -> list[Finding]:
    if (
        objective.whitening.size <= MAX_HESSIAN_SIDE
        or objective.is_penalised
        or objective.design.is_wide
    ):
        return []
    message = (
        f"Over {MAX_HESSIAN_SIDE:,} terms are not examined for aliasing. If some repeat others, "
        "the predictions hold but the coefficients are one choice of many. With 'l2' above 0 they "
        "are unique."
    )
    return [Finding("unexamined", [], message)]
