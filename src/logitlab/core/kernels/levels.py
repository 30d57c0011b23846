"""Kernels for sparse columns of which no row has two, such as the levels of a factor."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import kernel
from logitlab.core.kernels.layouts import Stored, entry, span


@kernel
def nearest_partners(rows: Stored, anchor: Array, start: int, stop: int) -> Array:
    """By column: the first that some row stores straight after it, or else the width."""
    out = np.full(len(anchor), len(anchor))
    for i in range(start, stop):
        first, last = span(rows, i)
        for place in range(np.intp(first), np.intp(last) - 1):
            j, partner = entry(rows, anchor, i, place)[0], entry(rows, anchor, i, place + 1)[0]
            out[j] = min(out[j], np.intp(partner))
    return out


@kernel
def bordered_gram(
    rows: Stored,
    anchor: Array,
    start: int,
    weights: Array,
    places: Array,
    slots: Array,
    side: int,
    unit: Array,
) -> Array:
    """Σ weight·z·zᵀ for z = [1, x]·unit, packed. `places` are the columns' rows in it, or −1.

    Where a row has k values outside the border, k·diag(z²) bounds their z·zᵀ and takes its place.
    """
    out, half = np.zeros((len(slots), side + 1)), np.zeros((side, side))
    held, values = np.zeros(side, np.uintp), np.ones(side)
    loose, loose_values = np.zeros(len(slots), np.uintp), np.zeros(len(slots))
    intercepts = np.intp(places[0] == 0)
    half[0, 0] = intercepts * weights.sum() / 2
    for i, weight in enumerate(weights):
        first, last = span(rows, start + i)
        count, others = intercepts, 0
        for place in range(first, last if weight else first):
            j, x = entry(rows, anchor, start + i, place)
            row, x = places[np.intp(j) + 1], x * unit[np.intp(j) + 1]
            if row < 0:
                continue
            slot = np.uintp(slots[np.uintp(row)])
            if slot == side:
                loose[others], loose_values[others] = row, x
                others += 1
                continue
            half[slot, slot] += weight * x * x / 2
            for k in range(count):
                half[slot, held[k]] += weight * x * values[k]
            held[count], values[count] = slot, x
            count += 1
        for m in range(others):
            own, x = out[loose[m]], loose_values[m]
            own[side] += others * weight * x * x
            for k in range(count):
                own[held[k]] += weight * x * values[k]
    for row, column in enumerate(slots):
        for k in range(side if column < side else 0):
            out[row, k] = half[column, k] + half[k, column]
    return out


@kernel
def inverse_roots(squares: Array, jitter: float) -> Array:
    """L⁻¹ for each small square + jitter·I = L·Lᵀ. It is not finite if there is no such L."""
    side = squares.shape[1]
    out, lower = np.zeros(squares.shape), np.zeros((side, side))
    for level in range(len(squares)):
        for i in range(side):
            for j in range(i + 1):
                left = squares[level, i, j]
                for k in range(j):
                    left -= lower[i, k] * lower[j, k]
                lower[i, j] = np.sqrt(left + jitter) if i == j else left / lower[j, j]
            for j in range(i + 1):
                left = 1.0 * (i == j)
                for k in range(j, i):
                    left -= lower[i, k] * out[level, k, j]
                out[level, i, j] = left / lower[i, i]
    return out
