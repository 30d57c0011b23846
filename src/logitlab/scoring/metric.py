"""What a metric is: a tally that adds up over blocks of rows, and a value that follows from it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.survey import Influence, Spread, t_quantile

Interval = tuple[float, float]

Z = 1.959963984540054  # the normal quantile of a 95% interval


@dataclass(frozen=True)
class Linearised[T]:
    """An interval under sampling weights or clusters, from a second pass over the rows."""

    influences: Callable[[Predicted, T], list[Influence]]  # none if there is no interval
    interval: Callable[[T, list[Spread]], Interval]  # given a spread for each influence


@dataclass(frozen=True)
class Metric[T]:
    # Of one block; the blocks' results are added with +. Metrics that name one function share it.
    tally: Callable[[Predicted], T]
    value: Callable[[T], float]  # NaN where it is undefined
    interval: Callable[[T], Interval] | None = None  # for independent rows, which weights count
    baseline: Callable[[T, Array], float] | None = None  # also given the result of `baseline_of`
    has_slow_interval: bool = False  # so only the part that a model is judged on gets one
    linearised: Linearised[T] | None = None
    # The value's derivative in each row's weight. With it, one split can tell two models apart.
    influence: Callable[[Predicted, T], Array] | None = None


def mean_of_defined(values: Array) -> float:
    return float(np.nanmean(values)) if np.isfinite(values).any() else np.nan


def wilson(hits: float, n: float) -> Interval:
    """The interval of a share."""
    half = Z * np.sqrt(hits * (n - hits) / n + Z**2 / 4)
    low, high = (np.clip((hits + Z**2 / 2 + side * half) / (n + Z**2), 0, 1) for side in (-1, 1))
    return float(low), float(high)


def effective_wilson(share: float, spread: Spread) -> Interval:
    """Wilson's, for as many independent rows as would give this spread (Korn and Graubard)."""
    if np.isnan(spread.variance):
        return np.nan, np.nan
    if (of_one := share * (1 - share)) < 1e-12:  # rows that all agree show no spread
        return wilson(round(share) * spread.even_units, spread.even_units)
    n = of_one / max(spread.variance, of_one / spread.observations)
    n *= (t_quantile(max(spread.observations, spread.units) - 1) / spread.quantile) ** 2
    return wilson(share * n, n)
