"""An x axis along a swept key."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from logitlab.arrays import Array
from logitlab.report.figures import naming
from logitlab.report.figures.look import log_scale
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, in_order, value_text
from logitlab.report.thinning import spaced

MOST_MARKERS = 25  # on one line; more would merge into a band
_COUNTS_HEIGHT = 2.6  # in lines


def is_wide(values: Array) -> bool:
    values = values[np.isfinite(values)]
    return values.size > 0 and 0 < 20 * values.min() < values.max()


def positions(study: Study, sheet: Sheet, axes: Axes, key: str, swept: Sequence[object]) -> Array:
    """Numbers stand at their values. Words, and powers of ten beside a zero, are evenly spaced."""
    axes.set_xlabel(naming.title(study, key))
    values = np.array(list(map(in_order, swept)), float)
    if not np.isfinite(values).all() or (values[0] == 0 and is_wide(values[1:])):
        sheet.name_ticks(axes.xaxis, [study.labels.value(key, value_text(x)) for x in swept])
        return np.arange(len(values))
    if is_wide(values) or (key == "l1" and values[0] > 0):
        log_scale(axes, "x")
    else:
        axes.locator_params(axis="x", nbins=4, integer=bool((values % 1 == 0).all()))
    return values


def values_of(key: str, variants: list[Variant]) -> list[object]:
    return [variant.swept[key] for variant in variants]


def title_over_counts(
    sheet: Sheet, axes: Axes, title: str, x: Array, nonzero: Sequence[float]
) -> None:
    """The number of non-zero slopes along the top, and the panel's title above that."""
    along = axes.xaxis.get_transform().transform(x)
    labels = [f"{count:,.0f}" for count in nonzero]
    room = max(2, min(10, sheet.letters // (2 * max(map(len, labels)) + 4)))
    gap, picks = np.ptp(along) / (2 * room), list[int]()
    for k in spaced(range(len(x)), room):
        if np.isfinite(nonzero[k]) and (not picks or along[k] - along[picks[-1]] >= gap):
            picks.append(k)
    top = axes.secondary_xaxis("top")
    top.set_xticks(x[picks], [labels[k] for k in picks])
    top.xaxis.set_minor_locator(NullLocator())
    top.set_xlabel("Non-zero slopes", size="small", color="#555555")
    sheet.title(axes, title, raised=_COUNTS_HEIGHT)
