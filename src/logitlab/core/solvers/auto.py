"""The fastest route to the optimum.

Small problems take Newton's method. On large ones a Hessian costs many passes, so L-BFGS reuses
one as its preconditioner: that of a sample of the rows, whose own optimum is also the start.
Where no Hessian can be formed, its diagonal serves.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from logitlab.arrays import Array
from logitlab.core.families import FAMILIES
from logitlab.core.hessian import Factored
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.lbfgs import quasi_newton
from logitlab.core.solvers.loop import Run
from logitlab.core.solvers.newton import newton, newton_steps

_NEWTON_WORK = 2e6  # rows × coefficients² up to which a Hessian costs no more than the bookkeeping
_SAMPLED_ROUNDS = 4  # if the sample's Hessian has not led to the optimum by then, use all rows


def auto(run: Run) -> Iterator[Point]:
    objective = run.objective
    if objective.blocks.count * objective.size**2 < _NEWTON_WORK:
        return newton(run)
    return _with_formed_hessian(run) if objective.can_be_factored else _with_diagonal(run)


def _with_formed_hessian(run: Run) -> Iterator[Point]:
    objective, stopping = run.objective, run.stopping
    subsample = stopping.subsample if stopping.may_sample else None
    point = objective.at(objective.start() if subsample is None else _pilot(subsample.objective))
    if not np.isfinite(point.value):  # the sample's optimum is outside some other row's range
        point = objective.at(objective.start())
    yield point
    for rounds in count():
        stopping.may_sample &= rounds < _SAMPLED_ROUNDS
        points = quasi_newton(
            objective, point, stopping.at(point.theta).precondition, rescale=False
        )
        distance = stopping.rough_distance(point)
        for steps, point in enumerate(points, 1):
            yield point
            before, distance = distance, stopping.rough_distance(point)
            if _is_stale(run, steps, distance / (before or 1)):
                break


def _with_diagonal(run: Run) -> Iterator[Point]:
    """L-BFGS wastes no pass, but where it is slow, conjugate gradients' longer memory wins."""
    point = run.objective.at(run.objective.start())
    yield point
    for steps in (5, 45):
        points = quasi_newton(run.objective, point, run.stopping.at(point.theta).precondition)
        for point in islice(points, steps):
            yield point
    yield from newton_steps(run, point)


def _is_stale(run: Run, steps: int, shrinkage: float) -> bool:
    """Whether progress has been slow for about as long as a new Hessian takes."""
    share = 0.15 if run.stopping.may_sample and run.stopping.subsample else 1.0
    return shrinkage > 0.25 and steps >= 1 + share * run.objective.size / 25


def _pilot(sample: Problem) -> Array:
    """The sample's optimum, to well within its sampling error. A touch of ridge keeps it finite."""
    touch = 1 / (sample.design.unit**2 * sample.design.n)
    sample = replace(sample, ridge=sample.ridge + touch * (np.arange(len(touch)) > 0))
    point = sample.at(sample.start())
    for rounds in range(6):
        points = quasi_newton(sample, point, _preconditioner(sample, point, rounds), rescale=True)
        for ahead in islice(points, 4 + sample.size // 40):
            gain, point = point.value - ahead.value, ahead
            if gain * sample.precision(point) < 0.02 * sample.size * _thinning(sample):
                return point.theta
    return point.theta


def _preconditioner(sample: Problem, point: Point, rounds: int) -> Callable[[Array], Array]:
    if rounds or len(point.theta) == 1:
        return Factored(sample, sample.hessian(point.theta, np.float32)).precondition
    # At zero all classes are alike, so one Gram matrix does for each pair of them.
    single = replace(sample, family=FAMILIES["binomial/logit"], moving=np.ones(1, bool))
    solve = Factored(single, single.hessian(point.theta[:1], np.float32)).precondition

    def for_each_class(gradient: Array) -> Array:
        whole = gradient - ~sample.moving[:, None] * gradient.sum(axis=0)
        step = np.vstack([solve(row[None]) for row in whole]) * (len(whole) / 4)
        return step - step[~sample.moving].sum(axis=0)

    return for_each_class


def _thinning(sample: Problem) -> float:
    return sample.design.blocks.count / sample.blocks.count
