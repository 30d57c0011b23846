"""The slopes along a penalty."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.report.figures import naming
from logitlab.report.figures.along import positions, title_over_counts
from logitlab.report.figures.lettering import short
from logitlab.report.figures.look import CHOSEN, DASHES, GUIDE, OTHER_COLOURS, cycled
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, in_order, split_note
from logitlab.report.thinning import spaced
from logitlab.report.wording import term_name

_MOST_PANELS, _NAMED, _MOST_DRAWN = 3, 8, 60


@dataclass(frozen=True)
class _Path:
    variant: Variant  # one of those on it
    key: str
    values: Sequence[object]  # of the key, rising
    nonzero: list[int]  # by value
    names: list[str]
    slopes: Array  # per standard deviation: a row per value, and a column per name
    chosen: int | None = None  # a position in `values`


def l1_path(study: Study, sheet: Sheet) -> str | None:
    if not (note := _draw(study, sheet, ["l1"], most_points=100, has_counts=True)):
        return None
    return (
        "Slopes per standard deviation of their terms, reaching zero one by one as the penalty "
        f"grows. The top axis counts those that are not zero. {note}"
    )


def l2_path(study: Study, sheet: Sheet) -> str | None:
    if not (note := _draw(study, sheet, ["l2", "weka_ridge"], most_points=50, has_counts=False)):
        return None
    return f"Slopes per standard deviation of their terms, shrinking as the penalty grows. {note}"


def _draw(study: Study, sheet: Sheet, keys: list[str], most_points: int, has_counts: bool) -> str:
    """A panel for each path along these keys. Returns what both captions say, if there is one."""
    lines = [
        (key, spaced(solved, most_points))
        for key in keys
        for variants in study.lines_along(key)
        if len(solved := [variant for variant in variants if variant.has_estimates]) > 1
    ]
    selected = list(_selected(study, keys))
    paths = [*selected, *(_swept(*line) for line in lines[: max(_MOST_PANELS - len(selected), 0)])]
    if not (paths := paths[:_MOST_PANELS]):
        return ""
    aspect = 0.44 if has_counts else 0.38
    panels = sheet.panels(len(paths), ("", "Standardised slope"), aspect, columns=1)
    looks: dict[str, int] = {}  # a term looks the same in every panel
    for axes, path in zip(panels, paths, strict=True):
        x = positions(study, sheet, axes, path.key, path.values)
        _lines(axes, x, path, looks, lambda name: _shown(study, name))
        if has_counts:
            title_over_counts(sheet, axes, path.variant.name_without(path.key), x, path.nonzero)
        else:
            sheet.title(axes, path.variant.name_without(path.key))
    sheet.state(naming.first_split(path.variant for path in paths), study.positive)
    note = f"The {_NAMED} largest are named, and up to {_MOST_DRAWN} drawn."
    note += " Fits that did not converge are left out."
    if len(paths) > len(selected):
        note += " Other swept keys are held at the best-scoring setting."
    if selected:
        note += (
            " Under select the path runs through the chosen point, which is the only one that is "
            "checked against statsmodels, and the largest there are named."
        )
    if (count := len(lines) + len(selected)) > len(paths):
        note += f" Of {count} paths, the first {len(paths)} are shown."
    return note + split_note([path.variant for path in paths])


def _lines(
    axes: Axes, x: Array, path: _Path, looks: dict[str, int], shown: Callable[[str], str]
) -> None:
    sizes = np.abs(np.nan_to_num(path.slopes))
    order = np.argsort(-sizes.max(axis=0), kind="stable")
    if path.chosen is not None:
        order = order[np.argsort(-sizes[path.chosen, order], kind="stable")]
    axes.plot(x, path.slopes[:, order[_NAMED:_MOST_DRAWN]], color="#CCCCCC", linewidth=0.7)
    for j in order[:_NAMED]:
        k = looks.setdefault(path.names[j], len(looks))
        look = {"color": cycled(OTHER_COLOURS, k), "linestyle": cycled(DASHES, k // 4)}
        axes.plot(x, path.slopes[:, j], label=short(shown(path.names[j])), **look)
    axes.update_datalim([(x[0], 0), (x[-1], 0)])  # every slope may be zero
    axes.autoscale_view()
    axes.axhline(0, **GUIDE)
    if path.chosen is not None:
        axes.axvline(x[path.chosen], label="chosen", **CHOSEN)


def _shown(study: Study, name: str) -> str:
    """A path's name for a slope starts with its class, where each class has a vector."""
    for label in study.about.classes if len(study.about.classes) > 2 else ():
        if name.startswith(f"{label}: "):
            return f"{study.class_name(label)}: {study.labels.term(name[len(label) + 2 :])}"
    return study.labels.term(name)


def _swept(key: str, variants: list[Variant]) -> _Path:
    """From each variant's first fit. A term that a fit does not list is zero there."""
    slopes: dict[str, Array] = defaultdict(lambda: np.zeros(len(variants)))
    for point, variant in enumerate(variants):
        for row, *_ in variant.first.coefficients():
            if row.estimate:  # NaN for the intercept, and where there is no estimate
                slopes[term_name(row)][point] = row.estimate * row.scale
    table = np.reshape(list(slopes.values()), (len(slopes), len(variants))).T
    names, drawn = list(slopes), np.flatnonzero(np.nan_to_num(table).any(axis=0))
    names = [names[j] for j in drawn]
    values = [variant.first.listed.swept[key] for variant in variants]  # `auto` differs by split
    nonzero = [variant.first.brief.nonzero or 0 for variant in variants]
    return _Path(variants[0], key, values, nonzero, names, table[:, drawn])


def _selected(study: Study, keys: list[str]) -> Iterator[_Path]:
    for variant in study.variants:
        selection = variant.first.listed.selection
        if not (selection and (path := selection.path) and path.key in keys and path.values[1:]):
            continue
        order = np.argsort(path.values, kind="stable")
        values = [path.values[k] for k in order]
        table = np.reshape(list(path.slopes.values()), (len(path.slopes), len(order))).T[order]
        choice = in_order(selection.trials[selection.chosen].swept[path.key])
        hits = np.flatnonzero(np.isclose(values, choice, rtol=1e-5, atol=0))
        chosen = int(hits[0]) if len(hits) else None  # it may not have converged
        nonzero = [path.nonzero[k] for k in order]
        yield _Path(variant, path.key, values, nonzero, list(path.slopes), table, chosen)
