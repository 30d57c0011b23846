"""The robust covariance: the spread of the observations' gradients, between two informations."""

import math

import numpy as np

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.blocks import Block, add_each
from logitlab.core.kernels.layouts import stacked
from logitlab.core.result import Covariance, Estimate
from logitlab.inference.observations import Observations


def sandwich(estimate: Estimate, observations: Observations) -> Covariance:
    """With the small-sample factors of Stata."""
    count, clusters = observations.count, observations.clusters
    fitted = estimate.problem.size if estimate.problem.family.is_quadratic else 1
    if clusters:
        meat = _of_clusters(estimate)
        factor = clusters / (clusters - 1) * (count - 1) / (count - fitted)
    else:
        meat, factor = _of_rows(estimate, observations.are_repeats), count / (count - fitted)
    bread = estimate.information.factor.inverse_root()
    spreads, axes = np.linalg.eigh(bread @ meat @ bread.T)
    root = (axes * np.sqrt(spreads.clip(0))).T @ bread
    return estimate.covariance_from(root * math.sqrt(factor) / estimate.n)


def _of_rows(estimate: Estimate, are_repeats: bool) -> Array:
    def of_block(block: Block) -> Array:
        factors, each = block.weights, block.rows.class_weight
        if are_repeats:  # f copies add f·(c·g)², and the weight is f·c
            factors = np.sqrt(factors if each is None else factors * block.of(each))
        gradients = estimate.row_gradients(block, factors)
        return dense(gradients.T @ gradients)

    return estimate.problem.blocks.total(of_block)


def _of_clusters(estimate: Estimate) -> Array:
    def of_block(block: Block) -> tuple[list[Array], list[Matrix]]:
        assert block.rows.cluster is not None
        gradients = estimate.row_gradients(block, block.weights)
        clusters, sums = _summed(block.of(block.rows.cluster), gradients)
        return [clusters], [sums]

    clusters, sums = estimate.problem.blocks.total(of_block, add_each)
    _, totals = _summed(np.concatenate(clusters), stacked(sums))  # a cluster may span blocks
    return dense(totals.T @ totals)


def _summed(clusters: Array, rows: Matrix) -> tuple[Array, Matrix]:
    """The distinct clusters, and the sum of each one's rows."""
    from scipy.sparse import csc_array

    distinct, places = np.unique(clusters, return_inverse=True)
    members = csc_array((np.ones(len(places)), places, np.arange(len(places) + 1)))
    return distinct, members @ rows
