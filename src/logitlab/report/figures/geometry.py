"""The models drawn over the rows, where there are only one or two features."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.report.figures import naming
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import GUIDE, MARKERS, OTHER_COLOURS, cycled, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.thinning import spaced

if TYPE_CHECKING:
    from logitlab.report.figures.plane import Plane

_MOST_PANELS, _MOST_CLASSES, _MOST_LEVELS = 9, 20, 12
_SHARED: dict[str, Any] = {"sharex": True, "sharey": True}


def boundaries(study: Study, sheet: Sheet) -> str | None:
    if len(names := _features(study)) != 2 or not study.about.classes:
        return None
    shown, note = _choose(study, lambda v: study.positive or v.target == "labels")
    if not shown:
        return None
    for axes, variant in zip(sheet.panels(len(shown), names, **_SHARED), shown, strict=True):
        _regions(axes, plane := _plane(variant), mark(variant)["color"])
        sheet.title(axes, variant.name, _outcome(variant, plane))
    return f"Each region is shaded as the label predicted there.{_rows(study, sheet, plane)}{note}"


def perceptron_steps(study: Study, sheet: Sheet) -> str | None:
    if len(names := _features(study)) != 2:
        return None
    shown, note = _choose(
        study, lambda v: v.first.mistakes and len(v.first.brief.trace.path) > 2, 1
    )
    if not shown:
        return None
    trace, final = shown[0].first.brief.trace, _plane(shown[0])
    steps = spaced(range(1, len(trace.path)), 6)  # at the start all weights are zero
    for axes, step in zip(sheet.panels(len(steps), names, **_SHARED), steps, strict=True):
        plane = final.with_coefficients(trace.path[step])
        _regions(axes, plane, mark(shown[0])["color"])
        sheet.title(axes, f"epoch {trace.iteration[step]}: {_wrong(plane)}")
    sheet.state(shown[0].name)
    return f"The boundary at the end of {len(steps)} epochs.{_rows(study, sheet, plane)}{note}"


def fitted_curves(study: Study, sheet: Sheet) -> str | None:
    if len(names := _features(study)) != 1:
        return None
    classes = study.about.classes
    shown, note = _choose(study, lambda v: len(classes) < 3 or v.target == "labels")
    if not shown:
        return None
    names.append("Probability" if len(classes) > 2 else study.about.target)
    for axes, variant in zip(sheet.panels(len(shown), names, **_SHARED), shown, strict=True):
        _curves(axes, plane := _plane(variant), mark(variant)["color"])
        sheet.title(axes, variant.name, _outcome(variant, plane))
    what = "The fitted value"
    if classes:
        what = "The probability of each label" if len(classes) > 2 else "The fitted probability"
        what += " (for a perceptron its decision, and for least squares its fitted value)"
    if len(classes) == 2:
        note = f" The predicted label changes at the dashed line.{note}"
    return f"{what} along the one feature.{_rows(study, sheet, plane)}{note}"


def _choose(
    study: Study, applies: Callable[[Variant], Any], most: int = _MOST_PANELS
) -> tuple[list[Variant], str]:
    """Among the models without a formula, whose terms are the features."""
    return study.choose(lambda v: v.first.about.formula is None and applies(v), most)


def _features(study: Study) -> list[str]:
    """Their names; none if labels or levels are too many, or an offset moves each row's curve."""
    if not (first := _choose(study, bool, len(study.variants))[0]):
        return []
    split = first[0].first.split
    contract = split.encoder.contract
    levels = max((len(rule.levels) for rule in contract.factors), default=0)
    is_plain = len(study.about.classes) <= _MOST_CLASSES and levels <= _MOST_LEVELS
    is_mixed = (contract.sparse_columns and contract.rules) or split.offsets
    return [*contract.sparse_columns, *contract.names] if is_plain and not is_mixed else []


def _plane(variant: Variant) -> "Plane":
    from logitlab.report.figures.plane import Plane  # loads numba, which most datasets spare

    return Plane.of(variant.first)


def _regions(axes: Axes, plane: "Plane", colour: str) -> None:
    side = 60 if plane.record.parameters.neighbourhood else 200
    x, y = np.meshgrid(plane.span(0, side), plane.span(1, side))
    leads = plane.leads(plane.design(x.ravel(), y.ravel())).T.reshape(-1, side, side)
    for k, lead in enumerate(leads):
        if lead.max() > 0:
            axes.contourf(x, y, lead, [0, np.inf], colors=cycled(OTHER_COLOURS, k), alpha=0.13)
        if lead.min() < 0 < lead.max():
            axes.contour(x, y, lead, [0], colors=colour, linewidths=1.3)
    _points(axes, plane, *plane.points)


def _curves(axes: Axes, plane: "Plane", colour: str) -> None:
    x, classes = plane.span(0, 600), plane.split.classes
    curves = plane.response(X := plane.design(x))
    if len(classes) > 2:
        for label, curve in zip(plane.model.classes, curves.T, strict=True):
            axes.plot(x, curve, color=cycled(OTHER_COLOURS, classes.index(label)))
        _points(axes, plane, plane.points[0], -0.06 - 0.05 * plane.y)
        axes.set_yticks([0, 0.5, 1])
        return
    _points(axes, plane, plane.points[0], plane.y)
    axes.plot(x, curves[:, 0], color=colour, linewidth=1.6)
    low, high = (0, 1) if classes else (plane.y.min(), plane.y.max())
    margin = 0.15 * (high - low or 1)
    axes.set_ylim(low - margin, high + margin)
    if classes:
        axes.set_yticks([0, 0.5, 1], [short(classes[0], 14), "½", short(classes[1], 14)])
        axes.grid(axis="y")
        for place in np.flatnonzero(np.diff(plane.leads(X).argmax(axis=1))):
            axes.axvline(x[place : place + 2].mean(), **GUIDE)


def _points(axes: Axes, plane: "Plane", x: Any, y: Any) -> None:
    dots: dict[str, Any] = {"linestyle": "", "markersize": 3.2 if len(x) <= 300 else 2, "mew": 0}
    plane.name_levels(axes)
    if not plane.split.classes:
        axes.plot(x, y, marker="o", color="#777777", alpha=0.7, **dots)
        return
    for k, label in enumerate(plane.split.classes):
        dots |= {"color": cycled(OTHER_COLOURS, k), "marker": cycled(MARKERS, k)}
        axes.plot(x[plane.y == k], y[plane.y == k], label=short(label), **dots)
    if 0 < (wrong := plane.is_wrong).sum() <= 15:  # more rings would hide the points
        axes.plot(x[wrong], y[wrong], "ko", ms=6.5, mfc="none", mew=0.6, label="misclassified")


def _wrong(plane: "Plane") -> str:
    return f"{plane.is_wrong.sum():,} of {len(plane.y):,} wrong"


def _outcome(variant: Variant, plane: "Plane") -> str:
    if plane.split.classes:
        return _wrong(plane)
    return f"{variant.part} RMSE {variant.first.judged.of('rmse').value:.3g}"


def _rows(study: Study, sheet: Sheet, plane: "Plane") -> str:
    """Say which rows the points are, in the heading and as a sentence."""
    drawn, count = len(plane.y), plane.split.account.rows_train
    rows = f"{drawn:,} of the {count:,} training rows" if drawn < count else "the training rows"
    sheet.state(rows.removeprefix("the "), naming.positive(study))
    return f" Points are {rows}."
