"""A setting's traces on several splits as one curve: their median, in a band of their quartiles."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Locator, NullLocator

from logitlab.arrays import Array
from logitlab.report.figures.look import power_of_ten
from logitlab.report.store.costs import costs_along
from logitlab.report.store.result import Result
from logitlab.report.store.variant import Variant, over_repeats
from logitlab.report.thinning import spaced

_MOST_PLACES, _MOST_TICKS = 300, 6
_TITLES = {"passes": "Passes over the training rows", "updates": "Updates", "seconds": "Seconds"}


@dataclass(frozen=True)
class Curve:
    x: Array
    low: Array
    middle: Array
    high: Array

    @staticmethod
    def of(
        variant: Variant, cost: str, heights: Callable[[Result], Any], is_log: bool = False
    ) -> Curve:
        """A run is straight between its points, and stays at its last height once it has ended.

        The curve ends with the band. But if `is_log`, heights are on a log scale, and it ends with
        the median run: a level tail would look like a stall.
        """
        runs = [
            (np.array(costs_along(fit, cost), float), np.array(heights(fit), float))
            for fit in variant.fits
        ]
        runs = [_by_cost(x, y) for x, y in runs if len(y) and np.isfinite(x + y).all()]
        if not runs:
            return Curve(*np.empty((4, 0)))
        if len(runs) == 1:
            return Curve(runs[0][0], *[runs[0][1]] * 3)
        x = np.unique(np.concatenate([x for x, _ in runs]))
        ends = [(own[np.argmax(own > 0)], own[-1]) for own, _ in runs]
        first, last = np.quantile(ends, 0.5 if is_log else 0.75, axis=0, method="higher")
        x = np.array(spaced(x[(x == 0) | ((first <= x) & (x <= last))].tolist(), _MOST_PLACES))
        ys = [np.interp(x, own, np.log(y) if is_log else y) for own, y in runs]
        return Curve(x, *np.quantile(np.exp(ys) if is_log else ys, [0.25, 0.5, 0.75], axis=0))

    def __len__(self) -> int:
        return len(self.x)

    def without_start(self) -> Curve:
        """It costs nothing, and a log scale has no zero."""
        return Curve(*(values[self.x > 0] for values in vars(self).values()))

    def draw(self, axes: Axes, **look: Any) -> None:
        every, rises = look.get("markevery"), np.count_nonzero(np.diff(self.middle) > 0)
        if isinstance(every, tuple) and isinstance(every[1], float) and rises > len(self) / 5:
            look["markevery"] = self._marked(axes, *every)
        elif len(self) == 1:
            look["markevery"] = None
        axes.plot(self.x, self.middle, **look)
        if (self.low < self.high).any():
            axes.fill_between(self.x, self.low, self.high, color=look["color"], alpha=0.2, lw=0)

    def _marked(self, axes: Axes, first: float, stride: float) -> list[int]:
        """Evenly along x: spaced along the line itself, they would bury one that oscillates."""
        along = axes.xaxis.get_transform().transform(self.x)
        places = along[0] + np.ptp(along) * np.arange(first, 1, stride)
        return np.unique(np.searchsorted(along, places)).tolist()


@dataclass
class _Ticks(Locator):
    """Unlike a `FixedLocator`, it keeps its scale when the config sets limits."""

    places: list[float]

    def __call__(self) -> list[float]:
        return self.places


def from_zero(axes: Axes, curves: Iterable[Curve]) -> None:
    """A log x axis that still has the start, which costs nothing, one short stride to its left."""
    costs = np.concatenate([curve.x for curve in curves])
    least = 10 ** round(math.log10(costs[costs > 0].min()))
    if costs.max() < 20 * least:  # too short for powers of ten
        return
    stride = math.ceil((math.log10(costs.max() / least) + 1) / _MOST_TICKS)  # in powers of ten
    axes.set_xscale("symlog", linthresh=least, linscale=0.55 * stride)
    axes.xaxis.set_major_locator(_Ticks([0, *least * 10.0 ** (stride * np.arange(20))]))
    is_plain = least >= 1e-2 and costs.max() < 1e5
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:g}" if is_plain or not x else power_of_ten(x))
    axes.xaxis.set_minor_locator(NullLocator())


def _by_cost(x: Array, y: Array) -> tuple[Array, Array]:
    """Of points that cost the same, as do an epoch's updates in iterations, the last."""
    is_last = np.append(np.diff(x) > 0, True)
    return x[is_last], y[is_last]


def cost_title(cost: str, shown: Sequence[Variant]) -> str:
    by_row = {variant.first.brief.settings.is_by_row for variant in shown}
    steps = "Epochs" if all(by_row) else "Iterations or epochs" if any(by_row) else "Iterations"
    return _TITLES.get(cost, steps)


def band_note(shown: Sequence[Variant]) -> str:
    return over_repeats(" Lines are medians over {}, and bands their middle half.", shown)


def band_fact(shown: Sequence[Variant]) -> str:
    splits = max(len(variant.fits) for variant in shown)
    return f"median and quartiles of {splits:,} runs" * (splits > 1)
