"""Shares of the confusion matrix. With more than two classes, all but accuracy are means
over the classes for which they are defined."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.confusion import confusion, f1_scores, precisions, recalls, specificities
from logitlab.scoring.metric import (
    Interval,
    Linearised,
    Metric,
    effective_wilson,
    mean_of_defined,
    wilson,
)
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.survey import Influence, Spread

_SAID_POSITIVE = np.array([[False, True], [False, True]])
_NUDGE = 1e-7  # of a cell, for a derivative


def _overall(by_class: Array) -> float:
    return by_class[1] if len(by_class) == 2 else mean_of_defined(by_class)


def _n(counts: Array) -> float:
    return counts.sum(axis=1).sum()


def of_confusion(value: Callable[[Array], float]) -> Metric[Array]:
    """Any function of the matrix. Its baseline always predicts the most frequent label."""

    def baseline(counts: Array, shares: Array) -> float:
        return value(np.outer(counts.sum(axis=1), np.arange(len(counts)) == shares.argmax()))

    def influence(rows: Predicted, counts: Array) -> Array:
        slopes, nudged, here = np.zeros(counts.shape), counts.copy(), value(counts)
        for cell in zip(*np.nonzero(counts), strict=True):
            nudged[cell] += (nudge := _NUDGE * counts[cell])
            slopes[cell], nudged[cell] = (value(nudged) - here) / nudge, counts[cell]
        return slopes[rows.labels, rows.decisions]

    return Metric(confusion, value, baseline=baseline, influence=influence)


def _share(value: Callable[[Array], float], cells: Callable[[int], Array | None]) -> Metric[Array]:
    """The share of right decisions in some `cells` of a matrix with so many classes."""

    def hits_of(counts: Array, chosen: Array) -> tuple[float, float]:
        return (counts * chosen).diagonal().sum(), _n(counts * chosen)

    def interval(counts: Array) -> Interval:
        chosen = cells(len(counts))
        return (math.nan, math.nan) if chosen is None else wilson(*hits_of(counts, chosen))

    def influences(rows: Predicted, counts: Array) -> list[Influence]:
        if (chosen := cells(len(counts))) is None:
            return []
        actual, said = rows.labels, rows.decisions
        return [Influence.on_mean(actual == said, chosen[actual, said], *hits_of(counts, chosen))]

    def from_spreads(counts: Array, spreads: list[Spread]) -> Interval:
        return effective_wilson(value(counts), *spreads)

    linearised = Linearised(influences, from_spreads)
    return replace(of_confusion(value), interval=interval, linearised=linearised)


accuracy = _share(
    lambda counts: counts.diagonal().sum() / _n(counts), lambda k: np.ones((k, k), bool)
)
precision = _share(
    lambda counts: _overall(precisions(counts)), lambda k: _SAID_POSITIVE if k == 2 else None
)
recall = _share(
    lambda counts: _overall(recalls(counts)), lambda k: _SAID_POSITIVE.T if k == 2 else None
)
specificity = _share(
    lambda counts: _overall(specificities(counts)), lambda k: ~_SAID_POSITIVE.T if k == 2 else None
)
f1 = of_confusion(lambda counts: _overall(f1_scores(counts)))
