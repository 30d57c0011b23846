"""The coefficients: what they say, and whether statsmodels finds the same."""

import math

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.grouping import grouped
from logitlab.inference.coefficient import Coefficient
from logitlab.report.figures.look import (
    GUIDE,
    dots,
    label_at_right,
    log_scale,
    mark,
    name_rows,
    nested,
    short,
)
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.tables.coefficients import RATIOS
from logitlab.report.thinning import strongest
from logitlab.report.wording import term_name
from logitlab.verify.verdict import CLOSE, VERIFIED

_MOST_TERMS, _MOST_FITS, _MOST_POINTS = 24, 3, 300
_FARTHEST = 60.0  # from zero, of a log ratio that is still drawn in its place


def forest(study: Study, sheet: Sheet) -> str | None:
    distinct, note = study.distinct_estimates()
    with_ratios = [
        (ratio, variant, rows)
        for ratio in RATIOS
        for variant in distinct
        if variant.first.brief.traits.ratio == ratio and (rows := _terms(variant))
    ]
    if not with_ratios:
        return None
    ratio = with_ratios[0][0]
    terms = {variant: rows for name, variant, rows in with_ratios[:_MOST_FITS] if name == ratio}
    if len(terms) < len(with_ratios):
        note += f" The first {len(terms)} of {len(with_ratios)} fits are shown."
    shown, title = list(terms), ratio.replace("_", " ").capitalize()
    if any(variant.first.split.encoder.curve_of for variant in shown):
        note = f" So are splines and polynomials, which have no one ratio.{note}"
    known = grouped((row for rows in terms.values() for row in rows.values()), term_name)
    firsts = [rows[0] for rows in known.values()]
    if any(variant.first.is_lasso for variant in shown):  # each lists only some of the terms
        note = f" So are those that a lasso sets to zero.{note}"
        every = dict.fromkeys(term for variant in shown for term in variant.first.about.terms)
        rank = {name: k for k, name in enumerate([*study.about.classes, *every])}
        firsts.sort(key=lambda row: (rank.get(row.label, -1), rank.get(row.term, len(rank))))
    names = list(map(term_name, strongest(firsts, _MOST_TERMS)))
    if len(names) < len(known):
        note += (
            f" Of {len(known):,} terms, the {len(names)} strongest by p-value or size are shown."
        )
    (axes,) = sheet.panels(1, [f"{title} per unit, or against the reference level"])
    sheet.fit_rows(len(names) * max(1, 0.5 * len(shown)))
    for place, (variant, rows) in enumerate(terms.items()):
        y = np.arange(len(names)) + 0.25 * (place - (len(shown) - 1) / 2)
        found = (rows.get(name, Coefficient("", name)) for name in names)
        logs = np.transpose([(row.estimate, row.ci_low, row.ci_high) for row in found])
        x, low, high = np.exp(np.clip(logs, -_FARTHEST, _FARTHEST))
        axes.hlines(y, low, high, color=mark(variant)["color"])
        axes.plot(x, y, **dots(variant, shown, label=short(variant.label, 48) + _rival(variant)))
    axes.axvline(1, **GUIDE)
    log_scale(axes, "x")
    name_rows(axes, names)
    sheet.state(study.positive)
    return (
        f"{title}s in original units, with 95% intervals where they are valid. At 1 a "
        f"term has no effect. Terms without a finite estimate are left out.{note}"
    )


def _terms(variant: Variant) -> dict[str, Coefficient]:
    encoder = variant.first.split.encoder
    no_ratios = {*encoder.curve_of, *encoder.baselines}
    rows = (row for row in variant.first.slopes() if row.term not in no_ratios)
    return {term_name(row): row for row in rows if math.isfinite(row.ratios[0])}


def _rival(variant: Variant) -> str:
    """What a class's odds are against, where each class has a vector."""
    rival = variant.first.brief.traits.rival
    return f" (against {short(rival)})" if rival else ""


def _estimates(variant: Variant) -> Array:
    """A row of the reference's, and a row of ours."""
    pairs = [(theirs, row.estimate) for row, theirs, *_ in variant.first.coefficients()]
    both = np.reshape(pairs, (-1, 2)).T
    return both[:, np.isfinite(both).all(axis=0)]


def agreement(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: math.isfinite(v.first.check.overall.distance))
    pairs = {variant: _estimates(variant) for variant in shown}
    if not (known := [both[0] for both in pairs.values() if both.size]):
        return None
    left, right = sheet.panels(2)
    for variant, both in pairs.items():
        largest = both[:, np.argsort(-np.abs(both[0]), kind="stable")[:_MOST_POINTS]]
        left.plot(*largest, **nested(variant, shown))
    if max(map(len, known)) > _MOST_POINTS:
        note += f" Of each fit's coefficients, the {_MOST_POINTS} largest are drawn."
    low, high = min(map(min, known)), max(map(max, known))
    margin = 0.08 * (high - low or 1)
    ends = low - margin, high + margin
    left.plot(ends, ends, **GUIDE)
    left.set(xlim=ends, ylim=ends, xlabel="statsmodels' coefficient", ylabel="Our coefficient")
    left.locator_params(nbins=5)
    _distances(right, shown)
    sheet.state(study.positive)
    return (
        "Each coefficient against statsmodels', in original units; equal ones lie on the "
        f"diagonal. Then each fit's largest difference, with the limits of the verdicts.{note}"
    )


def _distances(axes: Axes, shown: list[Variant]) -> None:
    for place, variant in enumerate(shown):
        distance = np.clip(variant.first.check.overall.distance, 1e-16, 1e16)
        axes.plot(place, distance, **dots(variant, shown, label=None))
    for verdict, limit in (("verified", VERIFIED), ("close", CLOSE)):
        axes.axhline(limit, **GUIDE)
        label_at_right(axes, limit, verdict)
    log_scale(axes, "y")
    axes.set(xlim=(-0.5, len(shown) - 0.5), xticks=[], xlabel="Fit")
    axes.set_ylabel("Difference, in standard errors")
