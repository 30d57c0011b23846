"""Twice the summed loss, measured from that of a perfect prediction."""

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted


def _of_rows(rows: Predicted) -> Array:
    return 2 * (rows.model.row_losses(rows.scores, rows.y) - rows.model.least_losses(rows.y))


def _tally(rows: Predicted) -> float:
    return rows.weights @ _of_rows(rows)


deviance = Metric(_tally, float, influence=lambda rows, _: _of_rows(rows))
