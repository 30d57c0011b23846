"""Stochastic and mini-batch gradient descent."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from logitlab.core.curvature import Curvature
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.gd import largest_curvature
from logitlab.core.solvers.row_updates import RowUpdates

_SNAPSHOTS = 16  # per epoch, for the average


def sgd(run: Run) -> Iterator[Point]:
    options, updates = run.options, RowUpdates(run)
    point = run.look(run.origin)
    yield point
    batch = min(options.batch_size, updates.count)
    steps = math.ceil(updates.count / batch)
    with run.meter.paused():  # the constants that set a step's size are free to every solver
        rate = options.learning_rate or _safe_rate(run, point, batch)
    stride = batch * math.ceil(steps / (_SNAPSHOTS if options.average else 1))
    ceiling, flattest = point.value + 0.1 * abs(point.value), 0.0
    for epoch in count(1):
        order, snapshots, before = updates.next_order(), [], updates.theta
        for first in range(0, updates.count, stride):
            updates.walk(order[first : first + stride], rate, batch)
            snapshots.append(updates.theta)
            if updates.is_spent:
                break
        # Epoch t weighs about t³ in the average, so the early ones fade.
        share = 4 / (epoch + 3) if options.average else 1.0
        theta = (1 - share) * point.theta + share * np.mean(snapshots, axis=0)
        ahead = run.look(theta)
        if options.learning_rate or ahead.value <= ceiling:
            point = ahead
        else:  # some losses curve more on the way than at the start; a given rate is never changed
            updates.move_to(before)
            rate /= 4
        yield point
        if options.schedule == "decay":
            if epoch & (epoch - 1) == 0:
                with run.meter.paused():
                    flattest = _least_curvature(run, point)
            # Rate ∝ 1/t, slowly enough that the flattest direction is still travelled.
            rate /= 1 + min(rate * flattest * steps / 8, 1.0)


def _safe_rate(run: Run, start: Point, batch: int) -> float:
    """Half the inverse of the curvature that a typical batch has."""
    problem, scaling = run.problem, run.scaling
    diagonal = Curvature(problem, start.theta).diagonal()
    seen = np.divide(
        scaling.gain, diagonal.gain, np.zeros_like(diagonal.gain), where=diagonal.gain > 0
    )
    level = np.where(problem.free[:, 0], diagonal.level, np.inf) ** -2.0
    offsets = ((diagonal.shift - scaling.shift) * scaling.gain) ** 2
    of_one_row = (seen**2).sum() + level @ (1 + offsets.sum(axis=1))  # the Hessian's trace
    of_all_rows = largest_curvature(run, start) if batch > 1 else 0.0
    return 0.25 / (of_one_row / batch + of_all_rows * (1 - 1 / batch))


def _least_curvature(run: Run, point: Point) -> float:
    """The Hessian's smallest eigenvalue in the solver's coordinates, by inverse iteration."""
    solve = run.smooth.at(point.theta).precondition
    gradient, size = point.gradient, 0.0
    for _ in range(8):
        step = solve(gradient)
        gradient = run.scaling.gradient_for(step)
        size = float(np.vdot(step, gradient)) ** 0.5
        gradient = gradient / (size or 1)
    return 1 / size if size else 0.0


SGD = Solver(sgd, max_iter=5_000, tol=0.05, patience=1_000, slowness=5)
