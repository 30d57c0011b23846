"""Counts with a log link and the variance μ + αμ².

Given α, the loss is that of y successes and 1/α failures at the log odds log(αμ).
"""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import betaln, digamma, zeta

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Family, Fitted
from logitlab.core.families.poisson import Poisson
from logitlab.core.kernels import passes
from logitlab.core.kernels.compiled import exp_nonpositive, formula, log1p_to_one
from logitlab.core.kernels.losses import Compiled, Derivatives, with_ancillary

_LARGE = 100  # the 1/α from which a difference of digammas is taken from their series


@formula
def _shares(log_odds: float) -> tuple[float, float, float]:
    """αμ/(1 + αμ), 1/(1 + αμ), and minus the logarithm of the larger."""
    odds = exp_nonpositive(-abs(log_odds))
    large = 1 / (1 + odds)
    small, is_high = odds * large, log_odds > 0
    return large if is_high else small, small if is_high else large, log1p_to_one(odds)


def _in_score(score: float, y: float, alpha: float) -> Derivatives:
    log_odds, size = score + math.log(alpha), 1 / alpha
    p, q, rest = _shares(log_odds)
    loss = (y + size) * rest + (size if log_odds > 0 else -y) * log_odds
    return loss, size * p - y * q, (y + size) * p * q


def _in_log_alpha(score: float, y: float, alpha: float) -> Derivatives:
    """Only the derivatives."""
    log_odds, size = score + math.log(alpha), 1 / alpha
    p, q, rest = _shares(log_odds)
    slope = size * (p - rest - max(log_odds, 0.0)) - y * q
    return 0.0, slope, (y + size) * p * q - slope - y * q - size * p


_IN_LOG_ALPHA = with_ancillary(_in_log_alpha)


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    alpha: float = 1.0  # above zero

    name = "negative binomial"
    loss = with_ancillary(_in_score)
    fits_its_variance = True

    @property
    def counterpart(self) -> Counterpart:  # type: ignore[override]
        return Counterpart("NegativeBinomial", "Log", ancillary=(self.alpha,))

    @property
    def compiled(self) -> Compiled:
        return self.loss.strip_address, float(self.alpha)

    def given(self, ancillary: tuple[float, ...]) -> Family:
        return counts_with(*ancillary)

    def information(self, scores: Array) -> Array:
        return 1 / (self.alpha + np.exp(np.minimum(-scores, 700)))

    def deviation(self, means: Array) -> Array:
        return np.sqrt(means * (1 + self.alpha * means))

    def least_losses(self, y: Array) -> Array:
        odds = self.alpha * y
        return np.log1p(odds) / self.alpha + y * np.log1p(1 / np.where(y > 0, odds, 1))

    def log_likelihood(self, fit: Fitted) -> float:
        return fit.total(lambda y, w: w * self.log_ways(y)) - fit.summed_loss

    def log_ways(self, y: Array) -> Array:
        """The log of the binomial coefficient: the part of the likelihood that has no score."""
        return -np.log(y + 1 / self.alpha) - betaln(1 / self.alpha, y + 1)

    def loss_in_log_alpha(self, scores: Array, y: Array) -> Array:
        """By row: the loss's slope in log α, and its curvature."""
        compiled = _IN_LOG_ALPHA.strip_address, float(self.alpha)
        return np.vstack(passes.derivatives(compiled, scores, y))

    def ways_in_log_alpha(self, y: Array) -> Array:
        """The same for minus `log_ways`."""
        size = 1 / self.alpha
        if size < _LARGE:
            first, second = digamma(size + y) - digamma(size), zeta(2, size) - zeta(2, size + y)
        else:
            first = np.log1p(y / size)
            falls = [-np.expm1(-k * first) / size**k for k in range(1, 8)]  # of x⁻ᵏ, on adding y
            second = falls[0] + falls[1] / 2 + falls[2] / 6 - falls[4] / 30 + falls[6] / 42
            first += falls[0] / 2 + falls[1] / 12 - falls[3] / 120 + falls[5] / 252
        return np.array([size * first, size * (size * second - first)])


def counts_with(alpha: float) -> Poisson:
    return NegativeBinomial(alpha) if alpha else Poisson()


def alpha_of(family: Family) -> float:
    return family.alpha if isinstance(family, NegativeBinomial) else 0.0
