"""Two labels, as 0 and 1, or proportions. No formula overflows, or cancels where it is tiny."""

import math

import numpy as np
lazy from scipy.special import betaln, log_ndtr, ndtr

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Family, Fitted, x_log_x
from logitlab.core.kernels.compiled import formula
from logitlab.core.kernels.losses import Derivatives, logistic_loss, pointwise


class Binomial(Family):
    name = "binomial"
    takes_labels = True
    counts_events = True

    def impossible(self, y: Array) -> dict[str, Array]:
        return {"a negative value": y < 0, "a value above 1": y > 1}

    def deviation(self, means: Array) -> Array:
        return np.sqrt(means * (1 - means))

    def least_losses(self, y: Array) -> Array:
        return -x_log_x(y) - x_log_x(1 - y)

    def log_likelihood(self, fit: Fitted) -> float:
        if not fit.total(lambda y, _: self.is_pinned(y)):
            return -fit.summed_loss
        ways = fit.total(lambda y, w: -np.log1p(w) - betaln(w * y + 1, w * (1 - y) + 1))
        return ways - fit.summed_loss  # proportions of w trials

    def is_pinned(self, y: Array) -> Array:
        return (y > 0) & (y < 1)

    def importance(self, y: Array, mean: float) -> Array:
        return 0.6 + ((1 - y) * (0.4 / (1 - mean)) if 0.5 < mean < 1 else y * (0.4 / mean))


def _logit(score: float, y: float) -> Derivatives:
    return logistic_loss(score, y)


class Logit(Binomial):
    loss = pointwise(_logit)
    counterpart = Counterpart("Binomial", "Logit", "Logit")
    safe_step = 0.5
    most_curvature = 0.25
    ratio = "odds_ratio"

    def mean(self, scores: Array) -> Array:
        return 1 / (1 + np.exp(np.minimum(-scores, 709)))


def log_expit(scores: Array) -> Array:
    """log(1/(1 + exp(−score))) of a table, by the vectorised loss. A score may be infinite."""
    sizes = np.minimum(np.abs(scores.T), 800)
    return np.minimum(scores, 0) - Logit().row_losses(sizes.ravel(), 1.0).reshape(sizes.shape).T


@formula
def _mixed(y: float, success: Derivatives, failure: Derivatives) -> Derivatives:
    return (
        y * success[0] + (1 - y) * failure[0],
        y * success[1] + (1 - y) * failure[1],
        y * success[2] + (1 - y) * failure[2],
    )


@formula
def _probit_of_success(score: float) -> Derivatives:
    if score < -30:  # Φ nears underflow: use the continued fraction of Mills' ratio
        excess = 0.0
        for k in range(12, 0, -1):
            excess = k / (excess - score)
        hazard = excess - score
        return score * score / 2 + math.log(hazard * math.sqrt(math.tau)), -hazard, hazard * excess
    tail = math.erfc(abs(score) / math.sqrt(2)) / 2
    hazard = math.exp(-score * score / 2) / math.sqrt(math.tau) / (1 - tail if score > 0 else tail)
    return -(math.log1p(-tail) if score > 0 else math.log(tail)), -hazard, hazard * (hazard + score)


def _probit(score: float, y: float) -> Derivatives:
    loss, slope, curvature = _probit_of_success(-score)
    return _mixed(y, _probit_of_success(score), (loss, -slope, curvature))


class Probit(Binomial):
    loss = pointwise(_probit)
    counterpart = Counterpart("Binomial", "Probit")
    safe_step = 0.02
    most_curvature = 1.0

    def mean(self, scores: Array) -> Array:
        return ndtr(scores)

    def information(self, scores: Array) -> Array:
        return np.exp(-(scores**2) - log_ndtr(scores) - log_ndtr(-scores)) / (2 * np.pi)


@formula
def _cloglog_of_success(score: float) -> Derivatives:
    if score < -36:
        return -score, -1.0, math.exp(score) / 2
    rate = math.exp(min(score, 7.0))
    success = -math.expm1(-rate)
    ratio = rate * math.exp(-rate) / success
    return -math.log(success), -ratio, max(ratio * (rate / success - 1), 0.0)


def _cloglog(score: float, y: float) -> Derivatives:
    rate = math.exp(min(score, 700.0))
    return _mixed(y, _cloglog_of_success(score), (rate, rate, rate))


class Cloglog(Binomial):
    loss = pointwise(_cloglog)
    counterpart = Counterpart("Binomial", "CLogLog")
    safe_step = 0.01

    def mean(self, scores: Array) -> Array:
        return -np.expm1(-np.exp(np.minimum(scores, 700)))

    def information(self, scores: Array) -> Array:
        rate = np.exp(np.clip(scores, -300, 6.5))
        return rate**2 / np.expm1(rate)
