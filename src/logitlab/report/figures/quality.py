"""How well the models predict."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from logitlab.arrays import Array
from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.figures.look import GUIDE, label_at_right, line, mark, name_rows, nested, short
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.wording import parts_of

_MOST_ROWS, _MOST_CLASSES = 24, 20


def scores(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.target == "labels", _MOST_ROWS, all_splits=True)
    if not shown:
        return None
    _, bars = _dots(sheet, shown, {"precision": "Precision", "recall": "Recall"})
    for axes in () if bars else sheet.figure.axes:  # a close-up would inflate small differences
        axes.set_xlim(min(axes.get_xlim()[0], 0.5), 1.02)
    sheet.state(study.positive or "mean over the classes")
    what = "those of the positive label" if study.positive else "averaged over the classes"
    return f"Both are {what}, with each model's verdict on the right.{bars}{note}"


def errors(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.target == "amounts", _MOST_ROWS, True)
    if not shown:
        return None
    axes, bars = _dots(sheet, shown, {"rmse": f"RMSE of {short(study.about.target)}"})
    baseline = shown[0].baseline("rmse")
    axes.axvline(baseline, label="baseline: the training mean", **GUIDE)
    if axes.dataLim.x1 > (edge := 3 * baseline) > 0:  # a fit that diverged would hide the rest
        axes.set_xlim(0, edge)
        for row, variant in enumerate(shown):
            if (error := variant.mean("rmse")) > edge:
                colour = mark(variant)["color"]
                axes.text(
                    edge,
                    row,
                    f"{error:.2g} →",
                    color=colour,
                    ha="right",
                    va="center",
                    backgroundcolor="w",
                )
    return f"Root mean squared error, with each model's verdict on the right.{bars}{note}"


def _dots(sheet: Sheet, shown: list[Variant], metrics: dict[str, str]) -> tuple[Axes, str]:
    """A panel per metric and a row per variant. Returns the last panel, and what bars mean."""
    panels = sheet.panels(len(metrics), sharey=True)
    sheet.fit_rows(len(shown))
    sheet.state(parts_of(shown))
    for axes, (metric, title) in zip(panels, metrics.items(), strict=True):
        for row, variant in enumerate(shown):
            axes.plot(_interval(variant, metric), [row, row], color=mark(variant)["color"])
            axes.plot(variant.mean(metric), row, **mark(variant))
            if axes is panels[-1]:
                verdict = variant.verdict.replace(", ", ",\n", 1)
                label_at_right(axes, row, verdict, "#555555" if variant.is_sound else "#B3261E")
        axes.set_xlabel(title)
        axes.locator_params(axis="x", nbins=3)
        name_rows(axes, [variant.label for variant in shown])
    if (splits := len(shown[0].fits)) > 1:
        return axes, f" Points are means over {splits} splits, and bars ± one standard deviation."
    has_bars = any(np.isfinite(_interval(variant, metric)).all() for variant in shown)
    return axes, " Bars are 95% intervals." * has_bars


def _interval(variant: Variant, metric: str) -> list[float]:
    if len(variant.fits) > 1:
        mean, sd = variant.mean_and_sd(metric)
        return [mean - sd, mean + sd]
    score = variant.first.judged.of(metric)
    return [end if np.isfinite(end) else np.nan for end in (score.low, score.high)]


def confusion(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.target == "labels", 6)
    if not shown:
        return None
    classes = study.about.classes
    if len(classes) > _MOST_CLASSES:
        note += f" Of {len(classes):,} classes, the {_MOST_CLASSES} most frequent are shown."
        sizes = Counter({one.label: one.support for one in shown[0].first.judged.per_class})
        classes = sorted(dict(sizes.most_common(_MOST_CLASSES)), key=classes.index)
    alike = grouped(shown, lambda variant: _counts(variant, classes).tobytes()).values()
    grid: dict[str, Any] = {"columns": 2, "aspect": 0.85} if len(classes) > 5 else {"aspect": 0.5}
    panels = sheet.panels(len(alike), ("Predicted", "Actual"), **grid)
    for axes, variants in zip(panels, alike, strict=True):
        _matrix(axes, _counts(variants[0], classes), mark(variants[0])["color"])
        sheet.name_ticks(axes.xaxis, classes, most=_MOST_CLASSES, share=0.55)
        sheet.name_ticks(axes.yaxis, classes, most=_MOST_CLASSES)
        sheet.title(axes, listing(variant.label for variant in variants))
    sheet.state(parts_of(shown), study.positive)
    return (
        "Rows counted by actual and predicted label, and shaded by their share of the actual "
        f"label. Models with the same counts share a panel.{note}"
    )


def _counts(variant: Variant, classes: list[str]) -> Array:
    cells = {(cell.actual, cell.predicted): cell.count for cell in variant.first.judged.confusion}
    return np.array([[cells.get((actual, said), 0) for said in classes] for actual in classes])


def _matrix(axes: Axes, counts: Array, colour: str) -> None:
    side, shares = len(counts), np.nan_to_num(counts / counts.sum(axis=1, keepdims=True))
    shades = LinearSegmentedColormap.from_list("", ["white", colour])
    # The scale runs past 1, so that black digits stay legible on the darkest cell.
    axes.pcolormesh(
        range(side), range(side), shares, cmap=shades, vmin=0, vmax=1.7, ec="#DDDDDD", lw=0.4
    )
    size = "medium" if side <= 3 else "x-small" if side * counts.max() < 1e4 else "xx-small"
    for row, column in np.argwhere(counts >= 0 if side <= 5 else counts) if side <= 12 else ():
        text = f"{round(counts[row, column], 1):.12g}"
        axes.text(column, row, text, ha="center", va="center", size=size, in_layout=False)
    axes.set(ylim=(side - 0.5, -0.5), box_aspect=1, frame_on=False)
    axes.tick_params(length=0)


def roc(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: study.positive and v.values("auc"))
    if not shown:
        return None
    axes = _unit_square(study, sheet, shown, "False positive rate", "True positive rate (recall)")
    for variant in shown:
        curve = variant.first.judged.curve
        label = f"{short(variant.label, 48)} (AUC {variant.first.judged.of('auc').value:.3f})"
        axes.plot(
            [0, *curve.false_positive_rate], [0, *curve.recall], **line(variant, shown, label=label)
        )
    axes.plot([0, 1], [0, 1], label="chance", **GUIDE)
    return f"Positives found against false alarms, as the threshold falls.{note}"


def precision_recall(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: study.positive and v.values("auc"))
    if not shown:
        return None
    axes = _unit_square(study, sheet, shown, "Recall", "Precision")
    for variant in shown:
        curve = variant.first.judged.curve
        axes.plot(curve.recall, curve.precision, **line(variant, shown))
    for share in curve.precision[-1:]:  # at the lowest threshold every row is called positive
        axes.axhline(share, label="chance", **GUIDE)
    return f"Precision against recall as the threshold falls.{note}"


def calibration(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: study.positive and v.values("log_loss"))
    if not shown:
        return None
    axes = _unit_square(study, sheet, shown, "Predicted probability", "Observed share of positives")
    for variant in shown:
        bands = [(b.predicted, b.observed, b.low, b.high) for b in variant.first.judged.calibration]
        x, y, low, high = np.reshape(bands, (-1, 4)).T
        axes.vlines(x, low, high, color=mark(variant)["color"], linewidth=0.7, alpha=0.6)
        axes.plot(x, y, color=mark(variant)["color"], linewidth=0.9)
        axes.plot(x, y, **nested(variant, shown))
    axes.plot([0, 1], [0, 1], label="perfect calibration", **GUIDE)
    bars = " Bars are 95% intervals." * bool(np.isfinite(low).any())
    return f"Rows in ten bins of predicted probability.{bars}{note}"


def _unit_square(study: Study, sheet: Sheet, shown: list[Variant], x: str, y: str) -> Axes:
    sheet.state(parts_of(shown), study.positive)
    axes = sheet.panel(x, y, square=True)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return axes
