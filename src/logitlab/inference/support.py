"""On how many independent rows or clusters each coefficient rests.

A fit leaves no residual in what a term alone explains. So the sandwich of a term that rests on one
or two of them is near zero, whatever its true error is.
"""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.core.result import Estimate
from logitlab.inference.observations import Observations
from logitlab.inference.sandwich import cluster_sums

_MOST_AT_ONCE = 64  # coefficients, for each of which every row gets a number


def support(estimate: Estimate, observations: Observations) -> Array:
    """Shaped like the coefficients: (Σv)²/Σv², over each unit's part v of the variance."""
    found = np.full(estimate.problem.free.shape, np.inf)
    for k in np.flatnonzero(estimate.problem.moving).tolist():
        root, (columns,) = estimate.covariance.root[k], estimate.problem.free[k].nonzero()
        anchored = np.vstack([root[0] + estimate.problem.design.anchor @ root[1:], root[1:]])
        for first in range(0, len(columns), _MOST_AT_ONCE):
            some = columns[first : first + _MOST_AT_ONCE]
            axes = root[some].T / np.linalg.norm(root[some], axis=1)
            found[k, some] = _effective(estimate, observations, k, anchored @ axes)
    return found


def _effective(estimate: Estimate, observations: Observations, k: int, pulls: Array) -> Array:
    """A row's residual moves each coefficient by [1, x − anchor] times a column of `pulls`."""
    problem = estimate.problem

    def parts_of(block: Block) -> Array:
        parts = block.matrix_from(problem.design.anchor) @ pulls[1:]
        parts += pulls[0]
        parts *= parts
        parts *= (estimate.row_information(block)[k] * block.weights**observations.is_survey)[
            :, None
        ]
        return parts

    def of_rows(block: Block) -> tuple[Array, Array]:
        parts = parts_of(block)
        return parts.sum(axis=0), block.weights ** -float(observations.are_repeats) @ parts**2

    if observations.clusters:
        parts = cluster_sums(problem.blocks, parts_of)
        return parts.sum(axis=0) ** 2 / np.vecdot(parts.T, parts.T)
    total, squares = problem.blocks.total(of_rows, add_each)
    return total**2 / squares
