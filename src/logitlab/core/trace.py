"""What every solver records as it goes."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.units import in_original_units

FINISHED = ("converged", "solved")  # the stop reasons of a solver that claims the optimum
CAPPED = ("max_iter", "max_updates")  # those of one that was told when to stop


@dataclass
class Trace:
    """One entry per recorded point: the start, each of the first steps, then some, and the last.

    A step is an iteration, which for SGD and the perceptron is an epoch. In a trace by update it is
    an update, and `iteration` is the epoch in which that was made.
    """

    iteration: list[int] = field(default_factory=list)
    passes: list[float] = field(default_factory=list)
    objective: list[float] = field(default_factory=list)
    gradient_norm: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    path: list[Array] = field(default_factory=list)  # the coefficients, where they are few
    updates: list[int] = field(default_factory=list)
    # Only by update, and of a single problem: the training row that caused it, or the last of its
    # batch. The start has -1.
    row: list[int] = field(default_factory=list)
    is_by_update: bool = False
    # Iterations that went into the first point, where that is a sample's or a neighbour's optimum.
    # Their passes and seconds are in those lists.
    head_start: int = 0

    @property
    def steps(self) -> list[int]:
        return self.updates if self.is_by_update else self.iteration

    def follow(self, before: Trace) -> None:
        """It started where `before` ended, and so owes what that has cost."""
        self.passes = [before.passes[-1] + passes for passes in self.passes]
        self.seconds = [before.seconds[-1] + seconds for seconds in self.seconds]
        self.head_start += before.head_start + before.iteration[-1]


def summed(traces: list[Trace], anchor: Array) -> Trace:
    """Over several problems, with the path in original units. One that is done keeps its end."""
    if not traces:
        return Trace()
    total = traces[0] if len(traces) == 1 else _side_by_side(traces)
    if not total.path:
        return total
    path = in_original_units(np.vstack(total.path), anchor)
    return replace(total, path=list(path.reshape(len(total.path), -1, path.shape[1])))


def _side_by_side(traces: list[Trace]) -> Trace:
    total = Trace(is_by_update=traces[0].is_by_update, head_start=max(t.head_start for t in traces))
    for step in sorted({step for trace in traces for step in trace.steps}):
        places = [(t, bisect_right(t.steps, step) - 1) for t in traces]
        for name in ("passes", "objective", "seconds", "updates"):
            getattr(total, name).append(sum(getattr(t, name)[i] for t, i in places))
        total.iteration.append(max(t.iteration[i] for t, i in places))
        total.gradient_norm.append(math.hypot(*(t.gradient_norm[i] for t, i in places)))
        if traces[0].path:
            total.path.append(np.vstack([t.path[i] for t, i in places]))
    return total
