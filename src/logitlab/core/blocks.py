"""Training rows as fixed blocks, combined in a fixed order: threads cannot change a bit."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Protocol

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.kernels import passes
from logitlab.core.kernels.fours import HEIGHT
from logitlab.core.kernels.layouts import Stored, as_stored, frozen, measured_from
from logitlab.core.rows import Rows
from logitlab.core.threads import in_threads

_VALUES_PER_BLOCK = 500_000
_VALUES_PER_LOSS = 8  # a row's loss takes as long as reading so many
_MOST_BLOCKS = 16
_NONE = frozen(np.empty(0))


class Block:
    """Rows `start` to `stop` of a table."""

    def __init__(self, rows: Rows, start: int = 0, stop: int | None = None) -> None:
        self.rows, self.start, self.stop = rows, start, len(rows.y) if stop is None else stop
        self.X = X = rows.X
        self.stored = as_stored(X)
        # For kernels: y, weights and offset of the whole table, each empty if there is none.
        self.by_row = tuple(
            _NONE if x is None else frozen(np.ascontiguousarray(x, float))
            for x in (rows.y, rows.weights, rows.offset)
        )
        is_by_row = isinstance(X, np.ndarray) and X.flags.c_contiguous
        fitting = 2048 // max(X.shape[1], 1) // 4 * 4  # in 16 kB
        self.strip = min(max(fitting, 4), 256) if is_by_row else 1024
        copied = 32_768 // (X.shape[1] + 1) // HEIGHT * HEIGHT  # in 256 kB, for several vectors
        self.strip_of_several = min(max(copied, 16), 256) if isinstance(X, np.ndarray) else 256
        self._anchored: dict[bytes, tuple[Matrix, Stored]] = {}

    @cached_property
    def matrix(self) -> Matrix:
        """The block's own rows, sharing their values with the table."""
        if isinstance(self.X, np.ndarray):
            return self.X[self.start : self.stop]
        ends = self.X.indptr[self.start : self.stop + 1]
        view = type(self.X)((self.stop - self.start, self.X.shape[1]), dtype=self.X.dtype)
        view.data, view.indices = (a[ends[0] : ends[-1]] for a in (self.X.data, self.X.indices))
        view.indptr = ends - ends[0]
        return view

    def matrix_from(self, anchor: Array) -> Matrix:
        """The block's own rows, less the anchor."""
        if isinstance(self.X, np.ndarray) or not anchor.any():
            return measured_from(self.matrix, anchor)
        return self._sparse_from(anchor)[0]

    def stored_from(self, anchor: Array) -> Stored:
        """The rows for a kernel that is given this anchor."""
        if isinstance(self.X, np.ndarray) or not anchor.any():
            return self.stored
        return self._sparse_from(anchor)[1]

    def times(self, anchor: Array, theta: Array) -> Array:
        """By vector and row: theta·[1, x − anchor]."""
        return passes.scores(self.stored_from(anchor), anchor, self.start, self.stop, theta)

    def _sparse_from(self, anchor: Array) -> tuple[Matrix, Stored]:
        if (key := anchor.tobytes()) not in self._anchored:
            X = measured_from(self.matrix, anchor)
            ends, *stored = as_stored(X)  # kernels count rows from the table's first
            self._anchored[key] = X, (frozen(np.pad(ends, (self.start, 0))), *stored)
        return self._anchored[key]

    @property
    def y(self) -> Array:
        return self.by_row[0][self.start : self.stop]

    @property
    def weights(self) -> Array:
        if self.rows.weights is None:
            return np.ones(self.stop - self.start)
        return self.by_row[1][self.start : self.stop].copy()

    @property
    def offset(self) -> Array:
        if self.rows.offset is None:
            return np.zeros(self.stop - self.start)
        return self.by_row[2][self.start : self.stop]

    def of(self, by_row: Array) -> Array:
        """Its part of an array over the whole table."""
        return by_row[self.start : self.stop]


class Blocks(Protocol):
    """All that the solvers ask of the rows, wherever those live."""

    @property
    def count(self) -> int: ...

    @property
    def width(self) -> int: ...

    @property
    def sparse(self) -> bool: ...

    @property
    def has_offset(self) -> bool: ...

    def total[T](
        self, function: Callable[[Block], T], combine: Callable[[T, T], T] = operator.add
    ) -> T:
        """Apply `function` to every block and combine the results in order."""

    def peek(self, count: int) -> Matrix:
        """About `count` rows from all over the table."""

    def mapped(self, change: Callable[[Rows], Rows]) -> Blocks:
        """The same rows with other labels, weights or columns. `change` must work row by row."""


class LocalBlocks:
    """Rows in this process's memory, shared among its threads."""

    def __init__(self, rows: Rows) -> None:
        self.rows, X = rows, rows.X
        self.count, self.width = X.shape
        self.sparse, self.has_offset = not isinstance(X, np.ndarray), rows.offset is not None
        least = max(_VALUES_PER_BLOCK, 50 * self.width)  # each block returns a gradient to add
        wanted = min(
            max((X.size + _VALUES_PER_LOSS * self.count) // least, 1), _MOST_BLOCKS, self.count
        )
        parts = 1 << wanted.bit_length() - 1
        edges = [self.count * part // parts for part in range(parts + 1)]
        self._blocks = [Block(rows, *edge) for edge in pairwise(edges)]

    def total[T](
        self, function: Callable[[Block], T], combine: Callable[[T, T], T] = operator.add
    ) -> T:
        blocks = self._blocks
        return reduce(combine, in_threads(function, blocks)) if blocks[1:] else function(blocks[0])

    def peek(self, count: int) -> Matrix:
        return self.rows.X[:: max(self.count // count, 1)].copy()

    def mapped(self, change: Callable[[Rows], Rows]) -> LocalBlocks:
        return LocalBlocks(change(self.rows))


def relabelled(blocks: Blocks, values: Array) -> Blocks:
    """With the label at position k replaced by values[k]."""
    return blocks.mapped(lambda rows: replace(rows, y=values[rows.y.astype(int)]))


def label_counts(blocks: Blocks, labels: int) -> Array:
    return blocks.total(lambda block: np.bincount(block.y.astype(int), block.weights, labels))


def add_each(left: tuple, right: tuple) -> tuple:
    return tuple(map(operator.add, left, right, strict=True))
