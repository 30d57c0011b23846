"""Finding the rows that are exact copies of an earlier one, by a hash table."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import helper, kernel
from logitlab.core.kernels.layouts import Stored, entry, span

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴/φ: Knuth's multiplier


@helper
def _stirred(state: np.uint64, value: float, column: int) -> np.uint64:
    mixed = (state + np.uint64(column)) ^ np.float64(value).view(np.uint64)
    return (mixed ^ (mixed >> np.uint64(32))) * _GOLDEN


@helper
def _are_alike(rows: Stored, zeros: Array, y: Array, offset: Array, i: int, k: int) -> bool:
    (first, last), (other, end) = span(rows, i), span(rows, k)
    if y[i] != y[k] or (len(offset) and offset[i] != offset[k]) or last - first != end - other:
        return False
    for place in range(first, last):
        if entry(rows, zeros, i, place) != entry(rows, zeros, k, place - first + other):
            return False
    return True


@kernel
def groups_of(
    rows: Stored, zeros: Array, y: Array, offset: Array, most: int
) -> tuple[Array, Array]:
    """Each row's group, and each group's first row. Both are empty if there are over `most`."""
    bits = int(np.log2(most)) + 2  # so that the table is under half full
    table, mask = np.full(1 << bits, -1, np.int32), (1 << bits) - 1
    groups, firsts, count = np.empty(len(y), np.int32), np.empty(most, np.intp), 0
    for i in range(len(y)):
        state = _stirred(_stirred(_GOLDEN, y[i], 0), offset[i] if len(offset) else 0.0, 0)
        first, last = span(rows, i)
        for place in range(first, last):
            j, x = entry(rows, zeros, i, place)
            state = _stirred(state, x, j)
        slot = np.intp(state >> np.uint64(64 - bits))
        while table[slot] >= 0 and not _are_alike(rows, zeros, y, offset, i, firsts[table[slot]]):
            slot = (slot + 1) & mask
        if table[slot] < 0:
            if count == most:
                return groups[:0], firsts[:0]
            table[slot], firsts[count] = count, i
            count += 1
        groups[i] = table[slot]
    return groups, firsts[:count]
