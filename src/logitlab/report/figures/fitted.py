"""What is fitted along a single feature."""

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.report.figures import naming, scatter
from logitlab.report.figures.lettering import short, wrapped
from logitlab.report.figures.look import GUIDE, OTHER_COLOURS, cycled, mark
from logitlab.report.figures.scatter import SHARED, features, plain_models, plane_of
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
lazy from logitlab.report.figures.plane import Plane

_MOST_ROWS = 1_000  # so that all are drawn
_INFLUENTIAL = 1.0  # Cook's distance


def fitted_curves(study: Study, sheet: Sheet) -> str | None:
    if len(names := features(study)) != 1:
        return None
    classes = study.about.classes
    shown, note = plain_models(study, lambda v: len(classes) < 3 or v.target == "labels")
    if not (groups := scatter.alike(shown)):
        return None
    names.append("Probability" if len(classes) > 2 else naming.target(study))
    panels = sheet.panels(len(groups), names, 0.75 if groups[1:] else 0.62, **SHARED)
    planes, curves = [plane_of(variants[0]) for variants in groups], []
    for axes, variants, plane in zip(panels, groups, planes, strict=True):
        scatter.points(study, axes, plane.points[0], _heights(plane), plane.y)
        scatter.name_levels(study, sheet, axes, plane)
        curves.append(_curves(axes, plane, mark(variants[0], shown)["color"]))
        sheet.title(axes, naming.together(variants), _outcome(variants[0], plane))
        _y_axis(study, sheet, axes, np.concatenate([_heights(x) for x in planes]), curves)
    what = "The fitted value"
    if classes:
        scatter.ring_mistakes(panels, planes, _heights)
        what = "The probability of each label" if len(classes) > 2 else "The fitted probability"
        what += " (for a perceptron its decision, and for least squares its fitted value)"
    if len(classes) == 2:
        note = f" The predicted label changes at the dashed line.{note}"
    return f"{what} along the one feature.{scatter.state_rows(study, sheet, plane)}{note}"


def _heights(plane: Plane) -> Array:
    """Of the points. More than two classes lie in rows below the curves."""
    return -0.06 - 0.05 * plane.y if len(plane.split.classes) > 2 else plane.y


def _curves(axes: Axes, plane: Plane, colour: str) -> Array:
    """Amounts are drawn only between the rows, as a flexible fit runs wild beyond them."""
    classes = plane.split.classes
    x = plane.span(0, 600, margin=0.05 * bool(classes))
    curves = plane.response(X := plane.design(x))
    if len(classes) > 2:
        for label, curve in zip(plane.model.classes, curves.T, strict=True):
            axes.plot(x, curve, color=cycled(OTHER_COLOURS, classes.index(label)))
    else:
        axes.plot(x, curves[:, 0], color=colour, linewidth=1.5, zorder=2 if classes else 3)
    if len(classes) == 2:
        for place in np.flatnonzero(np.diff(plane.leads(X).argmax(axis=1))):
            axes.axvline(x[place : place + 2].mean(), **GUIDE)
    return curves[:, 0]


def _y_axis(study: Study, sheet: Sheet, axes: Axes, y: Array, curves: list[Array]) -> None:
    """For amounts it holds every curve whole, but for one that has diverged."""
    if len(classes := study.about.classes) > 2:
        axes.set_yticks([0, 0.5, 1])
    elif classes:
        names = (
            wrapped(short(study.class_name(x), 40), 0.2 * sheet.width, "small") for x in classes
        )
        sheet.name(axes.yaxis, [0, 0.5, 1], [next(names), "½", next(names)])
        axes.set_ylim(-0.15, 1.15)
        axes.grid(True, axis="y")
    else:
        reach = 3 * (np.ptp(y) or 1)
        every = np.concatenate([y, *(x for x in curves if np.abs(x - y.mean()).max() < reach)])
        margin = 0.06 * (np.ptp(every) or 1)
        axes.set_ylim(every.min() - margin, every.max() + margin)


def _outcome(variant: Variant, plane: Plane) -> str:
    if plane.split.classes:
        return scatter.wrong(plane.is_wrong)
    part = "training" if variant.part == "train" else "test"
    return f"{part} RMSE {variant.first.judged.of('rmse').value:.3g}"


def far_point(study: Study, sheet: Sheet) -> str | None:
    if len(names := features(study)) != 1 or len(study.about.classes) > 2:
        return None
    shown, note = plain_models(study, _is_a_line, 1)
    if not shown or any((plane := plane_of(shown[0])).levels.values()):
        return None
    (x,), y = plane.points, plane.y
    far, distance, lines = _most_influential(plane)
    if not distance > _INFLUENTIAL:
        return None
    axes = sheet.panel(names[0], naming.target(study))
    axes.grid(False)
    scatter.points(study, axes, x, y, y)
    ends = plane.span(0, 2)
    looks = ("before", "#555555", "--"), ("after", mark(shown[0])["color"], "-")
    for (intercept, slope), (when, colour, dashes) in zip(lines, looks, strict=True):
        label = f"{when} the far point"
        if study.about.classes:
            is_wrong = (intercept + slope * x > 0.5) != y
            label += f": {scatter.wrong(np.delete(is_wrong, far) if dashes == '--' else is_wrong)}"
            axes.plot([(0.5 - intercept) / slope] * 2, [-0.15, 0.5], ":", color=colour, lw=1)
        axes.plot(ends, intercept + slope * ends, dashes, color=colour, linewidth=1.5, label=label)
    axes.plot(x[far], y[far], "ko", markersize=10, mfc="none", mew=0.8, label="the far point")
    axes.set_xlim(*ends)
    _y_axis(study, sheet, axes, y, [])
    sheet.state(shown[0].name)
    cuts = " A line predicts the label that it is nearer to, which changes at its dotted mark."
    return (
        "The least-squares line, and what it would be without the one row that moves it most "
        f"(Cook's distance {distance:.3g}).{cuts * bool(study.about.classes)}"
        f"{scatter.state_rows(study, sheet, plane)}{note}"
    )


def _is_a_line(variant: Variant) -> bool:
    fit, brief = variant.first, variant.first.brief
    is_small = len(fit.about.terms) == 1 and 3 < fit.about.account.rows_train <= _MOST_ROWS
    is_solved = variant.is_sound and brief.traits.is_plain and brief.settings.intercept
    return is_small and is_solved and brief.settings.is_least_squares


def _most_influential(plane: Plane) -> tuple[int, float, list[tuple[float, float]]]:
    """Its row and Cook's distance, and the intercept and slope without it and with it.

    Leaving row i out takes (XᵀWX)⁻¹·xᵢ·wᵢ·eᵢ / (1 − hᵢ) from the fit's coefficients, exactly.
    """
    (x,), y, weights = plane.points, plane.y, plane.split.train.weights
    shares = np.ones(len(x)) / len(x) if weights is None else weights / weights.sum()
    centred = x - (middle := shares @ x)
    level, ahead = plane.response(plane.design(middle + np.array([0, x.std()])))[:, 0]
    slope, variance = (ahead - level) / x.std(), shares @ centred**2
    errors, leverage = y - level - slope * centred, shares * (1 + centred**2 / variance)
    pulls = shares * errors / (1 - leverage)
    noise = max(shares @ errors**2, 1e-20 * y.var()) / (len(x) - 2)
    distances = pulls**2 * (1 + centred**2 / variance) / (2 * noise)
    far = int(np.where(leverage < 1 - 1e-9, distances, 0).argmax())
    lines = (level - pulls[far], slope - pulls[far] * centred[far] / variance), (level, slope)
    return far, distances[far], [(a - b * middle, b) for a, b in lines]
