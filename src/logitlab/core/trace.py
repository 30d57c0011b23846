"""What every solver records as it goes."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field

import numpy as np

from logitlab.arrays import Array
from logitlab.core.units import in_original_units

FINISHED = ("converged", "solved")  # the stop reasons of a solver that claims the optimum


@dataclass
class Trace:
    """One entry per recorded iteration: all of the first hundred, then 3% apart, and the last."""

    iteration: list[int] = field(default_factory=list)
    passes: list[float] = field(default_factory=list)
    objective: list[float] = field(default_factory=list)
    gradient_norm: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    path: list[Array] = field(default_factory=list)  # the coefficients, where they are few


def summed(traces: list[Trace], anchor: Array) -> Trace:
    """Over several problems, with the path in original units. One that is done keeps its end."""
    total = Trace(sorted({iteration for trace in traces for iteration in trace.iteration}))
    for iteration in total.iteration:
        places = [(t, bisect_right(t.iteration, iteration) - 1) for t in traces]
        for name in ("passes", "objective", "seconds"):
            getattr(total, name).append(sum(getattr(t, name)[i] for t, i in places))
        total.gradient_norm.append(math.hypot(*(t.gradient_norm[i] for t, i in places)))
        if traces[0].path:
            total.path.append(in_original_units(np.vstack([t.path[i] for t, i in places]), anchor))
    return total
