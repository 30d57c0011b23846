"""One problem under several penalties. A single fit is a path of one."""

import math
from dataclasses import replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.curvature import Curvature
from logitlab.core.diagnosis.existence import (
    Existence,
    evident_existence,
    existence_after,
    probed_existence,
    with_completeness,
)
from logitlab.core.diagnosis.explain import Names
from logitlab.core.penalty import Penalty, Strength
from logitlab.core.problem import Problem
from logitlab.core.result import Estimate
from logitlab.core.solvers.auto import ROUGH
from logitlab.core.solvers.base import Options, Rule, Solver, stopping_rule
from logitlab.core.solvers.loop import Solution, minimise
from logitlab.core.solvers.newton import NEWTON
from logitlab.limits import MAX_HESSIAN_SIDE

_VANISHING = Strength(l2=1e-8)
_NEIGHBOURING = 10  # the ratio of two ridges beyond which one's optimum is no start for the other


def solve_path(
    problems: list[Problem], solver: Solver, options: Options, names: Names
) -> list[Estimate]:
    """In the order given. They are solved from the strongest penalty down."""
    order = sorted(range(len(problems)), key=lambda k: problems[k].penalty.strength, reverse=True)
    estimates: dict[int, Estimate] = {}
    recent: list[Estimate] = []
    rule: Rule | None = None
    for k in order:
        problem = problems[k]
        # Where a solver is stopped early, its start would show in the answer.
        may_share = solver.takes_any_route and not options.has_limits
        if not (may_share and recent and _are_neighbours(recent[-1], problem)):
            recent, rule = [], None
        rule = stopping_rule(problem, rule)
        start = _extrapolated(recent, problem) if recent else None
        estimates[k] = _estimate(problem, solver, options, names, start, rule)
        recent = [*recent[-1:], estimates[k]]
    return [estimates[k] for k in range(len(problems))]


def strongest_lasso(problem: Problem) -> float:
    """The `l1` from which every penalised slope is zero."""
    null, theta = problem.unpenalised_part(), np.zeros(problem.free.shape)
    if null.size:
        found = minimise(null, NEWTON, Options(tol=1e-9)).theta
        theta[:, np.append(True, problem.unpenalised[1:])] = found
    scale = problem.penalty.scale
    slopes = np.abs(problem.mean_loss(theta)[1] * problem.free)[:, scale > 0] / scale[scale > 0]
    return float(slopes.max(initial=0))


def ridge_range(problem: Problem) -> tuple[float, float]:
    """Values of `l2` that leave nearly no fit, and that are nearly no penalty."""
    gains = Curvature(problem.under(Strength()), problem.start()).diagonal().gain
    curvatures = (gains * problem.penalty.scale[1:])[gains * problem.penalty.scale[1:] > 0] ** -2
    if not len(curvatures):
        return 0.0, 0.0
    return 100 * float(curvatures.sum()), 1e-5 * float(curvatures.min())


def _estimate(
    problem: Problem,
    solver: Solver,
    options: Options,
    names: Names,
    start: Array | None,
    rule: Rule,
) -> Estimate:
    existence, solution = evident_existence(problem, names), None
    if existence is None and solver.is_quick:  # its own end point usually settles the question
        solution = minimise(problem, solver, options, start, rule)
        if solution.proved_finite or (solver.is_second_order and not options.has_limits):
            existence = existence_after(problem, solution, names)
    existence = existence or probed_existence(problem, names)
    if not (separation := existence.separation):
        return Estimate(
            problem, solution or minimise(problem, solver, options, start, rule), existence
        )
    if solver.takes_any_route and not options.has_limits:
        solution = _widest_margin(problem, existence) or solution
        solver = solver if problem.can_be_factored or problem.penalty else ROUGH
    # There is no end to reach, so no reason to go on for long.
    cap = solver.max_iter // 50 if solver.slowness else solver.max_iter
    solver = replace(solver, max_iter=min(cap, NEWTON.max_iter) if problem.penalty else cap)
    options = replace(options, max_iter=None) if options.max_iter == -1 else options
    solution = solution or minimise(problem, solver, options, start, rule)
    if (
        problem.penalty and solution.stop_reason == "converged"
    ):  # the other terms are at their limits
        existence = replace(existence, separation=replace(separation, limit=solution.theta))
    return Estimate(problem, solution, with_completeness(existence, problem, solution.theta, names))


def _widest_margin(problem: Problem, existence: Existence) -> Solution | None:
    """Of the many fits that predict the training rows perfectly, one that no rounding picks."""
    is_complete = existence.separation and existence.separation.is_complete
    if not is_complete or problem.penalty or problem.size > MAX_HESSIAN_SIDE:
        return None
    penalty = Penalty(_VANISHING, np.append(0, problem.design.scale))
    return minimise(replace(problem, penalty=penalty, passes=0), NEWTON, Options(tol=1e-10))


def _are_neighbours(before: Estimate, problem: Problem) -> bool:
    ours, theirs = problem.penalty, before.problem.penalty
    is_alike = ours.is_sparse == theirs.is_sparse and np.array_equal(
        problem.free, before.problem.free
    )
    if not (ours and theirs and is_alike and before.solution.stop_reason == "converged"):
        return False
    return ours.is_sparse or theirs.strength.l2 <= _NEIGHBOURING * ours.strength.l2


def _extrapolated(recent: list[Estimate], problem: Problem) -> Array:
    """The last two optima, continued along the logarithm of the penalty."""
    last, is_sparse = recent[-1].solution.theta, problem.penalty.is_sparse
    penalties = [*(estimate.problem.penalty for estimate in recent), problem.penalty]
    strides = np.diff([math.log(penalty.strength[not is_sparse]) for penalty in penalties])
    if len(strides) < 2 or not -0.5 < strides[0] < 0 or problem.family.needs_positive_scores:
        return last
    theta = last + (last - recent[0].solution.theta) * min(strides[1] / strides[0], 1)
    # A lasso's coefficient stops at zero.
    return np.where((theta * last <= 0) & (problem.penalty.lasso > 0), 0, theta)
