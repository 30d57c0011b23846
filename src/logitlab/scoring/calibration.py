"""Whether predicted probabilities of the positive label come true."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import wilson
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.scores import Band

_BANDS = 10


def by_chance(rows: Predicted) -> Array:
    """For each band of predicted probability: the rows, and their expected and actual positives."""
    chance = rows.model.mean(rows.scores) if rows.has_one_score else np.exp(rows.evidence[1])
    band = np.minimum((chance * _BANDS).astype(int), _BANDS - 1)
    return np.array([np.bincount(band, rows.weights * x, _BANDS) for x in (1, chance, rows.y)])


def bands(sums: Array) -> list[Band]:
    return [
        Band(n, expected / n, seen / n, *wilson(seen, n))
        for n, expected, seen in sums.T.tolist()
        if n
    ]
