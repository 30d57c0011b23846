"""Near complete separation nearly all rows have faded, and the few by the boundary decide.

So those are solved alone, which may fade most of them in turn. All rows then judge the step.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.line_search import line_search

_LEAST_ROWS, _GLANCE = 10_000, 500
_LOW_LOSS = 0.1  # a mean loss above which too few rows can have faded
_FADED = 1e-3  # of the steepest row's slope
_STILL_RIGHT = 0.5  # the slope of a row at a tie
_ROWS_PER_COEFFICIENT = 20
_LIVE_SHARE = 6  # one row in so many is kept


@dataclass
class Shortcut:
    run: Run
    solve: Callable[[Problem, Array], Array]  # a problem, from a start
    _worth_a_look: float = _LOW_LOSS  # the loss below which the rows are looked at again

    def step_from(self, point: Point) -> Point | None:
        """None unless most rows have faded, and the rest may decide."""
        problem, ahead = self.run.problem, None
        live = live_rows(problem, point.theta) if point.value < self._worth_a_look else None
        if live and live.may_decide(theta := self.solve(live.part, point.theta)):
            ahead, _ = line_search(problem, point, theta - point.theta)
            self.run.smooth.may_sample = False  # a sample holds too few of those rows
        fall = 10 if live else 1.2
        self._worth_a_look = min(self._worth_a_look, (ahead or point).value / fall)
        return ahead


@dataclass(frozen=True)
class LiveRows:
    whole: Problem
    mask: Array
    part: Problem

    def may_decide(self, theta: Array) -> bool:
        """Whether the others are still right. One far wrong would have no curvature left."""
        return bool(_steepness(self.whole, theta)[~self.mask].max() < _STILL_RIGHT)


def live_rows(problem: Problem, theta: Array) -> LiveRows | None:
    """Those that have not faded at theta, if they are few, yet enough to hold every coefficient."""
    blocks, fewest = problem.blocks, _ROWS_PER_COEFFICIENT * problem.size
    is_long = blocks.count >= max(_LEAST_ROWS, _LIVE_SHARE * fewest) and problem.is_sum_over_rows
    if not (is_long and problem.family.safe_step and isinstance(blocks, LocalBlocks)):
        return None
    glance = blocks.rows.take(np.arange(0, blocks.count, blocks.count // _GLANCE))
    few = _steepness(problem.on(LocalBlocks(glance)), theta)
    if (least := np.quantile(few, 1 - 1 / _LIVE_SHARE)) > _FADED * few.max():
        return None
    places = np.flatnonzero(mask := _steepness(problem, theta) > least)
    if not fewest < len(places) < blocks.count / 3:
        return None
    return LiveRows(problem, mask, problem.sampled(LocalBlocks(blocks.rows.take(places))))


def _steepness(problem: Problem, theta: Array) -> Array:
    """Of each row's loss."""

    def of_block(block: Block) -> list[Array]:
        slopes = problem.family.derivatives(problem.scores(block, theta), block.y)[0]
        return [np.abs(slopes).max(axis=0)]

    problem.count(1)
    return np.concatenate(problem.blocks.total(of_block))
