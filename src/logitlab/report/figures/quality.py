"""How well the models predict."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.report.figures import naming
from logitlab.report.figures.lettering import short, wrapped
from logitlab.report.figures.look import GUIDE, label_at_right, mark, power_of_ten
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, over_repeats
from logitlab.report.wording import parts_of

_MOST_ROWS = 24
_ASIDE: dict[str, Any] = {"ha": "center", "va": "center", "size": "small", "color": "#555555"}


def scores(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.target == "labels", _MOST_ROWS, all_splits=True)
    if not shown:
        return None
    axes, bars = _dots(sheet, shown, {x: naming.title(study, x) for x in ("precision", "recall")})
    low, high = axes.get_xlim()
    if not bars or high < 0.5:  # a close-up would inflate small differences
        low, high = 0.5 if low >= 0.5 else -0.04, 1.04
    axes.set_xlim(low, high)
    sheet.state(study.positive or "mean over the classes")
    what = "those of the positive label" if study.positive else "averaged over the classes"
    return f"Both are {what}, with each model's verdict on the right.{bars}{note}"


def errors(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.target == "amounts", _MOST_ROWS, True)
    if not shown:
        return None
    title = f"{naming.title(study, 'rmse')} of {short(naming.target(study))}"
    axes, bars = _dots(sheet, shown, {"rmse": title})
    baseline = shown[0].baseline("rmse")
    axes.axvline(baseline, label="baseline: the training mean", **GUIDE)
    if axes.dataLim.x1 > (edge := 3 * baseline) > 0:  # a fit that diverged would hide the rest
        axes.set_xlim(0, edge)
        for row, variant in zip(axes.get_yticks(), shown, strict=True):
            if (error := variant.mean("rmse")) > edge:
                text = f"{power_of_ten(error) if error < np.inf else '∞'} →"
                colour = mark(variant)["color"]
                axes.text(edge, row, text, color=colour, size="small", ha="right", va="center")
    return f"Root mean squared error, with each model's verdict on the right.{bars}{note}"


def _dots(sheet: Sheet, shown: list[Variant], metrics: dict[str, str]) -> tuple[Axes, str]:
    """A panel per metric and a row per variant. Returns the last panel, and what bars mean."""
    panels = sheet.panels(len(metrics), sharex=True, sharey=True, columns=len(metrics))
    names = [wrapped(short(variant.name), 0.3 * sheet.width, "small") for variant in shown]
    verdicts = [naming.verdict(variant) for variant in shown]
    if sheet.is_narrow:
        verdicts = [text if "\n" in text else text.replace(" ", "\n") for text in verdicts]
    rows = sheet.name_rows(names, [1.1 * text.count("\n") + 1.8 for text in verdicts])
    sheet.state(parts_of(shown), over_repeats("mean ± SD of {}", shown))
    for axes, (metric, title) in zip(panels, metrics.items(), strict=True):
        for row, variant in zip(rows, shown, strict=True):
            axes.plot(_interval(variant, metric), [row, row], color=mark(variant)["color"])
            axes.plot(variant.mean(metric), row, **mark(variant))
            if not variant.values(metric):
                place = axes.get_yaxis_transform()
                axes.text(0.5, row, "undefined", transform=place, in_layout=False, **_ASIDE)
        axes.set_xlabel(title)
        axes.locator_params(axis="x", nbins=2 if sheet.is_narrow else 4, steps=[1, 2, 2.5, 5, 10])
    for row, variant, verdict in zip(rows, shown, verdicts, strict=True):
        label_at_right(axes, row, verdict, "#555555" if variant.is_sound else "#B3261E")
    if bars := over_repeats(" Points are means over {}, and bars ± one standard deviation.", shown):
        has_gaps = any(0 < len(v.values(x)) < len(v.fits) for v in shown for x in metrics)
        return axes, bars + " Splits on which a score is undefined are left out of it." * has_gaps
    has_bars = any(np.isfinite(_interval(variant, metric)).all() for variant in shown)
    return axes, " Bars are 95% intervals." * has_bars


def _interval(variant: Variant, metric: str) -> list[float]:
    if len(variant.fits) > 1:
        mean, sd = variant.mean_and_sd(metric)
        most = 1 if variant.target == "labels" else np.inf
        return np.clip([mean - sd, mean + sd], 0, most).tolist()
    score = variant.first.judged.of(metric)
    return [end if np.isfinite(end) else np.nan for end in (score.low, score.high)]
