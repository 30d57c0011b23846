"""The perceptron: on each mistake, add the row to the weights. Its objective is the error rate."""

from collections.abc import Iterator

from logitlab.core.problem import Point
from logitlab.core.solvers.loop import Run
from logitlab.core.solvers.row_updates import RowUpdates

# Judging weights takes a pass over the rows, so on more rows than this the pocket looks only at
# the end of each epoch, and not after each update.
_MOST_ROWS_TO_WATCH = 1_000


def perceptron(run: Run) -> Iterator[Point]:
    objective, settings, updates = run.objective, run.settings, RowUpdates(run)
    rate = settings.learning_rate or 1.0
    watched = settings.pocket and updates.count <= _MOST_ROWS_TO_WATCH
    point = objective.at(updates.theta)
    while True:
        yield point
        order, passes = updates.next_order(), objective.passes
        while len(order):
            order = order[updates.walk(order, rate, most_updates=1 if watched else len(order)) :]
            point = objective.at(updates.theta)
            if settings.pocket and (run.best is None or point.value < run.best.value):
                run.best = point
        objective.passes = passes + 1


def makes_no_mistakes(run: Run, point: Point, tol: float) -> bool:
    return point.value == 0
