"""The sums of locally weighted regression."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import exp_nonpositive, helper, kernel


@kernel
def local_moments(
    table: Array, counts: Array, queries: Array, gain: Array, centred: bool
) -> tuple[Array, Array]:
    """For each query, its nearest row and Σ weight·z·zᵀ over the rows z = [1, x, y]."""
    side, n, height = len(table) + 1, table.shape[1], 512
    nearest, sums = np.empty(len(queries), np.intp), np.zeros((len(queries), side, side))
    distances, strip, weights = np.empty(n), np.ones((side, height)), np.empty(height)
    for q, query in enumerate(queries):
        distances[:] = 0.0
        for j in range(len(query)):
            column, middle, factor = table[j], query[j], gain[j]
            for i in range(n):
                distances[i] += ((column[i] - middle) * factor) ** 2
        nearest[q] = _first_least(distances.view(np.int64))
        least = distances[nearest[q]]
        for first in range(0, n, height):
            size, near, count = min(height, n - first), distances[first:], counts[first:]
            for i in range(size):
                weights[i] = count[i] * exp_nonpositive((least - near[i]) / 2)
            for j in range(1, side):
                column, row = table[j - 1, first:], strip[j]
                origin = table[j - 1, nearest[q]] if centred else 0.0
                for i in range(size):
                    row[i] = column[i] - origin
            for j in range(side - 1):
                for k in range(j, side):
                    total, left, right = 0.0, strip[j], strip[k]
                    for i in range(size):
                        total += weights[i] * left[i] * right[i]
                    sums[q, j, k] += total
                    sums[q, k, j] = sums[q, j, k]
    return nearest, sums


@helper
def _first_least(bits: Array) -> int:
    """argmin. Positive floats order as their bits do, and a search among integers vectorises."""
    least, place = bits[0], 0
    for first in range(0, len(bits), 256):
        some, lowest = bits[first : first + 256], least
        for i in range(len(some)):
            lowest = min(lowest, some[i])
        if lowest < least:
            least, place = lowest, first
    while bits[place] != least:
        place += 1
    return place
