"""Whether a problem has a finite minimum."""

from dataclasses import dataclass, field, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import label_counts
from logitlab.core.diagnosis.culprits import Ranges
from logitlab.core.diagnosis.explain import Names, absent_finding, separation_finding, wide_finding
from logitlab.core.diagnosis.separation import (
    Separation,
    find_separation,
    has_suspects,
    separates_completely,
)
from logitlab.core.problem import Problem
from logitlab.core.solvers.auto import AUTO
from logitlab.core.solvers.loop import Solution, minimise
from logitlab.errors import Finding
from logitlab.limits import MAX_HESSIAN_SIDE


@dataclass(frozen=True)
class Existence:
    exists: bool | None  # None: it could not be decided
    separation: Separation | None = None
    findings: list[Finding] = field(default_factory=list)


def evident_existence(problem: Problem, names: Names) -> Existence | None:
    """The answer, where it needs no fit of this problem."""
    if problem.penalty and _absent_labels(problem).any():
        return _infinite_intercepts(problem, names)
    if problem.penalty:
        return _of_bare_slopes(problem, names) if problem.unpenalised[1:].any() else Existence(True)
    if problem.may_be_infinite:
        is_large = not (problem.can_be_factored or problem.design.is_wide)
        return _of_single_columns(problem, names) if is_large else None
    return _wide(problem) if problem.design.is_wide else Existence(True)


def probed_existence(problem: Problem, names: Names) -> Existence:
    """The answer, by a fit of its own if need be, since a slow or capped solver cannot tell."""

    def probe() -> Existence:
        return existence_after(problem, minimise(replace(problem, passes=0), AUTO), names)

    known = evident_existence(problem, names)
    return known or problem.design.shared(("existence", problem.key, names.remedy), probe)


def existence_after(problem: Problem, newton: Solution, names: Names) -> Existence:
    """The answer for an unpenalised problem, given where a second-order solver stopped."""
    if newton.proved_finite:
        return Existence(True)
    separation: Separation | None
    if separates_completely(problem, newton.theta):
        separation = Separation(problem.free, is_complete=True)
    elif problem.design.is_wide:
        return _wide(problem)
    elif problem.can_be_factored:
        separation = find_separation(problem, newton.theta)
    elif newton.stop_reason == "converged" and not has_suspects(problem, newton.theta, 1e-9):
        separation = None  # some separated row would have less than distance² left
    else:
        message = (
            f"With over {MAX_HESSIAN_SIDE:,} coefficients and some rows fitted perfectly, it is "
            "undecided whether the estimate is finite. With 'l2' above 0 it always is."
        )
        return Existence(None, None, [Finding("undecided", [], message)])
    return _separated(problem, separation, names) if separation else Existence(True)


def _of_single_columns(problem: Problem, names: Names) -> Existence | None:
    """A level that lacks a label shows without a fit, which would be slow to run off."""
    if not len(columns := Ranges(problem).one_sided_columns()):
        return None
    separation = Separation(problem.free & np.isin(np.arange(len(names.terms) + 1), columns + 1))
    return _separated(problem, separation, names)


def with_completeness(
    existence: Existence, problem: Problem, theta: Array, names: Names
) -> Existence:
    """What single columns have shown may be only part of a complete separation."""
    if problem.penalty or problem.can_be_factored or not separates_completely(problem, theta):
        return existence
    return _separated(problem, Separation(problem.free, is_complete=True), names)


def _separated(problem: Problem, separation: Separation, names: Names) -> Existence:
    findings = [wide_finding(problem.design)] if problem.design.is_wide else []
    return Existence(False, separation, [*findings, separation_finding(problem, separation, names)])


def _of_bare_slopes(problem: Problem, names: Names) -> Existence:
    """A penalty holds all that it touches, so the rest must have an estimate by itself."""
    bare = problem.unpenalised

    def alone() -> Existence:
        remedy = "take such terms out of 'unpenalised'"
        return probed_existence(
            problem.unpenalised_part(), replace(names.only(bare[1:]), remedy=remedy)
        )

    key = (
        "unpenalised",
        problem.family,
        problem.response.key,
        bare.tobytes(),
        problem.moving.tobytes(),
    )
    if not (existence := problem.design.shared(key, alone)).separation:
        return existence
    found, infinite = existence.separation.infinite, np.zeros_like(problem.free)
    infinite[:, np.append(True, bare[1:])] = found.any(axis=0) if problem.is_symmetric else found
    return replace(existence, separation=Separation(infinite))


def _wide(problem: Problem) -> Existence:
    return Existence(False, Separation(problem.free), [wide_finding(problem.design)])


def _absent_labels(problem: Problem) -> Array:
    """By vector: whether its label never occurs, so that not even a penalty holds its intercept."""
    if not (problem.design.intercept and problem.family.safe_step):
        return np.zeros(1, bool)
    if (labels := len(problem.moving)) == 1:
        return np.array([problem.response.moments[0] == 0])
    return label_counts(problem.blocks, labels) == 0


def _infinite_intercepts(problem: Problem, names: Names) -> Existence:
    absent, infinite = _absent_labels(problem), np.zeros_like(problem.free)
    is_pinned = (~problem.moving & ~absent).any()  # else the other intercepts rise as those fall
    infinite[:, 0] = absent if is_pinned else problem.moving
    labels = [
        name
        for name, gone in zip(names.classes or [names.subject], absent, strict=True)
        if gone and name
    ]
    return Existence(False, Separation(infinite), [absent_finding(labels)])
