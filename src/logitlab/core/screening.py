"""A lasso path on a wide table, solved on the few columns that may enter.

A stretch of the path is solved on a copy of those. One product then tests all other columns at all
its points, and a point at which one of them presses to enter is solved again.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.kernels.coordinates import TIE
from logitlab.core.problem import Point, Problem
from logitlab.core.progress import count_fits
from logitlab.core.result import Estimate

# Solves problems that have only the columns of a mask, from a start for the first.
InTurn = Callable[[list[Problem], Array, Array], list[Estimate]]

_WIDE = 4_000  # columns, and in a dense table at least four for each row
_STRETCH = 7  # points
_CANDIDATES = 400  # columns that are taken in at once, or as many as are not zero


def is_worth_screening(problems: list[Problem]) -> bool:
    first, blocks = problems[0], problems[0].blocks
    is_wide = blocks.width >= max(_WIDE, 0 if blocks.sparse else 4 * blocks.count)
    are_alike = (x.penalty.is_sparse and np.array_equal(x.free, first.free) for x in problems)
    return isinstance(blocks, LocalBlocks) and is_wide and len(first.moving) == 1 and all(are_alike)


def screened(problems: list[Problem], solve: InTurn) -> list[Estimate]:
    """They differ only in the strength of their lasso, and have finite optima."""
    first, found = problems[0], dict[int, Estimate]()
    theta, before = first.start(), None
    pressure = _pressures(first, first.mean_loss(theta)[1])[0]
    # The first point may lie far from the start, so it goes alone.
    for begin, end in pairwise([0, *range(1, len(problems), _STRETCH), len(problems)]):
        pending, kept = list(range(begin, end)), (theta[0] != 0) | first.unpenalised
        start, kept[0] = theta, True
        while pending:
            kept[_hardest(pressure * ~kept, max(_CANDIDATES, int(np.count_nonzero(start))))] = True
            some = [problems[k] for k in pending]
            estimates, pressures = _solved_on(kept, some, start, solve)
            for k, estimate in zip(pending, estimates, strict=True):
                if before:
                    estimate.solution.trace.follow(before)
                found[k] = estimate
            before = estimates[-1].solution.trace
            is_wrong = (pressures * ~kept > TIE).any(axis=1)
            pending = [k for k, is_so in zip(pending, is_wrong, strict=True) if is_so]
            count_fits(-len(pending))  # they are not done after all
            pressure = pressures[is_wrong].max(axis=0) if pending else pressures[-1]
            start = found[pending[0] if pending else end - 1].solution.theta
        theta = start
    return [found[k] for k in range(len(problems))]


def _solved_on(
    kept: Array, problems: list[Problem], start: Array, solve: InTurn
) -> tuple[list[Estimate], Array]:
    """With how hard every column presses at each. The copy of those `kept` is then let go."""
    narrow = problems[0].only(kept)
    estimates = solve([narrow.under(x.penalty.strength) for x in problems], kept, start[:, kept])
    gradients = _gradients(problems[0], estimates)
    pressures = np.vstack([_pressures(*pair) for pair in zip(problems, gradients, strict=True)])
    return [_widened(*pair, kept) for pair in zip(estimates, problems, strict=True)], pressures


def _pressures(problem: Problem, gradient: Array) -> Array:
    return problem.penalty.pressure(gradient) * problem.free


def _hardest(pressure: Array, count: int) -> Array:
    places = np.argpartition(-pressure, min(count, len(pressure) - 1))[:count]
    return places[pressure[places] > 0]


def _gradients(problem: Problem, narrow: list[Estimate]) -> Array:
    """Of the mean loss in all the columns, at each optimum of fewer."""
    part, thetas = narrow[0].problem, np.vstack([x.solution.theta for x in narrow])
    assert isinstance(part.blocks, LocalBlocks) and isinstance(problem.blocks, LocalBlocks)
    rows, derivatives = Block(part.blocks.rows), problem.family.derivatives
    slopes = np.vstack([derivatives(x[None], rows.y)[0] for x in part.scores(rows, thetas)])
    slopes *= rows.weights / problem.design.n
    totals = slopes.sum(axis=1, keepdims=True)
    return np.hstack([totals, slopes @ problem.blocks.rows.X - totals * problem.design.anchor])


def _widened(estimate: Estimate, problem: Problem, kept: Array) -> Estimate:
    solution, theta = estimate.solution, np.zeros(problem.free.shape)
    theta[:, kept] = solution.theta
    last = Point(theta, solution.last.value, np.empty(0))  # its gradient was of fewer columns
    trace = replace(solution.trace, path=[])
    solution = replace(solution, theta=theta, trace=trace, last=last)
    return Estimate(problem, solution, estimate.existence)
