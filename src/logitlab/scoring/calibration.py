"""Whether predicted probabilities of the positive label come true."""

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import effective_wilson, wilson
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.scores import Band
from logitlab.scoring.survey import Influence, Spread

_BANDS = 10


def _banded(rows: Predicted) -> tuple[Array, Array]:
    chance = rows.model.mean(rows.scores) if rows.has_one_score else np.exp(rows.evidence[1])
    return chance, np.minimum((chance * _BANDS).astype(int), _BANDS - 1)


def by_chance(rows: Predicted) -> Array:
    """For each band of predicted probability: the rows, and their expected and actual positives."""
    chance, band = _banded(rows)
    return np.array([np.bincount(band, rows.weights * x, _BANDS) for x in (1, chance, rows.y)])


def on_bands(rows: Predicted, sums: Array) -> list[Influence]:
    """On the share of positives in each band that has rows."""
    (n, _, seen), band = sums, _banded(rows)[1]
    return [Influence.on_mean(rows.y, band == k, seen[k], n[k]) for k in np.flatnonzero(n)]


def bands(sums: Array, spreads: list[Spread] | None) -> list[Band]:
    n, expected, seen = sums[:, sums[0] > 0]
    ends = map(wilson, seen, n) if spreads is None else map(effective_wilson, seen / n, spreads)
    return [Band(*row) for row in np.c_[n, expected / n, seen / n, [*ends]].tolist()]
