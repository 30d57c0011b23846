"""The optimum under a lasso, from the optimality conditions on statsmodels' score.

They hold if each non-zero coefficient's score equals the lasso's pull, and no zero's exceeds it.
The terms that are not zero, or whose score says that they should not be, keep their signs for one
step. There the objective is smooth, so Newton's step is the proximal Newton step.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.limits import MAX_HESSIAN_SIDE
from logitlab.verify.counterparts import model_name
from logitlab.verify.likelihood import ROUNDING, Likelihood, NoAnswer
from logitlab.verify.newton_step import Step, formed_step, iterated_step
from logitlab.verify.reference import AFFORDABLE, EVERY, Reference
from logitlab.verify.verdict import VERIFIED

_TIE = 1 + 1e-10
_MOST_FORMED_IF_SPARSE = 400  # coefficients; conjugate gradients are quick on sparse rows
_DAMPING = 1e-10  # lets conjugate gradients solve with dependent columns
_NEGLIGIBLE = 1e-3  # standard errors; a Newton step leaves only the square of that


@dataclass(frozen=True)
class _Conditions:
    """The optimality conditions at one point."""

    theta: Array
    score: Array
    signs: Array  # of the terms that are or would be non-zero; 0 for the rest and the unpenalised
    active: Array  # a mask of those terms, and of the unpenalised
    residual: Array  # by how much the conditions fail
    dispersion: float

    @staticmethod
    def at(likelihood: Likelihood, theta: Array) -> _Conditions:
        (score, pearson), lasso = likelihood.score(theta), likelihood.lasso
        if not np.isfinite(score).all():
            raise NoAnswer("its score overflows")
        entering = score * (np.abs(score) > lasso * _TIE)
        signs = np.sign(np.where(theta == 0, entering, theta)) * (lasso > 0)
        active = likelihood.free & ((signs != 0) | (lasso == 0))
        residual, dispersion = (
            (score - lasso * signs) * active,
            likelihood.dispersion(theta, pearson),
        )
        return _Conditions(theta, score, signs, active, residual, dispersion)

    def length(self, change: Array) -> float:
        """In standard errors: at least that of a change that leads to the optimum."""
        return math.sqrt(abs(np.vdot(self.residual, change)) / self.dispersion)

    def after(self, change: Array) -> Array:
        """A coefficient that would cross zero stops there."""
        theta = self.theta + change
        return np.where(theta * self.signs < 0, 0, theta)


def lasso_reference(likelihood: Likelihood, ours: Array, nearer: Callable[[], Array]) -> Reference:
    """From afar the signs take many steps to settle, so it then starts from a `nearer` point."""
    name, columns = (
        f"statsmodels {model_name(likelihood.family.counterpart)} score",
        likelihood.columns,
    )
    claimed = _Conditions.at(likelihood, ours)
    if bounded := _bounded(likelihood, claimed, f"{name}, bound"):
        return bounded
    here = claimed
    if not _is_plausible(likelihood, claimed):
        here = _Conditions.at(likelihood, nearer())
    for _ in range(200):
        step = _proximal_step(likelihood, here)
        optimum = here.after(step.change)
        if here.length(step.change) < _NEGLIGIBLE:
            break
        here = _advanced(likelihood, here, step.change)
    else:
        raise NoAnswer("its proximal Newton steps did not settle")
    likelihood.refuse_clipped(optimum)
    errors, either = step.errors, here.active | (ours != 0) & likelihood.free
    if errors is not None and (either != here.active).any():
        errors = _newton_step(likelihood, replace(here, active=either)).errors
    if errors is not None:
        errors = np.maximum(errors * math.sqrt(here.dispersion), ROUNDING * np.abs(optimum))
    is_stray = (ours != 0) & (optimum == 0) & (np.abs(claimed.residual) > 1e-3 * likelihood.lasso)
    return Reference(
        name if errors is not None else f"{name}, bound",
        optimum,
        columns.origin,
        errors,
        columns.n / here.dispersion,
        replace(claimed, dispersion=here.dispersion).length(optimum - ours),
        int((is_stray & (likelihood.lasso > 0)).sum()),
    )


def _is_plausible(likelihood: Likelihood, here: _Conditions) -> bool:
    """Whether no term's condition fails by more than a hundredth of the lasso's pull."""
    return bool((np.abs(here.residual) <= 0.01 * likelihood.lasso)[:, likelihood.lasso > 0].all())


def _bounded(likelihood: Likelihood, here: _Conditions, name: str) -> Reference | None:
    """The Hessian of some rows is less than that of all, so it gives an upper bound, cheaply."""
    count, size, columns = likelihood.blocks.count, int(here.active.sum()), likelihood.columns
    is_dear = count * max(size, 20) ** 2 > AFFORDABLE / 10 and count > 2 * EVERY * size
    if not (is_dear and _is_formed(likelihood, here)):
        return None
    try:
        change = _newton_step(likelihood, here, EVERY).change
    except NoAnswer:
        return None
    if not (bound := here.length(change)) <= VERIFIED:
        return None
    likelihood.refuse_clipped(here.theta)
    optimum = here.after(change / EVERY)
    return Reference(name, optimum, columns.origin, None, columns.n / here.dispersion, bound)


def _proximal_step(likelihood: Likelihood, here: _Conditions) -> Step:
    """A zero that the step would move against its own score stays out."""
    step = _newton_step(likelihood, here)
    while (is_contrary := (here.theta == 0) & (step.change * here.signs < 0)).any():
        here = replace(here, active=here.active & ~is_contrary)
        step = _newton_step(likelihood, here)
    return step


def _advanced(likelihood: Likelihood, here: _Conditions, change: Array) -> _Conditions:
    """Halve a step that overshoots, but try it also just as far as the first zero."""
    crossings = np.where(change * here.signs < 0, -here.theta / change, np.inf)
    first = crossings.min() * (1 + 1e-14)
    lengths = [0.5**k for k in range(60)]
    for length in [*(x for x in lengths[:4] if x > first), *(min(first, 1) * x for x in lengths)]:
        way = (theta := here.after(length * change)) - here.theta
        score, gain = likelihood.score(theta)[0], np.vdot(here.residual, way)
        if gain > 0 and np.vdot(score - likelihood.lasso * here.signs, way) >= -0.5 * gain:
            return _Conditions.at(likelihood, theta)
    raise NoAnswer("its proximal Newton steps found no way up")


def _is_formed(likelihood: Likelihood, here: _Conditions) -> bool:
    side = here.active.any(axis=0).sum() * likelihood.moving.sum()
    return side <= (_MOST_FORMED_IF_SPARSE if likelihood.blocks.sparse else MAX_HESSIAN_SIDE)


def _newton_step(likelihood: Likelihood, here: _Conditions, every: int = 1) -> Step:
    """Over the active terms, on rows that hold only their columns if those are few."""
    change, errors = np.zeros_like(here.theta), np.full(here.theta.shape, np.inf)
    if not here.active.any():
        return Step(change, errors)
    part, places = replace(likelihood, free=here.active), np.arange(len(likelihood.lasso))
    is_needed = (here.active | (here.theta != 0))[:, 1:].any(axis=0)
    if len(places) > max(2 * is_needed.sum(), 100):
        kept = np.flatnonzero(is_needed)
        places = np.append(0, kept + 1)
        part = replace(
            part,
            columns=part.columns.only(kept),
            blocks=part.blocks.mapped(lambda rows: rows.with_columns(kept)),
            free=part.free[:, places],
            ridge=part.ridge[places],
            lasso=part.lasso[places],
        )
    theta, residual = here.theta[:, places], (here.residual * here.active)[:, places]
    if _is_formed(likelihood, here):
        step = formed_step(part, theta, residual, every)
        errors[:, places] = step.errors
    else:
        damping = _DAMPING * part.columns.n * part.columns.size**2 * (part.lasso > 0)
        step = iterated_step(replace(part, ridge=part.ridge + damping), theta, residual)
    change[:, places] = step.change * part.free
    return Step(change, None if step.errors is None else errors)
