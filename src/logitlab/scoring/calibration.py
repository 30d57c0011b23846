"""Whether predicted probabilities of the positive label come true, in bands of equal weight.

The bands are cut from the ranking, so they need no pass of their own, and add up over blocks as it
does. Rows with one score are never parted.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import effective_wilson, wilson
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.ranking import Ranking, chances, evidence_for
from logitlab.scoring.scores import Band
from logitlab.scoring.survey import Influence, Spread
lazy from logitlab.models.model import Model

_MOST_BANDS, _LEAST_ROWS = 10, 10


@dataclass(frozen=True)
class Bands:
    """From the lowest probabilities to the highest."""

    edges: Array  # the scores between them
    weight: Array
    expected: Array  # positives, as is the next
    seen: Array

    @classmethod
    def of(cls, ranking: Ranking, model: Model, rows: float) -> Self:
        scores, positives = ranking.scores[::-1], ranking.positives[::-1]
        weights = positives + ranking.negatives[::-1]
        starts = _starts(weights, int(np.clip(rows // _LEAST_ROWS, 2, _MOST_BANDS)))
        sums = weights, weights * chances(model, scores), positives
        edges = scores[starts[1:] - 1] / 2 + scores[starts[1:]] / 2
        return cls(edges, *(np.add.reduceat(values, starts) for values in sums))

    def with_intervals(self, spreads: list[Spread] | None) -> list[Band]:
        n, shares = self.weight, self.seen / self.weight
        ends = (
            map(effective_wilson, shares, spreads, strict=True)
            if spreads
            else map(wilson, self.seen, n, strict=True)
        )
        return [Band(*row) for row in np.c_[n, self.expected / n, shares, [*ends]].tolist()]


def _starts(weights: Array, count: int) -> Array:
    """Each band ends where it is nearest to an even share of what the earlier ones have left.

    So a large tie makes fewer bands, and none has under half the weight that it should.
    """
    below = np.append(0.0, np.cumsum(weights))
    below /= below[-1]
    starts, least = [0], 0.5 / count - 1e-9
    while left := round((1 - below[starts[-1]]) * count + 1e-6):
        begun = below[starts[-1]]
        wanted = begun + (1 - begun) / left - 1e-12  # rounding must not decide a draw
        end = int(np.searchsorted(below, wanted))
        end -= wanted - below[end - 1] < below[end] - wanted and below[end - 1] - begun >= least
        if 1 - below[end] < least:
            break
        starts.append(end)
    return np.array(starts)


def on_bands(rows: Predicted, bands: Bands) -> list[Influence]:
    """On the share of positives in each band."""
    band = np.searchsorted(bands.edges, evidence_for(rows, 1))
    totals = enumerate(zip(bands.seen, bands.weight, strict=True))
    return [Influence.on_mean(rows.y, band == k, seen, weight) for k, (seen, weight) in totals]
