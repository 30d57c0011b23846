"""Proximal Newton: go to the minimum of the loss's quadratic model plus the lasso."""

from collections.abc import Iterator

import numpy as np

from logitlab.core.lasso.rule import LassoRule, Step
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.line_search import is_progress


def proximal_newton(rule: LassoRule, point: Point) -> Iterator[Point]:
    while True:
        yield point
        ahead = _backtracked(rule.problem, point, rule.step_from(point))
        rule.learn(point, ahead)
        point = ahead


def _backtracked(problem: Problem, start: Point, step: Step) -> Point:
    direction, length = step.target - start.theta, 1.0
    for _ in range(60 if step.descent > 0 else 0):
        point = problem.at(step.target if length == 1 else start.theta + length * direction)
        slope = float(np.vdot(point.gradient - start.gradient, direction)) - step.descent
        if is_progress(start, point, length, -step.descent, slope):
            return point
        length *= 0.5 if slope < 10 * step.descent else 0.2
    return start
