"""How many updates a solver needs, from seed to seed."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from logitlab.arrays import Array
from logitlab.core.trace import FINISHED
from logitlab.report.figures.look import CHOSEN, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant

_LEAST_RUNS, _MOST_PANELS, _MOST_BINS = 5, 6, 40
_SHORT = "#BBBBBB"


def update_counts(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(_has_a_spread, _MOST_PANELS, all_splits=True)
    if not shown:
        return None
    labels = "Updates", "Runs"
    panels = sheet.panels(len(shown), labels, 0.6) if shown[1:] else [sheet.panel(*labels)]
    for axes, variant in zip(panels, shown, strict=True):
        counts = _counts(variant)
        _histogram(axes, variant, counts)
        mean, median = f"{counts.mean():,.1f}", f"{np.median(counts):,.12g}"
        sheet.title(axes, variant.name, f"{len(counts):,} runs: mean {mean}, median {median}")
    return f"The updates that each run made before it stopped, over the seeds and folds.{note}"


def _has_a_spread(variant: Variant) -> bool:
    is_repeated = len(variant.fits) >= _LEAST_RUNS and variant.first.brief.settings.is_by_row
    return is_repeated and np.ptp(_counts(variant)) > 0


def _counts(variant: Variant) -> Array:
    return np.array([fit.brief.trace.updates[-1] for fit in variant.fits])


def _histogram(axes: Axes, variant: Variant, counts: Array) -> None:
    """Every bin holds equally many of the values that a count can take."""
    unit = int(np.gcd.reduce(counts - counts.min()))  # such as an epoch of SGD
    bins = min(2 * math.sqrt(len(counts)), _MOST_BINS)
    width = unit * math.ceil((np.ptp(counts) / unit + 1) / bins)
    edges = np.arange(counts.min() - unit / 2, counts.max() + width, width)
    is_done = np.array([fit.brief.stop_reason in FINISHED for fit in variant.fits])
    done, every = (np.histogram(some, edges)[0] for some in (counts[is_done], counts))
    bars = {"width": width, "align": "edge", "edgecolor": "white", "linewidth": 0.4}
    axes.bar(edges[:-1], done, color=mark(variant)["color"], **bars)
    if not is_done.all():
        axes.bar(edges[:-1], every - done, bottom=done, color=_SHORT, **bars)
        axes.plot([], [], "s", color=_SHORT, label="stopped before a solution")
    axes.axvline(counts.mean(), label="mean", **CHOSEN)
    axes.set_ylim(0, 1.05 * every.max())
    axes.grid(False, axis="x")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
