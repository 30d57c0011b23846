"""How surely one model beats another on the same rows.

Each score's error is, to first order, a sum of the rows' influences. So that of a difference is
the sum of their differences. For AUC this is DeLong's test of paired curves.
"""

import math
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.survey import Influence, Units, t_quantile


@dataclass
class Guessed(Predicted):
    """The same rows, as the baseline predicts them."""

    @staticmethod
    def of(rows: Predicted) -> Guessed:
        return Guessed(
            rows.model, rows.classes, rows.scores, rows.y, rows.weights, rows.baseline, False
        )

    @property
    def decisions(self) -> Array:
        return np.full(len(self.y), self.baseline.argmax())

    @property
    def errors(self) -> Array:
        return self.y - self.baseline

    @property
    def has_one_score(self) -> bool:
        return False

    @property
    def evidence(self) -> Array:
        return np.log(self.baseline)[:, None].repeat(len(self.y), axis=1)


def influence_of(metric: Metric, rows: Predicted) -> Array | None:
    """`rows` are a whole part."""
    return metric.influence(rows, metric.tally(rows)) if metric.influence else None


def margin(gaps: Array, weights: Array, cluster: Array | None, is_survey: bool) -> float:
    """Half the 95% interval of a difference, on which the rows have the influences `gaps`."""
    gaps = gaps - np.average(gaps, weights=weights)
    if cluster is None and not is_survey:  # a weight counts independent rows
        n = weights.sum()
        return t_quantile(n - 1) * math.sqrt(weights @ gaps**2 * n / (n - 1)) if n > 1 else math.nan
    units = Units.of(weights, cluster, not is_survey)
    (spread,) = units.sums([Influence(gaps, np.ones(len(gaps), bool))]).spreads()
    return spread.quantile * math.sqrt(spread.variance)
