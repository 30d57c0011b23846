"""Batch gradient descent: a fixed learning rate, steps of fixed length, or a line search.

Under a lasso it is the proximal gradient method: each step ends in soft thresholding.
"""

import math
from collections.abc import Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.curvature import Curvature
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.line_search import line_search


def gradient_descent(run: Run) -> Iterator[Point]:
    problem, rule, given = run.problem, run.options.step, run.options.learning_rate
    point = run.start()
    yield point
    with run.meter.paused():  # the constants that set a step's size are free to every solver
        rate = given or 1 / largest_curvature(run, point)
    if rule == "normalized" and not given:
        # Such steps end up circling the optimum: keep that circle within 0.1 standard errors.
        rate = 0.05 * math.sqrt(rate / problem.precision(point))
    while True:
        run.use_look()  # a point's gradient is paid for by the step that takes it
        if rule == "normalized":
            seen = problem.penalty.subgradient(point.theta, _at_means(run, point.gradient))
            steepness = math.sqrt(np.square(seen * _gains(run)).sum())
            point = run.look(_stepped(run, point, rate / (steepness or 1)))
        elif rule == "line_search" and not problem.penalty.is_sparse:
            point, taken = line_search(problem, point, -run.scaling.ascent(point.gradient), rate)
            rate = 1.5 * taken or rate
        else:
            ahead, is_free = run.look(_stepped(run, point, rate)), rule != "fixed" or not given
            # Some losses curve more on the way than at the start. A given rate is never changed.
            while is_free and not _is_stable(problem.penalty, point, ahead) and rate > 1e-300:
                rate /= 2
                run.use_look()
                ahead = run.look(_stepped(run, point, rate))
            point, rate = ahead, rate * (1 if rule == "fixed" else 1.5)
        yield point


def _stepped(run: Run, point: Point, rate: float) -> Array:
    theta, scaling = point.theta - rate * run.scaling.ascent(point.gradient), run.scaling
    if not run.problem.penalty.is_sparse:
        return theta
    shrunk = run.problem.penalty.prox(theta, rate * _gains(run) ** 2)
    shrunk[:, 0] -= (shrunk - theta)[:, 1:] @ scaling.shift  # the score at the means stays
    return shrunk


def _gains(run: Run) -> Array:
    return np.append(run.scaling.level, run.scaling.gain)


def _at_means(run: Run, gradient: Array) -> Array:
    """The gradient, with the intercept taken at the centre that the solver sees."""
    return gradient - gradient[:, :1] * np.append(0, run.scaling.shift)


def _is_stable(penalty: Penalty, point: Point, ahead: Point) -> bool:
    """Whether the rate is below 1.9 over the curvature that the step has met."""
    met = float(np.vdot(ahead.gradient - point.gradient, ahead.theta - point.theta))
    promised = penalty.descent(point.theta, point.gradient, ahead.theta)
    return math.isfinite(ahead.value) and met <= 1.9 * abs(promised)


def largest_curvature(run: Run, point: Point) -> float:
    """The Hessian's largest eigenvalue in the solver's coordinates, by power iteration."""
    problem = run.problem
    curvature, size = Curvature(problem, point.theta), 0.0
    vector = np.random.default_rng(0).standard_normal(point.theta.shape) * problem.free
    for _ in range(50):
        vector, before = run.scaling.gradient(curvature.times(run.scaling.step(vector))), size
        size = float(np.linalg.norm(vector)) or 1.0
        vector /= size
        if abs(size - before) < 0.003 * size:
            break
    return size


GD = Solver(gradient_descent, max_iter=200_000, slowness=1)
