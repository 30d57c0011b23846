"""The average prediction along each column that `effects` names."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from logitlab.grouping import grouped
from logitlab.inference.effect import ResponseCurve
from logitlab.report.figures import naming
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import OTHER_COLOURS, cycled, dots, line, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant

_MOST_PANELS, _MOST_FITS = 6, 3


def response(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.for_handing_in()
    asked = (variant for variant in shown if variant.first.brief.settings.effects)
    curves = {x: found for x in asked if (found := x.first.listed.open().responses)}
    if not curves:
        return None
    first = next(iter(curves))
    labels = curves[first][0].labels  # classes take the colours, which leaves none for models
    alike = [x for x in curves if x.target == first.target][: 1 if labels[1:] else _MOST_FITS]
    if len(alike) < len(curves):
        note += f" The first {len(alike)} of {len(curves)} fits are shown."
    by_column = grouped(((x, c) for x in alike for c in curves[x]), lambda pair: pair[1].column)
    columns = list(by_column)[:_MOST_PANELS]
    what = "Probability" if first.target == "labels" else f"Mean {naming.target(study)}"
    for axes, column in zip(
        sheet.panels(len(columns), ("", what), sharey=True), columns, strict=True
    ):
        for place, (variant, curve) in enumerate(by_column[column]):
            _draw(
                axes,
                variant,
                alike,
                curve,
                by_column[column][0][1],
                (place + 0.5) / len(by_column[column]) - 0.5,
            )
        if curve.levels:
            levels = by_column[column][0][1].levels
            sheet.name_ticks(axes.xaxis, [study.labels.level(column, x) for x in levels])
            axes.set_xlim(-0.5, len(levels) - 0.5)
        elif curve.is_date:  # matplotlib also counts days from 1970
            axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        else:
            axes.locator_params(axis="x", nbins=4 if max(map(abs, curve.values)) < 1e4 else 3)
            axes.ticklabel_format(axis="x", scilimits=(-3, 5))
        axes.set_xlabel(short(study.labels.column(column)))
        axes.grid(axis="y")
    sheet.state(naming.first_split([first]), study.positive, first.name * (len(alike) == 1))
    return (
        "The mean prediction if every training row had this value and kept its others, with a "
        f"pointwise 95% interval where that is valid. Numbers span their middle 98%.{note}"
    )


def _draw(
    axes: Axes,
    variant: Variant,
    among: list[Variant],
    curve: ResponseCurve,
    first: ResponseCurve,
    shift: float,
) -> None:
    """Levels stand where the panel's `first` curve has them."""
    mean, low, high = (np.transpose(x) for x in (curve.mean, curve.low, curve.high))
    if bool(curve.levels) != bool(first.levels) or not {*curve.levels} <= {*first.levels}:
        return
    for k, label in enumerate(curve.labels):
        colour = cycled(OTHER_COLOURS, k) if label else mark(variant, among)["color"]
        name = (
            variant.first.labels.level(variant.first.about.target, label) if label else variant.name
        )
        look: dict[str, Any] = {
            "color": colour,
            "label": short(name) if label or among[1:] else None,
        }
        if curve.levels:
            x = np.array([*map(first.levels.index, curve.levels)]) + 0.3 * (
                shift + (k + 0.5) / len(mean) - 0.5
            )
            axes.vlines(x, low[k], high[k], color=colour)
            axes.plot(x, mean[k], **dots(variant, among, **look))
        else:
            axes.fill_between(curve.values, low[k], high[k], color=colour, alpha=0.15, linewidth=0)
            axes.plot(curve.values, mean[k], **line(variant, among, marker="", **look))
