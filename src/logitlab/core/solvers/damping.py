"""A way on where Newton's method is stuck far from the optimum.

A step that gains on the whole may leave a rare level's rows far wrong. They then have slope but
next to no curvature, so that the next direction is all theirs, and of no use at any length.
"""

from collections.abc import Iterator

import numpy as np

from logitlab.core.curvature import Curvature
from logitlab.core.hessian import Factored
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.leaping import leaping_newton
from logitlab.core.solvers.line_search import line_search

_NO_GAIN = 1e-3  # of the log-likelihood


def damped_if_stuck(run: Run, points: Iterator[Point]) -> Iterator[Point]:
    problem, before = run.problem, np.inf
    while point := next(points, None):
        yield point
        is_idle = (before - point.value) * problem.precision(point) < _NO_GAIN
        if is_idle and run.smooth.may_form and run.smooth.rough_distance(point) > 1:
            yield (point := _damped_step(problem, point))
            points = leaping_newton(run, point)
        before = point.value


def _damped_step(problem: Problem, point: Point) -> Point:
    """Levenberg's, with the gradient's length added to every curvature."""
    hessian = Curvature(problem, point.theta).matrix()
    hessian += np.linalg.norm(problem.whitening.gradient(point.gradient)) * np.eye(len(hessian))
    return line_search(problem, point, -Factored(problem, hessian).precondition(point.gradient))[0]
