"""Near complete separation nearly all rows have faded, and the few by the boundary decide.

So those are solved alone, which may fade most of them in turn. All rows then judge the step.
"""

from collections.abc import Callable, Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.leaping import leaping_newton
from logitlab.core.solvers.line_search import line_search

_LEAST_ROWS, _GLANCE = 10_000, 500
_LOW_LOSS = 0.1  # a mean loss above which too few rows can have faded
_FADED = 1e-3  # of the steepest row's slope
_LIVE_SHARE = 6  # one row in so many is kept


def with_live_rows(
    run: Run, points: Iterator[Point], solve: Callable[[Problem, Array], Array]
) -> Iterator[Point]:
    """`points`, until most rows have faded. `solve` takes a problem and its start."""
    problem, worth_a_look = run.problem, _LOW_LOSS
    while point := next(points, None):
        yield point
        if point.value < worth_a_look and (live := live_part(problem, point.theta)):
            point, _ = line_search(problem, point, solve(live, point.theta) - point.theta)
            yield point
            points, worth_a_look = leaping_newton(run, point), point.value / 10
        worth_a_look = min(worth_a_look, point.value / 1.2)


def live_part(problem: Problem, theta: Array) -> Problem | None:
    """On the rows that have not faded at theta, if they are few."""

    def steepness(block: Block) -> list[Array]:
        slopes = problem.family.derivatives(problem.scores(block, theta), block.y)[0]
        return [np.abs(slopes).max(axis=0)]

    blocks = problem.blocks
    is_long = blocks.count >= _LEAST_ROWS and problem.is_sum_over_rows
    if not (is_long and problem.family.safe_step and isinstance(blocks, LocalBlocks)):
        return None
    (few,) = steepness(Block(blocks.rows.take(np.arange(0, blocks.count, blocks.count // _GLANCE))))
    least = np.quantile(few, 1 - 1 / _LIVE_SHARE)
    if least > _FADED * few.max():
        return None
    problem.count(1)
    live = np.flatnonzero(np.concatenate(blocks.total(steepness)) > least)
    is_few = problem.size < len(live) < blocks.count / 3
    return problem.sampled(LocalBlocks(blocks.rows.take(live))) if is_few else None
