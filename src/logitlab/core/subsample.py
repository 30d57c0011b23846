"""A weighted sample of the rows whose objective stands in for that of all rows.

Rows are drawn with known chances and weighted by their inverse, so the sample is unbiased in any
file order. Rare labels, rare levels and far points, which carry much curvature, get high chances.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks, add_each
from logitlab.core.kernels import passes
from logitlab.core.problem import Problem

_WORTHWHILE_WORK = 4e6  # rows × coefficients², below which the exact Hessian is as quick
_ROWS_PER_COEFFICIENT = 150


class Subsample(NamedTuple):
    objective: Problem
    slack: float  # the largest inverse chance: the full Hessian is at least the sample's over this


def subsample_of(objective: Problem) -> Subsample | None:
    """The sample, or None where all rows are as cheap or too few."""
    blocks, columns = objective.blocks, objective.whitening.size
    if (
        not isinstance(blocks, LocalBlocks)
        or blocks.sparse
        or objective.whitening.whitener is not None
    ):
        return None
    if blocks.count * objective.size**2 < _WORTHWHILE_WORK or blocks.count < 60 * columns:
        return None
    if blocks.count < 12_000:
        return None
    wanted = max(blocks.count / 24, _ROWS_PER_COEFFICIENT * objective.size)
    share = min(wanted / blocks.count, 1 / 6)
    by_label, whitening = _label_importance(objective), objective.whitening
    mean_weight = objective.design.n / blocks.count
    uneven = _has_rare_values(objective, blocks)

    def draw(block: Block) -> tuple[list[Array], list[Array]]:
        weights = block.weights
        chance = share * by_label(block.y) * (0.5 + weights / (2 * mean_weight))
        if uneven:
            norms = passes.squared_norms(
                block.rows, whitening.anchor, block.start, block.stop, whitening.unit
            )
            chance *= 0.5 + norms / (2 * columns)
        picked = np.flatnonzero(np.random.default_rng(block.start).random(len(chance)) < chance)
        return [picked + block.start], [1 / np.minimum(chance[picked], 1)]

    picked, inverse = map(np.concatenate, blocks.total(draw, add_each))
    weights = inverse if blocks.weights is None else inverse * blocks.weights[picked]
    rows = blocks.X.take(picked, 0) if blocks.X.flags.c_contiguous else blocks.X[picked].copy()
    return Subsample(
        objective.on(LocalBlocks(rows, blocks.y[picked], weights)), float(inverse.max())
    )


def _label_importance(objective: Problem) -> Callable[[Array], Array]:
    """A factor with mean one that favours the rarer label, or the larger counts."""
    if objective.family.name not in ("binomial", "poisson"):
        return np.ones_like
    mean = max(objective.target_moments[0], 1e-300)
    if objective.family.name == "binomial" and 0.5 < mean < 1:
        return lambda y: 0.6 + (1 - y) * (0.4 / (1 - mean))
    return lambda y: 0.6 + y * (0.4 / mean)


def _has_rare_values(objective: Problem, blocks: LocalBlocks) -> bool:
    """Whether a few rows hold much of some column's spread, which saves a pass if they do not."""
    whitening = objective.whitening
    squares = ((blocks.peek(500) - whitening.anchor) * whitening.unit[1:])[
        :, whitening.columns[1:]
    ] ** 2
    return bool(squares.max(initial=0) > 40 or squares.mean(axis=0).min(initial=1) < 0.6)
