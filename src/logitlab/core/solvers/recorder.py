"""Keeps a solver's trace as it goes."""

from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.design import Scaling
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Point
from logitlab.core.trace import Trace

_MOST_COEFFICIENTS_ON_PATH = 200
_EVERY_ITERATION, _EVERY_UPDATE = 100, 1_000  # up to these; later ones are kept 3% apart


class Mark(NamedTuple):
    point: Point
    iteration: int
    updates: int
    cost: tuple[float, float]  # passes and seconds
    row: int = -1


class Recorder:
    def __init__(self, scaling: Scaling, penalty: Penalty, is_by_update: bool) -> None:
        self.trace, self._scaling, self._penalty = Trace(), scaling, penalty
        self.trace.is_by_update = is_by_update
        self.due = 0  # the next step to keep

    def note(self, mark: Mark) -> None:
        """A point that ends an iteration."""
        self._latest = mark
        if not mark.iteration:  # what was spent on the usual start counts towards the first step
            self._latest = mark if self.trace.head_start else mark._replace(cost=(0.0, 0.0))
            self.keep(self._latest)
        elif mark.iteration >= self.due and not self.trace.is_by_update:
            self.keep(mark)

    def finish(self) -> tuple[Trace, Array]:
        """The trace, ending at the latest point that was noted, and that point's coefficients."""
        trace, last = self.trace, self._latest
        while trace.is_by_update and trace.updates and trace.updates[-1] >= last.updates:
            # The answer stands in for its own update, and for any that then diverged.
            last = last._replace(row=trace.row[-1])
            for column in (x for x in vars(trace).values() if x and isinstance(x, list)):
                column.pop()
        if trace.is_by_update or trace.iteration[-1] != last.iteration:
            self.keep(last)
        return trace, last.point.theta

    def keep(self, mark: Mark) -> None:
        trace, (point, iteration, updates, (passes, seconds), row) = self.trace, mark
        step, most = iteration, _EVERY_ITERATION
        if trace.is_by_update:
            step, most = updates, _EVERY_UPDATE
            trace.row.append(row)
        self.due = step + 1 if step < most else int(step * 1.03)
        seen = self._scaling.gradient(self._penalty.subgradient(point.theta, point.gradient))
        trace.iteration.append(iteration)
        trace.updates.append(updates)
        trace.passes.append(passes)
        trace.objective.append(point.value)
        trace.gradient_norm.append(float(np.vdot(seen, seen)) ** 0.5)
        trace.seconds.append(seconds)
        if point.theta.size <= _MOST_COEFFICIENTS_ON_PATH:
            trace.path.append(point.theta.copy())
