"""The one loop. A solver is a generator of points; this records them and decides when to stop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.config.settings import Settings
from logitlab.core.design import Scaling
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.recorder import Recorder
from logitlab.core.solvers.stopping import StoppingRule
from logitlab.core.trace import Trace


@dataclass
class Run:
    """What a solver works with."""

    objective: Problem
    settings: Settings
    scaling: Scaling
    stopping: StoppingRule
    seed: int = 0
    updates: int | None = None  # counted by solvers that update more than once an iteration
    best: Point | None = None  # the answer, if it is not the last point
    stop_reason: str = "solved"  # why the points ran out, if they do


def _near_optimum(run: Run, point: Point, tol: float) -> bool:
    return run.stopping.has_arrived(point, tol)


@dataclass(frozen=True)
class Solver:
    points: Callable[[Run], Iterator[Point]]  # the start, then a point per iteration
    max_iter: int
    tol: float = 1e-5
    patience: float = 100  # iterations without a new low in value or gradient before giving up
    polishes: bool = (
        False  # on arrival, take the Newton step that the stopping has already paid for
    )
    has_arrived: Callable[[Run, Point, float], bool] = _near_optimum


@dataclass(frozen=True)
class Solution:
    theta: Array
    stop_reason: str
    iterations: int
    updates: int
    trace: Trace
    proved_finite: bool
    last: Point  # the last one that was evaluated


def minimise(solver: Solver, run: Run) -> Solution:
    tol = solver.tol if run.settings.tol is None else run.settings.tol
    cap = solver.max_iter if run.settings.max_iter is None else run.settings.max_iter
    recorder, progress = Recorder(run.scaling), _Progress(run.objective.whitening.unit)
    for iteration, point in enumerate(solver.points(run)):
        if iteration and not progress.is_bounded(point):
            reason = "diverged"
            break
        recorder.note(iteration, run.objective.passes, point)
        idle = progress.note(point)
        if not math.isfinite(point.value):  # the start is outside the loss's range
            reason = "diverged"
        elif tol and solver.has_arrived(run, point, tol):
            reason = "converged"
        elif iteration == cap:
            reason = "max_iter"
        elif tol and idle > solver.patience:
            reason = "stalled"
        else:
            continue
        break
    else:
        reason = run.stop_reason
    trace, theta = recorder.finish()
    theta = theta if run.best is None else run.best.theta
    if solver.polishes and reason == "converged":
        theta = run.stopping.polished(point)
    updates = trace.iteration[-1] if run.updates is None else run.updates
    is_finite = run.stopping.proved_finite
    return Solution(theta, reason, trace.iteration[-1], updates, trace, is_finite, point)


class _Progress:
    """The lowest value and the flattest gradient so far. Near the end only the gradient shows."""

    def __init__(self, unit: Array) -> None:
        self.unit, self.lowest, self.flattest, self.idle = unit, math.inf, math.inf, 0

    def note(self, point: Point) -> int:
        """The number of iterations since the last new low."""
        scaled = point.gradient * self.unit
        steepness = float(np.vdot(scaled, scaled))
        self.idle = 0 if point.value < self.lowest or steepness < self.flattest else self.idle + 1
        self.lowest, self.flattest = min(self.lowest, point.value), min(self.flattest, steepness)
        return self.idle

    def is_bounded(self, point: Point) -> bool:
        return point.value < 1e30 * (1 + abs(self.lowest))
