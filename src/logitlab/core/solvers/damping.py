"""A way on where Newton's method is stuck far from the optimum.

A step that gains on the whole may leave a rare level's rows far wrong. They then have slope but
next to no curvature, so that the next direction is all theirs, and of no use at any length.
"""

from dataclasses import dataclass

import numpy as np

from logitlab.core.curvature import Curvature
from logitlab.core.hessian import Factored
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.line_search import line_search

_NO_GAIN = 1e-3  # of the log-likelihood


@dataclass
class Damping:
    run: Run
    _value_before: float = np.inf

    def step_from(self, point: Point) -> Point | None:
        """None unless the step to this point has gained nothing."""
        problem, rule = self.run.problem, self.run.smooth
        gain, self._value_before = self._value_before - point.value, point.value
        is_idle = gain * problem.precision(point) < _NO_GAIN
        if is_idle and rule.may_form and rule.rough_distance(point) > 1:
            return _damped_step(problem, point)
        return None


def _damped_step(problem: Problem, point: Point) -> Point:
    """Levenberg's, with the gradient's length added to every curvature."""
    whitening, hessian = problem.whitening, Curvature(problem, point.theta).matrix()
    length = np.linalg.norm(whitening.gradient(point.gradient))
    damping = whitening.packing.diagonal(np.full(whitening.size, length))
    hessian += np.kron(np.eye(problem.moving.sum()), damping)
    return line_search(problem, point, -Factored(problem, hessian).precondition(point.gradient))[0]
