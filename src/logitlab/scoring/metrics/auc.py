"""The area under the ROC curve. With more than two classes, the mean of each against the rest."""

import math
from collections.abc import Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Interval, Linearised, Metric, mean_of_defined
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.ranking import Ranked, Ranking, ranked
from logitlab.scoring.survey import Influence, Spread


def _value(rows: Ranked) -> float:
    if rows.is_binary:
        return rows.of_positives.area()
    return mean_of_defined(np.array([ranking.area() for _, ranking in _by_label(rows)]))


def _by_label(rows: Ranked) -> Iterator[tuple[int, Ranking]]:
    """Of those that occur."""
    for label, pieces in enumerate(rows.by_class):
        if any(hits.any() for _, hits, _ in pieces):
            yield label, Ranking(pieces)


def _influence(rows: Predicted, total: Ranked) -> Array:
    if total.is_binary:
        return total.of_positives.slopes(rows, 1)
    return np.mean([ranking.slopes(rows, label) for label, ranking in _by_label(total)], axis=0)


def _interval(rows: Ranked) -> Interval:
    return rows.of_positives.interval() if rows.is_binary else (math.nan, math.nan)


def _influences(rows: Predicted, total: Ranked) -> list[Influence]:
    return total.of_positives.influences(rows) if total.is_binary else []


def _from_spreads(total: Ranked, spreads: list[Spread]) -> Interval:
    scarcer = min(spreads, key=lambda spread: spread.units)
    return total.of_positives.within(scarcer.quantile * math.sqrt(scarcer.variance))


auc = Metric(
    ranked,
    _value,
    _interval,
    baseline=lambda *_: 0.5,
    has_slow_interval=True,
    linearised=Linearised(_influences, _from_spreads),
    influence=_influence,
)
