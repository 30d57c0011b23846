"""The mean of −log(the probability given to a row's own label)."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted


def _tally(rows: Predicted) -> Array:
    """The summed loss, then the rows of each class."""
    labels = rows.labels
    if rows.has_one_score:
        losses = rows.model.row_losses(rows.scores, rows.y)
    else:
        losses = -rows.evidence[labels, np.arange(len(labels))]
    return np.append(rows.weights @ losses, np.bincount(labels, rows.weights, len(rows.classes)))


def _baseline(sums: Array, shares: Array) -> float:
    support = sums[1:]
    return -support[support > 0] @ np.log(shares[support > 0]) / support.sum()


log_loss = Metric(_tally, lambda sums: sums[0] / sums[1:].sum(), baseline=_baseline)
