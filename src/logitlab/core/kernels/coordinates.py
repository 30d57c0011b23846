"""Coordinate descent on a quadratic plus a lasso. It works on the step from `start`."""

from typing import NamedTuple

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import bare_kernel, formula, helper
from logitlab.core.kernels.layouts import Stored, entry, row_dot, span

TIE = 1 + 1e-11  # a slope this near to the kink's is rounding, and moves no coefficient off zero


@formula
def _move(start: float, step: float, slope: float, curvature: float, kink: float) -> float:
    """The step at which one coordinate is best. At zero it is exactly −start."""
    value = start + step
    if value == 0 and abs(slope) <= kink * TIE:
        return step
    if slope + kink < curvature * value:
        return step - (slope + kink) / curvature
    if slope - kink > curvature * value:
        return step - (slope - kink) / curvature
    return -start


@bare_kernel
def descend_on_matrix(
    hessian: Array, kinks: Array, start: Array, step: Array, slopes: Array, sweeps: int
) -> bool:
    """Update `step` and the quadratic's `slopes` there. Returns whether it has settled."""
    total = 0.0
    for _ in range(sweeps):
        gain = 0.0
        for j in range(len(step)):
            row = hessian[j]
            best = _move(start[j], step[j], slopes[j], row[j], kinks[j])
            change = best - step[j]
            if change:
                step[j], gain = best, gain + row[j] * change**2
                for i in range(len(slopes)):
                    slopes[i] += change * row[i]
        total += gain
        if gain <= 1e-13 * total:
            return True
    return False


class Columns(NamedTuple):
    """A Hessian too large to form. A coordinate is a vector and a column."""

    stored: Stored  # the design's columns, as rows
    zeros: Array  # one for each row of the design
    weights: Array  # by vector and row: curvature × weight; for a softmax, probability × weight
    chances: Array  # a softmax's probabilities; else empty


@helper
def _slope(columns: Columns, k: int, j: int, moves: Array) -> float:
    """What these moves of the scores add to a coordinate's slope.

    `moves` has a row for each vector. For a softmax, one more holds their means.
    """
    stored, zeros, weights, chances = columns
    own, means, weight, total = moves[k], moves[len(moves) - 1], weights[k], 0.0
    first, last = span(stored, j)
    for place in range(first, last):
        i, x = entry(stored, zeros, j, place)
        total += x * weight[i] * (own[i] - means[i] if len(chances) else own[i])
    return total


@helper
def _shift(columns: Columns, k: int, j: int, change: float, moves: Array) -> None:
    stored, zeros, _, chances = columns
    own, means = moves[k], moves[len(moves) - 1]
    first, last = span(stored, j)
    for place in range(first, last):
        i, x = entry(stored, zeros, j, place)
        own[i] += change * x
        if len(chances):
            means[i] += change * x * chances[k, i]


@bare_kernel
def add_moves(columns: Columns, places: Array, step: Array, moves: Array) -> None:
    for c in range(len(step)):
        _shift(columns, places[c, 0], places[c, 1], step[c], moves)


@bare_kernel
def add_slopes(columns: Columns, places: Array, falls: Array, slopes: Array) -> None:
    """`falls` are by vector and row: how far the loss's weighted slopes have changed."""
    for c in range(len(slopes)):
        slopes[c] += row_dot(columns.stored, columns.zeros, places[c, 1], falls[places[c, 0]])


@bare_kernel
def descend_on_columns(
    columns: Columns, places: Array, numbers: Array, step: Array, moves: Array
) -> None:
    """One sweep. `numbers` holds each coordinate's start, gradient, curvature, ridge and kink."""
    for c in range(len(step)):
        k, j = places[c, 0], places[c, 1]
        slope = numbers[c, 1] + numbers[c, 3] * step[c] + _slope(columns, k, j, moves)
        best = _move(numbers[c, 0], step[c], slope, numbers[c, 2], numbers[c, 4])
        if best != step[c]:
            _shift(columns, k, j, best - step[c], moves)
            step[c] = best
