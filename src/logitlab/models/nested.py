"""Fitting a model's companions, and testing it against a nested one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import null_space

from logitlab.arrays import Array, dense
from logitlab.config.sweep import Rival
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.cholesky import Cholesky
from logitlab.core.problem import Problem
from logitlab.core.threads import numerics
from logitlab.core.trace import FINISHED
from logitlab.errors import InputError, listing
from logitlab.inference.joint import tail, wald_statistic
from logitlab.limits import MAX_HESSIAN_SIDE
from logitlab.models.companion import Companion, Companions, Comparison, rows_for
from logitlab.models.fit import Fit
from logitlab.models.fitting import fit_path
from logitlab.models.varied import varied_columns

_SPANNED = 1e-8  # the share of a column's square that may be left by those that span it


def with_companions(fit: Fit, rival: Rival | None, seed: int) -> Fit:
    if fit.settings.effects:  # a wrong name is refused at once
        next(varied_columns(fit.training, fit.settings.effects), None)
    if not (fit.settings.crude or rival):
        return fit
    companions = Companions(tuple(_crude(fit, seed)) if fit.settings.crude else ())
    if rival:
        (smaller,) = fit_path(rows_for(fit.training, rival.settings, None), [rival.settings], seed)
        with numerics():
            comparison = _compared(fit, smaller, rival.name)
        companions = replace(companions, nested=_kept(smaller, None), comparison=comparison)
    return replace(fit, companions=companions)


def _crude(fit: Fit, seed: int) -> Iterator[Companion]:
    """An interaction keeps its margins, without which it would mean something else."""
    training, groups = fit.training, fit.training.groups
    if len(groups) > MAX_HESSIAN_SIDE:
        raise InputError(
            f"crude: that takes up to {MAX_HESSIAN_SIDE:,} terms, not {len(groups):,}."
        )
    baselines = training.encoder.baselines if training.encoder else set()  # they are its intercept
    parts = {name: set(name.split(":")) for name in groups}
    for name, places in groups.items():
        positions = [j for other in groups if parts[other] <= parts[name] for j in groups[other]]
        settings = fit.settings.model_copy(update={"start": None})  # that has all the terms
        if baselines and baselines.isdisjoint(training.terms[j] for j in positions):
            settings = settings.model_copy(update={"intercept": True, "formula": None})
        (alone,) = fit_path(rows_for(training, settings, positions), [settings], seed)
        own = {training.terms[j] for j in places}
        rows = [[row for row in some if row.term in own] for some in alone.valid_coefficients]
        yield replace(_kept(alone, positions), coefficients=rows)


def _kept(fit: Fit, positions: list[int] | None) -> Companion:
    return Companion(fit.settings, positions, fit.model.parameters, fit.outcomes, fit.coefficients)


def _compared(fit: Fit, smaller: Fit, name: str) -> Comparison:
    (ours,), (theirs,), (inference,) = fit.estimates, smaller.estimates, fit.inferences
    bounded = len(fit.model.parameters.ancillary) - len(smaller.model.parameters.ancillary)
    errors, df = inference.errors, ours.problem.size - theirs.problem.size + bounded
    is_classical = not errors or (errors.kind == "classical" and ours.problem.is_mean_loss)
    found = Comparison(name, ours.n, df, "likelihood ratio" if is_classical else "Wald")
    if not (fit.has_estimate and smaller.has_estimate):
        return replace(found, note="no test: an estimate is infinite")
    if not (errors and inference.covariance):
        return replace(found, note=inference.note.replace("no standard errors", "no test"))
    if fit.stop_reason not in FINISHED or smaller.stop_reason not in FINISHED:
        return replace(found, note="no test: a fit has not converged")
    constraints = _constraints(ours.problem, theirs.problem, smaller.training.terms, name)
    if df < 1:
        return replace(found, note="no test: on these rows the two are the same model")
    if bounded and not is_classical:
        return replace(found, note="no test: Wald's does not hold at the boundary of a parameter")
    is_tested = (np.abs(constraints) * ours.problem.design.unit).max(axis=0, initial=0) > 1e-8
    is_blind = np.isnan(inference.std_error) & ours.problem.free & is_tested
    if not is_classical and is_blind[:, 1:].any():
        return replace(found, note="no test: a coefficient rests on one or two rows or clusters")
    if not is_classical:
        values = np.nan_to_num(inference.estimate)[ours.problem.moving] @ constraints.T
        root = constraints @ inference.covariance.root[ours.problem.moving]
        statistic = wald_statistic(values.ravel(), root.reshape(values.size, -1), df)
    elif ours.problem.family.has_dispersion:  # the fall in deviance, over the dispersion
        statistic = max(2 * (theirs.summed_loss - ours.summed_loss) / ours.dispersion, 0)
    else:
        statistic = max(2 * (fit.log_likelihood - smaller.log_likelihood), 0)
    if np.isnan(statistic):
        return replace(found, note="no test: too few rows or clusters for so many coefficients")
    p_value = tail(statistic, df, errors.freedom)
    if bounded:  # half the time it ends at its boundary, and so uses no degree of freedom
        fewer = tail(statistic, df - 1, errors.freedom) if df > 1 else statistic < 1e-6
        p_value = (p_value + fewer) / 2
    return replace(found, statistic=statistic, p_value=p_value)


def _constraints(ours: Problem, theirs: Problem, terms: list[str], name: str) -> Array:
    """C such that the smaller model is C·coefficients = 0. It refuses one that is not nested."""
    assert isinstance(ours.blocks, LocalBlocks) and isinstance(theirs.blocks, LocalBlocks)
    our_rows, their_rows = Block(ours.blocks.rows), Block(theirs.blocks.rows)
    if not np.allclose(our_rows.offset, their_rows.offset):
        raise InputError(
            f"against: '{name}' has another offset, so it is not nested in this model."
        )
    roots = np.sqrt(our_rows.weights)
    Z, smaller = ours.whitening.rows(our_rows, roots), theirs.whitening.rows(their_rows, roots)
    products, gram = dense(smaller.T @ Z), Cholesky(dense(Z.T @ Z))
    recipes = np.array([gram.solve(row) for row in products])
    is_outside = 1 - np.vecdot(recipes, products) / (smaller**2).sum(axis=0) > _SPANNED
    if is_outside.any():
        names = np.array(["the intercept", *terms])[theirs.whitening.columns][is_outside]
        raise InputError(
            f"against: '{name}' is not nested in this model, which lacks {listing(names)}. "
            "Give 'against' to the larger of the two, or compare their AIC."
        )
    used, unit = ours.whitening.columns, ours.design.unit
    spanned = (ours.whitening.step(recipes) / unit)[:, used]
    constraints = np.zeros((used.sum() - len(spanned), len(unit)))
    constraints[:, used] = null_space(spanned).T / unit[used]
    constraints[:, 1:] += constraints[:, :1] * ours.design.anchor  # from the anchor to zero
    return constraints
