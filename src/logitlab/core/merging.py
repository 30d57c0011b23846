"""A table of factors repeats its rows. One of each, weighted by its copies, has the same loss."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, Blocks, LocalBlocks
from logitlab.core.clock import clock
from logitlab.core.kernels.alike import groups_of
from logitlab.core.problem import Problem, Response
from logitlab.core.result import Estimate
from logitlab.core.rows import Rows

_LEAST_ROWS = 10_000
_LEAST_COPIES = 4  # of a usual row
_MOST_STORED = 200  # values in a usual row: fuller ones hardly ever repeat


def on_distinct_rows(
    problems: list[Problem], solve: Callable[[list[Problem]], list[Estimate]]
) -> list[Estimate]:
    """`solve(problems)`, on fewer rows if most are copies. The problems share their rows."""
    first, began = problems[0], clock()
    if not (response := _merged(first)):
        return solve(problems)
    design, seconds = replace(first.design, blocks=response.counted), clock() - began
    estimates = solve([replace(x, design=design, response=response) for x in problems])
    share = response.weighted.count / first.blocks.count

    def of_all_rows(estimate: Estimate, problem: Problem) -> Estimate:
        trace = estimate.solution.trace
        passes, spent = [1 + share * x for x in trace.passes], [seconds + x for x in trace.seconds]
        trace = replace(trace, passes=passes, seconds=spent)
        solution = replace(estimate.solution, trace=trace, is_of_merged_rows=True)
        return Estimate(problem, solution, estimate.existence)

    return list(map(of_all_rows, estimates, problems, strict=True))


def _merged(problem: Problem) -> Response | None:
    blocks, response = problem.blocks, problem.response
    is_long = blocks.count >= _LEAST_ROWS and problem.design.stored <= _MOST_STORED
    if not (is_long and problem.is_sum_over_rows and isinstance(blocks, LocalBlocks)):
        return None
    # m rows of n/4 kinds hold 2m²/n pairs of copies or more. So 8√n rows hold 128.
    few = 8 * math.isqrt(blocks.count)
    if not len(_groups(blocks.rows, few, few - 64)[0]):
        return None
    groups, firsts = _groups(blocks.rows, blocks.count, blocks.count // _LEAST_COPIES)
    if len(firsts) <= blocks.width:  # none, or so few that the table would pass for a wide one
        return None
    distinct = Rows(blocks.rows.X, blocks.rows.y, offset=blocks.rows.offset).take(firsts)

    def summed(all_rows: Blocks) -> Blocks:
        assert isinstance(all_rows, LocalBlocks)
        return LocalBlocks(distinct.weighted_by(1.0 * np.bincount(groups, all_rows.rows.weights)))

    counted = summed(response.counted)
    return Response(
        counted, counted if blocks is response.counted else summed(blocks), response.key
    )


def _groups(rows: Rows, count: int, most: int) -> tuple[Array, Array]:
    """Of the first `count` rows."""
    block = Block(rows)
    y, _, offset = block.by_row
    return groups_of(block.stored, np.zeros(rows.X.shape[1]), y[:count], offset, most)
