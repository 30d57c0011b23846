"""Products of a strip of rows with several vectors, four of which share each register.

The vectors are held in groups, each a table with a row per term and four columns. With so few,
BLAS would spend as long on packing its operands as on multiplying them.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import helper, prefetch
from logitlab.core.kernels.layouts import Stored, by_layout, entry, span

HEIGHT = 8  # sums that stay in registers. A dense copy's sides are multiples of it.

_REGISTER = ir.VectorType(ir.DoubleType(), 4)


class _Four(types.Type):
    """Four floats in one register."""


_FOUR = _Four("four")
register_model(_Four)(lambda manager, four: models.PrimitiveModel(manager, four, _REGISTER))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _REGISTER.as_pointer()), [args[1]])


@intrinsic
def _row(_: Any, group: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _FOUR(group, types.intp), emit


@intrinsic
def _set_row(_: Any, group: Any, index: Any, four: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(group, types.intp, four), emit


@intrinsic
def _plus(_: Any, total: Any, factor: Any, four: Any) -> Any:
    """total + factor·four."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factors = _REGISTER(ir.Undefined)
        for k in range(4):
            factors = builder.insert_element(factors, args[1], ir.IntType(32)(k))
        product = builder.fmul(factors, args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return _FOUR(total, types.float64, four), emit


@helper
def _add_product(left: Array, group: Array, out: Array, rows: Array, ahead: int, pace: int) -> None:
    """out += left·group. Meanwhile `rows` are fetched from `ahead` on, `pace` values a step."""
    for i in range(0, len(left), HEIGHT):
        a, b, c, d = _row(out, i), _row(out, i + 1), _row(out, i + 2), _row(out, i + 3)
        e, f, g, h = _row(out, i + 4), _row(out, i + 5), _row(out, i + 6), _row(out, i + 7)
        x = left[i:]
        for j in range(left.shape[1]):
            prefetch(rows, ahead := ahead + pace)
            four = _row(group, j)
            a, b = _plus(a, x[0, j], four), _plus(b, x[1, j], four)
            c, d = _plus(c, x[2, j], four), _plus(d, x[3, j], four)
            e, f = _plus(e, x[4, j], four), _plus(f, x[5, j], four)
            g, h = _plus(g, x[6, j], four), _plus(h, x[7, j], four)
        for k, total in enumerate((a, b, c, d, e, f, g, h)):
            _set_row(out, i + k, total)


@helper
def _dense_product(
    rows: Stored, after: int, left: Array, groups: Array, out: Array, half: int
) -> None:
    """Each of a strip's two products fetches its `half` of the next strip, which is `after`."""
    pace = -(-HEIGHT // (2 * len(groups)))
    for g in range(len(groups)):
        ahead = after * rows.shape[1] + (half * len(groups) + g) * left.size // (2 * len(groups))
        _add_product(left, groups[g], out[g], rows, ahead, pace)


def _multiply_dense(
    rows: Stored, anchor: Array, start: int, stop: int, copy: Array, groups: Array, out: Array
) -> None:
    for i in range(stop - start):
        row, copy[i, 0] = copy[i, 1:], 1.0
        for j in range(rows.shape[1]):
            row[j] = rows[start + i, j] - anchor[j]
    _dense_product(rows, stop, copy, groups, out, 0)


def _accumulate_dense(
    rows: Stored, anchor: Array, start: int, stop: int, copy: Array, factors: Array, out: Array
) -> None:
    _dense_product(rows, stop, copy.T, factors, out, 1)


def _multiply_sparse(
    rows: Stored, anchor: Array, start: int, stop: int, copy: Array, groups: Array, out: Array
) -> None:
    for g in range(len(groups)):
        group, scores = groups[g], out[g]
        for i in range(stop - start):
            total = _row(group, 0)
            first, last = span(rows, start + i)
            for place in range(first, last):
                j, x = entry(rows, anchor, start + i, place)
                total = _plus(total, x, _row(group, np.intp(j) + 1))
            _set_row(scores, i, total)


def _accumulate_sparse(
    rows: Stored, anchor: Array, start: int, stop: int, copy: Array, factors: Array, out: Array
) -> None:
    for g in range(len(factors)):
        group, sums = factors[g], out[g]
        for i in range(stop - start):
            four = _row(group, i)
            _set_row(sums, 0, _plus(_row(sums, 0), 1.0, four))
            first, last = span(rows, start + i)
            for place in range(first, last):
                j, x = entry(rows, anchor, start + i, place)
                _set_row(sums, np.intp(j) + 1, _plus(_row(sums, np.intp(j) + 1), x, four))


# With Z = [1, X − anchor] from `start` to `stop`: Z·groups into zeros, and out += Zᵀ·factors.
# The first leaves a dense Z in `copy`, for the second.
multiply_fours = by_layout(_multiply_dense, _multiply_dense, _multiply_sparse)
accumulate_fours = by_layout(_accumulate_dense, _accumulate_dense, _accumulate_sparse)


@helper
def pack(vectors: Array, count: int, groups: Array) -> None:
    """The first `count` values of each vector, and then zeros."""
    for k in range(len(vectors)):
        group, vector, place = groups[k >> 2], vectors[k], k & 3
        for i in range(count):
            group[i, place] = vector[i]
        group[count:, place] = 0.0


@helper
def unpack(groups: Array, vectors: Array) -> None:
    for k in range(len(vectors)):
        group, vector, place = groups[k >> 2], vectors[k], k & 3
        for i in range(len(vector)):
            vector[i] = group[i, place]
