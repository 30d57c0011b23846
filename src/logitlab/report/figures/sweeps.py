"""What changes along a sweep."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from logitlab.arrays import Array
from logitlab.config.sweep import LOWER_IS_BETTER
from logitlab.report.figures.look import (
    DASHES,
    GUIDE,
    OTHER_COLOURS,
    cycled,
    log_scale,
    mark,
    short,
)
from logitlab.report.figures.sheet import Sheet
from logitlab.report.figures.study import (
    Study,
    Variant,
    by_model,
    in_order,
    parts_of,
    spaced,
    split_note,
    term_name,
)

_MOST_PANELS, _MOST_STACKED = 9, 3
_NAMED_PATHS, _MOST_PATHS, _MOST_ROWS = 8, 60, 20_000
_HELD = " Other swept keys are held at the best-scoring setting."
_UNSOUND = "a fit is neither verified nor close"


def sweep(study: Study, sheet: Sheet) -> str | None:
    keys = dict.fromkeys(key for variant in study.variants for key in variant.swept)
    lines = [(key, variants) for key in keys for variants in study.lines_along(key)]
    if not (shown := lines[:_MOST_PANELS]):
        return None
    for axes, (key, variants) in zip(sheet.panels(len(shown)), shown, strict=True):
        _score_line(axes, _positions(sheet, axes, key, variants), variants, study.metric(variants))
        sheet.title(axes, variants[0].label_without(key))
    is_tested = variants[0].part == "test"
    sheet.state("test rows in colour, training rows dashed" if is_tested else "training rows")
    sheet.state(study.positive)
    note = f" Of {len(lines)} sweeps, the first {len(shown)} are shown." * (shown != lines)
    if (splits := len(variants[0].fits)) > 1:
        note += f" Lines are means over {splits} splits, and bands ± one standard deviation."
    return f"The score against each swept value.{_HELD}{note}"


def _score_line(axes: Axes, x: Array, variants: list[Variant], metric: str) -> None:
    looks = {"train": GUIDE} | {variants[0].part: mark(variants[0]) | {"markersize": 3.5}}
    # A fit that diverged leaves by the top, or it would flatten the rest.
    ceiling = 2 * variants[0].mean(f"baseline_{metric}") if metric in LOWER_IS_BETTER else np.nan
    for part, look in looks.items():
        mean, sd = np.array([variant.mean_and_sd(metric, part) for variant in variants]).T
        sd[mean > ceiling] = np.nan
        axes.fill_between(x, mean - sd, mean + sd, color=look["color"], alpha=0.18, linewidth=0)
        axes.plot(x, mean, **look)
    if unsound := [k for k, variant in enumerate(variants) if not variant.is_sound]:
        axes.plot(x[unsound], mean[unsound], "kx", label=_UNSOUND)
    if (mean < ceiling).any() and axes.dataLim.y1 > ceiling:
        axes.set_ylim(0, ceiling)
    elif _is_wide(mean):
        log_scale(axes, "y")
    axes.set_ylabel(metric)
    axes.grid()


def _is_wide(values: Array) -> bool:
    values = values[np.isfinite(values)]
    return values.size > 0 and 0 < 20 * values.min() < values.max()


def _positions(sheet: Sheet, axes: Axes, key: str, variants: list[Variant]) -> Array:
    """Numbers stand at their values. Words, and powers of ten beside a zero, are evenly spaced."""
    texts = [variant.swept[key] for variant in variants]
    axes.set_xlabel(key)
    values = np.array([in_order(text) for text in texts])
    if not np.isfinite(values).all() or (values[0] == 0 and _is_wide(values[1:])):
        sheet.name_ticks(axes.xaxis, texts)
        return np.arange(len(texts))
    if _is_wide(values):
        log_scale(axes, "x")
    else:
        axes.locator_params(axis="x", nbins=4, integer=bool((values % 1 == 0).all()))
    return values


def heat_map(study: Study, sheet: Sheet) -> str | None:
    grids = [vs for vs in by_model(study.variants).values() if len(_values_by_key(vs)) > 1]
    if not (shown := grids[:_MOST_STACKED]):
        return None
    panels = sheet.panels(len(shown), aspect=0.36, columns=1)
    for axes, variants in zip(panels, shown, strict=True):
        (across, xs), (up, ys), *_ = _values_by_key(variants).items()
        best, metric = study.best(variants), study.metric(variants)
        places = {
            (xs.index(variant.swept[across]), ys.index(variant.swept[up])): variant
            for variant in best.neighbours(variants, across, up)
        }
        _cells(axes, places, best, metric)
        sheet.name_ticks(axes.xaxis, xs)
        sheet.name_ticks(axes.yaxis, ys)
        axes.set(xlabel=across, ylabel=up)
        sheet.title(axes, best.label_without(across, up))
    sheet.state(parts_of(variants), study.positive)
    note = f" Of {len(grids)} grids, the first {len(shown)} are shown." * (shown != grids)
    return (
        "The mean score over the two keys with the most values. Brighter is better, and the best "
        f"is framed. The colours stop at the baseline's score.{_HELD}{note}"
    )


def _cells(axes: Axes, places: dict[tuple[int, int], Variant], best: Variant, metric: str) -> None:
    width, height = np.max(list(places), axis=0) + 1
    cells = np.full((height, width), np.nan)
    for (x, y), variant in places.items():
        cells[y, x] = variant.mean(metric)
    sign = -1 if metric in LOWER_IS_BETTER else 1
    top, worst = best.mean(metric), sign * np.fmin.reduce(sign * cells, axis=None)
    if sign * worst < sign * (baseline := best.mean(f"baseline_{metric}")) < sign * top:
        worst = baseline
    scale = Normalize(*sorted(np.nan_to_num([top, worst])))
    shades = "viridis" if sign > 0 else "viridis_r"
    mesh = axes.pcolormesh(range(width), range(height), cells, cmap=shades, norm=scale)
    axes.figure.colorbar(mesh, label=metric, pad=0.02, ticks=MaxNLocator(4))
    for (x, y), variant in places.items():
        if width <= 10 and height <= 10 and np.isfinite(value := cells[y, x]):
            ink = "black" if abs(value - top) <= 0.5 * abs(worst - top) else "white"
            axes.text(
                x, y, f"{value:#.3g}".rstrip("."), color=ink, size="small", ha="center", va="center"
            )
        if variant is best:
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, lw=1.4, clip_on=False))
    if unsound := [(x + 0.38, y + 0.22) for (x, y), v in places.items() if not v.is_sound]:
        axes.plot(*np.transpose(unsound), "x", color="#D55E00", markersize=3, label=_UNSOUND)


def _values_by_key(variants: list[Variant]) -> dict[str, list[str]]:
    """The keys that all of them sweep, the one with the most values first."""
    values = {
        key: sorted(dict.fromkeys(variant.swept[key] for variant in variants), key=in_order)
        for key in variants[0].swept
        if all(key in variant.swept for variant in variants)
    }
    varied = [(key, texts) for key, texts in values.items() if len(texts) > 1]
    return dict(sorted(varied, key=lambda item: -len(item[1])))


def l2_path(study: Study, sheet: Sheet) -> str | None:
    lines = [
        (key, spaced(solved, 50))
        for key in ("l2", "weka_ridge")
        for variants in study.lines_along(key)
        if len(solved := [variant for variant in variants if variant.has_estimates]) > 1
    ][:_MOST_STACKED]
    if not lines:
        return None
    panels = sheet.panels(len(lines), ("", "Slope × standard deviation"), aspect=0.38, columns=1)
    places: dict[str, int] = {}  # a term looks the same in every panel
    for axes, (key, variants) in zip(panels, lines, strict=True):
        x, (names, paths) = _positions(sheet, axes, key, variants), _scaled_slopes(variants)
        order = np.argsort(-np.abs(np.nan_to_num(paths)).max(axis=0), kind="stable")
        axes.plot(x, paths[:, order[_NAMED_PATHS:_MOST_PATHS]], color="#CCCCCC", linewidth=0.7)
        named = []
        for j in order[:_NAMED_PATHS]:
            k = places.setdefault(names[j], len(places))
            named += axes.plot(
                x, paths[:, j], c=cycled(OTHER_COLOURS, k), ls=cycled(DASHES, k // 4)
            )
        axes.axhline(0, **GUIDE)
        axes.legend(named, [short(names[j]) for j in order[:_NAMED_PATHS]], loc=(1.02, 0))
        sheet.title(axes, variants[0].label_without(key))
    sheet.state(study.positive)
    return (
        "Slopes per standard deviation of their terms, shrinking as the penalty grows. The "
        f"{_NAMED_PATHS} largest are named, and up to {_MOST_PATHS} drawn. Fits that did not "
        f"converge are left out.{_HELD}{split_note(variants)}"
    )


def _scaled_slopes(variants: list[Variant]) -> tuple[list[str], Array]:
    """The slopes' names, and a row of them for each variant. A slope with no estimate is NaN."""
    split = variants[0].first.split
    X = split.train.X[:: 1 + len(split.train.y) // _MOST_ROWS]
    X = X - X[0] if isinstance(X, np.ndarray) else X
    scale = np.sqrt(np.maximum((X * X).mean(axis=0) - X.mean(axis=0) ** 2, 0))
    scales = dict(zip(split.terms, scale, strict=True))
    slopes = []
    for variant in variants:
        columns = (
            variant.first.column("coefficients", key) for key in ("class", "term", "estimate")
        )
        rows = zip(*columns, strict=True)
        slopes.append(
            {term_name(k, term): b * scales[term] for k, term, b in rows if term in scales}
        )
    names = list(slopes[-1])
    return names, np.array([[found.get(name, np.nan) for name in names] for found in slopes])
