"""Wald's tests and intervals, from an estimate's covariance."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
lazy from scipy import special

from logitlab.arrays import Array
from logitlab.core.result import Covariance, Estimate
from logitlab.core.units import in_original_units
from logitlab.errors import Finding
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.errors import Errors
from logitlab.inference.observations import Observations
from logitlab.inference.sandwich import sandwich
from logitlab.inference.support import support

LEVEL = 0.95
_LEAST_SUPPORT = 2.25  # rows or clusters; a contrast between two has 2, or a little more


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
    is_profiled: bool = False  # its p-values and intervals are not Wald's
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
    covariance = estimate.covariance
    if errors.kind != "classical":
        if errors.freedom < 1 or observations.count <= estimate.problem.size:
            return replace(
                bare, note="no standard errors: too few rows or clusters for robust ones"
            )
        covariance = sandwich(estimate, observations)
        if (is_blind := known & (support(estimate, observations) < _LEAST_SUPPORT)).any():
            known, units = known & ~is_blind, "clusters" if observations.clusters else "rows"
            message = (
                f"{is_blind.sum():,} coefficients rest on one or two {units}, so they have no "
                f"{errors.kind} error: it would be far too small."
            )
            errors = replace(errors, findings=[*errors.findings, Finding("errors", [], message)])
    std_errors = np.where(known, covariance.errors, np.nan)
    tests = tested(bare.estimate, std_errors, errors.freedom)
    return Inference(bare.estimate, std_errors, *tests, bare.infinite, "", errors, covariance)


def tested(values: Array, std_errors: Array, freedom: float) -> tuple[Array, Array, Array]:
    """The p-values, and the intervals' ends. With endless degrees of freedom, t is z."""
    ratios, upper = -np.abs(values / std_errors), (1 + LEVEL) / 2
    if freedom == math.inf:
        tails, quantile = special.ndtr(ratios), special.ndtri(upper)
    else:
        tails, quantile = special.stdtr(freedom, ratios), special.stdtrit(freedom, upper)
    return 2 * tails, values - quantile * std_errors, values + quantile * std_errors
