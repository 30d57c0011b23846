"""Limited-memory BFGS: recent changes of the gradient stand in for the Hessian."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.line_search import line_search

_MEMORY = 10


def lbfgs(run: Run) -> Iterator[Point]:
    point = run.start()
    yield point
    steepness = float(np.linalg.norm(run.scaling.gradient(point.gradient)))
    yield from quasi_newton(run.problem, point, run.scaling.ascent, 1 / (steepness or 1))


def quasi_newton(
    problem: Problem,
    point: Point,
    precondition: Callable[[Array], Array],
    scale: float = 1.0,
    rescale: bool = True,
) -> Iterator[Point]:
    """The points after `point`, starting each time from the guess H⁻¹ ≈ scale·precondition."""
    pairs: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    while True:
        direction, shares = -point.gradient, []
        for step, change, curvature in reversed(pairs):
            shares.append(np.vdot(step, direction) / curvature)
            direction -= shares[-1] * change
        direction = scale * precondition(direction)
        for step, change, curvature in pairs:
            direction += (shares.pop() - np.vdot(change, direction) / curvature) * step
        ahead, _ = line_search(problem, point, direction)
        step, change = ahead.theta - point.theta, ahead.gradient - point.gradient
        if (curvature := float(np.vdot(step, change))) > 0:
            pairs.append((step, change, curvature))
            if rescale:
                scale = curvature / (float(np.vdot(change, precondition(change))) or curvature)
        else:
            pairs.clear()
        point = ahead
        yield point


LBFGS = Solver(lbfgs, is_quick=True)
