"""An ordinal problem and its estimate, with a vector for each cut and the same slopes in all."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix, side_by_side
from logitlab.core.blocks import Block
from logitlab.core.diagnosis.culprits import Ranges
from logitlab.core.diagnosis.existence import Existence
from logitlab.core.diagnosis.explain import Names, separation_finding, wide_finding
from logitlab.core.diagnosis.separation import Separation
from logitlab.core.hessian import Factored
from logitlab.core.problem import Point, Problem
from logitlab.core.result import Covariance, Estimate
from logitlab.core.rows import Rows
from logitlab.errors import Finding, listing
from logitlab.kinds.ordinal.doubled import Doubled, as_vectors, doubled


class OrdinalProblem(Problem):
    """On the rows as they are. Solvers are given its `doubled` form."""

    @cached_property
    def doubled(self) -> Doubled:
        return doubled(self)

    @cached_property
    def size(self) -> int:
        return self.whitening.size + len(self.moving) - 1

    def at(self, theta: Array) -> Point:
        """Its gradient is the loss's, in each vector apart."""
        loss, gradient = self.mean_loss(theta)
        return Point(theta, loss + self.penalty.value(theta[:1]), gradient)

    def start(self) -> Array:
        return as_vectors(self.doubled.start(), len(self.moving))


@dataclass(frozen=True)
class OrdinalEstimate(Estimate):
    doubled: Estimate

    @classmethod
    def of(cls, problem: Problem, doubled: Estimate, names: Names) -> OrdinalEstimate:
        cuts, solution = len(problem.moving), doubled.solution
        trace = replace(solution.trace, path=[as_vectors(x, cuts) for x in solution.trace.path])
        theta = as_vectors(solution.theta, cuts)
        solution = replace(solution, theta=theta, trace=trace, last=problem.at(theta))
        return cls(problem, solution, _existence(problem, doubled, names), doubled)

    @property
    def distance(self) -> float:
        return self.doubled.distance

    @cached_property
    def information(self) -> Factored:
        """The observed one, as the curvature of a logistic row does not depend on its label."""
        return self.doubled.information

    @cached_property
    def summed_loss(self) -> float:
        problem = self.problem
        return self.n * problem.on(problem.response.counted).mean_loss(self.solution.theta)[0]

    def covariance_from(self, root: Array) -> Covariance:
        return Covariance(_in_original_units(self.problem, self.doubled.covariance_from(root).root))

    def row_information(self, block: Block) -> Array:
        """Roughly, as the vectors share their slopes."""
        odds = np.exp(-np.abs(self.problem.scores(block, self.limit)))
        return np.tile(block.weights * (odds / (1 + odds) ** 2).sum(axis=0), (len(odds), 1))

    def row_gradients(self, block: Block, factors: Array) -> Matrix:
        problem = self.problem
        slopes = problem.family.derivatives(problem.scores(block, self.limit), block.y)[0].T
        shared = block.matrix_from(problem.design.anchor) * slopes.sum(axis=1)[:, None]
        gradients = Rows(side_by_side([slopes, shared]), block.y)
        return self.information.problem.whitening.rows(Block(gradients), factors)

    def __getstate__(self) -> dict[str, Any]:
        """A copy that has left the rows behind keeps no doubled ones."""
        return vars(self) | ({} if self.problem else {"doubled": None})


def _in_original_units(problem: Problem, changes: Array) -> Array:
    """Changes of the doubled coefficients, along a last axis, as those of each vector's."""
    vectors = as_vectors(changes, len(problem.moving))
    vectors[:, 0] -= problem.design.anchor @ vectors[0, 1:]
    return vectors


def _existence(problem: Problem, doubled: Estimate, names: Names) -> Existence:
    existence, cuts, anchor = doubled.existence, len(problem.moving), problem.design.anchor
    if not (found := existence.separation):
        return existence
    infinite = as_vectors(found.infinite, cuts)
    if found.directions is None:
        infinite[:, 0] |= infinite[0, 1:] @ (anchor != 0)
    else:
        steps = (doubled.problem.whitening.step(found.directions) * found.infinite).T[None]
        parts = np.abs(as_vectors(steps, cuts))
        sizes = np.linalg.norm(parts[:, 0] + np.abs(anchor) @ parts[0, 1:], axis=1)
        infinite[:, 0] = (
            np.linalg.norm(_in_original_units(problem, steps)[:, 0], axis=1) > 1e-7 * sizes
        )
    limit = None if found.limit is None else as_vectors(found.limit, cuts)
    separation = Separation(infinite, found.is_complete, limit)
    if problem.penalty:
        names = replace(names, remedy="take such terms out of 'unpenalised'")
    findings = [
        wide_finding(problem.design) if x.kind == "wide" else _finding(problem, separation, names)
        for x in existence.findings
    ]
    return Existence(False, separation, findings)


def _finding(problem: Problem, separation: Separation, names: Names) -> Finding:
    """A level may lack some labels. Its odds ratio is infinite if it has only an outermost one."""
    by_label = replace(problem, moving=np.ones(len(problem.moving) + 1, bool))
    ranges, levels = Ranges(by_label), list[str]()
    for factor in names.factors:
        occurs = ranges.labels_by_level(factor)
        is_extreme = (occurs.sum(axis=1) == 1) & (occurs[:, 0] | occurs[:, -1])
        terms = [factor.reference, *(names.terms[j] for j in factor.positions)]
        if separation.infinite[0, 1:][factor.positions].any():
            levels += compress(terms, is_extreme)
    general = separation_finding(by_label, separation, replace(names, factors=[]))
    if separation.is_complete or not levels:
        return general
    message = (
        f"Quasi-complete separation: only the lowest or only the highest label occurs at "
        f"{listing(levels)}. For finite estimates {names.remedy}."
    )
    return Finding("separation", list(dict.fromkeys([*levels, *general.terms])), message)
