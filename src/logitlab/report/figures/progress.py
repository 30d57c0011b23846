"""How the solvers approach the optimum."""

import numpy as np

from logitlab.report.figures.gaps import GAP, cost_for, draw_gaps, has_gaps
from logitlab.report.figures.look import MODEL_COLOURS, line
from logitlab.report.figures.race import Curve, band_fact, band_note, cost_title
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study


def convergence(study: Study, sheet: Sheet) -> str | None:
    return _gaps(study, sheet, sheet.look.cost)


def convergence_time(study: Study, sheet: Sheet) -> str | None:
    return _gaps(study, sheet, sheet.look.cost or "seconds")


def _gaps(study: Study, sheet: Sheet, wanted: str | None) -> str | None:
    shown, note = study.choose(has_gaps, len(MODEL_COLOURS), all_splits=True)
    if not shown:
        return None
    cost, remark = cost_for(shown, wanted)
    axes = sheet.panel(cost_title(cost, shown), GAP)
    if not draw_gaps(axes, sheet, cost, {variant: line(variant, shown) for variant in shown}):
        return None
    sheet.state(band_fact(shown))
    if any(variant.first.brief.trace.head_start for variant in shown):
        note = f" A fit that starts from a neighbour's or a sample's optimum pays for that.{note}"
    return (
        "How far each fit's objective is above its optimum, as statsmodels finds it. A gap lost "
        "in rounding is drawn at 10⁻¹⁶ of the objective. Fits with no optimum are left out."
        f"{band_note(shown)}{remark}{note}"
    )


def mistakes(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.first.mistakes[1:], all_splits=True)
    if not shown:
        return None
    is_by_update = any(variant.first.brief.trace.is_by_update for variant in shown)
    cost = sheet.look.cost or ("updates" if is_by_update else "iterations")
    axes = sheet.panel(cost_title(cost, shown), "Training rows misclassified")
    pocketed = [variant for variant in shown if variant.first.brief.settings.pocket]
    for place, variant in enumerate(shown):
        # At the start every score is zero, and so counts as a mistake.
        curve = Curve.of(variant, cost, lambda fit: fit.mistakes).without_start()
        every = place % max(len(curve), 1), 1 + len(curve) // 12
        look = line(variant, shown, markevery=every, lw=0.9, clip_on=False)
        curve.draw(axes, **look)
        if variant in pocketed:
            fewest = Curve.of(variant, cost, lambda fit: np.minimum.accumulate(fit.mistakes))
            fewest, colour = fewest.without_start(), look["color"] if shown[1:] else "black"
            axes.step(fewest.x, fewest.middle, ":", color=colour, where="post")
    if pocketed:
        axes.plot([], [], "k:", label="fewest so far")
    axes.set_ylim(0, 1.08 * max(axes.dataLim.y1, 0) + 0.5)
    axes.locator_params(integer=cost != "seconds")
    sheet.state(band_fact(shown))
    when = "after each recorded update" if is_by_update else "at the end of each epoch"
    if pocketed:
        note = f" The pocket may keep better weights from between these points.{note}"
    return (
        f"Training mistakes of the weights {when}; for one-vs-rest, summed over the classes. "
        f"They reach zero only if a line separates the rows.{band_note(shown)}{note}"
    )
