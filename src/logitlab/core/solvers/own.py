"""A solver of the user's own: a generator of flat vectors, which is judged like any other."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.flat import FlatProblem
from logitlab.core.solvers.flat_view import FlatView
from logitlab.core.solvers.gd import GD
from logitlab.errors import InputError


def own_points(run: Run) -> Iterator[Point]:
    """The start leads, even if the solver leaves it out: or its first step would be free."""
    assert run.options.generator
    with run.meter.paused():
        problem = FlatProblem(run, view := FlatView(run))
        start, run.stop_reason = problem.start, "ended"
        point = view.judged(start)
    yield point
    for number, given in enumerate(_yielded(run.options.generator(problem))):
        with run.meter.paused():
            w = view.checked(given, "The solver yielded")
            if not np.isfinite(w).all():
                run.stop_reason = "diverged"
                return
            if not number and np.array_equal(w, start):
                continue
            point = view.judged(w)
        yield point


def _yielded(generator: Iterator[Any]) -> Iterator[Any]:
    """What it returns at its end is a point too."""
    is_empty = True
    while True:
        try:
            given = next(generator)
        except StopIteration as end:
            if end.value is not None:
                yield end.value
            elif is_empty:
                raise InputError("The solver ended without yielding a point.") from None
            return
        yield given
        is_empty = False


# Its steps may be noisy or swing, so it is given as long as SGD to find a new low.
OWN = replace(GD, points=own_points, patience=1_000)
