"""Each family × link, beyond its compiled loss."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels import losses

Curve = Callable[[Array], Array]


@dataclass(frozen=True)
class Family:
    name: str
    code: int  # its case in losses.py
    mean: Curve  # of y, given the score
    start: Callable[[float], float] | None = None  # the intercept-only fit, where zero is no start
    information: Curve | None = None  # the expected curvature, where it is not the observed one
    has_dispersion: bool = False
    # A Newton step that moves no score this far proves that the estimate is finite.
    # None: the estimate is always finite.
    safe_step: float | None = None
    ratio: str | None = None  # what exp(coefficient) is called


def _expit(score: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-score, 709)))


def _softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _normal_cdf(score: Array) -> Array:
    from scipy.special import ndtr

    return ndtr(score)


def _probit_information(score: Array) -> Array:
    from scipy.special import log_ndtr

    return np.exp(-(score**2) - log_ndtr(score) - log_ndtr(-score)) / (2 * np.pi)


def _cloglog_mean(score: Array) -> Array:
    return -np.expm1(-np.exp(np.minimum(score, 700)))


def _cloglog_information(score: Array) -> Array:
    rate = np.exp(np.clip(score, -300, 6.5))
    return rate**2 / np.expm1(rate)


FAMILIES = {
    "binomial/logit": Family("binomial", losses.LOGIT, _expit, safe_step=0.5, ratio="odds"),
    "binomial/probit": Family(
        "binomial", losses.PROBIT, _normal_cdf, information=_probit_information, safe_step=0.02
    ),
    "binomial/cloglog": Family(
        "binomial",
        losses.CLOGLOG,
        _cloglog_mean,
        information=_cloglog_information,
        safe_step=0.01,
    ),
    "softmax": Family("softmax", losses.SOFTMAX, _softmax, safe_step=0.25, ratio="odds"),
    "gaussian/identity": Family("gaussian", losses.SQUARED, np.asarray, has_dispersion=True),
    "poisson/log": Family("poisson", losses.POISSON, np.exp, np.log, safe_step=0.5, ratio="rate"),
    "gamma/log": Family(
        "gamma", losses.GAMMA_LOG, np.exp, np.log, np.ones_like, has_dispersion=True, ratio="mean"
    ),
    "gamma/inverse": Family(
        "gamma", losses.GAMMA_INVERSE, np.reciprocal, np.reciprocal, has_dispersion=True
    ),
    "perceptron": Family("perceptron", losses.PERCEPTRON, np.sign),
}
