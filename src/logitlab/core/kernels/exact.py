"""The gradient of least squares in twice the precision: each sum is a high and a low double."""

from functools import partial

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import fused, kernel, verbatim
from logitlab.core.kernels.layouts import Stored, entry, span


@verbatim
def _add_product(high: float, low: float, left: float, right: float) -> tuple[float, float]:
    """high + low + left·right. What rounding takes from the product and the sum goes to `low`."""
    product = left * right
    total = high + product
    taken = total - high
    return total, low + (
        fused(left, right, -product) + (high - (total - taken)) + (product - taken)
    )


@partial(kernel, fastmath=False)
def exact_sums(
    rows: Stored, anchor: Array, start: int, y: Array, weights: Array, theta: Array
) -> Array:
    """Σ weight·residual·[1, x − anchor]. The anchor enters last, since x − anchor would round."""
    sums, zeros = np.zeros((2, len(theta))), np.zeros(len(anchor))
    highs, lows, slopes = sums[0, 1:], sums[1, 1:], theta[1:]
    level, level_low = theta[0], 0.0
    for j in range(len(anchor)):
        level, level_low = _add_product(level, level_low, -anchor[j], slopes[j])
    for i in range(len(y)):
        first, last = span(rows, start + i)
        high, low = _add_product(level, level_low, -1.0, y[i])
        for place in range(first, last):
            j, x = entry(rows, zeros, start + i, place)
            high, low = _add_product(high, low, x, slopes[j])
        high, low = _add_product(0.0, low * weights[i], high, weights[i])
        high, low = _add_product(high, 0.0, low, 1.0)
        sums[0, 0], sums[1, 0] = _add_product(sums[0, 0], sums[1, 0] + low, high, 1.0)
        for place in range(first, last):
            j, x = entry(rows, zeros, start + i, place)
            highs[j], lows[j] = _add_product(highs[j], lows[j] + low * x, high, x)
    for j in range(len(anchor)):
        low = lows[j] - anchor[j] * sums[1, 0]
        highs[j], lows[j] = _add_product(highs[j], low, -anchor[j], sums[0, 0])
    return sums
