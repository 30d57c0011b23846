"""Limited-memory BFGS: recent changes of the gradient stand in for the Hessian."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.line_search import line_search
from logitlab.core.solvers.loop import Run

_MEMORY = 10


def lbfgs(run: Run) -> Iterator[Point]:
    point = run.objective.at(run.objective.start())
    yield point
    steepness = float(np.linalg.norm(run.scaling.gradient(point.gradient)))
    yield from quasi_newton(run.objective, point, run.scaling.ascent, 1 / (steepness or 1))


def quasi_newton(
    objective: Problem,
    point: Point,
    precondition: Callable[[Array], Array],
    scale: float = 1.0,
    rescale: bool = True,
) -> Iterator[Point]:
    """The points after `point`, starting each time from the guess H⁻¹ ≈ scale·precondition."""
    pairs: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    while True:
        direction, shares = -point.gradient, []
        for step, change, bend in reversed(pairs):
            shares.append(np.vdot(step, direction) / bend)
            direction -= shares[-1] * change
        direction = scale * precondition(direction)
        for step, change, bend in pairs:
            direction += (shares.pop() - np.vdot(change, direction) / bend) * step
        ahead, _ = line_search(objective, point, direction)
        step, change = ahead.theta - point.theta, ahead.gradient - point.gradient
        if (bend := float(np.vdot(step, change))) > 0:
            pairs.append((step, change, bend))
            if rescale:
                scale = bend / (float(np.vdot(change, precondition(change))) or bend)
        else:
            pairs.clear()
        point = ahead
        yield point
