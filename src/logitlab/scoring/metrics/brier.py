"""The Brier score: the mean squared error of the probabilities.

Of two labels it takes the positive's alone, so it lies within 0 and 1. Of more, it sums over them.
"""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metrics.mean_loss import mean_loss
from logitlab.scoring.predicted import Predicted


def _losses(rows: Predicted) -> Array:
    if len(rows.classes) == 2:
        return np.square(rows.chances - rows.y)
    errors = np.exp(rows.evidence)
    errors[rows.labels, np.arange(len(rows.y))] -= 1
    return np.square(errors).sum(axis=0)


def _of_shares(shares: Array) -> Array:
    return (1 - 2 * shares + shares @ shares) / (2 if len(shares) == 2 else 1)


brier = mean_loss(_losses, _of_shares)
