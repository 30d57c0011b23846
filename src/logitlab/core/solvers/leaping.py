"""Newton's method, with leaps where it runs off to infinity.

Along a separating direction the loss is like exp(−t), so every step has the same length, and forty
of them pass before the slope has faded. A leap takes many at once.
"""

from collections.abc import Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.line_search import is_progress, line_search
from logitlab.core.solvers.restraint import restrained_direction

_FIRST, _LONGEST = 6.0, 18.0  # of a leap, in steps
_ALIKE = 0.1  # the relative difference up to which two steps count as the same


def leaping_newton(run: Run, point: Point) -> Iterator[Point]:
    """The points after `point`."""
    run.smooth.may_sample = False
    problem, before, length = run.problem, None, _FIRST * run.problem.may_be_infinite
    while True:
        direction, ahead = restrained_direction(run, point), None
        if length:
            step = direction / problem.design.unit
            if before is not None and np.vdot(gap := step - before, gap) < _ALIKE**2 * np.vdot(
                step, step
            ):
                ahead = _leap(run, point, direction, length)
                length = min(2 * length, _LONGEST) if ahead else length / 2 * (length > 3)
            before = step
        point = ahead or line_search(problem, point, direction)[0]
        yield point


def _leap(run: Run, point: Point, direction: Array, length: float) -> Point | None:
    """None if it passes the optimum, as it may where one far row only seems to be separated."""
    ahead, unit = run.problem.at(point.theta + length * direction), run.problem.design.unit
    first_slope, slope = (float(np.vdot(x.gradient, direction)) for x in (point, ahead))
    if not (is_progress(point, ahead, 1, first_slope, slope) and length * slope < -first_slope):
        return None
    step, onward = direction / unit, run.smooth.newton_direction(ahead) / unit
    return ahead if np.vdot(step, onward) > -_ALIKE * np.vdot(step, step) else None
