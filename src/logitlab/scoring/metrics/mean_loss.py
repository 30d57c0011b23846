"""Metrics that are the mean of a loss, which each row takes from its label's probability."""

from collections.abc import Callable

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted


def mean_loss(
    losses: Callable[[Predicted], Array], of_shares: Callable[[Array], Array]
) -> Metric[Array]:
    """`of_shares` gives each label's loss, if the training rows' shares are predicted."""

    def tally(rows: Predicted) -> Array:
        return np.append(rows.weights @ losses(rows), rows.support)

    def value(sums: Array) -> float:
        return sums[0] / sums[1:].sum()

    def baseline(sums: Array, shares: Array) -> float:
        support = sums[1:]
        return support[support > 0] @ of_shares(shares)[support > 0] / support.sum()

    def influence(rows: Predicted, sums: Array) -> Array:
        return (losses(rows) - value(sums)) / sums[1:].sum()

    return Metric(tally, value, baseline=baseline, influence=influence)
