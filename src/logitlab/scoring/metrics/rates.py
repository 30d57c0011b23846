"""Shares of the confusion matrix. With more than two classes, precision, recall and F1 are means
over the classes for which they are defined."""

import math

from logitlab.arrays import Array
from logitlab.scoring.confusion import confusion, f1_scores, precisions, recalls
from logitlab.scoring.metric import Interval, Metric, mean_of_defined, wilson


def _overall(by_class: Array) -> float:
    return by_class[1] if len(by_class) == 2 else mean_of_defined(by_class)


def _of_positives(counts: Array, axis: int) -> Interval:
    if len(counts) > 2:
        return math.nan, math.nan
    return wilson(counts[1, 1], counts.sum(axis=axis)[1])


def _n(counts: Array) -> float:
    return counts.sum(axis=1).sum()


accuracy = Metric(
    confusion,
    lambda counts: counts.diagonal().sum() / _n(counts),
    interval=lambda counts: wilson(counts.diagonal().sum(), _n(counts)),
    baseline=lambda counts, shares: counts.sum(axis=1)[shares.argmax()] / _n(counts),
)
precision = Metric(
    confusion, lambda counts: _overall(precisions(counts)), lambda counts: _of_positives(counts, 0)
)
recall = Metric(
    confusion, lambda counts: _overall(recalls(counts)), lambda counts: _of_positives(counts, 1)
)
f1 = Metric(confusion, lambda counts: _overall(f1_scores(counts)))
