"""The slope of a logistic regression of two labels on the predicted log odds.

It is 1 if the probabilities are right, below 1 if they are too extreme, and above if too timid.
Many rows are merged into a few thousand points first, which keeps five digits of it.
"""

import math
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted

_BINS, _MOST_STEPS = 4096, 100

Points = tuple[Array, Array, Array]  # log odds, labels and weights


@dataclass
class _Tally:
    pieces: list[Points]
    is_remote: bool

    def __post_init__(self) -> None:
        if self.is_remote and self.pieces:
            self.pieces = [_merged(self.pieces)]

    def __add__(self, other: _Tally) -> _Tally:
        return _Tally(self.pieces + other.pieces, self.is_remote)


def _tally(rows: Predicted) -> _Tally:
    pieces = [(rows.log_odds, rows.y, rows.weights)] if len(rows.classes) == 2 else []
    return _Tally(pieces, rows.is_remote)


def _middle_and_spread(x: Array) -> tuple[float, float]:
    """Which neither outliers nor ties upset."""
    distinct = np.unique(x[:: len(x) // 512 + 1])
    low, middle, high = distinct[np.arange(1, 4) * len(distinct) // 4]
    return middle, (high - low) or np.ptp(x) or 1.0


def _merged(pieces: list[Points]) -> Points:
    """Each label's rows in a bin become one point at their mean. Bins widen from the middle out."""
    x, y, weights = map(np.concatenate, zip(*pieces, strict=True))
    if len(x) <= 2 * _BINS or not np.isfinite(x.sum()):
        return x, y, weights
    middle, spread = _middle_and_spread(x)
    x -= middle
    bins = ((x / (np.abs(x) + spread) + 1) * (_BINS / 2 - 1) + _BINS * y).astype(np.intp)
    used = np.flatnonzero(sizes := np.bincount(bins, weights))
    means = np.bincount(bins, weights * x)[used] / sizes[used]
    return means + middle, 1.0 * (used >= _BINS), sizes[used]


def _overlap(positives: Array, negatives: Array) -> bool:
    """Without it the slope is infinite, or there is none."""
    if not (len(positives) and len(negatives)):
        return False
    return positives.min() < negatives.max() and negatives.min() < positives.max()


def _value(tally: _Tally) -> float:
    if not tally.pieces:
        return math.nan
    x, y, weights = _merged(tally.pieces)
    x, y, weights = (values[weights > 0] for values in (x, y, weights))
    if not (np.isfinite(x).all() and _overlap(x[y == 1], x[y == 0])):
        return math.nan
    middle, spread = _middle_and_spread(x)
    terms = np.array([np.ones(len(x)), (x - middle) / spread]) * (2 * y - 1)
    return _fitted(terms, weights / weights.sum(), np.array([middle, spread]))[1] / spread


def _fitted(terms: Array, weights: Array, start: Array) -> Array:
    """Newton's method, with steps that are halved until they gain. Terms have the label's sign."""

    def at(theta: Array) -> tuple[float, Array]:
        """The loss, and each point's probability of the other label."""
        margins = theta @ terms
        small = np.exp(-np.abs(margins))
        loss = weights @ (np.log1p(small) - np.minimum(margins, 0))
        return loss, np.where(margins > 0, small, 1) / (1 + small)

    loss, wrong = at(theta := start)
    if not loss < math.log(2):  # worse than a coin, so far off
        loss, wrong = at(theta := np.zeros(2))
    for _ in range(_MOST_STEPS):
        descent, hessian = terms @ (weights * wrong), terms * (weights * wrong * (1 - wrong))
        (a, b), (_, c) = hessian @ terms.T
        step = np.array([[c, -b], [-b, a]]) @ descent / (a * c - b * b)
        if not step @ descent > 1e-13 * loss:
            return theta + step
        while (ahead := at(theta + step))[0] > loss:
            step /= 2
        theta, (loss, wrong) = theta + step, ahead
    return np.full(2, math.nan)


calibration_slope = Metric(_tally, _value)
