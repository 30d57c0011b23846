"""Wald's tests and intervals, from an estimate's covariance."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logitlab.arrays import Array
from logitlab.core.result import Covariance, Estimate
from logitlab.core.units import in_original_units
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.errors import Errors
from logitlab.inference.observations import Observations
from logitlab.inference.sandwich import sandwich

LEVEL = 0.95
_BLIND = 1e-5  # a robust error, as a share of the classical one


@dataclass(frozen=True)
class Inference:
    """Arrays shaped like the coefficients. NaN stands where a number would not be valid."""

    estimate: Array
    std_error: Array
    p_value: Array
    ci_low: Array
    ci_high: Array
    infinite: Array | None  # a mask, under separation
    note: str = ""  # why there are no errors, or what kind they are
    errors: Errors | None = None
    covariance: Covariance | None = None
    is_refuted: bool = False  # it came upon a better point than the estimate
    ancillary: Coefficient | None = None

    @classmethod
    def without_errors(cls, estimate: Estimate, note: str = "") -> Self:
        problem, separation = estimate.problem, estimate.existence.separation
        known = problem.moving[:, None] & (problem.whitening.columns | problem.tied)
        if separation:
            known = known & ~separation.infinite & (separation.limit is not None)
        values = np.where(known, in_original_units(estimate.limit, problem.design.anchor), np.nan)
        errors, p_values, lows, highs = np.full((4, *values.shape), np.nan)
        infinite = separation.infinite if separation else None
        return cls(values, errors, p_values, lows, highs, infinite, note)


def wald(estimate: Estimate, errors: Errors, observations: Observations) -> Inference:
    bare = Inference.without_errors(estimate)
    if not (known := ~np.isnan(bare.estimate)).any():
        return bare
    covariance, note = estimate.covariance, ""
    if errors.kind != "classical":
        if errors.freedom < 1 or observations.count <= estimate.problem.size:
            return replace(
                bare, note="no standard errors: too few rows or clusters for robust ones"
            )
        covariance = sandwich(estimate, observations)
        # Such a term fits its own rows or clusters exactly, so their spread says nothing of it.
        if (is_blind := known & (covariance.errors < _BLIND * estimate.covariance.errors)).any():
            known = known & ~is_blind
            note = "a term that rests on single rows or clusters has no error"
    std_errors = np.where(known, covariance.errors, np.nan)
    tests = tested(bare.estimate, std_errors, errors.freedom)
    return Inference(bare.estimate, std_errors, *tests, bare.infinite, note, errors, covariance)


def tested(values: Array, std_errors: Array, freedom: float) -> tuple[Array, Array, Array]:
    """The p-values, and the intervals' ends. With endless degrees of freedom, t is z."""
    from scipy import special

    ratios, upper = -np.abs(values / std_errors), (1 + LEVEL) / 2
    if freedom == math.inf:
        tails, quantile = special.ndtr(ratios), special.ndtri(upper)
    else:
        tails, quantile = special.stdtr(freedom, ratios), special.stdtrit(freedom, upper)
    return 2 * tails, values - quantile * std_errors, values + quantile * std_errors
