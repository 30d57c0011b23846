"""Training rows as fixed blocks, combined in a fixed order: threads cannot change a bit."""

import operator
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, cached_property, reduce
from itertools import pairwise
from threading import current_thread
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from logitlab.arrays import Array, Matrix
from logitlab.core.kernels.layouts import Rows, as_rows, frozen, measured_from

T = TypeVar("T")

_VALUES_PER_BLOCK = 500_000
_MOST_BLOCKS = 16
_UNWEIGHTED = frozen(np.empty(0))


class Block:
    """Rows `start` to `stop` of a table."""

    def __init__(self, X: Matrix, y: Array, weights: Array | None, start: int, stop: int) -> None:
        self.X, self.rows, self.start, self.stop = X, as_rows(X), start, stop
        self.all_y = frozen(y)
        self.all_weights = _UNWEIGHTED if weights is None else frozen(weights)
        by_row = isinstance(X, np.ndarray) and X.flags.c_contiguous
        self.strip = (
            min(max(2048 // max(X.shape[1], 1) // 4 * 4, 4), 256) if by_row else 1024
        )  # 16 kB
        self.memo: tuple[Any, Array] | None = None  # curvatures, and the point they belong to
        self._anchored: dict[bytes, tuple[Matrix, Rows]] = {}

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

    def rows_from(self, anchor: Array) -> Rows:
        """The rows for a kernel that is given this anchor."""
        if isinstance(self.X, np.ndarray) or not anchor.any():
            return self.rows
        return self._sparse_from(anchor)[1]

    def _sparse_from(self, anchor: Array) -> tuple[Matrix, Rows]:
        if (key := anchor.tobytes()) not in self._anchored:
            X = measured_from(self.matrix, anchor)
            ends, *stored = as_rows(X)  # kernels count rows from the table's first
            self._anchored[key] = X, (frozen(np.pad(ends, (self.start, 0))), *stored)
        return self._anchored[key]

    @property
    def y(self) -> Array:
        return self.all_y[self.start : self.stop]

    @property
    def weights(self) -> Array:
        if len(self.all_weights):
            return self.all_weights[self.start : self.stop].copy()
        return np.ones(self.stop - self.start)


class Blocks(Protocol):
    """All that the solvers ask of the rows, wherever those live."""

    @property
    def count(self) -> int: ...

    @property
    def width(self) -> int: ...

    @property
    def sparse(self) -> bool: ...

    def total(
        self, function: Callable[[Block], T], combine: Callable[[T, T], T] = operator.add
    ) -> T:
        """Apply `function` to every block and combine the results in order."""

    def peek(self, count: int) -> Matrix:
        """About `count` rows from all over the table."""

    def relabelled(self, relabel: Callable[[Array], Array]) -> "Blocks":
        """The same rows, with another y."""


class LocalBlocks:
    """Rows in this process's memory, shared among its threads."""

    def __init__(self, X: Matrix, y: Array, weights: Array | None = None) -> None:
        self.X, self.y, self.weights = X, y, weights
        self.count, self.width = X.shape
        self.sparse = not isinstance(X, np.ndarray)
        least = max(_VALUES_PER_BLOCK, 50 * self.width)  # each block returns a gradient to add
        wanted = min(max(X.size // least, 1), _MOST_BLOCKS, self.count)
        parts = 1 << wanted.bit_length() - 1
        edges = [self.count * part // parts for part in range(parts + 1)]
        self._blocks = [Block(X, y, weights, *edge) for edge in pairwise(edges)]

    def total(
        self, function: Callable[[Block], T], combine: Callable[[T, T], T] = operator.add
    ) -> T:
        return reduce(combine, in_threads(function, self._blocks))

    def peek(self, count: int) -> Matrix:
        return self.X[:: max(self.count // count, 1)].copy()

    def relabelled(self, relabel: Callable[[Array], Array]) -> "LocalBlocks":
        return LocalBlocks(self.X, relabel(self.y), self.weights)


def against_rest(blocks: Blocks, label: int) -> Blocks:
    return blocks.relabelled(lambda y: (y == label).astype(float))


def add_each(left: tuple, right: tuple) -> tuple:
    return tuple(map(operator.add, left, right))


def thread_count() -> int:
    """OMP_NUM_THREADS, which Snakemake and joblib set for their jobs, or else every core."""
    if (allowed := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(allowed), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(function: Callable[[Any], T], items: Any) -> Any:
    """`map`, with the work spread over threads."""
    is_nested = current_thread().name.startswith(__name__)  # waiting here could block the pool
    if len(items) == 1 or is_nested or (threads := thread_count()) == 1:
        return map(function, items)
    quiet = np.errstate(all="ignore")(function)  # callers test results for overflow
    return _pool(threads, os.getpid()).map(quiet, items)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool per process, since threads do not survive a fork."""
    return ThreadPoolExecutor(threads, thread_name_prefix=__name__)


def serial_blas() -> AbstractContextManager:
    """Hold BLAS to one thread: its own threads would compete with ours, and reorder its sums."""
    return _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own)

    return ThreadpoolController().select(user_api="blas")
