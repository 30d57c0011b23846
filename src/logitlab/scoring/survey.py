"""How much a statistic varies when rows have sampling weights or come in clusters.

To first order its error is a sum over the rows, whose terms are independent between units: the
clusters, or else the rows. The spread of the units' sums gives its variance.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from logitlab.arrays import Array


class Influence(NamedTuple):
    """Of a block's rows on one statistic."""

    slopes: Array  # its derivative in each row's weight
    among: Array  # whether the row is one that it is about

    @classmethod
    def on_mean(cls, values: Array, among: Array, total: float, weight: float) -> Influence:
        """On total / weight, the weighted mean of `values` over some rows."""
        return cls(np.where(among, (values - np.divide(total, weight)) / weight, 0), among)


@dataclass(frozen=True)
class Spread:
    variance: float  # NaN if the statistic rests on a single unit
    observations: float  # that it is about
    units: int  # that hold these
    even_units: float  # Kish's: so many units of equal weight would tell as much

    @property
    def quantile(self) -> float:
        """For a 95% interval."""
        return t_quantile(self.units - 1)


def t_quantile(freedom: float) -> float:
    return float(stdtrit(freedom, 0.975))


@dataclass(frozen=True)
class UnitSums:
    """What the spreads of some statistics need. Those of blocks add up."""

    observations: Array  # by statistic
    moments: Array  # by statistic, if each row is a unit
    clusters: list[Array]  # if not, each block's, since a cluster may span blocks
    by_cluster: list[Array]  # their sums of errors and of weights, by statistic

    def __add__(self, other: UnitSums) -> UnitSums:
        return UnitSums(*(ours + vars(other)[name] for name, ours in vars(self).items()))

    def spreads(self) -> list[Spread]:
        moments = self.moments
        if self.clusters:
            places = np.unique(np.concatenate(self.clusters), return_inverse=True)[1]
            pairs = np.concatenate(self.by_cluster, axis=2)
            moments = np.array([_moments(*(np.bincount(places, x) for x in two)) for two in pairs])
        return [_spread(n, *row) for n, row in zip(self.observations, moments, strict=True)]


@dataclass(frozen=True)
class Units:
    """Those of one block."""

    weights: Array  # by row, as are the next two
    observations: Array
    places: Array | None = None  # in `clusters`
    clusters: Array | None = None

    @classmethod
    def of(cls, weights: Array, cluster: Array | None, are_counts: bool) -> Units:
        observations = weights if are_counts else np.ones(len(weights))
        if cluster is None:
            return cls(weights, observations)
        distinct, places = np.unique(cluster, return_inverse=True)
        return cls(weights, observations, places, distinct)

    def sums(self, influences: list[Influence]) -> UnitSums:
        observations = np.array([self.observations @ x.among for x in influences])
        terms = ((self.weights * x.slopes, self.weights * x.among) for x in influences)
        if self.places is None or self.clusters is None or not influences:
            return UnitSums(observations, np.array([_moments(*pair) for pair in terms]), [], [])
        sums = np.array([[np.bincount(self.places, x) for x in pair] for pair in terms])
        return UnitSums(observations, np.empty(0), [self.clusters], [sums])


def _moments(errors: Array, weights: Array) -> list[float]:
    held = int(np.count_nonzero(weights))
    return [len(errors), errors @ errors, held, weights.sum(), weights @ weights]


def _spread(
    observations: float, units: float, errors: float, held: float, weight: float, squares: float
) -> Spread:
    variance = errors * units / (units - 1) if held > 1 else math.nan
    return Spread(variance, observations, int(held), weight**2 / squares)
