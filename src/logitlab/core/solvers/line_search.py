"""A step length that meets the Wolfe conditions, in a form that survives rounding."""

import math

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Point, Problem

_SUFFICIENT = 1e-4  # share of the promised decrease that a step must deliver
_STILL_STEEP = 0.9  # share of the first slope above which a step is too short
_NOISE = 1e-7  # relative changes of the value that ill-conditioned data may owe to rounding


def line_search(
    problem: Problem, start: Point, direction: Array, length: float = 1.0
) -> tuple[Point, float]:
    """The next point along `direction` and its step length, which is 0 if nothing is better."""
    first_slope = float(np.vdot(start.gradient, direction))
    best, short, long = start, 0.0, math.inf
    for _ in range(60 if first_slope < 0 else 0):
        point = problem.at(start.theta + length * direction)
        slope = float(np.vdot(point.gradient, direction))
        is_lower = is_progress(start, point, length, first_slope, slope)
        if not (is_lower and slope <= -problem.most_overshoot * first_slope):
            long = length
        elif slope < _STILL_STEEP * first_slope:
            best, short = point, length
        else:
            return point, length
        if long == math.inf:
            length *= 4
        elif short:
            length = (short + long) / 2
        else:  # where the slope would vanish if it changed evenly
            crossing = first_slope / (first_slope - slope) if slope > 0 else 0.0
            length *= min(max(crossing, 0.1), 0.7)
        if long - short <= 1e-3 * short:
            break
    return best, short


def is_progress(start: Point, end: Point, length: float, first_slope: float, slope: float) -> bool:
    """Armijo's condition. Near the optimum the value drowns in rounding, but the slope tells."""
    rise = end.value - start.value
    is_level = rise <= _NOISE * abs(start.value) and slope <= -0.5 * first_slope
    return rise <= _SUFFICIENT * length * first_slope or is_level
