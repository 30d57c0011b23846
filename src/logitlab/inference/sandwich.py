"""The robust covariance: the spread of the observations' gradients, between two informations."""

from collections.abc import Callable

import numpy as np
lazy from scipy.sparse import csc_array

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.kernels.layouts import stacked
from logitlab.core.result import Covariance, Estimate
from logitlab.inference.observations import Observations

Gradients = Callable[[Block, Array], Matrix]  # of each row's loss, times its factor


def sandwich(estimate: Estimate, observations: Observations) -> Covariance:
    problem = estimate.problem
    fitted = problem.size if problem.family.is_quadratic else 1
    meat = meat_of(problem.blocks, estimate.row_gradients, observations, fitted)
    bread = estimate.information.factor.inverse_root()
    spreads, axes = np.linalg.eigh(bread @ meat @ bread.T)
    root = (axes * np.sqrt(spreads.clip(0))).T @ bread
    return estimate.covariance_from(root / estimate.n)


def meat_of(
    blocks: Blocks, row_gradients: Gradients, observations: Observations, fitted: int = 1
) -> Array:
    """Σ gradient·gradientᵀ over what is independent, with the small-sample factors of Stata."""
    count, clusters = observations.count, observations.clusters
    if not clusters:
        return _of_rows(blocks, row_gradients, observations.are_repeats) * count / (count - fitted)
    factor = clusters / (clusters - 1) * (count - 1) / (count - fitted)
    totals = cluster_sums(blocks, lambda block: row_gradients(block, block.weights))
    return dense(totals.T @ totals) * factor


def _of_rows(blocks: Blocks, row_gradients: Gradients, are_repeats: bool) -> Array:
    def of_block(block: Block) -> Array:
        factors, each = block.weights, block.rows.class_weight
        if are_repeats:  # f copies add f·(c·g)², and the weight is f·c
            factors = np.sqrt(factors if each is None else factors * block.of(each))
        gradients = row_gradients(block, factors)
        return dense(gradients.T @ gradients)

    return blocks.total(of_block)


def cluster_sums(blocks: Blocks, rows_of: Callable[[Block], Matrix]) -> Matrix:
    """A row for each cluster, which may span blocks."""

    def of_block(block: Block) -> tuple[list[Array], list[Matrix]]:
        assert block.rows.cluster is not None
        clusters, sums = _summed(block.of(block.rows.cluster), rows_of(block))
        return [clusters], [sums]

    clusters, sums = blocks.total(of_block, add_each)
    return _summed(np.concatenate(clusters), stacked(sums))[1]


def _summed(clusters: Array, rows: Matrix) -> tuple[Array, Matrix]:
    """The distinct clusters, and the sum of each one's rows."""
    distinct, places = np.unique(clusters, return_inverse=True)
    members = csc_array((np.ones(len(places)), places, np.arange(len(places) + 1)))
    return distinct, members @ rows
