"""How the solvers approach the optimum."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.config.grid import PENALTIES
from logitlab.core.trace import Trace
from logitlab.report.figures.look import line, log_scale, shade
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, split_note
from logitlab.report.thinning import spaced

_PASSES, _GAP = "Passes over the training rows", "Objective − optimum"
_ROUNDING = 1e-16  # of the objective at the start
_MOST_RATES, _MOST_PANELS = 6, 3


def convergence(study: Study, sheet: Sheet) -> str | None:
    return _gaps(study, sheet, lambda trace: trace.passes, _PASSES)


def convergence_time(study: Study, sheet: Sheet) -> str | None:
    return _gaps(study, sheet, lambda trace: trace.seconds, "Seconds")


def _gaps(
    study: Study, sheet: Sheet, cost: Callable[[Trace], list[float]], title: str
) -> str | None:
    shown, note = study.choose(lambda v: np.isfinite(_gap(v)).sum() > 1)
    if not shown:
        return None
    axes = sheet.panel(title, _GAP)
    for variant in shown:
        axes.plot(cost(variant.first.brief.trace), _gap(variant), **line(variant, shown))
    _gap_axes(axes, shown)
    if any(map(_is_on_a_path, shown)):
        note = f" On a path of penalties a fit starts from its neighbour's optimum.{note}"
    return (
        "How far each fit's objective is above its optimum, as statsmodels finds it. A gap lost "
        f"in rounding is drawn at 10⁻¹⁶ of the objective. Fits with no optimum are left out.{note}"
    )


def _is_on_a_path(variant: Variant) -> bool:
    settings, listed = variant.first.brief.settings, variant.first.listed
    return settings.shares_starts and any(listed.swept.get(key) for key in PENALTIES)


def learning_rates(study: Study, sheet: Sheet) -> str | None:
    lines = study.lines_along("learning_rate")[:_MOST_PANELS]
    lines = [spaced(rates, _MOST_RATES) for rates in lines if np.isfinite(_gap(rates[0])).any()]
    if not lines:
        return None
    panels = sheet.panels(len(lines), (_PASSES, _GAP), 0.38, columns=1)
    for axes, rates in zip(panels, lines, strict=True):
        for variant in rates:
            label = f"{variant.text('learning_rate')}: {variant.first.verdict}"
            look = line(variant, rates, label=label, marker="", color=shade(variant, rates))
            axes.plot(variant.first.brief.trace.passes, _gap(variant), **look)
        _gap_axes(axes, rates)
        axes.legend(title="learning_rate", loc=(1.02, 0), alignment="left")
        sheet.title(axes, rates[0].label_without("learning_rate"))
    return (
        f"The gap to the optimum for up to {_MOST_RATES} learning rates of each model, darker for "
        "larger ones. Too small a rate crawls; too large a one oscillates or diverges. Other swept "
        f"keys are held at the best-scoring setting.{split_note(lines[0])}"
    )


def _gap(variant: Variant) -> Array:
    gap, objective = variant.first.gaps, variant.first.brief.trace.objective
    return np.maximum(gap, _ROUNDING * (np.abs(objective[:1]).sum() or 1))


def _gap_axes(axes: Axes, shown: list[Variant]) -> None:
    """Log axes. A fit that diverges leaves by the top."""
    log_scale(axes, "xy")
    ceiling = 1e3 * np.nanmax([_gap(variant)[0] for variant in shown])
    lowest = np.nanmin([_gap(variant).min() for variant in shown])
    if axes.dataLim.y1 > ceiling:
        axes.set_ylim(lowest / 3, ceiling)
    axes.grid(True)


def mistakes(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.first.mistakes[1:])
    if not shown:
        return None
    axes = sheet.panel("Epoch", "Training rows misclassified")
    for variant in shown:
        epochs, counts = variant.first.brief.trace.iteration[1:], variant.first.mistakes[1:]
        every = shown.index(variant) % len(epochs), 1 + len(epochs) // 12
        axes.plot(epochs, counts, **line(variant, shown, markevery=every, lw=0.9, clip_on=False))
        if len(shown) == 1:
            fewest = np.minimum.accumulate(counts)
            axes.step(epochs, fewest, "k:", where="post", label="fewest at an epoch's end so far")
    axes.set_ylim(0, 1.08 * axes.dataLim.y1 + 0.5)
    axes.locator_params(integer=True)
    return (
        "Training mistakes of the weights at the end of each epoch; for one-vs-rest, summed over "
        f"the classes. They reach zero only if a line separates the rows.{note}"
    )
