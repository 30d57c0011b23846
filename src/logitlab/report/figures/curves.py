"""How well the probabilities of two labels rank the rows, and whether they come true."""

import numpy as np
from matplotlib.axes import Axes

from logitlab.report.figures import naming
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import GUIDE, line, mark, nested
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.wording import parts_of

_MOST_WITH_BARS = 3  # fits that differ; more intervals would hide the points


def roc(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: study.positive and v.values("auc"))
    if not shown:
        return None
    axes = _square(study, sheet, shown, "False positive rate", "True positive rate (recall)")
    for variant in shown:
        curve = variant.first.judged.curve
        label = f"{short(variant.name)} (AUC\u00a0{variant.first.judged.of('auc').value:.3f})"
        axes.plot(
            [0, *curve.false_positive_rate], [0, *curve.recall], **line(variant, shown, label=label)
        )
    _diagonal(axes, "chance")
    return f"Positives found against false alarms, as the threshold falls.{note}"


def precision_recall(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: study.positive and v.values("auc"))
    if not shown:
        return None
    axes = _square(study, sheet, shown, "Recall", "Precision")
    for variant in shown:
        curve = variant.first.judged.curve
        axes.plot(curve.recall, curve.precision, **line(variant, shown))
    for share in curve.precision[-1:]:  # at the lowest threshold every row is called positive
        axes.axhline(share, label="chance", **GUIDE)
    return f"Precision against recall as the threshold falls.{note}"


def calibration(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: v.first.judged.calibration)
    if not shown:
        return None
    axes = _square(study, sheet, shown, "Predicted probability", "Observed share of positives")
    has_bars = len({variant.first.answer for variant in shown}) <= _MOST_WITH_BARS
    for variant in shown:
        bands = [(b.predicted, b.observed, b.low, b.high) for b in variant.first.judged.calibration]
        x, y, low, high = np.transpose(bands)
        colour = mark(variant, shown)["color"]
        if has_bars:
            axes.vlines(x, low, high, color=colour, linewidth=0.7, alpha=0.6)
        axes.plot(x, y, color=colour, linewidth=0.9)
        axes.plot(x, y, **nested(variant, shown))
    # Where one label is rare, all bands lie in a corner.
    first, last = np.min(axes.dataLim.min), np.max(axes.dataLim.max) or 1
    ends = np.array([first * (0.4 < first < last - 1e-6), last if last < 0.8 else 1])
    limits = ends + 0.03 * np.ptp(ends) * np.array([-1, 1])
    _diagonal(axes, "perfect calibration")
    axes.set(xlim=limits, ylim=limits)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    bars = " Bars are 95% intervals." * bool(has_bars and np.isfinite(low).any())
    return (
        "Rows in up to ten bins of equal count, by predicted probability; rows with the same "
        f"prediction stay together.{bars}{note}"
    )


def _square(study: Study, sheet: Sheet, shown: list[Variant], x: str, y: str) -> Axes:
    sheet.state(parts_of(shown), naming.first_split(shown), study.positive)
    axes = sheet.panel(x, y, square=True)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return axes


def _diagonal(axes: Axes, label: str) -> None:
    """In many pieces, so that it holds on a log scale too."""
    shares = np.append(0, np.geomspace(1e-3, 1, 60))
    axes.plot(shares, shares, label=label, **GUIDE)
