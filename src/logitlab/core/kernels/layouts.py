"""Access to the rows of a matrix from compiled code, however it is stored.

`rows` is a two-dimensional array, or the tuple (indptr, indices, data) of a CSR matrix. Dense
values are taken relative to an `anchor` near their column's middle, so that a timestamp loses no
digits. A sparse matrix comes with its anchor already subtracted: see `measured_from`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload
lazy from scipy.sparse import csr_array, vstack

from logitlab.arrays import Array, Matrix
from logitlab.core.kernels.compiled import HELPER, helper, prefetch

Stored = Any

_NARROW = 8  # columns: so short a row fills no vector register, so loops go down the columns


def as_stored(X: Matrix) -> Stored:
    """A view for kernels. It is read-only, so that mapped files need no second compilation."""
    if isinstance(X, np.ndarray):
        return frozen(X)
    unsigned = [part.view(f"u{part.itemsize}") for part in (X.indptr, X.indices)]
    return tuple(frozen(part) for part in (*unsigned, X.data))


def measured_from(X: Matrix, anchor: Array) -> Matrix:
    """X − anchor. A sparse matrix fills in only the columns in which the anchor is not zero."""
    if not anchor.any():
        return X
    if isinstance(X, np.ndarray):
        return X - anchor
    measured = X - csr_array(np.ones((X.shape[0], 1))) @ csr_array(anchor[None])
    measured.sort_indices()  # or SciPy would, at any later time, and so reorder our sums
    return measured


def stacked(parts: list[Matrix]) -> Matrix:
    """The rows of all parts, as one matrix."""
    if isinstance(parts[0], np.ndarray):
        return np.ascontiguousarray(np.vstack(parts))
    return vstack(parts, format="csr")


def frozen(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def by_layout(by_row: Callable, by_column: Callable, sparse: Callable) -> Any:
    """One name for three implementations, chosen at compile time by the first argument's type."""

    def dispatch(*args: Any) -> None: ...

    @overload(dispatch, jit_options=HELPER, strict=False)
    def choose(*args: Any) -> Callable:
        if not isinstance(args[0], types.Array):
            return sparse
        return by_column if args[0].layout == "F" else by_row

    return dispatch


def _dense_span(rows: Stored, i: int) -> tuple[int, int]:
    return 0, rows.shape[1]


def _sparse_span(rows: Stored, i: int) -> tuple[int, int]:
    return rows[0][i], rows[0][i + 1]


def _dense_entry(rows: Stored, anchor: Array, i: int, j: int) -> tuple[int, float]:
    return j, rows[i, j] - anchor[j]


def _sparse_entry(rows: Stored, anchor: Array, i: int, place: int) -> tuple[int, float]:
    return rows[1][place], rows[2][place]


def _dense_fetch(rows: Stored, i: int) -> None:
    for j in range(0, rows.shape[1] + 7, 8):  # a row may straddle one more cache line
        prefetch(rows, i * rows.shape[1] + j)


def _sparse_fetch(rows: Stored, i: int) -> None:
    first, last = span(rows, i)
    for place in range(np.intp(first), np.intp(last) + 7, 8):
        prefetch(rows[1], place)
        prefetch(rows[2], place)


def _fetch_span(rows: Stored, i: int) -> None:
    prefetch(rows[0], i)


def _no_fetch(rows: Stored, i: int) -> None:
    return


span = by_layout(_dense_span, _dense_span, _sparse_span)
entry = by_layout(_dense_entry, _dense_entry, _sparse_entry)
fetch = by_layout(_dense_fetch, _no_fetch, _no_fetch)
# Sparse rows need it only out of order, and in two stages: where a row lies, and then the row.
locate_shuffled = by_layout(_no_fetch, _no_fetch, _fetch_span)
fetch_shuffled = by_layout(_dense_fetch, _no_fetch, _sparse_fetch)


@helper
def row_dot(rows: Stored, anchor: Array, i: int, vector: Array) -> float:
    total = 0.0
    first, last = span(rows, i)
    for place in range(first, last):
        j, x = entry(rows, anchor, i, place)
        total += x * vector[j]
    return total


@helper
def row_add(rows: Stored, anchor: Array, i: int, factor: float, out: Array) -> None:
    first, last = span(rows, i)
    for place in range(first, last):
        j, x = entry(rows, anchor, i, place)
        out[j] += factor * x


def _multiply_rows(rows: Stored, anchor: Array, start: int, vector: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] += row_dot(rows, anchor, start + i, vector)


def _multiply_columns(rows: Stored, anchor: Array, start: int, vector: Array, out: Array) -> None:
    for j in range(len(vector)):
        column, middle, factor = rows[start:, j], anchor[j], vector[j]
        for i in range(len(out)):
            out[i] += (column[i] - middle) * factor


def _multiply_dense(rows: Stored, anchor: Array, start: int, vector: Array, out: Array) -> None:
    if len(vector) < _NARROW:
        _multiply_down(rows, anchor, start, vector, out)
    else:
        _multiply_along(rows, anchor, start, vector, out)


def _accumulate_rows(rows: Stored, anchor: Array, start: int, factors: Array, out: Array) -> None:
    for i in range(len(factors)):
        fetch(rows, start + len(factors) + i)  # these rows are in cache; load the next strip
        row_add(rows, anchor, start + i, factors[i], out)


def _accumulate_columns(
    rows: Stored, anchor: Array, start: int, factors: Array, out: Array
) -> None:
    for j in range(len(out)):
        column, middle, total = rows[start:, j], anchor[j], 0.0
        for i in range(len(factors)):
            total += (column[i] - middle) * factors[i]
        out[j] += total


def _accumulate_dense(rows: Stored, anchor: Array, start: int, factors: Array, out: Array) -> None:
    if len(out) < _NARROW:
        _accumulate_down(rows, anchor, start, factors, out)
    else:
        _accumulate_along(rows, anchor, start, factors, out)


_multiply_along, _multiply_down = helper(_multiply_rows), helper(_multiply_columns)
_accumulate_along, _accumulate_down = helper(_accumulate_rows), helper(_accumulate_columns)

# For the strip of rows from `start`: out += X·vector, and out += Xᵀ·factors.
multiply = by_layout(_multiply_dense, _multiply_columns, _multiply_rows)
accumulate = by_layout(_accumulate_dense, _accumulate_columns, _accumulate_rows)


def _moments_rows(
    rows: Stored, zeros: Array, start: int, weights: Array, pivot: Array, out: Array
) -> None:
    for i in range(len(weights)):
        first, last = span(rows, start + i)
        for place in range(first, last):
            j, x = entry(rows, zeros, start + i, place)
            out[0, j] += weights[i]
            out[1, j] += weights[i] * (x - pivot[j])
            out[2, j] += weights[i] * (x - pivot[j]) ** 2


def _moments_columns(
    rows: Stored, zeros: Array, start: int, weights: Array, pivot: Array, out: Array
) -> None:
    for j in range(len(pivot)):
        column, middle, count, first, second = rows[start:, j], pivot[j], 0.0, 0.0, 0.0
        for i in range(len(weights)):
            count += weights[i]
            first += weights[i] * (column[i] - middle)
            second += weights[i] * (column[i] - middle) ** 2
        out[0, j] += count
        out[1, j] += first
        out[2, j] += second


def _moments_dense(
    rows: Stored, zeros: Array, start: int, weights: Array, pivot: Array, out: Array
) -> None:
    if len(pivot) < _NARROW:
        _moments_down(rows, zeros, start, weights, pivot, out)
    else:
        _moments_along(rows, zeros, start, weights, pivot, out)


_moments_along, _moments_down = helper(_moments_rows), helper(_moments_columns)

# out[k] += Σ weight·(x − pivot)^k for k = 0, 1, 2, over the stored values of a strip.
add_moments = by_layout(_moments_dense, _moments_columns, _moments_rows)
