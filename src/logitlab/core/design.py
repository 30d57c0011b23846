"""The columns of the training rows, and the coordinates in which they are seen.

The data are never rescaled or copied. Coefficients `theta` are held as the score at the anchor,
then the slopes in original units. Standardising is a change of coordinates: a `Scaling`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.kernels import passes

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Scaling:
    """Coordinates in which the columns are (x − anchor − shift)·gain, and the ones are `level`."""

    shift: Array
    gain: Array  # zero for a column that is left out
    level: float | Array  # zero without an intercept

    def gradient(self, gradient: Array) -> Array:
        """A gradient, as seen in these coordinates."""
        out = np.empty_like(gradient)
        out[:, 0] = gradient[:, 0] * self.level
        out[:, 1:] = (gradient[:, 1:] - gradient[:, :1] * self.shift) * self.gain
        return out

    def step(self, step: Array) -> Array:
        """A step in these coordinates, as a change of theta."""
        out = np.empty_like(step)
        out[:, 1:] = step[:, 1:] * self.gain
        out[:, 0] = step[:, 0] * self.level - (out[:, 1:] * self.shift).sum(axis=1)
        return out

    def ascent(self, gradient: Array) -> Array:
        """The change of theta for one unit of gradient ascent in these coordinates."""
        return self.step(self.gradient(gradient))

    def gradient_for(self, ascent: Array) -> Array:
        """The inverse of `ascent`."""
        level = (ascent[:, :1] + (ascent[:, 1:] * self.shift).sum(1, keepdims=True)) * self.level
        slopes = ascent[:, 1:] / np.where(self.gain > 0, self.gain**2, np.inf)
        return np.hstack([level, slopes + level * self.shift])


class Design:
    """Training rows with their column statistics, from one pass."""

    def __init__(self, blocks: Blocks, intercept: bool) -> None:
        self.blocks, self.intercept = blocks, intercept
        few = blocks.peek(31)
        pivot = _middle(few)
        self.resolution = float(np.finfo(few.dtype).eps)  # to which the values were rounded
        sums, n = blocks.total(lambda b: weighted_moments(b, b.weights, pivot), add_each)
        self.n: float = n  # the sum of the weights
        self.anchor = _anchor(few, pivot) if intercept else np.zeros(blocks.width)
        offset = sums[0] / n
        self.shift = offset + (pivot - self.anchor)  # the mean, relative to the anchor
        variance = np.maximum(sums[1] / n - offset**2, 0)
        self.constant = variance <= (2 * EPSILON * (pivot + offset)) ** 2
        # With weights that sum to one or less, n − 1 has no meaning.
        self.scale = np.where(self.constant, 1.0, np.sqrt(variance * (n / (n - 1) if n > 1 else 1)))
        size = np.sqrt(np.concatenate([[1.0], variance + self.shift**2]))
        self.unit = 1 / np.where(size > 0, size, 1.0)  # brings each column's mean square to one
        # A constant column repeats the intercept; without one, only a zero column says nothing.
        idle = self.constant if intercept else size[1:] == 0
        self.informative = np.concatenate([[intercept], ~idle])
        self.is_wide = bool(self.informative.sum() > max(blocks.count, n))

    @cached_property
    def lightest(self) -> float:
        """The smallest row weight."""
        return self.blocks.total(lambda block: float(block.weights.min()), min)

    def scaling(self, standardize: bool, columns: Array) -> Scaling:
        """The coordinates that a textbook solver sees."""
        shift = self.shift if standardize and self.intercept else -self.anchor
        return Scaling(
            shift, columns[1:] / (self.scale if standardize else 1), float(self.intercept)
        )


def weighted_moments(block: Block, weights: Array, pivot: Array) -> tuple[Array, float]:
    """Σ weight·(x − pivot) and Σ weight·(x − pivot)² by column, and Σ weight."""
    stored, first, second = passes.moments(block.rows, block.start, weights, pivot)
    total = float(weights.sum())
    zeros = total - stored  # the weight of the rows in which a sparse column stores nothing
    zeros[zeros < 1e-11 * total] = 0
    return np.array([first - zeros * pivot, second + zeros * pivot**2]), total


def _anchor(rows: Matrix, middle: Array) -> Array:
    """Sparse rows must be copied to be anchored, so only for columns that lie far from zero."""
    if isinstance(rows, np.ndarray):
        return middle
    anchor, filled = np.zeros_like(middle), np.flatnonzero(middle * (middle - 1))  # no indicators
    spread = _middle(np.abs(rows[:, filled].toarray() - middle[filled]))
    anchor[filled] = middle[filled] * (np.abs(middle[filled]) > 100 * spread)
    return anchor


def _middle(rows: Matrix) -> Array:
    """A middling value of each column. Sums about it lose no digits; outliers do not move it."""
    if isinstance(rows, np.ndarray):
        return np.sort(rows, axis=0)[len(rows) // 2].astype(float)
    middle = np.zeros(rows.shape[1])
    filled = np.flatnonzero(np.bincount(rows.indices) > rows.shape[0] // 2)
    middle[filled] = _middle(rows[:, filled].toarray())
    return middle
