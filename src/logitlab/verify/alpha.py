"""The α of a negative binomial, by statsmodels' likelihood at the reference's own coefficients.

Those are the best at the claimed α. So if that α is also the best for them, both are at a peak.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from statsmodels.discrete.discrete_model import NegativeBinomialP
from statsmodels.genmod.families import NegativeBinomial, Poisson

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.verify.claim import Claim
from logitlab.verify.errors import AGREEMENT, meat_of
from logitlab.verify.judge import likelihood_of
from logitlab.verify.likelihood import Likelihood
from logitlab.verify.verdict import CLOSE, VERIFIED, Verdict, by_distance, mismatch

_ROUNDING = 4 * np.finfo(float).eps
_NEAR_ZERO = 1e-4  # α times the largest count, below which the likelihood is a parabola in α
_RIVALS = (0.0, 1e-3, 1e-2, 0.1, 1.0, 10.0)  # none of these may be better
_TIE = 1e-3  # in the log-likelihood
_FARTHEST = 100.0  # a log mean that statsmodels can still square and cube


class _Counts(NamedTuple):
    y: Array
    means: Array
    beyond: Array  # what a log mean exceeds the farthest by; each unit costs 1/α


def judge_alpha(claim: Claim, verdict: Verdict) -> Verdict:
    """`verdict` is that on the coefficients, at the claimed α."""
    if verdict.estimates is None:
        return verdict
    (alpha,), outcome = claim.family.counterpart.ancillary or (0.0,), claim.outcome
    theta = np.array(verdict.estimates)
    theta[:, 0] += theta[:, 1:] @ claim.design.anchor
    held = _Held(likelihood_of(claim, Likelihood), theta)
    score, information, score_noise, information_noise = held.derivatives(alpha)
    if not information > information_noise:  # no peak is near, and the score alone must tell
        information = held.total(_rough_information, alpha)
    best = max(alpha + np.sign(score) * max(abs(score) - score_noise, 0) / information, 0.0)
    distance, error, difference = abs(best - alpha) * math.sqrt(information), math.nan, 0.0
    if alpha and outcome.errors and not math.isnan(ours := outcome.errors.ancillary):
        spread = information
        if outcome.errors.kind != "classical":
            spread = meat_of(held.likelihood, partial(held.scores_of, alpha), outcome.errors).item()
        error = math.sqrt(spread) / information
        difference = abs(ours / error - 1) - information_noise / information
    name, message = verdict.verdict, verdict.message
    if not distance <= CLOSE:
        name, message = mismatch(f"alpha is {distance:.2g} standard errors from the optimum")
    elif held.is_beaten(alpha):
        name, message = mismatch("Another alpha has a higher likelihood")
    elif verdict.distance <= VERIFIED and difference > AGREEMENT:
        name, message = mismatch(f"The standard errors of alpha differ by {difference:.2%}")
    elif name == "verified":
        name, message = by_distance(distance, outcome.stop_reason)
    distance = max(distance, verdict.distance)
    return replace(
        verdict, verdict=name, message=message, distance=distance, ancillary=(best, error)
    )


@dataclass
class _Held:
    """The log-likelihood in α, with the coefficients held."""

    likelihood: Likelihood
    theta: Array

    def total(self, term: Callable[[float, _Counts], Array], alpha: float) -> Any:
        return self.likelihood.blocks.total(lambda b: term(alpha, self._counts(b)) @ b.weights)

    def derivatives(self, alpha: float) -> Array:
        """The score, minus the curvature, and the most that rounding adds to each."""
        largest = self.likelihood.blocks.total(lambda b: np.max(self._counts(b)), max)
        return self.total(_near_zero if alpha * largest < _NEAR_ZERO else _by_row, alpha)

    def scores_of(self, alpha: float, block: Block, units: Array, weights: Array) -> Array:
        return np.bincount(units, weights * _by_row(alpha, self._counts(block))[0])[:, None]

    def is_beaten(self, alpha: float) -> bool:
        own, noise = self.total(_height, alpha)
        rivals = (self.total(_height, rival) for rival in _RIVALS)
        return any(height - its_noise > own + noise + _TIE for height, its_noise in rivals)

    def _counts(self, block: Block) -> _Counts:
        scores = self.likelihood.scores(block, self.theta)[:, 0]
        means = np.exp(scores.clip(-_FARTHEST, _FARTHEST))
        return _Counts(block.y, means, (scores - _FARTHEST).clip(0))


def _by_row(alpha: float, counts: _Counts) -> Array:
    """The log means stand as the one column of a design, with coefficient 1."""
    y, means, beyond = counts
    model = NegativeBinomialP(y, np.log(means)[:, None], check_rank=False, hasconst=False)
    params, noise = np.array([1.0, alpha]), _ROUNDING * np.log(2 + y + 1 / alpha) / alpha**2
    score = model.score_factor(params)[1] + beyond / alpha**2
    information = 2 * beyond / alpha**3 - model.hessian_factor(params)[2]
    return np.array([score, information, noise, 4 * noise / alpha])


def _near_zero(alpha: float, counts: _Counts) -> Array:
    """From the series about Poisson's likelihood, where statsmodels' formulas have no digits."""
    y, means, _ = counts
    score = ((y - means) ** 2 - y) / 2
    information = y * (y - 1) * (2 * y - 1) / 6 - y * means**2 + 2 * means**3 / 3
    return np.array([score - alpha * information, information, 0 * y, _ROUNDING * means**3])


def _rough_information(alpha: float, counts: _Counts) -> Array:
    """At α = 0 it is the expected one."""
    return (counts.means / (1 + alpha * counts.means)) ** 2 / 2


def _height(alpha: float, counts: _Counts) -> Array:
    """The log-likelihood, and the most that rounding adds to its difference of log gammas."""
    (y, means, beyond), size = counts, 1 / alpha if alpha else 0
    family = NegativeBinomial(alpha=alpha) if alpha else Poisson()
    noise = 4 * _ROUNDING * (2 + y + size) * np.log(2 + y + size)
    return np.array([family.loglike_obs(y, means) - beyond * size, noise])
