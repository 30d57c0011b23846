"""Wald's tests and intervals, from an estimate's covariance."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Problem
from logitlab.core.result import Estimate
from logitlab.core.units import in_original_units
from logitlab.limits import MAX_HESSIAN_SIDE

LEVEL = 0.95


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
    is_refuted: bool = False  # it came upon a better point than the estimate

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


def obstacle_of(problem: Problem) -> str:
    """Why its estimate has no valid standard errors, if that is so."""
    if problem.penalty:
        return f"the {'l1' if problem.penalty.is_sparse else 'l2'} penalty biases the estimate"
    if problem.size > MAX_HESSIAN_SIDE:
        return f"over {MAX_HESSIAN_SIDE:,} coefficients"
    if problem.family.has_dispersion and problem.design.n <= problem.size:
        return "no rows are left to estimate the noise"
    return ""


def wald(estimate: Estimate) -> Inference:
    """By z; or by t, where the dispersion is estimated."""
    from scipy import special

    bare = Inference.without_errors(estimate)
    if not (known := ~np.isnan(bare.estimate)).any():
        return bare
    errors = np.where(known, estimate.covariance.errors, np.nan)
    ratio = -np.abs(bare.estimate / errors)
    if estimate.problem.family.has_dispersion:
        freedom = estimate.n - estimate.problem.size
        tail, quantile = special.stdtr(freedom, ratio), special.stdtrit(freedom, (1 + LEVEL) / 2)
    else:
        tail, quantile = special.ndtr(ratio), special.ndtri((1 + LEVEL) / 2)
    low, high = (bare.estimate + side * quantile * errors for side in (-1, 1))
    return replace(bare, std_error=errors, p_value=2 * tail, ci_low=low, ci_high=high)
