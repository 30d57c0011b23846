"""The gap between a fit's objective and its optimum, as curves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.errors import listing
from logitlab.report.figures.look import log_scale
from logitlab.report.figures.race import Curve, from_zero
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.result import Result
from logitlab.report.store.variant import Variant

GAP = "Objective − optimum"
_ROUNDING = 1e-16  # of the objective at the start
_UNCOUNTED = " The passes of {} are not known, as it reads the rows itself."


def cost_for(shown: list[Variant], wanted: str | None) -> tuple[str, str]:
    """By default passes, unless some solver's are not known. With a sentence on that."""
    unseen = [v.name for v in shown if np.isnan(v.first.brief.trace.passes).any()]
    cost = wanted or ("iterations" if unseen else "passes")
    is_news = bool(unseen) and wanted in (None, "passes")
    return cost, _UNCOUNTED.format(listing(unseen)) * is_news


def has_gaps(variant: Variant) -> bool:
    return any(np.isfinite(_gap(fit)).sum() > 1 for fit in variant.fits)


def _gap(fit: Result) -> Array:
    objective = fit.brief.trace.objective
    return np.maximum(fit.gaps, _ROUNDING * (np.abs(objective[:1]).sum() or 1))


def draw_gaps(axes: Axes, sheet: Sheet, cost: str, looks: dict[Variant, dict[str, Any]]) -> bool:
    """On log axes, where a fit that diverges leaves by the top. False if there is no curve."""
    curves = {variant: Curve.of(variant, cost, _gap, is_log=True) for variant in looks}
    starts = [curve.middle[0] for curve in curves.values() if curve]
    is_log = sheet.look.x.scale == "log"
    moved = ((variant, curve) for variant, curve in curves.items() if curve.without_start())
    if not (curves := {variant: x.without_start() if is_log else x for variant, x in moved}):
        return False
    log_scale(axes, "xy" if is_log else "y")
    if sheet.look.x.scale is None:
        from_zero(axes, curves.values())
    if axes.get_xscale() == "linear":
        axes.locator_params(axis="x", integer=cost in ("iterations", "updates"))
    for variant, curve in curves.items():
        curve.draw(axes, **looks[variant])
    ceiling = max(starts) * (2 if sheet.look.y.scale == "linear" else 1e3)
    if axes.dataLim.y1 > ceiling:
        axes.set_ylim(min(*starts, *(curve.low.min() for curve in curves.values())) / 3, ceiling)
    axes.grid(True)
    return True
