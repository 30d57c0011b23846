"""The mean absolute error."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted


def _tally(rows: Predicted) -> Array:
    """The summed errors of the model and of the baseline, then the rows."""
    sums = (rows.weights @ np.abs(errors) for errors in (rows.errors, rows.y - rows.baseline))
    return np.array([*sums, rows.weights.sum()])


mae = Metric(
    _tally,
    lambda sums: sums[0] / sums[2],
    baseline=lambda sums, _: sums[1] / sums[2],
    influence=lambda rows, sums: (np.abs(rows.errors) - sums[0] / sums[2]) / sums[2],
)
