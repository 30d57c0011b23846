"""What all figures share: colours, markers and axes."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from logitlab.config.maths import superscript
from logitlab.report.figures.lettering import short
from logitlab.report.store.variant import Variant

# Colour-blind-safe sets: Okabe and Ito's, continued by Paul Tol's; for classes and terms Tol's.
MODEL_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#332288", "#999933"),
    *("#882255", "#44AA99", "#222222"),
)
OTHER_COLOURS = (
    *("#332288", "#CC6677", "#117733", "#DDCC77", "#88CCEE", "#882255", "#44AA99", "#999933"),
    *("#AA4499", "#777777"),
)
_HUES = "bogpobbopgk"  # of the model colours: blue, orange, green, purple, black
_BLACK = _HUES.index("k")  # it comes last, as it is also the colour of marks
MARKERS = "os^DvPdX*p"  # none points sideways, as an interval that runs off does
DASHES = ("-", "--", ":", "-.")
GUIDE: dict[str, Any] = {"color": "#777777", "linewidth": 0.8, "linestyle": "--", "zorder": 1}
CHOSEN: dict[str, Any] = {"color": "black", "linewidth": 0.9, "linestyle": ":"}


def cycled(choices: Any, place: int) -> Any:
    return choices[place % len(choices)]


def mark(variant: Variant, among: Sequence[Variant] = ()) -> dict[str, Any]:
    """A colour and marker that no other variant `among` those drawn together has.

    A model's first setting has the model's. While the colours last, each further setting too keeps
    its own from figure to figure.
    """
    are_few = len(variant.peers) <= len(MODEL_COLOURS) and {*among} <= {*variant.peers}
    place = _places(variant.peers if are_few else among).get(variant, variant.first.place)
    return {"color": cycled(MODEL_COLOURS, place), "marker": cycled(MARKERS, place)}


def _places(among: Sequence[Variant]) -> dict[Variant, int]:
    owners = {v.first.place % len(MODEL_COLOURS): v for v in reversed(among)}
    places = {variant: variant.first.place for variant in owners.values()}
    beyond = (k for k in count(_BLACK) if k not in owners and k not in places.values())
    free = [k for k in range(_BLACK) if k not in owners]
    for variant in (variant for variant in among if variant not in places):
        # Of the colours that are left, one of a hue that its model, and then all, have used least.
        used = [(v.model, cycled(_HUES, k)) for v, k in places.items()]
        hues = [hue for _, hue in used]
        counts = [(used.count((variant.model, _HUES[k])), hues.count(_HUES[k])) for k in free]
        places[variant] = free.pop(counts.index(min(counts))) if free else next(beyond)
    return places


def line(variant: Variant, among: list[Variant], **changes: Any) -> dict[str, Any]:
    """A look that no other has. Markers are staggered, so that curves which coincide all show."""
    siblings = [other for other in among if other.model == variant.model]
    return mark(variant, among) | {
        "label": short(variant.name),
        "linestyle": cycled(DASHES, siblings.index(variant)),
        "markevery": (0.25 * (among.index(variant) + 0.5) / len(among), 0.25),
        **changes,
    }


def dots(variant: Variant, among: list[Variant], **changes: Any) -> dict[str, Any]:
    return line(variant, among, **{"linestyle": "", "markevery": None} | changes)


def nested(variant: Variant, among: list[Variant]) -> dict[str, Any]:
    """Hollow markers, each smaller than the last, so that points that coincide all show."""
    size = 4 + 7 * among[::-1].index(variant) / max(len(among) - 1, 3)
    return dots(variant, among, markersize=size, markerfacecolor="none")


def label_at_right(axes: Axes, y: float, text: str, colour: str = "#555555") -> None:
    place: dict[str, Any] = {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points"}
    axes.annotate(text, (1, y), (5, 0), color=colour, va="center", size="small", **place)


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
    return power_of_ten(value)


def power_of_ten(value: float) -> str:
    digits, exponent = f"{value:.2e}".split("e")
    return f"{float(digits):g}×10{superscript(int(exponent))}".removeprefix("1×")


class _LogTicks(LogLocator):
    """A handful of round ticks, also where the axis spans less than a power of ten."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        decades = abs(math.log10(vmax) - math.log10(vmin))
        room = min(max(self.axis.get_tick_space() if self.axis else 7, 4), 7)
        if decades < 0.8:
            return MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(vmin, vmax)
        subs = (1, 2, 5) if decades < 1.7 else (1, 3) if decades < 2.2 else (1,)
        return LogLocator(subs=subs, numticks=room).tick_values(vmin, vmax)
