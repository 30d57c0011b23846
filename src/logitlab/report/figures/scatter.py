"""What the figures over one or two features share: the rows as points, and a model's regions."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.grouping import grouped
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import MARKERS, OTHER_COLOURS, cycled
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
lazy from logitlab.report.figures.plane import Plane

MOST_PANELS, _MOST_CLASSES, _MOST_LEVELS = 9, 20, 12
_MOST_RINGS = {1: 15, 2: 80}  # in a panel, by its features; more would hide the points
SHARED: dict[str, Any] = {"sharex": True, "sharey": True}


def plain_models(
    study: Study, applies: Callable[[Variant], Any], most: int = MOST_PANELS
) -> tuple[list[Variant], str]:
    """Among the models without a formula, whose terms are the features."""
    return study.choose(lambda v: v.first.about.formula is None and applies(v), most)


def features(study: Study) -> list[str]:
    """Their names; none if labels or levels are too many, or an offset moves each row's curve."""
    if not (first := plain_models(study, bool, len(study.variants))[0]):
        return []
    split = first[0].first.split
    contract = split.encoder.contract
    levels = max((len(rule.levels) for rule in contract.factors), default=0)
    is_plain = len(study.about.classes) <= _MOST_CLASSES and levels <= _MOST_LEVELS
    is_mixed = (contract.sparse_columns and contract.rules) or split.offsets
    names = [*contract.sparse_columns, *contract.names] if is_plain and not is_mixed else []
    return list(map(study.labels.column, names))


def plane_of(variant: Variant) -> Plane:
    return Plane.of(variant.first)


def class_dots(study: Study, k: int, count: int) -> dict[str, Any]:
    """The look of a class's points, among so many in all."""
    look = {"color": cycled(OTHER_COLOURS, k), "marker": cycled(MARKERS, k)}
    return look | _dots(count) | {"label": short(study.class_name(study.about.classes[k]))}


def _dots(count: int) -> dict[str, Any]:
    return {
        "linestyle": "",
        "markersize": 4.2 if count <= 40 else 3.2 if count <= 300 else 2,
        "mew": 0,
        "zorder": 2.5,
    }


def points(study: Study, axes: Axes, x: Array, y: Array, labels: Array) -> None:
    if not study.about.classes:
        axes.plot(x, y, marker="o", color="#777777", alpha=0.7, **_dots(len(x)))
    for k in range(len(study.about.classes)):
        axes.plot(x[labels == k], y[labels == k], **class_dots(study, k, len(x)))


def name_levels(study: Study, sheet: Sheet, axes: Axes, plane: Plane) -> None:
    for axis, (column, levels) in zip((axes.xaxis, axes.yaxis), plane.levels.items(), strict=False):
        if levels:
            sheet.name_ticks(axis, [study.labels.level(column, x) for x in levels], _MOST_LEVELS)


def ring_mistakes(
    panels: list[Axes], planes: list[Plane], heights: Callable[[Plane], Array]
) -> None:
    """In all panels or in none, since a panel without rings would seem to have no mistakes."""
    if 0 < max(plane.is_wrong.sum() for plane in planes) <= _MOST_RINGS[len(planes[0].points)]:
        for axes, plane in zip(panels, planes, strict=True):
            x, y = plane.points[0][plane.is_wrong], heights(plane)[plane.is_wrong]
            size = 2 * _dots(len(plane.y))["markersize"]
            axes.plot(x, y, "ko", markersize=size, mfc="none", mew=0.5, label="misclassified")


def grid_over(plane: Plane) -> tuple[Array, Array]:
    side = 60 if plane.record.parameters.neighbourhood else 200
    x, y = np.meshgrid(plane.span(0, side), plane.span(1, side))
    return x, y


def region(axes: Axes, x: Array, y: Array, lead: Array, k: int, colour: str) -> None:
    """Shade where class k leads, and draw the edge of that."""
    if lead.max() > 0:
        axes.contourf(x, y, lead, [0, np.inf], colors=cycled(OTHER_COLOURS, k), alpha=0.13)
    if lead.min() < 0 < lead.max():
        axes.contour(x, y, lead, [0], colors=colour, linewidths=1.3)


def wrong(flags: Array) -> str:
    return f"{flags.sum():,} of {len(flags):,} wrong"


def state_rows(study: Study, sheet: Sheet, plane: Plane) -> str:
    """Say which rows the points are, in the heading and as a sentence."""
    drawn, count = len(plane.y), plane.split.account.rows_train
    rows = f"{drawn:,} of the {count:,} training rows" if drawn < count else "the training rows"
    sheet.state(rows.removeprefix("the "), study.positive)
    return f" Points are {rows}."


def alike(shown: list[Variant]) -> list[list[Variant]]:
    """Solvers that reached one optimum would draw the same panel."""

    def drawing(variant: Variant) -> Hashable:
        fit, is_solved = variant.first, variant.is_sound and variant.has_estimates
        return (fit.answer, fit.brief.settings.threshold) if is_solved else variant

    return list(grouped(shown, drawing).values())
