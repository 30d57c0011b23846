"""The solvers' steps on the objective itself, for models of only one or two coefficients."""

from collections.abc import Callable

import numpy as np

from logitlab.arrays import Array
from logitlab.report.figures import naming
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import GUIDE, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant

_MOST_ROWS = 20_000  # each point of the landscape costs a pass over them
_SIDE, _MOST_TANGENTS = 45, 4


def descent_paths(study: Study, sheet: Sheet) -> str | None:
    shown, note = _walks(study, 2, lambda variant: variant.first.brief.traits.is_textbook, 9)
    if not shown:
        return None
    paths = [_path(variant) for variant in shown]
    nearest = min(shown, key=lambda variant: variant.first.brief.trace.objective[-1])
    start, end = _path(nearest)[[0, -1]]
    low, high = _window(start, end, np.vstack(paths))
    x, y = np.meshgrid(*np.linspace(low, high, _SIDE).T)
    loss = _objective(nearest, np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    levels = np.unique(np.quantile(loss[np.isfinite(loss)], np.linspace(0.1, 0.97, 9) ** 2))
    panels = sheet.panels(len(shown), _names(nearest), sharex=True, sharey=True)
    for axes, variant, path in zip(panels, shown, paths, strict=True):
        axes.contour(x, y, loss, levels, colors="#BBBBBB", linewidths=0.6, linestyles="-")
        axes.plot(*path.T, **mark(variant), markersize=2.5, linewidth=0.8)
        axes.plot(*path[0], "ko", markerfacecolor="white", label="start")
        axes.plot(*end, "k+", markersize=8, label="lowest point reached")
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        fit = variant.first
        sheet.title(axes, variant.name, f"{fit.brief.iterations:,} steps, {fit.verdict}")
    sheet.state("contours of the training loss", naming.positive(study))
    return f"Each solver's coefficients, step by step; a step of SGD is an epoch.{note}"


def _window(start: Array, end: Array, points: Array) -> tuple[Array, Array]:
    """The corners of a view that holds the whole way, and the detours that stay near it."""
    reach = np.abs(end - start)
    reach = np.where(reach > 0, reach, reach.max() or 1)
    seen = np.clip(points, end - 1.8 * reach, end + 1.8 * reach)
    low = np.minimum(seen.min(axis=0), end - 0.3 * reach)
    high = np.maximum(seen.max(axis=0), end + 0.3 * reach)
    return low - 0.1 * reach, high + 0.1 * reach


def newton_steps(study: Study, sheet: Sheet) -> str | None:
    shown, note = _walks(study, 1, lambda variant: variant.first.brief.traits.follows_tangents, 1)
    if not shown:
        return None
    steps, colour = _path(shown[0])[:, 0], mark(shown[0])["color"]
    margin = 0.15 * (np.ptp(steps) or 1)
    x = np.linspace(steps.min() - margin, steps.max() + margin, 400)
    loss = _objective(shown[0], x[:, None])
    slope = np.gradient(loss, x, edge_order=2)
    left, right = sheet.panels(2, _names(shown[0]))
    for axes, curve, title in ((left, loss, "Mean loss"), (right, slope, "Its derivative")):
        heights = np.interp(steps, x, curve)
        axes.plot(x, curve, "k", linewidth=1)
        axes.plot(steps, heights, **mark(shown[0]), linestyle="", zorder=3)
        axes.set_ylabel(title)
        for k, point in enumerate(zip(steps[:_MOST_TANGENTS], heights, strict=False)):
            axes.annotate(
                str(k), point, (4, 5 if axes is left else -11), textcoords="offset points"
            )
    right.axhline(0, **GUIDE)
    for here, ahead, height in zip(steps[:_MOST_TANGENTS], steps[1:], heights, strict=False):
        right.plot([here, ahead], [height, 0], color=colour, label="tangent")
        right.plot([ahead, ahead], [0, np.interp(ahead, x, slope)], ":", color=colour)
    sheet.state(shown[0].name, naming.positive(study))
    return (
        "Newton's method follows the tangent of the derivative to zero, and starts again from "
        f"there; a line search shortens a step that would overshoot. Numbers count steps.{note}"
    )


def _walks(
    study: Study, size: int, is_wanted: Callable[[Variant], bool], most: int
) -> tuple[list[Variant], str]:
    """Variants that move `size` coefficients over one and the same unpenalised objective."""

    def is_drawable(variant: Variant) -> bool:
        brief = variant.first.brief
        is_walk = brief.traits.is_plain and len(brief.trace.path) > 1
        return is_walk and _path(variant).shape[1] == size and is_wanted(variant)

    def landscape(variant: Variant) -> tuple:
        fit = variant.first
        return fit.brief.traits.objective, fit.listed.split

    found = [v for v in study.variants if len(v.first.about.terms) <= size and is_drawable(v)]
    split = found and found[0].first.split
    if not (split and len(split.train.y) == split.account.rows_train <= _MOST_ROWS):
        return [], ""
    return study.choose(lambda v: v in found and landscape(v) == landscape(found[0]), most)


def _path(variant: Variant) -> Array:
    """A row per recorded step, with the coefficients that move."""
    path = np.array(variant.first.brief.trace.path, float)[:, 0]
    return path if variant.first.brief.settings.intercept else path[:, 1:]


def _names(variant: Variant) -> list[str]:
    slopes = [f"Slope of {short(term, 20)}" for term in variant.first.about.terms]
    return ["Intercept", *slopes] if variant.first.brief.settings.intercept else slopes


def _objective(variant: Variant, points: Array) -> Array:
    """The mean training loss at each row of coefficients."""
    from logitlab.report.figures.plane import Plane  # loads numba, which most datasets spare

    return Plane.of(variant.first).mean_losses(points)
