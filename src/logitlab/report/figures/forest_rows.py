"""The rows of a forest plot: which terms, in what order, and under which headings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from logitlab.data.contract import LevelRule
from logitlab.grouping import grouped
from logitlab.inference.coefficient import Coefficient
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.thinning import strongest

_MOST_TERMS, _MOST_ESTIMATES = 24, 48

Key = tuple[str, str]  # a class, where each has a vector, and a term


@dataclass(frozen=True)
class Row:
    name: str
    depth: int = 0
    key: Key = ("", "")  # a heading and a reference level have no estimate
    is_reference: bool = False
    is_class: bool = False


def estimates_of(variant: Variant) -> dict[Key, Coefficient]:
    """Of the terms that have one ratio, finite or not. Empty if none is finite."""
    fit, encoder = variant.first, variant.first.split.encoder
    with_ratios = {*encoder.terms} - {*encoder.curve_of, *encoder.baselines}
    rows = [
        row
        for row, *_ in fit.coefficients()
        if row.term in with_ratios and not row.is_aliased and (row.estimate or not fit.is_lasso)
    ]
    is_drawable = any(math.isfinite(row.ratios[0]) for row in rows)
    return {(row.label, row.term): row for row in rows} if is_drawable else {}


def rows_of(study: Study, fits: dict[Variant, dict[Key, Coefficient]]) -> tuple[list[Row], str]:
    """With a sentence on what is left out."""
    encoders = [variant.first.split.encoder for variant in fits]
    known = grouped((pair for found in fits.values() for pair in found.items()), lambda x: x[0])
    rank = {x: k for k, x in enumerate(dict.fromkeys(x for one in encoders for x in one.terms))}
    classes = {label: k for k, label in enumerate(study.about.classes)}
    # A term is as strong as in the first fit that has it.
    firsts = [same[0][1] for same in known.values()]
    firsts.sort(key=lambda row: (classes.get(row.label, -1), rank[row.term]))
    kept = strongest(firsts, min(_MOST_TERMS, _MOST_ESTIMATES // len(fits)))
    levels = {
        encoder.terms[j]: (rule, level)
        for encoder in encoders
        for rule, places in encoder.factors
        for j, level in zip(places, rule.contrasts, strict=True)
    }
    rivals = {variant.first.brief.traits.rival for variant in fits}
    against = f" vs {study.class_name(rivals.pop())}" if len(rivals) == 1 else ""
    rows = []
    for label, own in grouped(kept, lambda row: row.label).items():
        rows += [Row(study.class_name(label) + against, is_class=True)] * bool(label)
        rows += _terms(study, own, levels)

    note = " Splines and polynomials, which have no one ratio, are left out."
    note *= any(encoder.curve_of for encoder in encoders)
    if any(variant.first.is_lasso for variant in fits):
        note += " Terms that a lasso sets to zero are left out."
    if len(kept) < len(known):
        by = "p-value" if any(math.isfinite(x.p_value) for x in kept) else "standardised size"
        note += f" Of {len(known):,} terms, the {len(kept)} strongest by {by} are shown."
    return rows, note


def _terms(
    study: Study, rows: list[Coefficient], levels: dict[str, tuple[LevelRule, str]]
) -> Iterator[Row]:
    """A factor's levels stand under its name, after the reference."""
    labels = study.labels
    for name, same in grouped(
        rows, lambda x: levels[x.term][0].name if x.term in levels else x.term
    ).items():
        if same[0].term not in levels:
            yield Row(labels.term(name), key=(same[0].label, name))
            continue
        yield Row(labels.term(name))
        yield Row(labels.level(name, levels[same[0].term][0].reference), 1, is_reference=True)
        for row in same:
            whole = labels.column(row.term)
            own = labels.level(name, levels[row.term][1]) if whole == row.term else whole
            yield Row(own, 1, (row.label, row.term))
