"""Counts, with a log link."""

import math
from collections.abc import Callable

import numpy as np
lazy from scipy.special import gammaln

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Family, Fitted, x_log_x
from logitlab.core.kernels.losses import Derivatives, pointwise


def _poisson(score: float, y: float) -> Derivatives:
    mean = math.exp(score)
    return mean - y * score, mean - y, mean


class Poisson(Family):
    name = "poisson"
    loss = pointwise(_poisson)
    counterpart = Counterpart("Poisson", "Log", "Poisson")
    counts_events = True
    safe_step = 0.5
    ratio = "rate_ratio"

    def mean(self, scores: Array) -> Array:
        return np.exp(scores)

    def start(self, mean: Callable[[], float]) -> float:
        return math.log(max(mean(), 1e-10))

    def impossible(self, y: Array) -> dict[str, Array]:
        return {"a negative value": y < 0}

    def deviation(self, means: Array) -> Array:
        return np.sqrt(means)

    def least_losses(self, y: Array) -> Array:
        return y - x_log_x(y)

    def log_likelihood(self, fit: Fitted) -> float:
        return -fit.summed_loss - fit.total(lambda y, w: w * gammaln(y + 1))

    def is_pinned(self, y: Array) -> Array:
        return y > 0

    def importance(self, y: Array, mean: float) -> Array:
        return 0.6 + y * (0.4 / mean)
