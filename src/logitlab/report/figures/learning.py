"""Learning curves: the training and the test error against the number of training rows."""

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.grouping import grouped
from logitlab.report.figures import naming
from logitlab.report.figures.along import MOST_MARKERS, is_wide, positions, values_of
from logitlab.report.figures.look import GUIDE, log_scale, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, in_order, without

_KEY, _MOST_PANELS = "train", 6
_ERRORS = {"labels": "error_rate", "amounts": "rmse"}


def learning_curve(study: Study, sheet: Sheet) -> str | None:
    grown = (variant for variant in study.variants if _KEY in variant.first.about.swept)
    settings = grouped(grown, lambda v: (v.model, *without(v.position, _KEY).items())).values()
    lines = [sorted(line, key=lambda v: in_order(v.swept[_KEY])) for line in settings if line[1:]]
    note = ""
    if len(lines) > _MOST_PANELS:
        lines, note = study.lines_along(_KEY), " Each model's best-scoring setting is shown."
    if not (shown := lines[:_MOST_PANELS]):
        return None
    metrics = [_metric(study, line) for line in shown]
    is_shared = len({*metrics}) == 1
    panels = sheet.panels(len(shown), sharey=is_shared) if shown[1:] else [sheet.panel("", "")]
    for axes, line, metric in zip(panels, shown, metrics, strict=True):
        _curves(axes, positions(study, sheet, axes, _KEY, values_of(_KEY, line)), line, metric)
        if not is_shared or axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(naming.title(study, metric))
        sheet.title(axes, line[0].name_without(_KEY))
    for axes, line, metric in zip(panels, shown, metrics, strict=True):
        if line[0].target == "amounts" and is_wide(np.array([v.mean(metric) for v in line])):
            log_scale(axes, "y")
    colour = mark(shown[0][0])["color"] if len(shown) == 1 else "black"
    if shown[0][0].part == "test":
        axes.plot([], [], color=colour, label="test rows")
    axes.plot([], [], label="training rows", **GUIDE)
    note += f" Of {len(lines)} models, the first {len(shown)} are shown." * (shown != lines)
    if (splits := len(shown[0][0].fits)) > 1:
        sheet.state(f"median and quartiles of {splits:,} splits")
        note += f" Lines are medians over {splits:,} splits, and bands their middle half."
    return (
        "The score on the rows that were trained on, and on one fixed test part, as the training "
        f"rows grow. A gap between the two that closes slowly is overfitting.{note}"
    )


def _metric(study: Study, line: list[Variant]) -> str:
    wanted = study.wanted_metric
    return wanted if wanted and line[-1].values(wanted) else _ERRORS[line[0].target]


def _curves(axes: Axes, x: Array, line: list[Variant], metric: str) -> None:
    points = {"markersize": 3.5} if len(line) <= MOST_MARKERS else {"marker": ""}
    looks = {"test": mark(line[0]) | points, "train": GUIDE | {"linewidth": 1.2}}
    for part in line[0].first.scores:
        values = (variant.values(metric, part) or [np.nan] for variant in line)
        low, middle, high = np.transpose([np.quantile(v, [0.25, 0.5, 0.75]) for v in values])
        axes.fill_between(x, low, high, color=looks[part]["color"], alpha=0.18, lw=0)
        axes.plot(x, middle, **looks[part])
        if part == line[0].part and (unsound := [not variant.is_sound for variant in line]):
            label = "a fit is neither verified nor close" if any(unsound) else None
            axes.plot(x[unsound], middle[unsound], "kx", markersize=5, label=label)
    axes.grid(True)
