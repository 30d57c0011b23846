"""Positive amounts whose spread grows with their mean. Each loss is half the deviance."""

import math
from collections.abc import Callable

import numpy as np
lazy from scipy.special import gammaln

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Family, Fitted
from logitlab.core.kernels.losses import Derivatives, pointwise


class Gamma(Family):
    name = "gamma"
    has_dispersion = True

    def impossible(self, y: Array) -> dict[str, Array]:
        return {"a negative value": y < 0, "a zero": y == 0}

    def deviation(self, means: Array) -> Array:
        return means

    def log_likelihood(self, fit: Fitted) -> float:
        shape = 1 / np.float64(fit.dispersion)
        constant = fit.n * (shape * (np.log(shape) - 1) - gammaln(shape))
        return float(constant - shape * fit.summed_loss - fit.total(lambda y, w: w * np.log(y)))


def _gamma_log(score: float, y: float) -> Derivatives:
    ratio = y * math.exp(-score)
    return ratio - 1 - (math.log(y) - score), 1 - ratio, ratio


class GammaLog(Gamma):
    loss = pointwise(_gamma_log)
    counterpart = Counterpart("Gamma", "Log")
    ratio = "mean_ratio"

    def mean(self, scores: Array) -> Array:
        return np.exp(scores)

    def start(self, mean: Callable[[], float]) -> float:
        return math.log(mean())

    def information(self, scores: Array) -> Array:
        return np.ones_like(scores)


def _gamma_inverse(score: float, y: float) -> Derivatives:
    loss = y * score - 1 - math.log(y * score) if score > 0 else math.inf
    return loss, y - 1 / score, 1 / score**2


class GammaInverse(Gamma):
    loss = pointwise(_gamma_inverse)
    counterpart = Counterpart("Gamma", "InversePower")
    needs_positive_scores = True

    def mean(self, scores: Array) -> Array:
        return 1 / scores

    def start(self, mean: Callable[[], float]) -> float:
        return 1 / mean()
