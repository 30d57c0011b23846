"""A weighted sample of the rows whose objective stands in for that of all rows.

Rows are drawn with known chances and weighted by their inverse, so the sample is unbiased in any
file order. Rare labels, rare levels and far points, which carry much curvature, get high chances.
"""

from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks, add_each
from logitlab.core.kernels import passes
from logitlab.core.problem import Problem

_WORTHWHILE_WORK = 4e6  # rows × coefficients², below which the exact Hessian is as quick
_ROWS_PER_COEFFICIENT = 150
_RARE = 0.02


class Subsample(NamedTuple):
    problem: Problem
    slack: float  # the largest inverse chance: the full Hessian is at least the sample's over this


def subsample_of(problem: Problem, drawn: Subsample | None = None) -> Subsample | None:
    """None where all rows are as cheap or too few. One `drawn` for another penalty is reused."""
    blocks, columns = problem.blocks, problem.whitening.size
    if (
        not isinstance(blocks, LocalBlocks)
        or (blocks.sparse and not problem.can_be_factored)
        or problem.whitening.whitener is not None
    ):
        return None
    if blocks.count * problem.size**2 < _WORTHWHILE_WORK or blocks.count < 60 * columns:
        return None
    if blocks.count < 12_000:
        return None
    if drawn:
        return Subsample(problem.sampled(drawn.problem.blocks), drawn.slack)
    (mean, _, total), whitening = problem.response.moments, problem.whitening
    mean, mean_weight = max(mean, 1e-300), total / blocks.count
    uneven = _has_rare_values(problem, blocks)
    is_rare = problem.family.takes_labels and 0 < mean * (1 - mean) < _RARE
    least = 1 / 12 if uneven or is_rare else 1 / 24  # a few rows hold much of the curvature
    share = min(max(least, _ROWS_PER_COEFFICIENT * problem.size / blocks.count), 1 / 6)

    def draw(block: Block) -> tuple[list[Array], list[Array]]:
        weights = block.weights
        chance = problem.family.importance(block.y, mean) * (0.5 + weights / (2 * mean_weight))
        chance *= share
        if uneven:
            norms = passes.squared_norms(
                block.stored_from(whitening.anchor),
                whitening.anchor,
                block.start,
                block.stop,
                whitening.unit,
            )
            chance *= 0.5 + norms / (2 * columns)
        picked = np.flatnonzero(np.random.default_rng(block.start).random(len(chance)) < chance)
        return [picked + block.start], [1 / np.minimum(chance[picked], 1)]

    picked, inverse = map(np.concatenate, blocks.total(draw, add_each))
    rows = blocks.rows.take(picked).weighted_by(inverse)
    return Subsample(problem.sampled(LocalBlocks(rows)), float(inverse.max()))


def _has_rare_values(problem: Problem, blocks: LocalBlocks) -> bool:
    """Whether a few rows hold much of some column's spread, which saves a pass if they do not."""
    if blocks.sparse:
        return True
    whitening = problem.whitening
    squares = ((blocks.peek(500) - whitening.anchor) * whitening.unit[1:])[
        :, whitening.columns[1:]
    ] ** 2
    return bool(squares.max(initial=0) > 40 or squares.mean(axis=0).min(initial=1) < 0.6)
