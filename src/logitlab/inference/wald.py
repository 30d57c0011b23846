"""Standard errors, p-values, intervals and the likelihood of one fitted objective."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.hessian import Factored, factored
from logitlab.core.problem import Problem, block_scores
from logitlab.kinds.base import Estimate
from logitlab.kinds.firth.problem import FirthProblem
from logitlab.kinds.firth.profile import LOWER_PEAK, LowerPeakError, Profile
from logitlab.limits import MAX_HESSIAN_SIDE
from logitlab.models.model import in_original_units

LEVEL = 0.95


@dataclass
class Inference:
    """Arrays shaped like the coefficients. NaN stands where a number would not be valid."""

    estimate: Array
    std_error: Array
    p_value: Array
    ci_low: Array
    ci_high: Array
    note: str = ""  # why there are no errors, or what kind they are


def infer(piece: Estimate, obstacle: str = "") -> Inference:
    """`obstacle` is why the rows themselves give no standard errors."""
    objective, theta = piece.objective, piece.solution.theta
    is_perceptron = objective.family.name == "perceptron"
    separation = None if is_perceptron else piece.existence.separation
    known = objective.free
    if separation:
        has_limit = separation.limit is not None
        theta = theta if separation.limit is None else separation.limit
        known = known & ~separation.infinite & has_limit
    estimate = np.where(known, in_original_units(theta, objective.whitening.anchor), np.nan)
    result = Inference(estimate, *np.full((4, *theta.shape), np.nan))
    result.note = _obstacle(piece) or (obstacle and f"no standard errors: {obstacle}")
    if result.note or not known.any():
        return result

    spread = dispersion(objective, theta) / objective.design.n
    result.std_error = np.where(known, np.sqrt(spread) * _errors(piece, theta), np.nan)
    if isinstance(objective, FirthProblem):
        _profile(objective, theta, result)
        return result
    ratio = -np.abs(estimate / result.std_error)
    if objective.family.has_dispersion:
        freedom = objective.design.n - objective.size
        tail, quantile = special.stdtr(freedom, ratio), special.stdtrit(freedom, (1 + LEVEL) / 2)
    else:
        tail, quantile = special.ndtr(ratio), special.ndtri((1 + LEVEL) / 2)
    result.p_value = 2 * tail
    result.ci_low, result.ci_high = (estimate + s * quantile * result.std_error for s in (-1, 1))
    return result


def _obstacle(piece: Estimate) -> str:
    objective = piece.objective
    if objective.family.name == "perceptron":
        return "no standard errors: a perceptron has no likelihood"
    if objective.is_penalised:
        return "no standard errors: the l2 penalty biases the estimate"
    if objective.size > MAX_HESSIAN_SIDE:
        return f"no standard errors: over {MAX_HESSIAN_SIDE:,} coefficients"
    if objective.family.has_dispersion and objective.design.n <= objective.size:
        return "no standard errors: no rows are left to estimate the noise"
    return ""


def _errors(piece: Estimate, theta: Array) -> Array:
    """√diag of the inverse Hessian, in original units, summed as squares so that none cancels."""
    objective, separation = piece.objective, piece.existence.separation
    if separation and separation.directions is not None:
        # No row that still counts changes along these, and no finite term does either.
        hessian, directions = objective.hessian(theta, expected=True), separation.directions
        curvature = Factored(
            objective, hessian + directions.T @ directions * hessian.diagonal().max()
        )
    else:
        curvature = factored(objective, theta, expected=True)
    whitening = curvature.objective.whitening
    root = whitening.step(curvature.factor.inverse_root().reshape(-1, whitening.size))
    root[:, 0] -= root[:, 1:] @ whitening.anchor
    errors = np.zeros(objective.free.shape)
    errors[objective.moving] = np.linalg.norm(
        root.reshape(objective.size, -1, len(whitening.unit)), axis=0
    )
    return errors


def _profile(objective: FirthProblem, theta: Array, result: Inference) -> None:
    whitening, terms = objective.whitening, np.eye(theta.size)
    terms[0, 1:] = -whitening.anchor
    try:
        found = Profile(objective, theta, LEVEL).inference(
            objective.scaled.gradient(terms[whitening.used])
        )
    except LowerPeakError:
        result.std_error[:], result.note = np.nan, LOWER_PEAK
        return
    p_values, lows, highs = found
    for numbers, values in zip((result.p_value, result.ci_low, result.ci_high), found, strict=True):
        numbers[0, whitening.used] = values
    result.note = "profile penalised likelihood"
    if ((p_values < 1 - LEVEL) & (lows < 0) & (highs > 0)).any():
        result.note += "; an interval spans two peaks, between which the test rejects zero"
    if np.isnan(found).any():
        result.note += "; where a p-value or an interval's end is empty, the search did not find it"


def dispersion(objective: Problem, theta: Array) -> float:
    """Pearson's estimate; 1 for the families that have none."""
    freedom = objective.design.n - objective.size
    if not objective.family.has_dispersion:
        return 1.0

    def of_block(block: Block) -> float:
        mean = objective.family.mean(block_scores(block, objective.whitening.anchor, theta)[0])
        spread = mean if objective.family.name == "gamma" else 1
        return float(block.weights @ ((block.y - mean) / spread) ** 2)

    return objective.blocks.total(of_block) / freedom if freedom > 0 else math.nan


def log_likelihood(piece: Estimate) -> float:
    """Without any penalty, and with the constants that statsmodels includes."""
    objective, theta = piece.objective, piece.solution.theta
    n, family = objective.design.n, objective.family.name
    if family == "perceptron":
        return math.nan
    if isinstance(objective, FirthProblem):
        value = replace(objective, strength=0).at(theta).value
    elif piece.existence.exists:
        value = piece.solution.trace.objective[-1]
    else:
        value = objective.at(theta).value
    loss = n * (value - float(np.vdot(objective.ridge * theta, theta)) / 2)

    def total(term: Callable[[Array, Array], Array]) -> float:
        return objective.blocks.total(lambda block: float(term(block.y, block.weights).sum()))

    if family == "gaussian":
        return -n / 2 * (math.log(4 * math.pi * loss / n) + 1) if loss > 0 else math.nan
    if family == "poisson":
        return -loss - total(lambda y, w: w * special.gammaln(y + 1))
    if family == "gamma":
        shape = 1 / np.float64(dispersion(objective, theta))
        constant = n * (shape * (np.log(shape) - 1) - special.gammaln(shape))
        return float(constant - shape * loss - total(lambda y, w: w * np.log(y)))
    if family == "binomial" and objective.target_moments[1] < objective.target_moments[0]:
        ways = total(lambda y, w: -np.log1p(w) - special.betaln(w * y + 1, w * (1 - y) + 1))
        return ways - loss  # proportions of w trials
    return -loss
