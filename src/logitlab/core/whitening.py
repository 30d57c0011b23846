"""Weighted cross-products of the design, and its QR factor, a strip of rows at a time."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from logitlab.arrays import Array, Matrix, side_by_side
from logitlab.core.blocks import Block, Blocks
from logitlab.core.kernels import passes
from logitlab.core.kernels.layouts import frozen
from logitlab.core.kernels.levels import bordered_gram
from logitlab.core.packing import Bordered, Packing, Whole

STRIP_VALUES = 65_536


@dataclass(frozen=True)
class Whitening:
    """The columns in use, scaled to mean square one, and whitened if they are nearly dependent."""

    anchor: Array
    unit: Array
    columns: Array  # a mask over [intercept, slopes]
    whitener: Array | None = None  # R⁻¹ of those columns' QR factorisation
    levels: Array | None = None  # a mask like `columns`, of many of which no row has two

    @cached_property
    def packing(self) -> Packing:
        """Of the matrices in these coordinates."""
        if self.levels is None or self.whitener is not None:
            return Whole()
        is_border = ~self.levels[self.used]
        is_border[0] = True  # so that it is never empty
        return Bordered(is_border)

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.columns))

    @cached_property
    def used(self) -> Array | slice:
        return slice(None) if self.size == len(self.columns) else np.flatnonzero(self.columns)

    def gradient(self, gradient: Array) -> Array:
        """Gradients or rows of the design, one per row, as seen in these coordinates."""
        scaled = (gradient * self.unit)[:, self.used]
        return scaled if self.whitener is None else scaled @ self.whitener

    def step(self, step: Array) -> Array:
        """Steps in these coordinates, one per row, as changes of theta."""
        step = step if self.whitener is None else step @ self.whitener.T
        if self.size == len(self.unit):
            return step * self.unit
        out = np.zeros((len(step), len(self.unit)))
        out[:, self.used] = step
        return out * self.unit

    def diagonal(self, curvatures: Array) -> Array:
        """A Hessian with these values on its diagonal, as seen in these coordinates."""
        scaled = (curvatures * self.unit**2)[self.used]
        if self.whitener is None:
            return self.packing.diagonal(scaled)
        return self.whitener.T * scaled @ self.whitener

    def strips(self, block: Block, factors: Array) -> Iterator[Array]:
        """The block's rows in these coordinates, each times its factor. The buffer is reused."""
        for strip in self._whole_strips(block, factors, float):
            yield (
                strip[:, self.used]
                if self.whitener is None
                else strip[:, self.used] @ self.whitener
            )

    def rows(self, block: Block, factors: Array) -> Matrix:
        """The same in one piece, which is sparse if the rows are and no whitener mixes them."""
        if self.whitener is not None or isinstance(block.X, np.ndarray):
            return np.vstack([strip.copy() for strip in self.strips(block, factors)])
        Z = side_by_side([np.ones((len(factors), 1)), block.matrix_from(self.anchor)])
        return Z.multiply(factors[:, None]).multiply(self.unit).tocsr()[:, self.used]

    def norms(self, block: Block, gain: Array) -> Array:
        """The lengths of the block's rows, with each of these coordinates times its gain."""
        if self.whitener is not None:
            strips = self.strips(block, np.ones(len(block.y)))
            return np.hstack([np.linalg.norm(strip * gain, axis=1) for strip in strips])
        scales, rows = self.step(gain[None])[0], block.stored_from(self.anchor)
        squares = passes.squared_norms(rows, self.anchor, block.start, block.stop, scales)
        return np.sqrt(scales[0] ** 2 + squares)

    def _whole_strips(self, block: Block, factors: Array, dtype: type) -> Iterator[Array]:
        height = max(STRIP_VALUES // len(self.unit), min(2 * len(self.unit), 1024))
        buffer: Array = np.empty((min(height, len(factors)), len(self.unit)), dtype)
        rows = block.stored_from(self.anchor)
        for first in range(0, len(factors), height):
            some = factors[first : first + height]
            passes.gather(rows, self.anchor, block.start + first, some, self.unit, buffer)
            yield buffer[: len(some)]

    def triangle(self, blocks: Blocks, weigh: Callable[[Block], Array]) -> Array:
        """R with Rᵀ·R = Σ weight·z·zᵀ, which keeps twice the digits of that sum."""
        return triangle_of(blocks, lambda block: self.strips(block, np.sqrt(weigh(block))))

    def gram(self, block: Block, weights: Array, dtype: type = float) -> Array:
        """Σ weight·z·zᵀ over the block's rows z, packed."""
        if self.whitener is not None:
            strips = self.strips(block, np.sqrt(weights))
            return sum(strip.T @ strip for strip in strips)  # type: ignore[return-value]
        if isinstance(self.packing, Bordered):
            return self._bordered_gram(block, weights, self.packing)
        if isinstance(block.X, np.ndarray):
            # Picking columns from the product is cheaper than from every strip.
            strips = self._whole_strips(block, np.sqrt(weights), dtype)
            gram = reduce(operator.iadd, (strip.T @ strip for strip in strips))
        else:
            rows, weights = block.stored_from(self.anchor), np.ascontiguousarray(weights, float)
            half = passes.half_gram(rows, self.anchor, block.start, frozen(weights))
            gram = (half + half.T) * self.unit * self.unit[:, None]
        return gram if self.size == len(gram) else gram[self.used][:, self.used]

    def _bordered_gram(self, block: Block, weights: Array, packing: Bordered) -> Array:
        rows = block.stored_from(self.anchor), self.anchor, block.start
        weights = frozen(np.ascontiguousarray(weights, float))
        places = np.where(self.columns, np.cumsum(self.columns) - 1, -1)
        return bordered_gram(*rows, weights, places, packing.slots, packing.side, self.unit)


def triangle_of(blocks: Blocks, strips: Callable[[Block], Iterable[Array]]) -> Array:
    """The R of the QR factorisation of all blocks' strips, one below the other."""

    def of_block(block: Block) -> Array:
        upper: list[Array] = []
        for strip in strips(block):
            upper = [stack_triangles(*upper, strip)]
        return upper[0]

    return blocks.total(of_block, stack_triangles)


def stack_triangles(*parts: Array) -> Array:
    """The R of stacked matrices. Applied to R factors in turn, it gives the R of all rows."""
    return np.asarray(np.linalg.qr(np.concatenate(parts, axis=-2), mode="r"))
