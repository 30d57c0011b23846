"""One problem under several penalties. A single fit is a path of one."""

import math
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import LocalBlocks
from logitlab.core.complete_separation import until_separated, widest_margin
from logitlab.core.curvature import Curvature
from logitlab.core.diagnosis.existence import (
    evident_existence,
    existence_after,
    probed_existence,
    with_completeness,
)
from logitlab.core.diagnosis.explain import Names
from logitlab.core.lockstep import Lockstep
from logitlab.core.merging import on_distinct_rows
from logitlab.core.penalty import Strength
from logitlab.core.problem import Pass, Problem
from logitlab.core.progress import count_fits
from logitlab.core.result import Estimate
from logitlab.core.screening import is_worth_screening, screened
from logitlab.core.solvers.auto import ROUGH
from logitlab.core.solvers.base import Options, Rule, Solver, stopping_rule
from logitlab.core.solvers.loop import minimise
from logitlab.core.solvers.newton import NEWTON
from logitlab.core.solvers.stopping import StoppingRule
from logitlab.core.threads import in_threads
from logitlab.core.trace import FINISHED
from logitlab.limits import MAX_HESSIAN_SIDE

_LEAST_POINTS, _LEAST_VALUES = 24, 5e5  # of a path and of its rows, for lanes to be worth it
_NEIGHBOURING = 10  # the ratio of two ridges beyond which one's optimum is no start for the other


def solve_path(
    problems: list[Problem], solver: Solver, options: Options, names: Names
) -> list[Estimate]:
    """In the order given. They are solved from the strongest penalty down."""
    solve = partial(_solved, solver, options, names)
    return on_distinct_rows(problems, solve) if _is_free(solver, options) else solve(problems)


def _is_free(solver: Solver, options: Options) -> bool:
    """Whether any route will do. Where a solver is stopped early, its start shows in the answer."""
    return solver.takes_any_route and not options.has_limits


def _solved(
    solver: Solver, options: Options, names: Names, problems: list[Problem]
) -> list[Estimate]:
    order = sorted(range(len(problems)), key=lambda k: problems[k].penalty.strength, reverse=True)
    ranked, solve = [problems[k] for k in order], partial(_in_turn, solver, options, names)
    lanes = _lanes(ranked) if _is_free(solver, options) else 1
    if lanes == 1:
        found = solve(ranked)
    elif is_worth_screening(ranked) and _is_finite(ranked[0], names):
        found = _screened_in_halves(solver, options, names, ranked)
    else:
        ends = [len(ranked) * k // lanes for k in range(lanes + 1)]
        first = stopping_rule(ranked[0])
        runs = [partial(solve, ranked[start:stop], first) for start, stop in pairwise(ends)]
        found = list(chain.from_iterable(Lockstep(ranked[0]).run(runs)))
    return [found[place] for place in np.argsort(order)]


def _screened_in_halves(
    solver: Solver, options: Options, names: Names, problems: list[Problem]
) -> list[Estimate]:
    """Two threads take every other point, as the last ones cost the most by far."""

    def narrowed(some: list[Problem], columns: Array, start: Array) -> list[Estimate]:
        return _in_turn(solver, options, names.only(columns[1:]), some, start=start)

    even, odd = in_threads(partial(screened, solve=narrowed), (problems[::2], problems[1::2]))
    return [(odd if k % 2 else even)[k // 2] for k in range(len(problems))]


def _is_finite(problem: Problem, names: Names) -> bool:
    return bool((existence := evident_existence(problem, names)) and existence.exists)


def _lanes(problems: list[Problem]) -> int:
    """How many stretches of the path are solved side by side."""
    first = problems[0]
    is_long = len(problems) >= _LEAST_POINTS and isinstance(first.blocks, LocalBlocks)
    if not (is_long and len(first.moving) == 1 and all(x.family == first.family for x in problems)):
        return 1
    if first.blocks.count * first.design.stored < _LEAST_VALUES:
        return 1
    # Each lane starts cold, which costs little where the Hessian is small.
    return min(16 if first.size <= 100 else 8, len(problems) // 4)


def _in_turn(
    solver: Solver,
    options: Options,
    names: Names,
    problems: list[Problem],
    rule: Rule | None = None,
    shared_pass: Pass | None = None,
    start: Array | None = None,
) -> list[Estimate]:
    """Each starts from those before it, and takes over what the last one's `rule` has measured."""
    may_share = _is_free(solver, options)
    estimates: list[Estimate] = []
    recent: list[Estimate] = []
    for problem in problems:
        if recent and not (may_share and _are_neighbours(recent[-1], problem)):
            recent, rule, start = [], None, None
        rule, problem.shared_pass = stopping_rule(problem, rule), shared_pass
        start = _extrapolated(recent, problem) if recent else start
        estimates.append(_estimate(problem, solver, options, names, start, rule))
        if recent:
            estimates[-1].solution.trace.follow(recent[-1].solution.trace)
        count_fits(1)
        recent, problem.shared_pass = [*recent[-1:], estimates[-1]], None
    return estimates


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
        probe = until_separated(solver) if _has_widest_margin(problem, solver, options) else solver
        solution = minimise(problem, probe, options, start, rule)
        is_stuck = solution.stop_reason == "stalled" and not solver.takes_any_route
        is_at_end = solver.is_second_order and not (options.has_limits or is_stuck)
        if solution.proved_finite or is_at_end:
            existence = existence_after(problem, solution, names)
    existence = existence or probed_existence(problem, names)
    if not (separation := existence.separation):
        if isinstance(rule, StoppingRule):
            rule.is_known_finite = bool(existence.exists)
        return Estimate(
            problem, solution or minimise(problem, solver, options, start, rule), existence
        )
    if separation.is_complete and _has_widest_margin(problem, solver, options):
        solution = widest_margin(problem, solution)
    if _is_free(solver, options):
        solver = solver if problem.can_be_factored or problem.penalty else ROUGH
    # There is no end to reach, so no reason to go on for long.
    cap = solver.max_iter // 50 if solver.slowness else solver.max_iter
    solver = replace(solver, max_iter=min(cap, NEWTON.max_iter) if problem.penalty else cap)
    options = replace(options, max_iter=None) if options.max_iter == -1 else options
    solution = solution or minimise(problem, solver, options, start, rule)
    if problem.penalty and solution.stop_reason == "converged":  # the rest is at its limit
        existence = replace(existence, separation=replace(separation, limit=solution.theta))
    return Estimate(problem, solution, with_completeness(existence, problem, solution.theta, names))


def _has_widest_margin(problem: Problem, solver: Solver, options: Options) -> bool:
    """Whether that is the fit to give if the rows are completely separated."""
    return _is_free(solver, options) and not problem.penalty and problem.size <= MAX_HESSIAN_SIDE


def _are_neighbours(before: Estimate, problem: Problem) -> bool:
    ours, theirs = problem.penalty, before.problem.penalty
    is_alike = ours.is_sparse == theirs.is_sparse and np.array_equal(
        problem.free, before.problem.free
    )
    if not (ours and theirs and is_alike and before.solution.stop_reason in FINISHED):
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
