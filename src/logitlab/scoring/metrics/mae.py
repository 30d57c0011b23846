"""The mean absolute error."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted


def _tally(rows: Predicted) -> Array:
    return np.array([rows.weights @ np.abs(rows.errors), rows.weights.sum()])


mae = Metric(_tally, lambda sums: sums[0] / sums[1])
