"""The confusion matrix: a row per actual label, and a column per predicted one."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.scores import Cell, ClassScores

_MOST_CLASSES_IN_FULL = 20  # with more, the cells leave out the zeros


def confusion(rows: Predicted) -> Array:
    side = len(rows.classes)
    return np.bincount(rows.labels * side + rows.decisions, rows.weights, side**2).reshape(side, -1)


def precisions(counts: Array) -> Array:
    return counts.diagonal() / counts.sum(axis=0)


def recalls(counts: Array) -> Array:
    return counts.diagonal() / counts.sum(axis=1)


def specificities(counts: Array) -> Array:
    """Of many classes, undefined for one that neither occurs nor is predicted, as F1 is."""
    actual, said = counts.sum(axis=1), counts.sum(axis=0)
    values = 1 - (said - counts.diagonal()) / (counts.sum() - actual)
    return np.where((actual + said > 0) | (len(counts) == 2), values, np.nan)


def f1_scores(counts: Array) -> Array:
    return 2 * counts.diagonal() / (counts.sum(axis=1) + counts.sum(axis=0))


def per_class(counts: Array, classes: list[str]) -> list[ClassScores]:
    columns = counts.sum(axis=1), precisions(counts), recalls(counts), f1_scores(counts)
    return list(map(ClassScores, classes, *(column.tolist() for column in columns), strict=True))


def cells(counts: Array, classes: list[str]) -> list[Cell]:
    places = np.argwhere(counts >= 0 if len(classes) <= _MOST_CLASSES_IN_FULL else counts)
    return [Cell(classes[a], classes[p], float(counts[a, p])) for a, p in places]
