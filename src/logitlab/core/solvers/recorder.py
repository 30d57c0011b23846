"""Keeps a solver's trace as it goes."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.design import Scaling
from logitlab.core.kernels.compiled import clock
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Point
from logitlab.core.trace import Trace

_MOST_COEFFICIENTS_ON_PATH = 200


class Recorder:
    def __init__(self, scaling: Scaling, penalty: Penalty) -> None:
        self.trace, self._scaling, self._penalty = Trace(), scaling, penalty
        self._began, self._due = clock(), 0

    def note(self, iteration: int, passes: float, point: Point) -> None:
        self._latest = iteration, passes, point, clock() - self._began
        if iteration >= self._due:
            self._keep(*self._latest)

    def finish(self) -> tuple[Trace, Array]:
        """The trace, ending at the latest point, and that point's coefficients."""
        if self.trace.iteration[-1] != self._latest[0]:
            self._keep(*self._latest)
        return self.trace, self._latest[2].theta

    def _keep(self, iteration: int, passes: float, point: Point, seconds: float) -> None:
        self._due = iteration + 1 if iteration < 100 else int(iteration * 1.03)
        seen = self._scaling.gradient(self._penalty.subgradient(point.theta, point.gradient))
        trace = self.trace
        trace.iteration.append(iteration)
        trace.passes.append(passes)
        trace.objective.append(point.value)
        trace.gradient_norm.append(float(np.vdot(seen, seen)) ** 0.5)
        trace.seconds.append(seconds)
        if point.theta.size <= _MOST_COEFFICIENTS_ON_PATH:
            trace.path.append(point.theta.copy())
