"""Batch gradient descent: a fixed learning rate, steps of fixed length, or a line search."""

import math
from collections.abc import Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Point
from logitlab.core.solvers.line_search import line_search
from logitlab.core.solvers.loop import Run


def gradient_descent(run: Run) -> Iterator[Point]:
    objective, rule, given = run.objective, run.settings.step, run.settings.learning_rate
    point = objective.at(objective.start())
    yield point
    rate = given or 1 / largest_curvature(run, point)
    if rule == "normalized" and not given:
        # Such steps end up circling the optimum: keep that circle within 0.1 standard errors.
        rate = 0.05 * math.sqrt(rate / objective.precision(point))
    while True:
        direction = -run.scaling.ascent(point.gradient)
        slope = float(np.vdot(point.gradient, direction))
        if rule == "line_search":
            point, taken = line_search(objective, point, direction, rate)
            rate = 1.5 * taken or rate
        elif rule == "normalized":
            point = objective.at(point.theta + rate / math.sqrt(abs(slope) or 1) * direction)
        else:
            ahead = objective.at(point.theta + rate * direction)
            # Some losses curve more on the way than at the start. A given rate is never changed.
            while not (given or _is_stable(ahead, direction, slope)) and rate > 1e-300:
                rate /= 2
                ahead = objective.at(point.theta + rate * direction)
            point = ahead
        yield point


def _is_stable(ahead: Point, direction: Array, slope: float) -> bool:
    return math.isfinite(ahead.value) and float(np.vdot(ahead.gradient, direction)) <= -0.9 * slope


def largest_curvature(run: Run, point: Point) -> float:
    """The Hessian's largest eigenvalue in the solver's coordinates, by power iteration."""
    objective, passes = run.objective, run.objective.passes
    vector = np.random.default_rng(0).standard_normal(point.theta.shape) * objective.free
    size = 0.0
    for _ in range(50):
        product = objective.hessian_times(point.theta, run.scaling.step(vector))
        vector, before = run.scaling.gradient(product), size
        size = float(np.linalg.norm(vector)) or 1.0
        vector /= size
        if abs(size - before) < 0.003 * size:
            break
    objective.passes = passes
    return size
