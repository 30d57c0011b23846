"""Confusion matrices."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from logitlab.arrays import Array
from logitlab.grouping import grouped
from logitlab.report.figures import naming
from logitlab.report.figures.lettering import width_of
from logitlab.report.figures.look import mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.wording import parts_of

_MOST_CLASSES, _LEAST_POINTS = 20, 4.5


def confusion(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.target == "labels", 6)
    if not shown:
        return None
    classes, left_out = _classes(study, shown)
    alike = grouped(shown, lambda variant: _counts(variant, classes).tobytes()).values()
    grid: dict[str, Any] = {"aspect": 0.5}
    if sheet.is_narrow and len(classes) == 2:
        grid["columns"] = 2
    if len(classes) > 4:
        grid = {"columns": 1 if sheet.is_narrow or len(classes) > 12 else 2, "aspect": 0.85}
    panels = sheet.panels(len(alike), ("Predicted", "Actual"), sharey=True, **grid)
    names = list(map(study.class_name, classes))
    for axes, variants in zip(panels, alike, strict=True):
        counts = _counts(variants[0], classes)
        _matrix(axes, counts, mark(variants[0])["color"], sheet)
        sheet.name_ticks(axes.xaxis, names, most=_MOST_CLASSES, share=0.55)
        sheet.name_ticks(axes.yaxis, names, most=_MOST_CLASSES)
        sheet.title(axes, naming.together(variants))
    sheet.state(parts_of(shown), naming.first_split(shown), study.positive)
    return (
        "Rows counted by actual and predicted label, and shaded by their share of the actual "
        f"label. Models with the same counts share a panel.{left_out}{note}"
    )


def _classes(study: Study, shown: list[Variant]) -> tuple[list[str], str]:
    """Those that some row has or is said to have, and a sentence on the others."""
    cells = [cell for variant in shown for cell in variant.first.judged.confusion if cell.count]
    occurring = {label for cell in cells for label in (cell.actual, cell.predicted)}
    classes = [label for label in study.about.classes if label in occurring]
    note = " Classes that neither occur nor are predicted are left out."
    note *= len(classes) < len(study.about.classes)
    if len(classes) > _MOST_CLASSES:
        note += f" Of {len(classes):,} classes, the {_MOST_CLASSES} most frequent are shown."
        sizes = {one.label: one.support for one in shown[0].first.judged.per_class}
        frequent = Counter({label: sizes.get(label, 0) for label in classes})
        classes = sorted(dict(frequent.most_common(_MOST_CLASSES)), key=classes.index)
    return classes, note


def _counts(variant: Variant, classes: list[str]) -> Array:
    cells = {(cell.actual, cell.predicted): cell.count for cell in variant.first.judged.confusion}
    return np.array([[cells.get((actual, said), 0) for said in classes] for actual in classes])


def _matrix(axes: Axes, counts: Array, colour: str, sheet: Sheet) -> None:
    side, shares = len(counts), np.nan_to_num(counts / counts.sum(axis=1, keepdims=True))
    shades = LinearSegmentedColormap.from_list("", ["white", colour])
    edges = np.arange(side + 1) - 0.5
    # The scale runs past 1, so that black digits stay legible on the darkest cell.
    axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1.7, ec="#DDDDDD", lw=0.4)
    places = np.argwhere(counts >= 0 if side <= 5 else counts)
    texts = [f"{round(counts[row, column], 1):,.12g}" for row, column in places]
    cell, points = 0.6 * min(sheet.panel_size) / side, 72 * sheet.line
    widest = max(sheet.line, *(width_of(text) for text in texts)) if texts else 1
    size = points * min(1, cell / widest * 1.15)
    for (row, column), text in zip(places, texts, strict=True) if size >= _LEAST_POINTS else ():
        axes.text(column, row, text, ha="center", va="center", size=size, in_layout=False)
    axes.set(ylim=(side - 0.5, -0.5), box_aspect=1, frame_on=False)
    axes.tick_params(length=0)
