"""The one loop. A solver is a generator of points; this records them and decides when to stop."""

import math
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Point, Problem
from logitlab.core.progress import report
from logitlab.core.solvers.base import Options, Rule, Run, Solver, stopping_rule
from logitlab.core.solvers.recorder import Mark
from logitlab.core.solvers.start import chosen_start
from logitlab.core.trace import Trace

_DEFAULTS = Options()
_MOST_VALUES_READ = 3e10  # what the default cap lets a slow solver read: about half a minute


@dataclass(frozen=True)
class Solution:
    theta: Array
    stop_reason: str
    iterations: int
    updates: int
    trace: Trace
    proved_finite: bool
    last: Point  # the last one that was evaluated
    is_of_merged_rows: bool = False  # whose sums round in another way


def minimise(
    problem: Problem,
    solver: Solver,
    options: Options = _DEFAULTS,
    start: Array | None = None,
    stopping: Rule | None = None,
) -> Solution:
    is_least_squares = problem.family.is_quadratic and not problem.penalty.is_sparse
    is_direct = is_least_squares and problem.can_be_factored and not problem.may_skip_hessian
    if solver.closed_form and is_direct and options.tol is None:
        solver, start = solver.closed_form, None
    if options.start is not None:
        start = chosen_start(problem, options.start, options.seed)
    run = Run(problem, options, stopping or stopping_rule(problem), start)
    tol = solver.tol if options.tol is None else options.tol
    cap = _cap(solver, problem, options)
    patience = solver.patience if options.line_search else math.inf  # full steps may lose at first
    recorder, progress, meter = run.recorder, _Progress(problem), run.meter
    meter.restart_clock()
    for iteration, point in enumerate(solver.points(run)):
        with meter.paused():
            if iteration and not progress.is_bounded(point):
                reason = "diverged"
                break
            updates = iteration if run.updates is None else run.updates
            recorder.note(Mark(point, iteration, updates, meter.reading))
            idle = progress.note(point)
            report("iteration {:,}, objective {:.8g}", iteration, point.value)
            if not math.isfinite(point.value):  # the start is outside the loss's range
                reason = "diverged"
            elif tol and solver.has_arrived(run, point, tol):
                reason = "converged"
            elif updates == options.max_updates:
                reason = "max_updates"
            elif iteration == cap:
                reason = "max_iter"
            elif tol and idle > patience:
                reason = "stalled"
            else:
                continue
            break
    else:
        reason = run.stop_reason
    trace, theta = recorder.finish()
    if options.generator and not problem.passes:  # it read the rows unseen
        trace.passes[1:] = [math.nan] * len(trace.passes[1:])
    theta = theta if run.best is None else run.best.theta
    if solver.is_second_order and reason == "converged":
        theta = run.stopping.polished(point)
    if problem.penalty.is_sparse and problem.is_symmetric:
        theta = _centred(problem, theta)
    is_finite = run.stopping.proved_finite
    return Solution(theta, reason, trace.iteration[-1], trace.updates[-1], trace, is_finite, point)


def _cap(solver: Solver, problem: Problem, options: Options) -> int:
    if options.max_iter not in (None, -1) or options.max_updates is None:
        return _default_cap(solver, problem) if options.max_iter is None else options.max_iter
    return options.max_updates  # an epoch without an update would be repeated for ever


def _default_cap(solver: Solver, problem: Problem) -> int:
    if not solver.slowness:
        return solver.max_iter
    work = problem.blocks.count * min(problem.size, 1_000) * solver.slowness
    return min(solver.max_iter, max(int(_MOST_VALUES_READ / work), 200))


def _centred(problem: Problem, theta: Array) -> Array:
    """Of the shifts of all vectors alike that a lasso finds equally good, the one that is shown.

    What it does not penalise sums to zero. Without a ridge, the rest has the median zero.
    """
    theta, bare = theta.copy(), problem.unpenalised
    if not problem.penalty.strength.l2:
        theta[:, ~bare] -= np.median(theta[:, ~bare], axis=0)
    theta[:, bare] -= theta[:, bare].mean(axis=0)
    if problem.design.intercept:  # the intercepts in original units, and not at the anchor
        theta[:, 0] += theta[:, 1:].mean(axis=0) @ problem.design.anchor
    return theta


class _Progress:
    """The lowest value and the flattest gradient so far. Near the end only the gradient shows."""

    def __init__(self, problem: Problem) -> None:
        self.unit, self.penalty = problem.design.unit, problem.penalty
        self.lowest, self.flattest, self.idle = math.inf, math.inf, 0

    def note(self, point: Point) -> int:
        """The number of iterations since the last new low."""
        scaled = self.penalty.subgradient(point.theta, point.gradient) * self.unit
        steepness = float(np.vdot(scaled, scaled))
        self.idle = 0 if point.value < self.lowest or steepness < self.flattest else self.idle + 1
        self.lowest, self.flattest = min(self.lowest, point.value), min(self.flattest, steepness)
        return self.idle

    def is_bounded(self, point: Point) -> bool:
        return point.value < 1e30 * (1 + abs(self.lowest))
