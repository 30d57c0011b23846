"""The coefficients: what they say, and whether statsmodels finds the same."""

import math

import numpy as np
from matplotlib.axes import Axes

from logitlab.grouping import grouped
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
from logitlab.report.figures.stored import Row
from logitlab.report.figures.study import Study, Variant, strongest, term_name
from logitlab.verify.verdict import CLOSE, VERIFIED

_MOST_TERMS, _MOST_FITS, _MOST_POINTS = 24, 3, 300
_RATIOS = {"odds_ratio": "Odds ratio", "rate_ratio": "Rate ratio"}
_LOG_RATIO = ("estimate", "ci_low", "ci_high")
_FARTHEST = 60.0  # from zero, of a log ratio that is still drawn in its place


def forest(study: Study, sheet: Sheet) -> str | None:
    distinct, note = study.distinct_estimates()
    with_ratios = [(ratio, v) for ratio in _RATIOS for v in distinct if _has(v, ratio)]
    if not with_ratios:
        return None
    ratio = with_ratios[0][0]
    terms = {v: _terms(v, ratio) for kind, v in with_ratios[:_MOST_FITS] if kind == ratio}
    if len(terms) < len(with_ratios):
        note += f" The first {len(terms)} of {len(with_ratios)} fits are shown."
    shown, known = (
        list(terms),
        grouped((r for rows in terms.values() for r in rows.values()), _name),
    )
    names = [_name(row) for row in strongest([rows[0] for rows in known.values()], _MOST_TERMS)]
    if len(names) < len(known):
        note += (
            f" Of {len(known):,} terms, the {len(names)} strongest by p-value or size are shown."
        )
    (axes,) = sheet.panels(1, [f"{_RATIOS[ratio]} per unit, or against the reference level"])
    sheet.fit_rows(len(names) * max(1, 0.5 * len(shown)))
    for place, (variant, rows) in enumerate(terms.items()):
        y = np.arange(len(names)) + 0.25 * (place - (len(shown) - 1) / 2)
        logs = [[rows.get(name, {}).get(key, math.nan) for name in names] for key in _LOG_RATIO]
        x, low, high = np.exp(np.clip(logs, -_FARTHEST, _FARTHEST))
        axes.hlines(y, low, high, color=mark(variant)["color"])
        axes.plot(x, y, **dots(variant, shown, label=short(variant.label, 48) + _rival(variant)))
    axes.axvline(1, **GUIDE)
    log_scale(axes, "x")
    name_rows(axes, names)
    sheet.state(study.positive)
    return (
        f"{_RATIOS[ratio]}s in original units, with 95% intervals where they are valid. At 1 a "
        f"term has no effect. Terms without a finite estimate are left out.{note}"
    )


def _has(variant: Variant, ratio: str) -> bool:
    ratios = variant.first.column("coefficients", ratio)
    terms = variant.first.column("coefficients", "term")
    return any(
        math.isfinite(x) and term != "intercept" for x, term in zip(ratios, terms, strict=True)
    )


def _terms(variant: Variant, ratio: str) -> dict[str, Row]:
    rows = variant.first.rows("coefficients")
    return {_name(r): r for r in rows if math.isfinite(r[ratio]) and r["term"] != "intercept"}


def _name(row: Row) -> str:
    return term_name(row["class"], row["term"])


def _rival(variant: Variant) -> str:
    """What a class's odds are against, where each class has a vector."""
    fit = variant.first
    if fit.check["kind"] != "softmax":
        return " (each class against the rest)" * (fit.check["kind"] == "one_vs_rest")
    labels, terms = (fit.column("coefficients", name) for name in ("class", "term"))
    return f" (against {short(labels[terms.index('')]) if '' in terms else 'the average class'})"


def agreement(study: Study, sheet: Sheet) -> str | None:
    shown, note = study.choose(lambda v: math.isfinite(v.first.check["distance"]))
    pairs = {v: v.first.columns("coefficients", "reference_estimate", "estimate") for v in shown}
    pairs = {v: both[:, np.isfinite(both).all(axis=0)] for v, both in pairs.items()}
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
        distance = np.clip(variant.first.check["distance"], 1e-16, 1e16)
        axes.plot(place, distance, **dots(variant, shown, label=None))
    for verdict, limit in (("verified", VERIFIED), ("close", CLOSE)):
        axes.axhline(limit, **GUIDE)
        label_at_right(axes, limit, verdict)
    log_scale(axes, "y")
    axes.set(xlim=(-0.5, len(shown) - 0.5), xticks=[], xlabel="Fit")
    axes.set_ylabel("Difference, in standard errors")
