"""Coordinate descent on a quadratic plus a lasso. It works on the step from `start`."""

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import bare_kernel, formula
from logitlab.core.kernels.layouts import Stored, entry, span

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


@bare_kernel
def descend_on_columns(
    columns: Stored,  # the design's, as rows
    zeros: Array,  # one for each row of the design
    places: Array,  # for each coordinate: its vector, and its column
    weights: Array,  # by vector and row: curvature × weight; for a softmax, probability × weight
    chances: Array,  # a softmax's probabilities; else empty
    numbers: Array,  # for each coordinate: start, gradient, curvature, ridge and kink
    step: Array,
    moves: Array,  # of the scores, by vector; for a softmax also their mean, as the last row
) -> float:
    """One sweep, for a Hessian too large to form. Returns twice its gain, or nearly."""
    gain, means = 0.0, moves[-1]
    for c in range(len(step)):
        k, j = places[c, 0], places[c, 1]
        start, slope, curvature = numbers[c, 0], numbers[c, 1], numbers[c, 2]
        own, weight = moves[k], weights[k]
        first, last = span(columns, j)
        slope += numbers[c, 3] * step[c]
        for place in range(first, last):
            i, x = entry(columns, zeros, j, place)
            slope += x * weight[i] * (own[i] - means[i] if len(chances) else own[i])
        best = _move(start, step[c], slope, curvature, numbers[c, 4])
        change = best - step[c]
        if change:
            step[c], gain = best, gain + curvature * change**2
            for place in range(first, last):
                i, x = entry(columns, zeros, j, place)
                own[i] += change * x
                if len(chances):
                    means[i] += change * x * chances[k, i]
    return gain
