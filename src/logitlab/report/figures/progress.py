"""How the solvers approach the optimum."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.config.grid import PENALTIES
from logitlab.errors import listing
from logitlab.report.figures import naming
from logitlab.report.figures.look import DASHES, MODEL_COLOURS, cycled, line, log_scale
from logitlab.report.figures.race import Curve, band_fact, band_note, cost_title
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.thinning import spaced

_GAP = "Objective − optimum"
_ROUNDING = 1e-16  # of the objective at the start
_MOST_RATES, _MOST_PANELS = 6, 3
_UNCOUNTED = " The passes of {} are not known, as it reads the rows itself."


def convergence(study: Study, sheet: Sheet) -> str | None:
    return _gaps(study, sheet, sheet.look.cost)


def convergence_time(study: Study, sheet: Sheet) -> str | None:
    return _gaps(study, sheet, sheet.look.cost or "seconds")


def _gaps(study: Study, sheet: Sheet, wanted: str | None) -> str | None:
    shown, note = study.choose(_has_gaps, len(MODEL_COLOURS), all_splits=True)
    if not shown:
        return None
    cost, remark = _cost(shown, wanted)
    axes = sheet.panel(cost_title(cost, shown), _GAP)
    if not _draw_gaps(axes, sheet, cost, {variant: line(variant, shown) for variant in shown}):
        return None
    sheet.state(band_fact(shown))
    if any(map(_is_on_a_path, shown)):
        note = f" On a path of penalties a fit starts from its neighbour's optimum.{note}"
    return (
        "How far each fit's objective is above its optimum, as statsmodels finds it. A gap lost "
        "in rounding is drawn at 10⁻¹⁶ of the objective. Fits with no optimum are left out."
        f"{band_note(shown)}{remark}{note}"
    )


def _cost(shown: list[Variant], wanted: str | None) -> tuple[str, str]:
    """By default passes, unless some solver's are not known. With a sentence on that."""
    unseen = [v.name for v in shown if np.isnan(v.first.brief.trace.passes).any()]
    cost = wanted or ("iterations" if unseen else "passes")
    is_news = bool(unseen) and wanted in (None, "passes")
    return cost, _UNCOUNTED.format(listing(unseen)) * is_news


def _has_gaps(variant: Variant) -> bool:
    return any(np.isfinite(_gap(fit)).sum() > 1 for fit in variant.fits)


def _is_on_a_path(variant: Variant) -> bool:
    settings, listed = variant.first.brief.settings, variant.first.listed
    return settings.shares_starts and any(listed.swept.get(key) for key in PENALTIES)


def learning_rates(study: Study, sheet: Sheet) -> str | None:
    lines = [rates for rates in study.lines_along("learning_rate") if any(map(_has_gaps, rates))]
    if not (lines := [spaced(rates, _MOST_RATES) for rates in lines[:_MOST_PANELS]]):
        return None
    every = [variant for rates in lines for variant in rates]
    cost, remark = _cost(every, sheet.look.cost)
    panels = sheet.panels(len(lines), (cost_title(cost, every), _GAP), 0.38, columns=1)
    for axes, rates in zip(panels, lines, strict=True):
        looks = {variant: _look_of_rate(variant, rates) for variant in rates}
        _draw_gaps(axes, sheet, cost, looks)
        place: dict[str, Any] = {"loc": (1.02, 0)}
        if sheet.is_narrow:
            place = {"loc": "upper center", "bbox_to_anchor": (0.45, -0.3), "ncols": 2}
        axes.legend(title=naming.title(study, "learning_rate"), alignment="left", **place)
        sheet.title(axes, rates[0].name_without("learning_rate"))
    sheet.state(band_fact(every))
    return (
        f"The gap to the optimum for up to {_MOST_RATES} learning rates of each model. Too small a "
        "rate crawls; too large a one oscillates or diverges. Other swept keys are held at the "
        f"best-scoring setting.{band_note(every)}{remark}"
    )


def _look_of_rate(variant: Variant, rates: list[Variant]) -> dict[str, Any]:
    """A colour of its own, and a word on how it fared."""
    gap, place = _gap(variant.first), rates.index(variant)
    fate = naming.verdict(variant).replace("\n", ", ")
    if not any(fit.has_arrived for fit in variant.fits) and np.isfinite(gap).sum() > 1:
        rises = np.mean(np.diff(gap) > 0) > 0.2 or gap[-1] > gap[0]
        fate = "oscillates" if rises else "too slow"
        fate = "diverges" if variant.first.brief.stop_reason == "diverged" else fate
    look = {"color": cycled(MODEL_COLOURS, place), "linestyle": cycled(DASHES, place)}
    return look | {"label": f"{variant.text('learning_rate')}: {fate}"}


def _gap(fit: Result) -> Array:
    objective = fit.brief.trace.objective
    return np.maximum(fit.gaps, _ROUNDING * (np.abs(objective[:1]).sum() or 1))


def _draw_gaps(axes: Axes, sheet: Sheet, cost: str, looks: dict[Variant, dict[str, Any]]) -> bool:
    """On log axes, where a fit that diverges leaves by the top. False if there is no curve."""
    curves = {variant: Curve.of(variant, cost, _gap, is_log=True) for variant in looks}
    starts = [curve.middle[0] for curve in curves.values() if curve]
    is_linear = sheet.look.x.scale == "linear"
    curves = {variant: x if is_linear else x.without_start() for variant, x in curves.items()}
    if not (curves := {variant: curve for variant, curve in curves.items() if curve}):
        return False
    for variant, curve in curves.items():
        curve.draw(axes, **looks[variant])
    log_scale(axes, "y" if is_linear else "xy")
    ceiling = max(starts) * (2 if sheet.look.y.scale == "linear" else 1e3)
    if axes.dataLim.y1 > ceiling:
        axes.set_ylim(min(*starts, *(curve.low.min() for curve in curves.values())) / 3, ceiling)
    axes.grid(True)
    return True


def mistakes(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.first.mistakes[1:], all_splits=True)
    if not shown:
        return None
    is_by_update = any(variant.first.brief.trace.is_by_update for variant in shown)
    cost = sheet.look.cost or ("updates" if is_by_update else "iterations")
    axes = sheet.panel(cost_title(cost, shown), "Training rows misclassified")
    for place, variant in enumerate(shown):
        # At the start every score is zero, and so counts as a mistake.
        curve = Curve.of(variant, cost, lambda fit: fit.mistakes).without_start()
        every = place % max(len(curve), 1), 1 + len(curve) // 12
        curve.draw(axes, **line(variant, shown, markevery=every, lw=0.9, clip_on=False))
    if len(shown) == 1:
        fewest = Curve.of(shown[0], cost, lambda fit: np.minimum.accumulate(fit.mistakes))
        fewest = fewest.without_start()
        axes.step(fewest.x, fewest.middle, "k:", where="post", label="fewest so far")
    axes.set_ylim(0, 1.08 * max(axes.dataLim.y1, 0) + 0.5)
    axes.locator_params(integer=cost != "seconds")
    sheet.state(band_fact(shown))
    when = "after each recorded update" if is_by_update else "at the end of each epoch"
    return (
        f"Training mistakes of the weights {when}; for one-vs-rest, summed over the classes. "
        f"They reach zero only if a line separates the rows.{band_note(shown)}{note}"
    )
