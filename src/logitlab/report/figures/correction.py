"""One update of the perceptron: it adds a row that it gets wrong to its weight vector."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from logitlab.arrays import Array, dense
from logitlab.report.figures import scatter
from logitlab.report.figures.look import OTHER_COLOURS
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.thinning import spaced

_EARLY, _MOST_POINTS = 50, 300
_CLEAREST_TURN = np.radians(50)
_OLD, _NEW, _ROW = "#666666", "#0072B2", "#D55E00"


@dataclass(frozen=True)
class _View:
    """The rows and the weights as the rule sees them: standardised, unless that is off."""

    points: Array  # a row each
    signs: Array
    weights: Array  # after each update: the bias, then the vector; per unit of learning rate

    @classmethod
    def of(cls, variant: Variant) -> _View:
        fit, settings = variant.first, variant.first.brief.settings
        X, path = dense(fit.split.train.X), np.array(fit.brief.trace.path[:_EARLY])[:, 0]
        centre, scale = np.zeros(2), np.ones(2)
        if settings.standardize:
            centre = settings.intercept * np.average(X, axis=0, weights=fit.split.train.weights)
            scales = {row.term: row.scale for row, *_ in fit.coefficients()}
            scale = np.array([scales.get(term, np.nan) for term in fit.about.terms])
        weights = np.column_stack([path[:, 0] + path[:, 1:] @ centre, path[:, 1:] * scale])
        return cls(
            (X - centre) / scale, 2 * fit.split.train.y - 1, weights / (settings.learning_rate or 1)
        )

    def is_wrong(self, update: int) -> Array:
        return self.signs * (self.weights[update, 0] + self.points @ self.weights[update, 1:]) <= 0


def perceptron_update(study: Study, sheet: Sheet) -> str | None:
    shown, note = scatter.plain_models(study, _has_updates, 1)
    if len(names := scatter.features(study)) != 2 or not shown:
        return None
    view, fit = _View.of(shown[0]), shown[0].first
    if not np.isfinite(view.weights).all():  # a feature is constant
        return None
    update = _clearest(view, fit.brief.trace.row)
    row, (old, new) = fit.brief.trace.row[update], view.weights[update - 1 : update + 1]
    names = [name + ", standardised" * fit.brief.settings.standardize for name in names]
    before, after = sheet.panels(2, names, 1, **scatter.SHARED)
    drawn = np.union1d(spaced(range(len(view.signs)), _MOST_POINTS), [row])
    edge = 1.15 * np.abs([*view.points[drawn], old[1:], new[1:]]).max()
    for axes, weights, ink in ((before, old, _OLD), (after, new, _NEW)):
        axes.set(xlim=(-edge, edge), ylim=(-edge, edge), box_aspect=1)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        _boundary(axes, weights, edge, ink, is_shaded=True)
        scatter.points(
            study, axes, view.points[drawn, 0], view.points[drawn, 1], fit.split.train.y[drawn]
        )
        axes.plot(*view.points[row], "o", color=_ROW, ms=10, mfc="none", label="the row x")
    _boundary(after, old, edge, _OLD, is_shaded=False)
    sign, origin = "+" if view.signs[row] > 0 else "−", np.zeros(2)
    _arrow(before, origin, old[1:], "w", _OLD, view.points[row])
    _arrow(before, origin, view.points[row], "x", _ROW, old[1:])
    _arrow(after, origin, old[1:], "w", _OLD, new[1:])
    _arrow(after, old[1:], new[1:], f"{sign}x", _ROW, origin)
    _arrow(after, origin, new[1:], f"w {sign} x", _NEW, old[1:])
    outcome = "still wrong" if view.is_wrong(update)[row] else "now right"
    sheet.title(before, "Before: x is on the wrong side")
    sheet.title(after, f"After w ← w {sign} x: it is {outcome}")
    sheet.state(shown[0].name, f"update {update}", study.positive)
    return (
        f"Update {update} of the perceptron, which adds a positive row that it gets wrong to its "
        "weight vector w, and subtracts a negative one. The boundary is at right angles to w, "
        "which points to the positive side. An intercept moves by 1 as well. Weights are per unit "
        f"of learning rate, and a weighted row counts by its weight.{note}"
    )


def _has_updates(variant: Variant) -> bool:
    fit, trace = variant.first, variant.first.brief.trace
    is_traced = fit.mistakes and trace.row[2:] and len(fit.about.terms) == 2
    return bool(is_traced) and not (fit.split.offsets or fit.split.encoder.factors)


def _clearest(view: _View, rows: list[int]) -> int:
    """An early update that puts its row right, and turns the vector by enough to see."""

    def flaw(update: int) -> tuple[bool, bool, float]:
        old, new = (complex(*w[1:]) for w in view.weights[update - 1 : update + 1])
        turn = abs(np.angle(new * old.conjugate()))
        return not old, view.is_wrong(update)[rows[update]], abs(turn - _CLEAREST_TURN)

    return min(range(1, len(view.weights)), key=flaw)


def _boundary(axes: Axes, weights: Array, edge: float, colour: str, is_shaded: bool) -> None:
    x, y = np.meshgrid([-edge, edge], [-edge, edge])
    score = weights[0] + weights[1] * x + weights[2] * y
    if is_shaded:
        shades = OTHER_COLOURS[:2]
        axes.contourf(x, y, score, [-np.inf, 0, np.inf], colors=shades, alpha=0.1)
    if score.min() < 0 < score.max():
        dashes, width = ("-", 1.2) if is_shaded else ("--", 0.7)
        axes.contour(x, y, score, [0], colors=colour, linestyles=dashes, linewidths=width)


def _arrow(axes: Axes, tail: Array, tip: Array, name: str, colour: str, away: Array) -> None:
    """Its name stands beside its middle, on the side that faces away from a point."""
    shaft = {"arrowstyle": "-|>", "color": colour, "lw": 1.6, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(tip), tuple(tail), arrowprops=shaft)
    side = (tip - tail)[::-1] * [1, -1] / (np.hypot(*(tip - tail)) or 1)
    side *= -1 if side @ (away - tail) > 0 else 1
    look: dict[str, Any] = {"color": colour, "weight": "bold", "textcoords": "offset points"}
    look |= {
        "ha": "center",
        "va": "center",
        "path_effects": [withStroke(linewidth=2.5, foreground="w")],
    }
    axes.annotate(name, tuple((tail + tip) / 2), tuple(side * [6 + 3 * len(name), 9]), **look)
