"""The loss of a score, with its first two derivatives. Every loss but the perceptron's is convex.

Each formula is written so that no step overflows, or cancels where the result is tiny.
"""

import math

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import exp_nonpositive, formula, helper

SOFTMAX, LOGIT, SQUARED, PROBIT, CLOGLOG, POISSON, GAMMA_LOG, GAMMA_INVERSE, PERCEPTRON = range(9)

Derivatives = tuple[float, float, float]  # loss, slope, curvature


@formula
def _log1p(x: float) -> float:
    """log(1 + x) for 0 ≤ x ≤ 1, as a series in x/(2 + x), so that it vectorises."""
    halved = x > 0.41421356237309503
    s = (x - 1) / (x + 3) if halved else x / (x + 2)
    series = 0.0
    for odd in (21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0):
        series = series * (s * s) + 2 / odd
    return s * series + (0.6931471805599453 if halved else 0.0)


@formula
def _logit(score: float, y: float) -> Derivatives:
    odds = exp_nonpositive(-abs(score))  # of the less likely label
    likely = 1 / (1 + odds)
    unlikely = odds * likely
    wrong = 1 - y if score >= 0 else y
    slope = wrong - unlikely
    return wrong * abs(score) + _log1p(odds), slope if score >= 0 else -slope, likely * unlikely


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


@formula
def _cloglog_of_success(score: float) -> Derivatives:
    if score < -36:
        return -score, -1.0, math.exp(score) / 2
    rate = math.exp(min(score, 7.0))
    success = -math.expm1(-rate)
    ratio = rate * math.exp(-rate) / success
    return -math.log(success), -ratio, max(ratio * (rate / success - 1), 0.0)


@formula
def _mixed(y: float, success: Derivatives, failure: Derivatives) -> Derivatives:
    return (
        y * success[0] + (1 - y) * failure[0],
        y * success[1] + (1 - y) * failure[1],
        y * success[2] + (1 - y) * failure[2],
    )


@formula
def point_loss(code: int, score: float, y: float) -> Derivatives:
    """The loss numbered `code`. Labels are 0 or 1; a binomial y may also be a proportion."""
    if code == LOGIT:
        return _logit(score, y)
    if code == SQUARED:
        return (score - y) ** 2 / 2, score - y, 1.0
    if code == POISSON:
        mean = math.exp(score)
        return mean - y * score, mean - y, mean
    if code == PROBIT:
        loss, slope, curvature = _probit_of_success(-score)
        return _mixed(y, _probit_of_success(score), (loss, -slope, curvature))
    if code == CLOGLOG:
        rate = math.exp(min(score, 700.0))
        return _mixed(y, _cloglog_of_success(score), (rate, rate, rate))
    if code == GAMMA_LOG:
        ratio = y * math.exp(-score)
        return ratio - 1 - (math.log(y) - score), 1 - ratio, ratio
    if code == GAMMA_INVERSE:
        loss = y * score - 1 - math.log(y * score) if score > 0 else math.inf
        return loss, y - 1 / score, 1 / score**2
    sign = 2 * y - 1  # the perceptron counts mistakes, and pushes only on them
    return (1.0, -sign, 0.0) if sign * score <= 0 else (0.0, 0.0, 0.0)


@formula
def _softmax(slopes: Array, curvatures: Array, y: Array, weights: Array, count: int) -> float:
    """Loops run along the rows, to vectorise. `curvatures` gets each class's probability."""
    classes = len(slopes)
    top, rest = curvatures[classes], curvatures[classes + 1]
    for i in range(count):
        top[i], rest[i] = slopes[0, i], 0.0
    for k in range(1, classes):
        for i in range(count):
            top[i] = max(top[i], slopes[k, i])
    for k in range(classes):
        for i in range(count):
            curvatures[k, i] = exp_nonpositive(slopes[k, i] - top[i])
            rest[i] += 0.0 if y[i] == k else curvatures[k, i]
    total = 0.0
    for i in range(count):
        label = int(y[i])
        own, lead = curvatures[label, i], top[i] - slopes[label, i]
        total += weights[i] * (lead + math.log1p(rest[i] + (own - 1)))
        top[i] = 1 / (own + rest[i])
    for k in range(classes):
        for i in range(count):
            curvatures[k, i] *= top[i]
            slopes[k, i] = weights[i] * (-rest[i] * top[i] if y[i] == k else curvatures[k, i])
    return total


@helper
def _pointwise(
    code: int, slopes: Array, curvatures: Array, y: Array, weights: Array, count: int
) -> float:
    total = 0.0
    for i in range(count):
        loss, slope, curvatures[0, i] = point_loss(code, slopes[0, i], y[i])
        slopes[0, i] = weights[i] * slope
        total += weights[i] * loss
    return total


@helper
def strip_loss(
    code: int, slopes: Array, curvatures: Array, y: Array, weights: Array, count: int
) -> float:
    """The weighted loss of `count` rows.

    `slopes` comes in holding their scores, one row of it per vector, and leaves holding the
    weighted slopes. `curvatures`, two rows longer, gets the unweighted curvatures.
    """
    if code == SOFTMAX:
        return _softmax(slopes, curvatures, y, weights, count)
    if code == LOGIT:  # a constant code lets this copy of the loop vectorise
        return _pointwise(np.intp(LOGIT), slopes, curvatures, y, weights, count)
    return _pointwise(code, slopes, curvatures, y, weights, count)
