"""The standard errors of a fit, from statsmodels' derivatives at the fit's own coefficients."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from logitlab.arrays import Array, Matrix, dense, side_by_side
from logitlab.core.blocks import Block
from logitlab.verify.likelihood import Likelihood
from logitlab.verify.newton_step import inverse_root
from logitlab.verify.outcome import ClaimedErrors

AGREEMENT = 1e-3  # the relative difference up to which two standard errors are the same


def checked_errors(
    likelihood: Likelihood, theta: Array, claimed: ClaimedErrors
) -> tuple[Array, float]:
    """The reference's errors, and by what share the claimed ones differ at most."""
    likelihood = replace(likelihood, expected=True)
    if likelihood.whitener is None:
        errors, difference = _compared(likelihood, theta, claimed)
        if difference <= AGREEMENT:
            return errors, difference
    # That takes longer, but keeps the digits where a few rows dwarf the rest.
    return _compared(replace(likelihood, focus=theta), theta, claimed)


def _compared(likelihood: Likelihood, theta: Array, claimed: ClaimedErrors) -> tuple[Array, float]:
    bread = inverse_root(likelihood, theta)[0]
    root = likelihood.changes(bread)
    root[:, 0] -= likelihood.columns.origin @ root[:, 1:]
    plain, rounding, dispersion = np.linalg.norm(root, axis=2), 0.0, 1.0
    if likelihood.family.has_dispersion:
        rounding = likelihood.dispersion(theta, 0)
        dispersion = likelihood.dispersion(theta, likelihood.score(theta)[1])
    errors = np.full(theta.shape, np.nan)
    if claimed.kind == "classical":
        errors[likelihood.moving] = plain * dispersion**0.5
    else:
        bread = bread.reshape(-1, bread.shape[2])
        middle = bread.T @ _meat(likelihood, theta, claimed) @ bread
        errors[likelihood.moving] = np.sqrt(np.abs(np.vecdot(root @ middle, root)))
    noise = plain * (rounding**0.5 + 1e-7 * dispersion**0.5)
    ours, theirs = claimed.values[likelihood.moving], errors[likelihood.moving]
    shares = ((np.abs(ours - theirs) - noise) / theirs)[~np.isnan(ours)]
    return errors, float(np.nan_to_num(shares, nan=np.inf).max(initial=0))


def _meat(likelihood: Likelihood, theta: Array, claimed: ClaimedErrors) -> Array:
    """Along the axes."""

    def scores_of(block: Block, units: Array, weights: Array) -> Matrix:
        Z, slopes = likelihood.design(block), likelihood.derivatives(block, theta)[0]
        places = units, np.arange(len(units))
        by_vector = (weights * slope for slope in slopes.T[likelihood.moving])
        return side_by_side([sparse.csr_array((values, places)) @ Z for values in by_vector])

    return meat_of(likelihood, scores_of, claimed)


def meat_of(
    likelihood: Likelihood,
    scores_of: Callable[[Block, Array, Array], Matrix],
    claimed: ClaimedErrors,
) -> Array:
    """Σ score·scoreᵀ over the independent units, times the small-sample factor.

    `scores_of` sums a block's scores by unit, given each row's unit and weight.
    """
    blocks, is_linear = likelihood.blocks, likelihood.family.is_quadratic

    def of_rows(block: Block) -> Array:
        weights, by_class = block.weights, block.rows.class_weight
        copies = weights if by_class is None else weights / block.of(by_class)
        weights = weights / np.sqrt(copies) if claimed.are_repeats else weights
        scores = scores_of(block, np.arange(len(weights)), weights)
        return dense(scores.T @ scores)

    def of_clusters(block: Block) -> list[tuple[Array, Matrix]]:
        assert block.rows.cluster is not None
        names, units = np.unique(block.of(block.rows.cluster), return_inverse=True)
        return [(names, scores_of(block, units, block.weights))]

    n = likelihood.columns.n if claimed.are_repeats else blocks.count
    factor = (n - 1) / (n - likelihood.free.sum()) if is_linear else 1
    if claimed.kind == "robust":
        return blocks.total(of_rows) * factor * n / (n - 1)
    parts = blocks.total(of_clusters)
    names = np.unique(np.concatenate([some for some, _ in parts]))
    spread = sparse.eye_array(len(names), format="csc")
    scores: Matrix = sum(spread[:, np.searchsorted(names, some)] @ sums for some, sums in parts)
    return dense(scores.T @ scores) * factor * len(names) / (len(names) - 1)
