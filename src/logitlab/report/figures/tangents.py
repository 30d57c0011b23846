"""Newton's method on a single coefficient."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
lazy from scipy.optimize import isotonic_regression

from logitlab.arrays import Array
from logitlab.report.figures.look import GUIDE, mark
from logitlab.report.figures.scatter import plane_of
from logitlab.report.figures.sheet import Sheet
from logitlab.report.figures.walks import names_of, path_of, walks
from logitlab.report.store.study import Study

_MOST_TANGENTS = 4


def newton_steps(study: Study, sheet: Sheet) -> str | None:
    shown, note = walks(study, 1, lambda variant: variant.first.brief.traits.follows_tangents, 1)
    if not shown:
        return None
    steps, colour = _in_sight(path_of(shown[0])[:, 0]), mark(shown[0])["color"]
    margin = 0.2 * (np.ptp(steps) or 1)
    x = np.linspace(steps.min() - margin, steps.max() + margin, 800)
    loss = plane_of(shown[0]).mean_losses(x[:, None])
    slope = np.gradient(loss, x, edge_order=2)
    left, right = sheet.panels(2, names_of(shown[0]))
    for axes, curve, title in ((left, loss, "Mean loss"), (right, slope, "Its derivative")):
        heights = np.interp(steps, x, curve)
        axes.plot(x, curve, "k", linewidth=1)
        axes.plot(steps, heights, "o", color=colour, zorder=3)
        axes.set(ylabel=title, xlim=x[[0, -1]], ymargin=0.18)
        rises = np.where((axes is left) | (heights > 0.1 * np.abs(heights).max()), 20, -22)
        _number(axes, steps, heights, 0.1 * np.ptp(x), rises, colour)
    right.axhline(0, **GUIDE)
    curvatures = np.interp(steps, x, np.gradient(slope, x, edge_order=2))
    for here, ahead, height, bend in zip(steps, steps[1:], heights, curvatures, strict=False):
        reached = height + bend * (ahead - here)  # zero, unless a line search cut the step short
        right.plot([here, ahead], [height, reached], color=colour, label="tangent")
        right.plot([ahead, ahead], [reached, np.interp(ahead, x, slope)], ":", color=colour)
    sheet.state(shown[0].name, study.positive)
    search = "; a line search shortens a step that would overshoot"
    search *= shown[0].first.brief.settings.line_search
    return (
        "Newton's method follows the tangent of the derivative to zero, and starts again from "
        f"there{search}. Numbers count the first steps.{note}"
    )


def _in_sight(steps: Array) -> Array:
    """The first steps, until one is too small to see, or so large that it would hide the rest."""
    sizes = np.abs(np.diff(steps[: _MOST_TANGENTS + 1]))
    is_seen = (sizes > 0.02 * sizes[0]) & (sizes < 30 * sizes[0])
    return steps[: 1 + max(1, np.cumprod(is_seen).sum())]


def _number(axes: Axes, x: Array, y: Array, gap: float, rises: Array, colour: str) -> None:
    """Each in a circle on a thread. They keep `gap` apart where the steps crowd."""
    order = np.argsort(x, kind="stable")
    room = gap * np.arange(len(x))
    spread = isotonic_regression(x[order] - room).x + room
    look: dict[str, Any] = {
        "textcoords": ("data", "offset points"),
        "bbox": {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour, "lw": 0.7},
        "arrowprops": {"arrowstyle": "-", "color": colour, "lw": 0.6, "shrinkA": 0},
    }
    for k, place in zip(order, spread, strict=True):
        axes.annotate(
            str(k), (x[k], y[k]), (place, rises[k]), ha="center", va="center", size="small", **look
        )
