"""Learning rates that are too small, right and too large."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.report.figures import naming
from logitlab.report.figures.gaps import GAP, cost_for, draw_gaps, has_gaps
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import DASHES, GUIDE, cycled, mark
from logitlab.report.figures.race import Curve, band_fact, band_note, cost_title
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.costs import costs_along
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.thinning import spaced
from logitlab.verify.stopping_short import cause_of

_KEY = "learning_rate"
_MOST_RATES, _MOST_MODELS = 6, 3
_FIRST_STEPS = 40  # with more, an oscillation would blur into a band
_FATES = {"overshot": "too large", "diverged": "diverges"}


def learning_rates(study: Study, sheet: Sheet) -> str | None:
    lines = [rates for rates in study.lines_along(_KEY) if any(map(has_gaps, rates))]
    if not (lines := [spaced(rates, _MOST_RATES) for rates in lines[:_MOST_MODELS]]):
        return None
    every = [variant for rates in lines for variant in rates]
    cost, remark = cost_for(every, sheet.look.cost)
    columns = 1 if sheet.is_narrow and len(lines) == 1 else 2
    panels = sheet.panels(2 * len(lines), [cost_title(cost, every)], columns=columns)
    for left, right, rates in zip(panels[::2], panels[1::2], lines, strict=True):
        looks = {variant: _look(variant, rates, every) for variant in rates}
        _first_steps(left, cost, looks)
        draw_gaps(right, sheet, cost, looks)
        left.set_ylabel("Objective")
        right.set_ylabel(GAP)
        name = rates[0].name_without(_KEY)
        sheet.title(left, name * (len(lines) > 1), "The first steps")
        sheet.title(right, name * (len(lines) > 1), "The whole run")
    sheet.state(name * (len(lines) == 1), band_fact(every))
    return (
        f"Up to {_MOST_RATES} learning rates of each model: the objective at first, then its gap "
        "to the optimum on log axes. Too small a rate crawls; too large a one oscillates or "
        "diverges. Other swept keys are held at the best-scoring setting."
        f"{band_note(every)}{remark}"
    )


def _first_steps(axes: Axes, cost: str, looks: dict[Variant, dict[str, Any]]) -> None:
    """On linear axes, where a rate that crawls and one that oscillates look nothing alike."""
    curves = {x: Curve.of(x, cost, lambda fit: fit.brief.trace.objective) for x in looks}
    if not (curves := {variant: curve for variant, curve in curves.items() if len(curve) > 1}):
        return
    end = max(_early_cost(variant, cost) for variant in curves)
    for variant, curve in curves.items():
        curve.draw(axes, **looks[variant])
    optima = [fit.check.overall.optimum for variant in curves for fit in variant.fits]
    start = max(curve.middle[0] for curve in curves.values())
    low = min(curve.low.min() for curve in curves.values())
    if np.isfinite(optima).any():
        axes.axhline(optimum := np.nanmedian(optima), label="optimum", **GUIDE)
        low = min(low, optimum)
    early = max(curve.middle[curve.x <= end].max() for curve in curves.values())
    # One that diverges leaves by the top.
    reach = (early - low if early - low < 4 * (start - low) else 1.5 * (start - low)) or 1
    axes.set(xlim=(-0.02 * end, end), ylim=(low - 0.05 * reach, low + 1.05 * reach))
    axes.grid(True)


def _early_cost(variant: Variant, cost: str) -> float:
    """What its first steps have cost."""
    is_early = np.array(variant.first.brief.trace.iteration) <= _FIRST_STEPS
    return np.nanmax(costs_along(variant.first, cost), where=is_early, initial=0) or 1


def _look(variant: Variant, rates: list[Variant], every: list[Variant]) -> dict[str, Any]:
    place, labels = every.index(variant), variant.first.labels
    name = short(variant.name) if rates != every else labels.setting(_KEY, variant.text(_KEY))
    look = {"color": mark(variant, every)["color"], "linestyle": cycled(DASHES, place // 3)}
    return look | {
        "label": f"{name}: {_fate(variant, rates[rates.index(variant) + 1 :])}",
        "linewidth": 1.2,
    }


def _fate(variant: Variant, larger: list[Variant]) -> str:
    """A rate that falls short is too small only if a larger one does better."""
    if set(variant.verdicts) == {"not_converged"}:
        briefs = (fit.brief for fit in variant.fits)
        fates = {_FATES.get(cause_of(x.stop_reason, x.trace, x.settings)) for x in briefs}
        ends = [x.first.brief.trace.objective[-1] for x in (variant, *larger)]
        if fates == {None} and min(ends) < ends[0]:
            return "too small"
        if len(fates) == 1 and (fate := fates.pop()):
            return fate
    return "converges" if variant.is_sound else naming.verdict(variant).replace("\n", ", ")
