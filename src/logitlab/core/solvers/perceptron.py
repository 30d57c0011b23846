"""The perceptron: on each mistake, add the row to the weights. Its objective is the error rate."""

import math
from collections.abc import Iterator

from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.row_updates import RowUpdates

# Judging weights takes a pass over the rows, so on more rows than this the pocket looks only at
# the end of each epoch, and not after each update.
_MOST_ROWS_TO_WATCH = 1_000


def perceptron(run: Run) -> Iterator[Point]:
    problem, options, updates = run.problem, run.options, RowUpdates(run)
    rate = options.learning_rate or 1.0
    watched = options.pocket and updates.count <= _MOST_ROWS_TO_WATCH
    point = problem.at(updates.theta)
    while True:
        yield point
        order, passes = updates.next_order(), problem.passes
        while len(order):
            order = order[updates.walk(order, rate, most_updates=1 if watched else len(order)) :]
            point = problem.at(updates.theta)
            if options.pocket and (run.best is None or point.value < run.best.value):
                run.best = point
        problem.passes = passes + 1


def _makes_no_mistakes(run: Run, point: Point, tol: float) -> bool:
    return point.value == 0


PERCEPTRON = Solver(perceptron, max_iter=100, patience=math.inf, has_arrived=_makes_no_mistakes)
