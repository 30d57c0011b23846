"""The compiled passes over a block of rows. Each works in strips that stay in cache.

`theta` has a row per score: its value at the anchor, then its slopes. An empty `weights` means
that every row counts once, and an empty `offset` that there is none.
"""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import helper, kernel
from logitlab.core.kernels.fours import HEIGHT, accumulate_fours, multiply_fours, pack, unpack
from logitlab.core.kernels.layouts import (
    Stored,
    accumulate,
    add_moments,
    entry,
    fetch,
    multiply,
    row_dot,
    span,
)
from logitlab.core.kernels.losses import Compiled, strip_loss


@helper
def _linearised(changes: Array, curvatures: Array, weights: Array, count: int) -> None:
    """Turn changes of the scores into the changes of the weighted slopes that they cause."""
    for i in range(count):
        mean = 0.0
        if len(changes) > 1:
            for k in range(len(changes)):
                mean += curvatures[k, i] * changes[k, i]
        for k in range(len(changes)):
            changes[k, i] = weights[i] * curvatures[k, i] * (changes[k, i] - mean)


@helper
def _to_slopes(
    loss: Compiled,
    scores: Array,
    scratch: Array,
    y: Array,
    weights: Array,
    offset: Array,
    known: Array,
    totals: Array,
) -> None:
    """In place, for the rows that `weights` has. Each of `totals` gains its own vectors' loss."""
    if known.size:
        _linearised(scores, known, weights, len(weights))
        return
    for k in range(len(scores) if len(offset) else 0):
        for i in range(len(weights)):
            scores[k, i] += offset[i]
    each = len(scores) // len(totals)
    for k in range(len(totals)):
        own = scores[k * each : (k + 1) * each]
        totals[k] += strip_loss(loss, own, scratch, y, weights, len(weights))


@kernel
def loss_and_gradient(
    rows: Stored,
    anchor: Array,
    y: Array,
    weights: Array,
    offset: Array,
    start: int,
    stop: int,
    strip: int,
    loss: Compiled,
    theta: Array,
    known: Array,
    totals: Array,
) -> Array:
    """For a single vector, the summed loss's gradient. The loss is added to `totals`.

    Given `known` curvatures, it is the Hessian times theta.
    """
    slopes, scratch, ones = np.empty((1, strip)), np.empty((3, strip)), np.ones(strip)
    gradient = np.zeros_like(theta)
    for first in range(start, stop, strip):
        count = min(strip, stop - first)
        counts = weights[first : first + count].copy() if len(weights) else ones[:count]
        slopes[0, :] = theta[0, 0]
        multiply(rows, anchor, first, theta[0, 1:], slopes[0, :count])
        by_row = y[first:], counts, offset[first:], known[:, first - start :]
        _to_slopes(loss, slopes, scratch, *by_row, totals)
        gradient[0, 0] += slopes[0, :count].sum()
        accumulate(rows, anchor, first, slopes[0, :count], gradient[0, 1:])
    return gradient


@kernel
def losses_and_gradients(
    rows: Stored,
    anchor: Array,
    y: Array,
    weights: Array,
    offset: Array,
    start: int,
    stop: int,
    strip: int,
    loss: Compiled,
    theta: Array,
    known: Array,
    totals: Array,
) -> Array:
    """The same for several vectors. If there are as many `totals`, each is a model of its own."""
    vectors, side = len(theta), theta.shape[1] + -theta.shape[1] % HEIGHT
    slopes, scratch = np.empty((vectors, strip)), np.empty((vectors + 2, strip))
    ones, gradient = np.ones(strip), np.empty_like(theta)
    groups, sums = np.zeros(((vectors + 3) // 4, side, 4)), np.zeros(((vectors + 3) // 4, side, 4))
    factors = np.empty((len(groups), strip, 4))
    copy = np.zeros((0 if isinstance(rows, tuple) else strip, side))
    pack(theta, theta.shape[1], groups)
    for first in range(start, stop, strip):
        count = min(strip, stop - first)
        counts = weights[first : first + count].copy() if len(weights) else ones[:count]
        factors[:] = 0.0
        multiply_fours(rows, anchor, first, first + count, copy, groups, factors)
        unpack(factors, slopes)
        by_row = y[first:], counts, offset[first:], known[:, first - start :]
        _to_slopes(loss, slopes, scratch, *by_row, totals)
        pack(slopes, count, factors)
        accumulate_fours(rows, anchor, first, first + count, copy, factors, sums)
    unpack(sums, gradient)
    return gradient


@kernel
def scores(rows: Stored, anchor: Array, start: int, stop: int, theta: Array) -> Array:
    """Scores, one row per vector. A row's score does not depend on the rows around it."""
    out = np.empty((len(theta), stop - start))
    for i in range(stop - start):
        for k in range(len(theta)):
            out[k, i] = theta[k, 0] + row_dot(rows, anchor, start + i, theta[k, 1:])
    return out


@kernel
def derivatives(loss: Compiled, scores: Array, y: Array) -> tuple[Array, Array]:
    """Each row's slope and curvature (softmax: probability), unweighted."""
    vectors, count = scores.shape
    slopes, curvatures = scores.copy(), np.empty((vectors + 2, count))
    strip_loss(loss, slopes, curvatures, y, np.ones(count), count)
    return slopes, curvatures[:vectors]


@kernel
def gather(
    rows: Stored, anchor: Array, start: int, factors: Array, unit: Array, out: Array
) -> None:
    """Fill `out` with the rows [1, x − anchor], scaled by row and by column."""
    scales = unit[1:]
    for i in range(len(factors)):
        factor, row = factors[i], out[i, 1:]
        out[i, 0] = factor
        first, last = span(rows, start + i)
        if last - first < len(row):
            row[:] = 0.0
        for place in range(first, last):
            j, x = entry(rows, anchor, start + i, place)
            row[j] = factor * x * scales[j]


@kernel
def half_gram(rows: Stored, anchor: Array, start: int, weights: Array) -> Array:
    """A matrix that with its transpose adds up to Σ weight·[1, x]·[1, x]ᵀ. For sparse rows."""
    out = np.zeros((len(anchor) + 1, len(anchor) + 1))
    sums = out[0, 1:]
    for i in range(len(weights)):
        out[0, 0] += weights[i] / 2
        first, last = span(rows, start + i)
        for place in range(first, last if weights[i] else first):
            j, x = entry(rows, anchor, start + i, place)
            own, factor = out[np.intp(j) + 1, 1:], weights[i] * x
            sums[j] += factor
            own[j] += factor * x / 2
            for other in range(first, place):
                m, z = entry(rows, anchor, start + i, other)
                own[m] += factor * z
    return out


@kernel
def quadratic_forms(rows: Stored, anchor: Array, count: int, matrix: Array) -> Array:
    """xᵀ·matrix·x for each of the first sparse rows x. The matrix is symmetric."""
    out = np.empty(count)
    for i in range(count):
        first, last = span(rows, i)
        total = 0.0
        for place in range(first, last):
            j, x = entry(rows, anchor, i, place)
            own, earlier = matrix[j], 0.0
            for other in range(first, place):
                m, z = entry(rows, anchor, i, other)
                earlier += own[m] * z
            total += x * (own[j] * x + 2 * earlier)
        out[i] = total
    return out


@kernel
def moments(rows: Stored, start: int, weights: Array, pivot: Array) -> Array:
    """Σ weight·(x − pivot)^k for k = 0, 1, 2, by column, over the stored values."""
    out, zeros = np.zeros((3, len(pivot))), np.zeros(len(pivot))
    for first in range(0, len(weights), 1024):
        add_moments(rows, zeros, start + first, weights[first : first + 1024], pivot, out)
    return out


@kernel
def ranges(rows: Stored, zeros: Array, start: int, chosen: Array) -> Array:
    """By column, over the chosen rows: the least value, the greatest, and the sum."""
    out, count = np.zeros((4, len(zeros))), 0
    low, high, sums, stored = out[0], out[1], out[2], out[3]
    low[:], high[:] = np.inf, -np.inf
    for i in range(len(chosen)):
        count += chosen[i]
        first, last = span(rows, start + i)
        for place in range(first, last if chosen[i] else first):
            j, x = entry(rows, zeros, start + i, place)
            low[j], high[j] = min(low[j], x), max(high[j], x)
            sums[j] += x
            stored[j] += 1
    for j in range(len(zeros)):
        if stored[j] < count:
            low[j], high[j] = min(low[j], 0.0), max(high[j], 0.0)
    return out[:3]


@kernel
def squared_norms(rows: Stored, anchor: Array, start: int, stop: int, unit: Array) -> Array:
    out, scales = np.empty(stop - start), unit[1:]
    for i in range(stop - start):
        fetch(rows, start + i + 8)
        total = 0.0
        first, last = span(rows, start + i)
        for place in range(first, last):
            j, x = entry(rows, anchor, start + i, place)
            total += (x * scales[j]) ** 2
        out[i] = total
    return out


@kernel
def row_losses(loss: Compiled, scores: Array, y: Array) -> Array:
    """Under a pointwise loss."""
    out, slopes, rest, ones = np.empty(len(y)), np.empty((1, 512)), np.empty((3, 512)), np.ones(512)
    for first in range(0, len(y), 512):
        count = min(512, len(y) - first)
        for i in range(count):
            slopes[0, i] = scores[first + i]
        strip_loss(loss, slopes, rest, y[first:], ones, count)
        for i in range(count):
            out[first + i] = rest[1, i]
    return out
