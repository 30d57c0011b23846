"""What changes along a sweep."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS
from logitlab.grouping import grouped
from logitlab.report.figures import naming
from logitlab.report.figures.along import MOST_MARKERS, is_wide, positions, values_of
from logitlab.report.figures.lettering import set_maths
from logitlab.report.figures.look import GUIDE, log_scale, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, by_model, in_order, over_repeats
from logitlab.report.wording import parts_of

_MOST_PANELS, _MOST_STACKED = 9, 3
_HELD = " Other swept keys are held at the best-scoring setting."
_UNSOUND = "neither verified nor close"


def sweep(study: Study, sheet: Sheet) -> str | None:
    keys = dict.fromkeys(key for variant in study.variants for key in variant.swept)
    keys.pop("train", None)  # that is the learning curve
    lines = [(key, variants) for key in keys for variants in study.lines_along(key)]
    if not (shown := lines[:_MOST_PANELS]):
        return None
    for axes, (key, variants) in zip(sheet.panels(len(shown)), shown, strict=True):
        x = positions(study, sheet, axes, key, values_of(key, variants))
        are_words = in_order(variants[-1].swept[key]) == np.inf
        _score_line(axes, x, variants, metric := study.metric(variants), are_words)
        axes.set_ylabel(naming.title(study, metric))
        sheet.title(axes, variants[0].name_without(key))
    if variants[0].part == "test":  # each panel has its model's colour
        colours = {mark(line[0])["color"] for _, line in shown}
        axes.plot([], [], color=colours.pop() if len(colours) == 1 else "k", label="test rows")
        axes.plot([], [], label="training rows", **GUIDE)
    spread = over_repeats("mean ± SD of {}", variants)
    sheet.state("training rows" * (variants[0].part != "test"), spread, study.positive)
    note = f" Of {len(lines)} sweeps, the first {len(shown)} are shown." * (shown != lines)
    note += over_repeats(" Lines are means over {}, and bands ± one standard deviation.", variants)
    return f"The score against each swept value.{_HELD}{note}"


def _score_line(
    axes: Axes, x: Array, variants: list[Variant], metric: str, are_words: bool
) -> None:
    """Nothing lies between two words, so their points are not joined."""
    points = {"markersize": 3.5} if len(variants) <= MOST_MARKERS else {"marker": ""}
    looks = {"train": GUIDE} | {variants[0].part: mark(variants[0]) | points}
    # A fit that diverged leaves by the top, or it would flatten the rest.
    ceiling = 2 * variants[0].baseline(metric) if METRICS[metric].lower_is_better else np.nan
    for part, look in looks.items():
        mean, sd = np.array([variant.mean_and_sd(metric, part) for variant in variants]).T
        sd[mean > ceiling] = np.nan
        if are_words:
            axes.vlines(x, mean - sd, mean + sd, color=look["color"], linewidth=0.8)
            dash: dict[str, Any] = {"marker": "_", "markersize": 9}
            axes.plot(x, mean, **dash | look | {"linestyle": ""})
            axes.set_xlim(-0.5, len(x) - 0.5)
        else:
            axes.fill_between(x, mean - sd, mean + sd, color=look["color"], alpha=0.18, lw=0)
            axes.plot(x, mean, **look)
    if unsound := [k for k, variant in enumerate(variants) if not variant.is_sound]:
        axes.plot(x[unsound], mean[unsound], "kx", label=_UNSOUND)
    if (mean < ceiling).any() and axes.dataLim.y1 > ceiling:
        axes.set_ylim(0, ceiling)
    elif is_wide(mean):
        log_scale(axes, "y")
    axes.grid()


def heat_map(study: Study, sheet: Sheet) -> str | None:
    grids = [vs for vs in by_model(study.variants).values() if len(_values_by_key(vs)) > 1]
    if not (shown := grids[:_MOST_STACKED]):
        return None
    panels = sheet.panels(len(shown), aspect=0.36, columns=1)
    for axes, variants in zip(panels, shown, strict=True):
        (across, xs), (up, ys), *_ = _values_by_key(variants).items()
        best, metric = study.best(variants), study.metric(variants)
        columns, rows = ({value: k for k, value in enumerate(axis)} for axis in (xs, ys))
        places = {
            (columns[variant.position[across]], rows[variant.position[up]]): variant
            for variant in best.neighbours(variants, across, up)
        }
        _cells(axes, places, best, metric, naming.title(study, metric), sheet.letters)
        sheet.name_ticks(axes.xaxis, list(xs.values()))
        sheet.name_ticks(axes.yaxis, list(ys.values()))
        axes.set(xlabel=naming.title(study, across), ylabel=naming.title(study, up))
        sheet.title(axes, best.name_without(across, up))
    sheet.state(parts_of(variants), over_repeats("mean of {}", variants), study.positive)
    note = f" Of {len(grids)} grids, the first {len(shown)} are shown." * (shown != grids)
    return (
        "The mean score over the two keys with the most values. Brighter is better, and the best "
        f"is framed, a sound one if there is any. The colours stop at the baseline's score."
        f"{_HELD}{note}"
    )


def _cells(
    axes: Axes,
    places: dict[tuple[int, int], Variant],
    best: Variant,
    metric: str,
    title: str,
    letters: int,
) -> None:
    width, height = np.max(list(places), axis=0) + 1
    cells = np.full((height, width), np.nan)
    for (x, y), variant in places.items():
        cells[y, x] = variant.mean(metric)
    sign = -METRICS[metric].sign
    top, worst = (sign * end.reduce(sign * cells, axis=None) for end in (np.fmax, np.fmin))
    if sign * worst < sign * (baseline := best.baseline(metric)) < sign * top:
        worst = baseline
    scale = Normalize(*sorted(np.nan_to_num([top, worst])))
    shades = "viridis" if sign > 0 else "viridis_r"
    mesh = axes.pcolormesh(range(width), range(height), cells, cmap=shades, norm=scale)
    bar = axes.figure.colorbar(mesh, label=title, pad=0.02, ticks=MaxNLocator(4))
    set_maths(bar.ax.yaxis.label)
    for (x, y), variant in places.items():
        if 6 * width <= letters - 18 and height <= 10 and np.isfinite(value := cells[y, x]):
            ink = "black" if abs(value - top) <= 0.5 * abs(worst - top) else "white"
            axes.text(
                x, y, f"{value:#.3g}".rstrip("."), color=ink, size="small", ha="center", va="center"
            )
        if variant is best:
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, lw=1.4, clip_on=False))
    if unsound := [(x + 0.38, y + 0.22) for (x, y), v in places.items() if not v.is_sound]:
        axes.plot(*np.transpose(unsound), "x", color="#D55E00", markersize=3, label=_UNSOUND)


def _values_by_key(variants: list[Variant]) -> dict[str, dict[object, str]]:
    """The keys that all of them sweep, the one with the most values first, and their labels."""
    keys = [key for key in variants[0].swept if all(key in v.swept for v in variants)]
    varied = [(key, labels) for key in keys if len(labels := _labels(key, variants)) > 1]
    return dict(sorted(varied, key=lambda item: -len(item[1])))


def _labels(key: str, variants: list[Variant]) -> dict[object, str]:
    """By position along the key, in order."""
    firsts = [same[0] for same in grouped(variants, lambda v: v.position[key]).values()]
    firsts.sort(key=lambda variant: in_order(variant.swept[key]))
    return {v.position[key]: v.first.labels.value(key, v.text(key)) for v in firsts}
