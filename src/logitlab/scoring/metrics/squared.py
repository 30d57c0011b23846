"""The metrics of squared errors."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Interval, Linearised, Metric, Z
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.survey import Influence, Spread


@dataclass(frozen=True)
class _Sums:
    n: float
    squares: float  # of the errors, as is the next
    fourth_powers: float
    deviations: float  # of y from the baseline, which keeps the digits of a large y
    squared_deviations: float

    def __add__(self, other: _Sums) -> _Sums:
        return _Sums(*np.add(astuple(self), astuple(other)))


def _tally(rows: Predicted) -> _Sums:
    squares, deviations = rows.errors**2, rows.y - rows.baseline
    terms = np.ones(len(squares)), squares, squares**2, deviations, deviations**2
    return _Sums(*(rows.weights @ values for values in terms))


def _mse(sums: _Sums) -> float:
    return sums.squares / sums.n


def _rmse_within(sums: _Sums, margin: float) -> Interval:
    """Symmetric on a log scale. The margin is that of log(MSE)."""
    rmse, factor = np.sqrt(_mse(sums)), np.exp(margin / 2)
    return rmse / factor, rmse * factor


def _rmse_interval(sums: _Sums) -> Interval:
    variance = (sums.fourth_powers / sums.n / _mse(sums) ** 2 - 1) / (sums.n - 1)
    return _rmse_within(sums, Z * np.sqrt(variance))


def _mse_influence(rows: Predicted, sums: _Sums) -> Array:
    return (rows.errors**2 - _mse(sums)) / sums.n


def _on_mse(rows: Predicted, sums: _Sums) -> list[Influence]:
    return [Influence(_mse_influence(rows, sums), np.ones(len(rows.y), bool))]


def _rmse_from_spreads(sums: _Sums, spreads: list[Spread]) -> Interval:
    (spread,) = spreads
    return _rmse_within(sums, spread.quantile * np.sqrt(spread.variance) / _mse(sums))


def _baseline_mse(sums: _Sums) -> float:
    return sums.squared_deviations / sums.n


def _variance(sums: _Sums) -> float:
    """Of y; NaN if it is constant."""
    variance = _baseline_mse(sums) - (sums.deviations / sums.n) ** 2
    return variance if variance > 1e-13 * _baseline_mse(sums) else math.nan


def _r2_influence(rows: Predicted, sums: _Sums) -> Array:
    squares, variance = (rows.y - rows.baseline - sums.deviations / sums.n) ** 2, _variance(sums)
    return (squares * _mse(sums) / variance - rows.errors**2) / (variance * sums.n)


mse = Metric(_tally, _mse, baseline=lambda sums, _: _baseline_mse(sums), influence=_mse_influence)
rmse = Metric(
    _tally,
    lambda sums: np.sqrt(_mse(sums)),
    _rmse_interval,
    baseline=lambda sums, _: np.sqrt(_baseline_mse(sums)),
    linearised=Linearised(_on_mse, _rmse_from_spreads),
    influence=lambda rows, sums: _mse_influence(rows, sums) / (2 * np.sqrt(_mse(sums))),
)
r2 = Metric(
    _tally,
    lambda sums: 1 - _mse(sums) / _variance(sums),
    baseline=lambda sums, _: 1 - _baseline_mse(sums) / _variance(sums),
    influence=_r2_influence,
)
