"""The forest plot: each term's ratio with its interval, drawn and printed."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.markers import CARETLEFT, CARETRIGHT

from logitlab.arrays import Array
from logitlab.inference.coefficient import Coefficient
from logitlab.report.figures import naming
from logitlab.report.figures.forest_rows import Row, estimates_of, rows_of
from logitlab.report.figures.lettering import Size, short, width_of, wrapped
from logitlab.report.figures.look import GUIDE, dots, log_scale, mark
from logitlab.report.figures.ratio_ticks import ratio_label, ratio_ticks
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.tables.coefficients import RATIOS
from logitlab.report.text import with_interval
from logitlab.report.wording import rows_of as rows_fitted

_MOST_FITS = 4
_STEP = 1.3  # between the fits in a row, in lines of their text
_REACH = 30.0  # an interval is cut at this many times the farthest estimate
_FARTHEST = 1e6  # an estimate beyond it would squeeze all others into a line


def forest(study: Study, sheet: Sheet) -> str | None:
    distinct, note = study.for_handing_in()
    distinct.sort(key=lambda variant: (variant.first.place, variant.peers.index(variant)))
    with_ratios = [
        (ratio, variant, found)
        for ratio in RATIOS
        for variant in distinct
        if variant.first.brief.traits.ratio == ratio and (found := estimates_of(variant))
    ]
    if not with_ratios:
        return None
    ratio = with_ratios[0][0]
    fits = {variant: found for name, variant, found in with_ratios[:_MOST_FITS] if name == ratio}
    if len(fits) < len(with_ratios):
        note += f" The first {len(fits)} of {len(with_ratios)} fits are shown."
    rows, left_out = rows_of(study, fits)
    title = naming.title(study, ratio)
    (axes,) = sheet.panels(1, [title])
    cells = [[found.get(row.key) for row in rows] for found in fits.values()]
    marks = _draw(sheet, axes, rows, dict(zip(fits, cells, strict=True)), ratio)
    if len(fits) == 1:
        sheet.state(*(variant.name for variant in fits))
    if len(fitted := {rows_fitted(variant.first) for variant in fits}) == 1:
        sheet.state(fitted.pop().removeprefix("the "))
    sheet.state(naming.first_split(fits), study.positive)
    return (
        f"{title}s per original unit, or against the reference level. At 1 a term has no effect."
        f"{marks}{left_out}{note}"
    )


def _draw(
    sheet: Sheet,
    axes: Axes,
    rows: list[Row],
    cells: dict[Variant, list[Coefficient | None]],
    ratio: str,
) -> str:
    """Returns what its lines and arrows mean, if it has any."""
    shown = list(cells)
    points = 72 * sheet.line
    size = min(points, max(6.5, 0.75 * points)) if sheet.is_narrow else 0.9 * points
    numbers = np.array([[x.ratios if x else [math.nan] * 3 for x in own] for own in cells.values()])
    printed = [[_printed(x, 0.33 * sheet.width, size) for x in own] for own in cells.values()]
    initials = "".join(word[0] for word in ratio.split("_")).upper()
    has_intervals = bool(np.isfinite(numbers[..., 1]).any())
    header = initials + " (95% CI)" * has_intervals
    right = max(width_of(text, size) for own in (*printed, [header]) for text in own)
    names = [_name(row, 0.48 * (sheet.width - right - 0.25), size) for row in rows]
    left = max(width_of(name, size) for name in names)

    # Only the fits that have a term take room in its row.
    slots = (
        _STEP * size / points * np.array([[len(x.splitlines()) for x in own] for own in printed])
    )
    middles = sheet.name_rows(names, slots.sum(axis=0) + 0.5 * (len(shown) > 1), size)
    heights = middles + slots.cumsum(axis=0) - (slots + slots.sum(axis=0)) / 2
    axes.tick_params(axis="y", pad=72 * left + 5)
    axes.spines.left.set_visible(False)
    for label, row in zip(axes.get_yticklabels(), rows, strict=True):
        label.set(ha="left", weight="bold" if row.is_class else "normal")
    limits = _scale(sheet, axes, numbers, sheet.width - left - right - 0.35, size)

    for variant, y, own, texts in zip(shown, heights, numbers, printed, strict=True):
        _intervals(axes, y, own, limits, mark(variant, shown)["color"])
        look = dots(variant, shown, label=_entry(variant, shown), markersize=4)
        axes.plot(own[:, 0], y, **look)
        for height, text in zip(y, texts, strict=True):
            _print(axes, height, text, size)
    for middle in (y for y, row in zip(middles, rows, strict=True) if row.is_reference):
        axes.plot(1, middle, "o", color="#555555", markerfacecolor="white", markersize=3.5, mew=0.7)
        _print(axes, middle, "Reference", size, color="#555555")
    _print(axes, -0.8, header, size, style="italic")
    axes.axvline(1, **GUIDE)
    terms = [k for k, row in enumerate(rows) if row.key[1]]
    for k in terms[::2] if len(shown) > 1 else ():  # stripes hold a term's fits together
        half = slots[:, k].sum() / 2 + 0.25
        axes.axhspan(middles[k] - half, middles[k] + half, color="#F2F2F2", lw=0, zorder=0)
    is_cut = bool(((numbers < limits[0]) | (numbers > limits[1])).any())
    lines = " Lines are 95% intervals, where they are valid." * has_intervals
    return lines + " An arrow runs off the axis." * is_cut


def _name(row: Row, room: float, size: Size) -> str:
    indent = "   " * row.depth
    room -= width_of(f"|{indent}|", size) - width_of("||", size) + 0.1 * room * row.is_class
    return indent + wrapped(short(row.name), room, size).replace("\n", f"\n{indent}")


def _printed(row: Coefficient | None, room: float, size: Size) -> str:
    if row is None:
        return ""
    ratio, low, high = row.ratios
    text = with_interval(ratio, low, high) if math.isfinite(ratio) else "not finite"
    if text == "1.00" and abs(ratio - 1) > 1e-7:  # a column in large units does little per unit
        text = f"{ratio:.{1 - math.floor(math.log10(abs(ratio - 1)))}f}"
    return text if width_of(text, size) <= room else text.replace(" (", "\n(")


def _print(axes: Axes, y: float, text: str, size: Size, **look: Any) -> None:
    if text:
        place: dict[str, Any] = {"xycoords": axes.get_yaxis_transform(), "annotation_clip": False}
        axes.annotate(
            text,
            (1, y),
            (8, 0),
            textcoords="offset points",
            va="center",
            size=size,
            **place,
            **look,
        )


def _scale(sheet: Sheet, axes: Axes, numbers: Array, room: float, size: Size) -> list[float]:
    """From one round ratio to another, unless the config has limits. Returns the limits."""
    estimates = np.clip(np.append(numbers[..., 0], 1), 1 / _FARTHEST, _FARTHEST)
    every, wanted = np.append(numbers, 1), sheet.look.x
    first, last = wanted.limits or (None, None)
    low = max(np.nanmin(every), np.nanmin(estimates) / _REACH)
    high = min(np.nanmax(every), np.nanmax(estimates) * _REACH)
    if is_log := wanted.scale != "linear" and all(end is None or end > 0 for end in (first, last)):
        low, high = np.clip([first or low, last or high], [1e-8, 1], [1, 1e8])
    ticks = ratio_ticks(low, high, room, size)
    margin = (ticks[-1] / ticks[0]) ** 0.02
    limits = [ticks[0] / margin if first is None else first, last or ticks[-1] * margin]
    log_scale(axes, "x")
    if is_log and (limits[0] < 1 < limits[1] or not wanted.limits):
        sheet.name(axes.xaxis, ticks, list(map(ratio_label, ticks)), size=size)
    axes.set_xlim(*limits if is_log else (ticks[0], ticks[-1]))
    return sorted(limits)


def _intervals(axes: Axes, y: Array, numbers: Array, limits: list[float], colour: str) -> None:
    (_, low, high), (first, last) = numbers.T, limits
    axes.hlines(y, np.clip(low, first, last), np.clip(high, first, last), color=colour)
    for end, sign, is_cut in (
        (first, CARETLEFT, numbers < first),
        (last, CARETRIGHT, numbers > last),
    ):
        if len(cut := y[is_cut.any(axis=1)]):
            look: dict[str, Any] = {
                "marker": sign,
                "markersize": 4.5,
                "color": colour,
                "clip_on": False,
            }
            axes.plot(np.full(len(cut), end), cut, linestyle="", **look)


def _entry(variant: Variant, among: list[Variant]) -> str | None:
    """In the legend, with what each class is against if the fits differ in that."""
    if len(among) == 1:
        return None
    rivals = {other.first.brief.traits.rival for other in among}
    rival = (
        variant.first.brief.traits.rival
        if len(rivals) > 1 and variant.first.about.classes[2:]
        else ""
    )
    rival = variant.first.labels.level(variant.first.about.target, rival)
    return short(variant.name) + f" (against {short(rival)})" * bool(rival)
