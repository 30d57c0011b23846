"""The perceptron: on each mistake, add the row to the weights. Its objective is the error rate."""

import math
from collections.abc import Iterator

from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.pocket import Pocket
from logitlab.core.solvers.row_updates import RowUpdates

# Judging weights takes a pass over the rows. So with more rows than this, and more updates, the
# pocket looks only at the end of each epoch, and not after each update.
_MOST_ROWS_TO_WATCH, _MOST_UPDATES_TO_WATCH = 1_000, 10_000


def perceptron(run: Run) -> Iterator[Point]:
    options, updates = run.options, RowUpdates(run)
    is_short = options.max_updates is not None and options.max_updates <= _MOST_UPDATES_TO_WATCH
    if options.pocket and (is_short or updates.count <= _MOST_ROWS_TO_WATCH):
        updates.pocket = Pocket(run)
    while True:
        point = run.look(updates.theta)
        if options.pocket:
            Pocket(run).offer(point)
        yield point
        updates.walk(updates.next_order(), options.learning_rate or 1.0)


def _makes_no_mistakes(run: Run, point: Point, tol: float) -> bool:
    return point.value == 0


PERCEPTRON = Solver(perceptron, max_iter=100, patience=math.inf, has_arrived=_makes_no_mistakes)
