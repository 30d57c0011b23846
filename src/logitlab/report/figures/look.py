"""What all figures share: fonts, colours, markers and axes."""

import math
import textwrap
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.font_manager import font_family_aliases, fontManager
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from logitlab.config.style import FigureStyle
from logitlab.errors import InputError, suggestion
from logitlab.report.store.variant import Variant
from logitlab.report.text import one_line

# Colour-blind-safe sets: Okabe and Ito's, continued by Paul Tol's; for classes and terms Tol's.
MODEL_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#332288", "#999933"),
    *("#882255", "#44AA99", "#222222"),
)
OTHER_COLOURS = (
    *("#332288", "#CC6677", "#117733", "#DDCC77", "#88CCEE", "#882255", "#44AA99", "#999933"),
    *("#AA4499", "#777777"),
)
MARKERS = "os^DvP<X>p"
_FILLS = ("full", "none", "left", "right", "top", "bottom")
DASHES = ("-", "--", ":", "-.")
GUIDE: dict[str, Any] = {"color": "#777777", "linewidth": 0.8, "linestyle": "--", "zorder": 1}
CHOSEN: dict[str, Any] = {"color": "black", "linewidth": 0.9, "linestyle": ":"}

_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC"),
    *("Hiragino Sans GB", "Microsoft YaHei", "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei"),
    *("Droid Sans Fallback", "Arial Unicode MS"),
)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def use_style(style: FigureStyle) -> None:
    """Start from matplotlib's own defaults, so that a matplotlibrc changes nothing."""
    installed = sorted({font.name for font in fontManager.ttflist})
    if style.font not in (*installed, *font_family_aliases):
        hint = suggestion(style.font, installed)
        raise InputError(f"figures.font: '{style.font}' is not installed. {hint}")
    chinese = [name for name in _CHINESE_FONTS if name in installed][:1]
    small = 0.9 * style.font_size
    settings: dict[Any, Any] = {
        "font.family": list(dict.fromkeys([style.font, "DejaVu Sans", *chinese])),
        "font.size": style.font_size,
        "text.parse_math": False,  # a $ in a label is a dollar
        "text.hinting": "no_hinting",  # text is as wide in each format, so one layout serves all
        "figure.constrained_layout.w_pad": 0.06,
        "figure.constrained_layout.h_pad": 0.05,
        "pdf.fonttype": 42,  # TrueType: some publishers refuse the default, Type 3
        "svg.hashsalt": "logitlab",
        "figure.titlesize": small,
        "figure.labelsize": "medium",
        "axes.titlesize": "medium",
        "axes.titley": 1.0,  # spares a search for what the title might overlap
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": "#E8E8E8",
        "grid.linewidth": 0.6,
        "lines.linewidth": 1.3,
        "lines.markersize": 4.5,
        "legend.frameon": False,
        "legend.fontsize": small,
        **{f"{axis}tick.labelsize": small for axis in "xy"},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    }
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(settings)


def cycled(choices: Any, place: int) -> Any:
    return choices[place % len(choices)]


def mark(variant: Variant) -> dict[str, Any]:
    """The model's colour and marker, the same in every figure."""
    place = variant.first.place
    return {"color": cycled(MODEL_COLOURS, place), "marker": cycled(MARKERS, place)}


def line(variant: Variant, among: list[Variant], **changes: Any) -> dict[str, Any]:
    """Markers are staggered along the curves, so that each shows where they coincide."""
    sibling = _sibling(variant, among)
    return mark(variant) | {
        "label": short(variant.label, 48),
        "linestyle": cycled(DASHES, sibling),
        "markerfacecolor": "white" if sibling >= len(DASHES) else None,
        "markevery": (0.25 * (among.index(variant) + 0.5) / len(among), 0.25),
        **changes,
    }


def _sibling(variant: Variant, among: list[Variant]) -> int:
    return [other for other in among if other.model == variant.model].index(variant)


def shade(variant: Variant, among: list[Variant]) -> Any:
    """The model's colour, from lighter to darker along a sweep."""
    depth = among.index(variant) / max(len(among) - 1, 1) - 0.45
    colour = np.array(to_rgb(mark(variant)["color"]))
    return colour + abs(depth) * ((depth < 0) - colour)


def dots(variant: Variant, among: list[Variant], **changes: Any) -> dict[str, Any]:
    """Without lines to dash, the settings of one model differ in how their markers are filled."""
    fill = cycled(_FILLS, _sibling(variant, among))
    look = {"linestyle": "", "markevery": None, "markerfacecolor": None, "fillstyle": fill}
    return line(variant, among, **look | changes)


def nested(variant: Variant, among: list[Variant]) -> dict[str, Any]:
    """Hollow markers, each smaller than the last, so that points that coincide all show."""
    size = 4 + 7 * among[::-1].index(variant) / max(len(among) - 1, 3)
    return dots(variant, among, markersize=size, markerfacecolor="none", fillstyle="full")


def short(text: str, most: int = 30) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def name_rows(axes: Axes, labels: list[str]) -> None:
    """Label rows 0, 1, ... from the top."""
    axes.set_yticks(range(len(labels)), [textwrap.fill(short(x, 56), 32) for x in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def label_at_right(axes: Axes, y: float, text: str, colour: str = "#555555") -> None:
    place = axes.get_yaxis_transform()
    axes.text(1.03, y, text, color=colour, transform=place, va="center", size="small")


def log_scale(axes: Axes, which: str) -> None:
    """With labels in plain text, as `text.parse_math` is off."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(_LogTicks())
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(partial(_power_label, axis)))


def _power_label(axis: Axis, value: float, _: int) -> str:
    low, high = sorted(axis.get_view_interval())
    if value <= 0 or (low > 1e-4 and high < 1e5):
        return f"{value:g}"
    digits, exponent = f"{value:.2e}".split("e")
    return f"{float(digits):g}×10{str(int(exponent)).translate(_RAISED)}".removeprefix("1×")


class _LogTicks(LogLocator):
    """A handful of round ticks, also where the axis spans less than a power of ten."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        decades = abs(math.log10(vmax) - math.log10(vmin))
        room = min(max(self.axis.get_tick_space() if self.axis else 7, 4), 7)
        if decades < 0.8:
            return MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(vmin, vmax)
        subs = (1, 2, 5) if decades < 1.7 else (1, 3) if decades < 2.2 else (1,)
        return LogLocator(subs=subs, numticks=room).tick_values(vmin, vmax)
