"""The solvers' steps on the contours of the loss, for models of two coefficients or two slopes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.report.figures import naming
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import log_scale, mark
from logitlab.report.figures.scatter import SHARED
from logitlab.report.figures.sheet import Sheet
from logitlab.report.figures.walks import Contours, names_of, path_of, walks
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant

_MOST_MARKED = 200  # steps; more markers would merge into a band


def descent_paths(study: Study, sheet: Sheet) -> str | None:
    shown, note = walks(study, 2, _is_textbook, 9)
    if not shown:
        return None
    contours, panels = Contours.under(shown), sheet.panels(len(shown), names_of(shown[0]), **SHARED)
    for axes, variant in zip(panels, shown, strict=True):
        contours.draw(axes, [path_of(variant)[0]])
        _path(axes, variant, shown)
        verdict = study.labels.word(variant.first.verdict)
        sheet.title(axes, variant.name, f"{naming.steps_of(variant)}, {verdict}")
    sheet.state("contours of the training loss", study.positive)
    return f"Each solver's coefficients, step by step. The optimum is statsmodels'.{note}"


def sgd_path(study: Study, sheet: Sheet) -> str | None:
    every, note = walks(study, 2, _is_textbook, 9)
    if not (by_row := [variant for variant in every if variant.first.brief.trace.is_by_update]):
        return None
    # For contrast: the fit on all rows at once that takes the most steps to arrive.
    whole = [x for x in every if x.is_sound and not x.first.brief.settings.is_by_row]
    shown = [by_row[0], *sorted(whole, key=lambda x: x.first.brief.iterations)[-1:]]
    names = names_of(shown[0])
    axes = sheet.panel(names[0], names[1])
    for variant in shown:
        _path(axes, variant, shown, label=f"{short(variant.name)}: {naming.steps_of(variant)}")
    Contours.under(shown).draw(axes, [path_of(variant)[0] for variant in shown])
    sheet.state("contours of the training loss", study.positive)
    return (
        "The coefficients after every update of SGD. Each follows the gradient of a row or a "
        "batch, so the path leads downhill only on average, and at a constant rate never rests."
        + " Beside it is a solver that takes all rows for each step." * (len(shown) > 1)
        + note
    )


def lms(study: Study, sheet: Sheet) -> str | None:
    def applies(variant: Variant) -> bool:
        settings = variant.first.brief.settings
        return settings.is_least_squares and settings.intercept

    shown, note = walks(study, 3, applies, 4)
    if len(shown) < 2 or all(map(_is_direct, shown)):
        return None
    left, right = sheet.panels(2, aspect=0.8)
    for variant in shown:
        trace, path, look = variant.first.brief.trace, path_of(variant), mark(variant, shown)
        label = f"{short(variant.name)}: {naming.equation(variant, path[-1])}"
        errors = 2 * np.array(trace.objective)  # the loss is half the squared error
        if _is_direct(variant):
            left.plot(
                *path[-1, 1:], **look, ms=9, mfc="none", mew=1.4, ls="", label=label, zorder=4
            )
            right.axhline(errors[-1], color=look["color"], linestyle="--")
        else:
            _path(left, variant, shown, label=label)
            right.plot(trace.passes[1:], errors[1:], **_look(variant, shown))
    Contours.under(shown).draw(left, [path_of(variant)[0] for variant in shown])
    left.set(xlabel=names_of(shown[0])[1], ylabel=names_of(shown[0])[2])
    right.set(xlabel="Passes over the training rows", ylabel="Mean squared error")
    log_scale(right, "xy")
    if right.dataLim.y1 > (ceiling := 4 * max(x.first.brief.trace.objective[0] for x in shown)):
        right.set_ylim(0.8 * right.dataLim.y0 or None, ceiling)
    right.grid()
    sheet.state("least squares on the training rows")
    return (
        "Routes to one least-squares fit. First the two slopes, on the contours of the error with "
        "the intercept at its best; then the error itself. A direct solver needs no steps, and is "
        f"an open marker and a dashed line. The legend has each fitted equation.{note}"
    )


def _is_textbook(variant: Variant) -> bool:
    return variant.first.brief.traits.is_textbook


def _is_direct(variant: Variant) -> bool:
    return variant.is_sound and len(variant.first.brief.trace.path) <= 2


def _look(variant: Variant, among: list[Variant]) -> dict[str, Any]:
    """A long path is a thin line, below the others."""
    if len(variant.first.brief.trace.path) > _MOST_MARKED:
        return mark(variant, among) | {"markersize": 0, "linewidth": 0.7, "zorder": 2.1}
    return mark(variant, among) | {"markersize": 2.8, "linewidth": 0.9, "zorder": 2.2}


def _path(axes: Axes, variant: Variant, among: list[Variant], **more: Any) -> None:
    axes.plot(*path_of(variant)[:, -2:].T, **_look(variant, among), **more)
