"""Ordered labels. Score k is the log odds of a label above the k-th, so the scores fall with k.

A label's probability is the product of three: of not lying below it, of not lying above it, and
1 − exp(−gap), where the gap is that between the scores on its two sides.
"""

import math

import numpy as np

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Fitted
from logitlab.core.families.binomial import Logit, log_expit
from logitlab.core.kernels.compiled import formula, inlined
from logitlab.core.kernels.losses import Derivatives, Loss, logistic_loss, pointwise

GAP = 2.0  # the y of a row whose score is a gap


@formula
def _of_gap(gap: float) -> Derivatives:
    if not gap > 0:
        return math.inf, 0.0, 0.0
    odds = 1 / math.expm1(gap)
    return math.log1p(odds), -odds, odds * (1 + odds)


@inlined
def _cumulative(
    slopes: Array, curvatures: Array, y: Array, weights: Array, count: int, _: float
) -> float:
    """It gives no curvatures. Each row's loss is left where a pointwise loss leaves it."""
    vectors, total = len(slopes), 0.0
    for i in range(count):
        label = int(y[i])
        has_below, has_above = label > 0, label < vectors
        below, above = slopes[max(label - 1, 0), i], slopes[min(label, vectors - 1), i]
        low = logistic_loss(below, 1.0) if has_below else (0.0, 0.0, 0.0)
        high = logistic_loss(above, 0.0) if has_above else (0.0, 0.0, 0.0)
        gap = _of_gap(below - above) if has_below and has_above else (0.0, 0.0, 0.0)
        for k in range(vectors):
            slopes[k, i] = 0.0
        if has_below:
            slopes[label - 1, i] = weights[i] * (low[1] + gap[1])
        if has_above:
            slopes[label, i] = weights[i] * (high[1] - gap[1])
        curvatures[vectors, i] = low[0] + high[0] + gap[0]
        total += weights[i] * curvatures[vectors, i]
    return total


class Cumulative(Logit):
    name = "ordinal"
    loss = Loss(_cumulative, None, _cumulative)
    counterpart = Counterpart("Binomial", "Logit", "OrderedModel")

    def log_likelihood(self, fit: Fitted) -> float:
        return -fit.summed_loss

    def log_probabilities(self, scores: Array) -> Array:
        """By row and label, from scores by row and vector."""
        logs = np.zeros((len(scores), scores.shape[1] + 1), order="F")
        with np.errstate(divide="ignore", invalid="ignore"):
            logs[:, 1:-1] = np.log(-np.expm1(np.fmin(np.diff(scores), 0)))
        logs[:, 1:] += log_expit(scores)
        logs[:, :-1] += log_expit(-scores)
        return logs


@inlined
def _factors(
    slopes: Array, curvatures: Array, y: Array, weights: Array, count: int, _: float
) -> float:
    """A strip without a gap is left to the logistic loss, which vectorises."""
    gaps = 0
    for i in range(count):
        gaps += y[i] == GAP
    if not gaps:
        return _logistic_strip(slopes, curvatures, y, weights, count, 0.0)
    return _mixed_strip(slopes, curvatures, y, weights, count, 0.0)


def _factor(score: float, y: float) -> Derivatives:
    return _of_gap(score) if y == GAP else logistic_loss(score, y)


_logistic_strip, _mixed_strip = Logit.loss.of_strip, pointwise(_factor).of_strip


class Factors(Logit):
    """The same loss with each of the three factors as a row of its own, which has one score."""

    loss = Loss(_factors, None, _factors)

    def is_pinned(self, y: Array) -> Array:
        return np.zeros(len(y), bool)

    def importance(self, y: Array, mean: float) -> Array:
        """No sample can do without the gaps."""
        return np.where(y == GAP, np.inf, 1.0)
