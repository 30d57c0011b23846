"""Twice the summed loss, measured from that of a perfect prediction."""

from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted


def _tally(rows: Predicted) -> float:
    excess = rows.model.row_losses(rows.scores, rows.y) - rows.model.least_losses(rows.y)
    return rows.weights @ (2 * excess)


deviance = Metric(_tally, float)
