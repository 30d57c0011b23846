"""The mean of −log(the probability given to a row's own label)."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metrics.mean_loss import mean_loss
from logitlab.scoring.predicted import Predicted


def _losses(rows: Predicted) -> Array:
    if rows.has_one_score:
        return rows.model.row_losses(rows.scores, rows.y)
    return -rows.evidence[rows.labels, np.arange(len(rows.y))]


log_loss = mean_loss(_losses, lambda shares: -np.log(shares))
