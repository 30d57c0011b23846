"""The fastest route to the optimum.

Small problems take Newton's method. On large ones a Hessian costs many passes, so L-BFGS reuses
one as its preconditioner: that of a sample of the rows, whose own optimum is also the start.
Where no Hessian can be formed, parts of it serve. A lasso takes proximal Newton steps, with a
Hessian that BFGS keeps up along the path.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count, islice, pairwise

import numpy as np

from logitlab.arrays import Array
from logitlab.core.curvature import Curvature
from logitlab.core.families.binomial import Logit
from logitlab.core.hessian import Factored
from logitlab.core.lasso.rule import LassoRule
from logitlab.core.penalty import Penalty, Strength
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.damping import Damping
from logitlab.core.solvers.lbfgs import quasi_newton
from logitlab.core.solvers.leaping import leaping_newton
from logitlab.core.solvers.least_squares import REFINED
from logitlab.core.solvers.live_rows import Shortcut
from logitlab.core.solvers.loop import minimise
from logitlab.core.solvers.newton import NEWTON, newton_steps
from logitlab.core.solvers.proximal import proximal_newton

_NEWTON_WORK = 2e6  # rows × coefficients² up to which a Hessian costs no more than the bookkeeping
_SAMPLED_ROUNDS = 4  # if the sample's Hessian has not led to the optimum by then, use all rows


def auto(run: Run) -> Iterator[Point]:
    if isinstance(run.stopping, LassoRule):
        run.stopping.may_reuse = True
        return proximal_newton(run.stopping, run.start())
    points = _without_lasso(run)
    return _with_detours(run, points) if run.problem.can_be_factored else points


def _with_detours(run: Run, points: Iterator[Point]) -> Iterator[Point]:
    """`points`, until a step of another kind does better. Newton's method goes on from there."""
    damping, shortcut = Damping(run), Shortcut(run, _optimum)
    while point := next(points, None):
        yield point
        if ahead := damping.step_from(point) or shortcut.step_from(point):
            yield ahead
            points = leaping_newton(run, ahead)


def _optimum(problem: Problem, start: Array) -> Array:
    return minimise(problem, AUTO, start=start).theta


def _without_lasso(run: Run) -> Iterator[Point]:
    problem = run.problem
    # Old curvatures suit rare levels badly, so there a new Hessian is worth more passes.
    worth = 10 if problem.border_size < problem.size else 3
    is_cheap = problem.blocks.sparse and problem.can_be_factored and problem.hessian_cost < worth
    is_small = problem.blocks.count * problem.size**2 < _NEWTON_WORK
    if is_small or (is_cheap and not problem.shared_pass):
        point, run.smooth.may_sample = run.start() if is_small else _head_start(run), False
        return chain([point], leaping_newton(run, point))
    if not problem.can_be_factored:
        return _with_implicit_hessian(run)
    is_shared = problem.shared_pass and not problem.blocks.sparse  # by the points of a long path
    if problem.may_skip_hessian and not (is_shared or run.smooth.subsample):
        return _implicit_at_first(run)
    return _with_formed_hessian(run)


def _implicit_at_first(run: Run) -> Iterator[Point]:
    """Form no Hessian until doing without has cost as much as the few that it would take."""
    run.smooth.set_forming(False)
    for point in _with_implicit_hessian(run):
        yield point
        if run.problem.passes > 4 * run.problem.hessian_cost:
            break
    run.smooth.set_forming(True)
    yield from _preconditioned(run, point)


def _with_formed_hessian(run: Run) -> Iterator[Point]:
    yield (point := _head_start(run))
    yield from _preconditioned(run, point)


def _head_start(run: Run) -> Point:
    problem, stopping = run.problem, run.smooth
    sample = stopping.subsample if stopping.may_sample and run.warm_start is None else None
    point = problem.at(_pilot(sample.problem)) if sample else run.start()
    run.recorder.trace.head_start = int(bool(sample))
    if not np.isfinite(point.value):  # the sample's optimum is outside some other row's range
        return problem.at(problem.start())
    return point


def _preconditioned(run: Run, point: Point) -> Iterator[Point]:
    """The points after `point`, by L-BFGS on a formed Hessian that is renewed when it is stale."""
    problem, stopping = run.problem, run.smooth
    way = deque[Array](maxlen=5)
    for rounds in count():
        stopping.may_sample &= rounds < _SAMPLED_ROUNDS
        hessian = (
            stopping.inherited if stopping.inherited and not rounds else stopping.at(point.theta)
        )
        points = quasi_newton(problem, point, hessian.precondition, rescale=False)
        distance = stopping.rough_distance(point)
        for steps, point in enumerate(points, 1):
            yield point
            way.append(point.theta / problem.design.unit)
            if problem.may_be_infinite and distance < 1 and _runs_off(way):
                yield from leaping_newton(run, point)
            before, distance = distance, stopping.rough_distance(point)
            if _is_stale(run, steps, distance / (before or 1)):
                break


def _with_implicit_hessian(run: Run) -> Iterator[Point]:
    """L-BFGS wastes no pass, but where it is slow, conjugate gradients' longer memory wins."""
    for point in _in_stages(run, (5, 12, 80) if len(run.problem.moving) > 1 else (5, 45)):
        yield point
    yield from newton_steps(run, point)


def _in_stages(run: Run, stages: tuple[int, ...]) -> Iterator[Point]:
    """The start, and so many steps of L-BFGS with each new preconditioner."""
    yield (point := run.start())
    for stage, steps in enumerate(stages):
        # A neighbour's serves at first. A dense one would not repay its cost so far from the end.
        if stage or (run.problem.blocks.sparse and not run.smooth.guide):
            run.smooth.renew_guide(point.theta)
        points = quasi_newton(run.problem, point, run.smooth.at(point.theta).precondition)
        for point in islice(points, steps):
            yield point


def _runs_off(way: deque[Array]) -> bool:
    """Whether the steps stay long, although the optimum seems near."""
    lengths = [np.linalg.norm(ahead - theta) for theta, ahead in pairwise(way)]
    return len(way) == way.maxlen and lengths[-2] + lengths[-1] > 0.5 * (lengths[0] + lengths[1])


def _is_stale(run: Run, steps: int, shrinkage: float) -> bool:
    """Whether progress has been slow for about as long as a new Hessian takes."""
    share = 0.15 if run.smooth.may_sample and run.smooth.subsample else 1.0
    return shrinkage > 0.25 and steps >= 1 + share * (run.problem.hessian_cost - 1)


def _pilot(sample: Problem) -> Array:
    """The sample's optimum, to well within its sampling error. A touch of ridge keeps it finite."""
    touch = 1 / (sample.design.unit**2 * sample.design.n)
    touch[0] = 0
    sample = replace(sample, penalty=Penalty(Strength(l2=1), np.sqrt(sample.penalty.ridge + touch)))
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
        return Factored(sample, Curvature(sample, point.theta).matrix(np.float32)).precondition
    # At zero all classes are alike, so one Gram matrix does for each pair of them.
    single = replace(sample, family=Logit(), moving=np.ones(1, bool))
    solve = Factored(single, Curvature(single, point.theta[:1]).matrix(np.float32)).precondition

    def for_each_class(gradient: Array) -> Array:
        whole = gradient - ~sample.moving[:, None] * gradient.sum(axis=0)
        step = np.vstack([solve(row[None]) for row in whole]) * (len(whole) / 4)
        return step - step[~sample.moving].sum(axis=0)

    return for_each_class


def _thinning(sample: Problem) -> float:
    return sample.design.blocks.count / sample.blocks.count


AUTO = replace(
    NEWTON, points=auto, max_iter=5_000, patience=50, takes_any_route=True, closed_form=REFINED
)
# For predictions, where there is no optimum to reach and no Hessian to show the way.
ROUGH = Solver(
    lambda run: _in_stages(run, (5, 45, 150)),
    max_iter=200,
    tol=0.01,
    has_arrived=lambda run, point, tol: run.smooth.rough_distance(point) <= tol,
)
