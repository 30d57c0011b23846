"""The columns of the training rows, and the coordinates in which they are seen.

The data are never rescaled or copied. Coefficients `theta` are held as the score at the anchor,
then the slopes in original units. Standardising is a change of coordinates: a `Scaling`.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.kernels import passes
from logitlab.core.kernels.levels import nearest_partners
from logitlab.limits import MAX_HESSIAN_SIDE

EPSILON = float(np.finfo(float).eps)
_MANY_LEVELS = 130  # columns, below which a whole Hessian is as quick


@dataclass
class Scaling:
    """Coordinates in which the columns are (x − anchor − shift)·gain, and the ones are `level`."""

    shift: Array
    gain: Array  # zero for a column that is left out
    level: float | Array  # zero without an intercept

    def __post_init__(self) -> None:
        shape = (*self.gain.shape[:-1], self.gain.shape[-1] + 1)  # over [intercept, slopes]
        self._shifts, self._gains = np.zeros((2, *shape))
        self._shifts[..., 1:], self._gains[..., 0] = self.shift, self.level
        self._gains[..., 1:] = self.gain

    def gradient(self, gradient: Array) -> Array:
        """A gradient, as seen in these coordinates."""
        return (gradient - gradient[:, :1] * self._shifts) * self._gains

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


@dataclass(frozen=True, eq=False)
class Design:
    """Training rows with their column statistics, from one pass."""

    blocks: Blocks
    intercept: bool
    n: float  # the sum of the weights
    resolution: float  # to which the values were rounded
    anchor: Array  # a middling row
    shift: Array  # the means, relative to the anchor
    scale: Array  # the standard deviations; one for a constant column
    unit: Array  # over [intercept, slopes]: what brings each column's mean square to one
    informative: Array  # a mask over [intercept, slopes]
    stored: float  # how many values a usual row has
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, blocks: Blocks, intercept: bool) -> Self:
        few = blocks.peek(31)
        pivot = _middle(few)
        sums, n = blocks.total(lambda b: weighted_moments(b, b.weights, pivot), add_each)
        anchor = _anchor(few, pivot) if intercept else np.zeros(blocks.width)
        mean = sums[0] / n  # relative to the pivot
        shift, variance = mean + (pivot - anchor), np.maximum(sums[1] / n - mean**2, 0)
        is_constant = variance <= (2 * EPSILON * (pivot + mean)) ** 2
        # With weights that sum to one or less, n − 1 has no meaning.
        scale = np.where(is_constant, 1.0, np.sqrt(variance * (n / (n - 1) if n > 1 else 1)))
        size = np.sqrt(np.concatenate([[1.0], variance + shift**2]))
        # A constant column repeats the intercept; without one, only a zero column says nothing.
        informative = np.concatenate([[intercept], ~is_constant if intercept else size[1:] != 0])
        unit, resolution = 1 / np.where(size > 0, size, 1.0), float(np.finfo(few.dtype).eps)
        columns = anchor, shift, scale, unit, informative
        return cls(blocks, intercept, n, resolution, *columns, few.size / few.shape[0])

    def only(self, columns: Array, blocks: Blocks) -> Self:
        """The statistics of the columns at these positions, which are all that `blocks` have."""
        places = np.append(0, columns + 1)
        slopes = {name: getattr(self, name)[columns] for name in ("anchor", "shift", "scale")}
        unit, informative = self.unit[places], self.informative[places]
        return replace(self, blocks=blocks, unit=unit, informative=informative, **slopes)

    @cached_property
    def unanchored(self) -> Self:
        """With the intercept itself in theta, and not the score at a middling row."""
        return replace(self, anchor=np.zeros_like(self.anchor), shift=self.shift + self.anchor)

    def shared[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, once for all fits on this design."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def __getstate__(self) -> dict[str, Any]:
        """Spark sends a design with every pass, and its executors share nothing."""
        return vars(self) | {"_shared": {}}

    @cached_property
    def is_wide(self) -> bool:
        return bool(np.count_nonzero(self.informative) > max(self.blocks.count, self.n))

    @cached_property
    def lightest(self) -> float:
        """The smallest row weight."""
        return self.blocks.total(lambda block: float(block.weights.min()), min)

    @cached_property
    def levels(self) -> Array | None:
        """A mask over [intercept, slopes]: the longest run of columns of which no row has two.

        None unless a Hessian can be formed, and would gain by it.
        """
        width, anchor = self.blocks.width, self.anchor
        if not (self.blocks.sparse and _MANY_LEVELS <= self.informative.sum() <= MAX_HESSIAN_SIDE):
            return None
        partners = self.blocks.total(
            lambda b: nearest_partners(b.stored_from(anchor), anchor, b.start, b.stop), np.minimum
        )
        columns = np.arange(width)
        lengths = np.minimum.accumulate(partners[::-1])[::-1] - columns
        first, is_sorted = lengths.argmax(), (partners > columns).all()
        if not (is_sorted and lengths[first] >= max(_MANY_LEVELS, width / 3)):
            return None
        return np.append(False, (first <= columns) & (columns < first + lengths[first]))

    @cached_property
    def heights(self) -> Array:
        """Over [intercept, slopes]: the largest size of a value."""

        def of_block(block: Block) -> Array:
            zeros, every = np.zeros(self.blocks.width), np.ones(len(block.y), bool)
            return np.abs(passes.ranges(block.stored, zeros, block.start, every)[:2]).max(axis=0)

        slopes: Array = self.blocks.total(of_block, np.maximum)
        return np.append(1, slopes)

    def scaling(self, standardize: bool, columns: Array) -> Scaling:
        """The coordinates that a textbook solver sees."""
        shift = self.shift if standardize and self.intercept else -self.anchor
        gain = columns[1:] / (self.scale if standardize else 1)
        return Scaling(shift, gain, float(self.intercept))


def weighted_moments(block: Block, weights: Array, pivot: Array) -> tuple[Array, float]:
    """Σ weight·(x − pivot) and Σ weight·(x − pivot)² by column, and Σ weight."""
    stored, first, second = passes.moments(block.stored, block.start, weights, pivot)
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
