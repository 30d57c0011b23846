"""Least squares."""

import math

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Family, Fitted
from logitlab.core.kernels.losses import Derivatives, pointwise


def _squared(score: float, y: float) -> Derivatives:
    return (score - y) ** 2 / 2, score - y, 1.0


class Gaussian(Family):
    name = "gaussian"
    loss = pointwise(_squared)
    counterpart = Counterpart("Gaussian", "Identity", "OLS")
    has_dispersion = True
    is_quadratic = True
    most_curvature = 1.0

    def mean(self, scores: Array) -> Array:
        return scores

    def log_likelihood(self, fit: Fitted) -> float:
        n, loss = fit.n, fit.summed_loss
        return -n / 2 * (math.log(4 * math.pi * loss / n) + 1) if loss > 0 else math.nan
