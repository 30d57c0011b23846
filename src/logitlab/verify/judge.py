"""From a claim to its verdict."""

import math

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.trace import FINISHED, Trace
from logitlab.core.units import in_original_units
from logitlab.verify.claim import Claim
from logitlab.verify.columns import Columns
from logitlab.verify.errors import AGREEMENT, checked_errors
from logitlab.verify.lasso import lasso_reference
from logitlab.verify.likelihood import Likelihood, NoAnswer
from logitlab.verify.reference import Reference, independent_reference, reference_near
from logitlab.verify.verdict import (
    CLOSE,
    STOP_ADVICE,
    VERIFIED,
    Verdict,
    by_distance,
    mismatch,
    of_perceptron,
)


def judge_optimum(claim: Claim, kind: type[Likelihood] = Likelihood) -> Verdict:
    outcome, trace = claim.outcome, claim.outcome.trace
    if not outcome.exists:
        verdict = "unchecked" if outcome.exists is None else "no_estimate"
        return Verdict(verdict, " ".join(outcome.causes))
    try:
        reference = _reference(claim, likelihood := likelihood_of(claim, kind))
        # Where a lasso has ties, only the bound tells that another optimum is no farther.
        distance = min(reference.distance(claim.theta), reference.bound)
        errors, difference = None, 0.0
        if outcome.errors and distance <= CLOSE:  # further off, none are shown
            errors, difference = checked_errors(likelihood, claim.theta, outcome.errors)
    except (NoAnswer, np.linalg.LinAlgError) as error:
        return unchecked(error)
    optimum = trace.objective[-1] - distance**2 / (2 * reference.precision)
    if not (reference.errors is None and distance <= VERIFIED):  # else the quadratic model is exact
        optimum = claim.problem().at(reference.theta).value
    verdict, message = by_distance(distance, claim.cause, claim.has_own_tol)
    if distance <= CLOSE and outcome.is_refuted:
        verdict, message = mismatch("The profile found a higher peak")
    elif difference > AGREEMENT:
        verdict, message = mismatch(f"The standard errors differ by {difference:.2%}")
    elif distance <= VERIFIED and reference.strays:
        verdict, message = (
            "close",
            f"{reference.strays:,} coefficients are tiny, but should be zero.",
        )
    return Verdict(
        verdict,
        message,
        reference.name,
        distance,
        _passes_to_close(reference, optimum, trace),
        optimum,
        in_original_units(reference.theta, claim.design.anchor).tolist(),
        None if errors is None else errors.tolist(),
        remedy=STOP_ADVICE[claim.cause] if verdict == "not_converged" else "",
    )


def foresee(claim: Claim, thetas: Array) -> None:
    """Take the scores of several claims like this one in one pass."""
    likelihood_of(claim, Likelihood).foresee(thetas)


def judge_mistakes(claim: Claim) -> Verdict:
    columns = Columns.of(claim.design)

    def of_block(block: Block) -> float:
        scores = columns.times(block, claim.theta)[:, 0] + block.offset
        return float(block.weights @ ((2 * block.y - 1) * scores <= 0))

    return of_perceptron(claim.response.counted.total(of_block), claim.outcome.is_separable)


def unchecked(error: Exception) -> Verdict:
    return Verdict("unchecked", f"statsmodels could not find the optimum: {error}.")


def likelihood_of(claim: Claim, kind: type[Likelihood]) -> Likelihood:
    columns, outcome, (l1, l2) = Columns.of(claim.design), claim.outcome, claim.strength
    scale, blocks = 1.0 * claim.penalised, claim.response.weighted
    if (l1 or l2) and claim.standardize:
        scale[1:] *= columns.scale
    each = columns.n / (len(outcome.moving) if kind.shares_slopes else 1)  # what a vector bears
    lasso, ridge = each * l1 * scale, each * l2 * scale**2
    free = outcome.moving[:, None] & (outcome.columns | (lasso > 0))  # no zero is taken on trust
    weight = 1.0
    if blocks is not claim.response.counted:
        weight = blocks.total(lambda block: float(block.weights.sum())) / columns.n
    foreseen = columns.foreseen.setdefault((kind, claim.family, claim.response.key), {})
    terms = free, outcome.moving, ridge, lasso
    return kind(columns, blocks, claim.family, *terms, weight, foreseen)


def _reference(claim: Claim, likelihood: Likelihood) -> Reference:
    ours, is_finished = claim.theta, claim.outcome.stop_reason in FINISHED
    if likelihood.lasso.any():
        return lasso_reference(likelihood, ours, claim.optimum)
    if likelihood.has_own_fit and not likelihood.ridge.any():
        key = "afresh", claim.family.counterpart, claim.response.key, likelihood.free.tobytes()
        if reference := claim.design.shared(key, lambda: independent_reference(likelihood)):
            return reference
    if (start := likelihood.start(ours, is_finished)) is None:
        start = ours if is_finished else claim.problem().start()
    return reference_near(likelihood, ours, start)


def _passes_to_close(reference: Reference, optimum: float, trace: Trace) -> float:
    if trace.path and reference.errors is not None and reference.bound == math.inf:
        distances = [reference.distance(theta) for theta in trace.path]
    else:  # the gap is half the squared length of the way that is left
        gaps = np.maximum(np.array(trace.objective) - optimum, 0)
        distances = list(np.sqrt(2 * gaps * reference.precision))
    return next((p for p, d in zip(trace.passes, distances, strict=True) if d <= CLOSE), math.nan)
