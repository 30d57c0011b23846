"""Where statsmodels puts the optimum, and how far a fit is from it in standard errors.

statsmodels is not taken at its word: it must show, by its own score and Hessian, that its Newton
step from the answer is negligible. Where it cannot fit the objective, or only slowly, those same
steps start from our coefficients. The objective is convex, so the start cannot bias the answer.
One that is not convex, as Firth's, searches for a start of its own.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from logitlab.arrays import Array, dense
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.progress import report
from logitlab.limits import MAX_HESSIAN_SIDE
from logitlab.verify.counterparts import fit_afresh, model_name
from logitlab.verify.likelihood import ROUNDING, Likelihood, NoAnswer
from logitlab.verify.newton_step import formed_step, iterated_step
from logitlab.verify.verdict import VERIFIED

AFFORDABLE = 1e8  # rows × coefficients², up to which statsmodels fits afresh, on every row
EVERY = 16
_DEAR = 1_000  # coefficients, from which conjugate gradients are tried first


@dataclass(frozen=True)
class Reference:
    name: str
    theta: Array
    origin: Array
    errors: Array | None  # None where only the bound √(gᵀ·H⁻¹·g) is known
    precision: float  # n over the dispersion
    bound: float = math.inf  # that bound, for the fit at which the search began
    strays: int = 0  # coefficients of that fit that a lasso should have set to zero

    def distance(self, theta: Array) -> float:
        if self.errors is None:
            return self.bound
        difference = theta - self.theta
        difference[:, 0] -= difference[:, 1:] @ self.origin
        return float(np.max(np.abs(difference) / self.errors))


def independent_reference(likelihood: Likelihood) -> Reference | None:
    """statsmodels' own fit, where it has one at a fair price and reaches the optimum."""
    blocks = likelihood.blocks
    if not isinstance(blocks, LocalBlocks):
        return None
    rows = blocks.rows
    if work_of(likelihood) > AFFORDABLE or (likelihood.is_softmax and rows.weights is not None):
        return None
    Z = dense(likelihood.design(Block(rows)))
    Q, upper = np.linalg.qr(Z)
    order = np.argsort(likelihood.moving, kind="stable")  # MNLogit's reference class is its first
    y = np.argsort(order)[rows.y.astype(int)] if likelihood.is_softmax else np.array(rows.y)
    theta, size = np.zeros(likelihood.free.shape), math.sqrt(len(Z))
    try:
        name, found = fit_afresh(likelihood.family.counterpart, replace(rows, X=Q * size, y=y))
        moves = np.linalg.solve(upper, size * found.T).T
        theta[likelihood.moving] = likelihood.changes(moves[..., None])[..., 0]
        return _settled(likelihood, theta, theta, f"statsmodels {name}")
    except NoAnswer, ValueError, ArithmeticError:
        return None


def reference_near(likelihood: Likelihood, ours: Array, start: Array) -> Reference:
    """The optimum by Newton steps on statsmodels' score, from `start`."""
    name = f"statsmodels {model_name(likelihood.family.counterpart)} score"
    is_large = work_of(likelihood) > AFFORDABLE and likelihood.size <= MAX_HESSIAN_SIDE
    # The optimum's vectors sum to zero.
    centred = start - start.mean(axis=0) if likelihood.symmetric.any() else start
    if is_large and likelihood.size > _DEAR and likelihood.ridge.any() and likelihood.is_convex:
        with suppress(NoAnswer):  # a ridge has no errors to check, so needs no inverse
            if likelihood.whitener is None:
                return _settled(likelihood, ours, centred, name, may_form=False)
    if is_large and start is ours and (bounded := _bounded(likelihood, ours, name)):
        return bounded
    return _settled(likelihood, ours, centred, name)


def work_of(likelihood: Likelihood) -> float:
    return likelihood.blocks.count * float(likelihood.size) ** 2


def _bounded(likelihood: Likelihood, theta: Array, name: str) -> Reference | None:
    """The Hessian of some rows is less than that of all, so it gives an upper bound, cheaply."""
    score, pearson = likelihood.score(theta)
    try:
        step = formed_step(likelihood, theta, score, EVERY)
    except NoAnswer:
        return None
    spread = likelihood.dispersion(theta, pearson)
    bound = math.sqrt(abs(np.vdot(score, step.change)) / spread)
    drift = np.abs(theta.sum(axis=0) * likelihood.columns.size).max() * likelihood.symmetric.any()
    if not (bound <= VERIFIED and drift < 1e-8 and _moves_little(likelihood, step.change)):
        return None
    columns = likelihood.columns
    optimum = theta + step.change / EVERY
    return Reference(f"{name}, bound", optimum, columns.origin, None, columns.n / spread, bound)


def _settled(
    likelihood: Likelihood, ours: Array, theta: Array, name: str, may_form: bool = True
) -> Reference:
    is_formed = may_form and likelihood.size <= MAX_HESSIAN_SIDE
    negligible = 1e-3 if likelihood.is_convex else 1e-7  # a true Newton step leaves only its square
    if is_formed and not (likelihood.is_convex and likelihood.whitener is None):
        # An outlier that no longer counts must not whiten.
        likelihood = replace(likelihood, focus=theta)
    score, pearson = likelihood.score(theta)
    first_score = score if theta is ours else None
    for count in range(200 if is_formed else 30):
        report("step {} of the reference", count + 1)
        if not np.isfinite(score).all():
            raise NoAnswer("its score overflows")
        step = (formed_step if is_formed else iterated_step)(likelihood, theta, score)
        spread, gain = likelihood.dispersion(theta, pearson), float(np.vdot(score, step.change))
        if abs(gain) / spread < negligible**2 and _moves_little(likelihood, step.change):
            break
        for _ in range(60):  # halve a step that overshoots
            ahead, pearson = likelihood.score(theta + step.change)
            if np.vdot(ahead, step.change) >= -0.5 * gain:
                break
            step.change[:] /= 2
            gain /= 2
        theta, score = theta + step.change, ahead
    else:
        raise NoAnswer("its Newton steps did not settle")
    theta, columns = theta + step.change, likelihood.columns
    likelihood.refuse_clipped(theta)
    precision = columns.n / spread
    if step.errors is None:  # (θ − θ*)ᵀ·g is gᵀ·H⁻¹·g, with H averaged over the way there
        first_score = likelihood.score(ours)[0] if first_score is None else first_score
        bound = math.sqrt(abs(np.vdot(first_score, theta - ours)) / spread)
        return Reference(f"{name}, bound", theta, columns.origin, None, precision, bound)
    errors = np.maximum(step.errors * math.sqrt(spread), ROUNDING * np.abs(theta))
    return Reference(name, theta, columns.origin, errors, precision)


def _moves_little(likelihood: Likelihood, change: Array) -> bool:
    """Past a far outlier the score fades long before the optimum, but the steps stay long."""
    if likelihood.ridge.any() or likelihood.family.safe_step is None:
        return True
    columns = likelihood.columns

    def of_block(block: Block) -> float:
        return float(np.abs(columns.times(block, change)).max())

    return likelihood.blocks.total(of_block, max) < 0.1
