"""Whether an objective has a finite minimum."""

from dataclasses import dataclass, field

import numpy as np

from logitlab.arrays import Array
from logitlab.core.diagnosis.culprits import Ranges
from logitlab.core.diagnosis.explain import Names, absent_finding, separation_finding, wide_finding
from logitlab.core.diagnosis.separation import (
    Separation,
    find_separation,
    has_suspects,
    separates_completely,
)
from logitlab.core.problem import Problem
from logitlab.core.solvers.loop import Solution
from logitlab.errors import Finding
from logitlab.limits import MAX_HESSIAN_SIDE


@dataclass(frozen=True)
class Existence:
    exists: bool | None  # None: it could not be decided
    separation: Separation | None = None
    findings: list[Finding] = field(default_factory=list)


def evident_existence(objective: Problem) -> Existence | None:
    """The answer, where it needs no fit."""
    if objective.may_be_infinite or _absent_labels(objective).any():
        return None
    return (
        _wide(objective)
        if objective.design.is_wide and not objective.is_penalised
        else Existence(True)
    )


def existence_after(objective: Problem, newton: Solution, names: Names) -> Existence:
    """The answer, given where a second-order solver stopped."""
    if newton.proved_finite:
        return Existence(True)
    if objective.is_penalised:
        return _infinite_intercepts(objective, newton.theta, names)
    separation: Separation | None
    if separates_completely(objective, newton.theta):
        separation = Separation(objective.free, is_complete=True)
    elif objective.design.is_wide:
        return _wide(objective)
    elif objective.can_be_factored:
        separation = find_separation(objective, newton.theta)
    elif len(columns := Ranges(objective).one_sided_columns()):
        separation = Separation(
            objective.free & np.isin(np.arange(len(names.terms) + 1), columns + 1)
        )
    elif newton.stop_reason == "converged" and not has_suspects(objective, newton.theta, 1e-9):
        separation = None  # some separated row would have less than distance² left
    else:
        message = (
            f"With over {MAX_HESSIAN_SIDE:,} coefficients and some rows fitted perfectly, it is "
            "undecided whether the estimate is finite. With 'l2' above 0 it always is."
        )
        return Existence(None, None, [Finding("undecided", [], message)])
    if separation is None:
        return Existence(True)
    findings = [wide_finding(objective.design)] if objective.design.is_wide else []
    return Existence(
        False, separation, [*findings, separation_finding(objective, separation, names)]
    )


def _wide(objective: Problem) -> Existence:
    return Existence(False, Separation(objective.free), [wide_finding(objective.design)])


def _absent_labels(objective: Problem) -> Array:
    """By vector: whether its label never occurs, so that not even a penalty holds its intercept."""
    if not (objective.is_penalised and objective.design.intercept and objective.family.safe_step):
        return np.zeros(1, bool)
    if (labels := len(objective.moving)) == 1:
        return objective.target_moments[:1] == 0
    return objective.blocks.total(lambda b: np.bincount(b.y.astype(int), minlength=labels)) == 0


def _infinite_intercepts(objective: Problem, theta: Array, names: Names) -> Existence:
    absent, infinite = _absent_labels(objective), np.zeros_like(objective.free)
    is_pinned = (~objective.moving & ~absent).any()  # else the other intercepts rise as those fall
    infinite[:, 0] = absent if is_pinned else objective.moving
    labels = [
        name
        for name, gone in zip(names.classes or [names.subject], absent, strict=True)
        if gone and name
    ]
    return Existence(False, Separation(infinite, limit=theta), [absent_finding(labels)])
