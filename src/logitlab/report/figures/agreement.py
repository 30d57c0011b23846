"""Whether statsmodels finds the same coefficients."""

import math

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.report.figures import naming
from logitlab.report.figures.look import (
    GUIDE,
    dots,
    label_at_right,
    log_scale,
    nested,
)
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.verify.verdict import CLOSE, VERIFIED

_MOST_POINTS = 300


def _estimates(variant: Variant) -> Array:
    """A row of the reference's, and a row of ours."""
    pairs = [(theirs, row.estimate) for row, theirs, *_ in variant.first.coefficients()]
    both = np.reshape(pairs, (-1, 2)).T
    return both[:, np.isfinite(both).all(axis=0)]


def agreement(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: math.isfinite(v.first.check.overall.distance))
    pairs = {variant: _estimates(variant) for variant in shown}
    if not (known := [both[0] for both in pairs.values() if both.size]):
        return None
    left, right = sheet.panels(2)
    for variant, both in pairs.items():
        largest = both[:, np.argsort(-np.abs(both[0]), kind="stable")[:_MOST_POINTS]]
        left.plot(*largest, **nested(variant, shown))
    if max(map(len, known)) > _MOST_POINTS:
        note += f" Of each fit's coefficients, the {_MOST_POINTS} largest are drawn."
    low, high = min(map(min, known)), max(map(max, known))
    margin = 0.08 * (high - low or 1)
    ends = low - margin, high + margin
    left.plot(ends, ends, **GUIDE)
    left.set(xlim=ends, ylim=ends, xlabel="statsmodels' coefficient", ylabel="Our coefficient")
    left.locator_params(nbins=5)
    _distances(right, shown)
    sheet.state(naming.first_split(shown), study.positive)
    return (
        "Each coefficient against statsmodels', in original units; equal ones lie on the "
        f"diagonal. Then each fit's largest difference, with the limits of the verdicts.{note}"
    )


def _distances(axes: Axes, shown: list[Variant]) -> None:
    for place, variant in enumerate(shown):
        distance = np.clip(variant.first.check.overall.distance, 1e-16, 1e16)
        axes.plot(place, distance, **dots(variant, shown, label=None))
    for verdict, limit in (("verified", VERIFIED), ("close", CLOSE)):
        axes.axhline(limit, **GUIDE)
        label_at_right(axes, limit, shown[0].first.labels.word(verdict))
    log_scale(axes, "y")
    axes.set(xlim=(-0.5, len(shown) - 0.5), xticks=[], xlabel="Fit")
    axes.set_ylabel("Difference, in standard errors")
