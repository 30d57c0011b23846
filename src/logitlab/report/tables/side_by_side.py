"""The table that gets handed in: each dataset's models side by side, crude and adjusted."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from logitlab.config.labels import Labels
from logitlab.errors import counted, listing
from logitlab.grouping import grouped
from logitlab.inference.coefficient import ENDLESS_RATIO, REFERENCE, Coefficient
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.tables.table import DISPLAY, Row, Section, Table
from logitlab.report.text import in_print, p_in_print, with_interval
from logitlab.report.wording import rows_of
from logitlab.verify.verdict import WORST_FIRST

_REFERENCE = "Reference"
_MEASURES = {"odds_ratio": "OR", "rate_ratio": "RR", "mean_ratio": "MR", None: "Estimate"}
_MEANINGS = {"OR": "odds ratio", "RR": "rate ratio", "MR": "ratio of means"}
_MOST_COLUMNS, _MOST_OWN = 12, 40  # with the crude ones, and without
_CURVE, _BASELINES = "(a curve)", "(an intercept each)"
_BEYOND = "Out of range"

Line = tuple[str, str]  # a term and its level


@dataclass(frozen=True)
class _Column:
    name: str  # its model's display name
    title: str
    shown: str  # the title in display names
    fit: Result
    cells: dict[Line, Coefficient]
    verdict: str
    is_crude: bool


def models(studies: list[Study]) -> Table:
    return Table.of({study.dataset: side_by_side(study) for study in studies})


def side_by_side(study: Study) -> Section | None:
    shown, note = study.for_handing_in()
    if not (columns := [column for variant in shown for column in _columns(variant, shown)]):
        return None
    own = [column for column in columns if not column.is_crude]
    if len(columns) > max(_MOST_COLUMNS, len(own)):
        columns, note = own, f"{note} For want of room, the crude estimates are only in crude.csv."
    if len(columns) > _MOST_OWN:
        note += f" The first {_MOST_OWN} of {len(columns)} columns are shown."
        columns = columns[:_MOST_OWN]
    rows = list(_term_rows(columns, own[0] if len(own) == 1 else None))
    titles = "Term", "Level", *(column.title for column in columns), "p"
    has_joint_tests = any(row.get("p") and _REFERENCE in row.values() for row in rows)
    footnote = " ".join(_footnotes(columns, has_joint_tests))
    target, classes = study.labels.column(study.about.target), study.about.classes
    title = f"Models of {target} in {study.name}"
    title += f" (positive: {target} = {study.class_name(classes[1])})" if len(classes) == 2 else ""
    rows += _summary_rows(columns)
    return Section(title, titles, rows, footnote + note, {x.title: x.shown for x in columns})


def _footnotes(columns: list[_Column], has_joint_tests: bool) -> Iterator[str]:
    """What holds for only some models names them."""
    measures = dict.fromkeys(_MEASURES[column.fit.brief.traits.ratio] for column in columns)
    yield from (f"{x}: {_MEANINGS[x]}." for x in measures if x in _MEANINGS)
    if any(column.is_crude for column in columns):
        yield "Crude: each term fitted alone, to the same rows."
    if has_joint_tests:
        yield "A p-value beside a reference level tests all levels at once."
    facts = [(fact, x.name) for x in columns if not x.is_crude for fact in _facts(x)]
    holders = {
        fact: [*dict.fromkeys(name for _, name in x)]
        for fact, x in grouped(facts, lambda x: x[0]).items()
    }
    everyone = len({name for _, name in facts})
    yield from (f"{x[0].upper()}{x[1:]}." for x, names in holders.items() if len(names) == everyone)
    yield from (f"{listing(names)}: {x}." for x, names in holders.items() if len(names) < everyone)


def _facts(column: _Column) -> Iterator[str]:
    fit = column.fit
    yield f"fitted to {rows_of(fit)}"
    if imputed := fit.about.account.cells_imputed:
        yield f"{counted(imputed, 'missing value')} imputed"
    if fit.split.weight_type:
        yield f"with {fit.split.weight_type} weights"
    if fit.brief.settings.class_weight:
        yield "with class weights"
    if fit.errors == "clustered":
        yield f"clusters are by {fit.labels.column(str(fit.split.cluster))}"
    if fit.brief.traits.ratio and any(row.has_endless_ratio for row in column.cells.values()):
        yield ENDLESS_RATIO
    if fit.is_lasso:
        yield "terms that the lasso sets to zero are left out"
    yield from (row.note for row in column.cells.values() if row.place and row.note)


def _columns(variant: Variant, among: list[Variant]) -> Iterator[_Column]:
    """One for each class that has a vector, after its crude one."""
    fit = variant.first
    measure, rival = _MEASURES[fit.brief.traits.ratio], fit.brief.traits.rival
    is_only_crude = sum(x.first.brief.settings.crude for x in among) == 1
    names = (variant.label, str), (variant.name, partial(fit.labels.level, fit.about.target))
    for is_crude, checked in ((True, fit.crude()), (False, fit.coefficients())):
        for label, some in grouped(checked, lambda x: x.coefficient.label).items():
            if cells := dict(_lines(fit, [x.coefficient for x in some])):
                has_interval = any(math.isfinite(row.ci_low) for row in cells.values())
                title, shown = (
                    ("Crude" if is_crude and is_only_crude else name + " crude" * is_crude)
                    + (f"{f' {level(label)}' * bool(label)} vs {level(rival)}" if rival else "")
                    + f": {measure}{' (95% CI)' * has_interval}"
                    for name, level in names
                )
                verdict = min((x.verdict for x in some), key=WORST_FIRST.index)
                yield _Column(variant.name, title, shown, fit, cells, verdict, is_crude)


def _lines(fit: Result, rows: list[Coefficient]) -> Iterator[tuple[Line, Coefficient]]:
    """A ratio's intercept is no effect, and a lasso's zeros are left out."""
    encoder, has_ratio = fit.split.encoder, bool(fit.brief.traits.ratio)
    group_of = {encoder.terms[j]: name for name, places in encoder.groups.items() for j in places}
    references = {rule.name: rule.reference for rule, _ in encoder.factors}
    for row in rows:
        if (group := group_of.get(row.term)) is None:
            if not has_ratio and row.term == "intercept":
                yield ("Intercept", ""), row
            elif row.role == "ancillary":
                yield (row.term, "(no ratio)"), row
        elif fit.is_lasso and not row.estimate:
            continue
        elif has_ratio and row.term in encoder.baselines:
            yield (group, _BASELINES), row
        elif row.term in encoder.curve_of:
            yield (group, _CURVE), row
        else:
            is_level = row.term.startswith(f"{group}[") and row.term.endswith("]")
            if is_level and group in references:
                yield (group, references[group]), Coefficient("", "", REFERENCE)
            level = row.term[len(group) + 1 : -1] if is_level else _levels_in(row.term)
            yield (group, level * (row.term != group)), row


def _levels_in(term: str) -> str:
    """Of an interaction, such as "white, old" for race[white]:age[old]."""
    return ", ".join(re.findall(r"\[(.*?)\](?=:|$)", term)) or term


def _term_rows(columns: list[_Column], tested: _Column | None) -> Iterator[Row]:
    """With one model, a term's joint p-value is on its first row; else each row has its own."""
    lines = dict.fromkeys(line for column in columns for line in column.cells)
    labels = columns[0].fit.labels
    joint = {x.term: x.p_value for x in tested.fit.tests() if not x.note} if tested else {}
    for term, same in grouped(lines, lambda line: line[0]).items():
        for line in same:
            cells = {x.title: _cell(x, line) for x in columns if line in x.cells}
            p_value = joint.get(term, math.nan) if line == same[0] else math.nan
            if tested and term not in joint and line in tested.cells and line[1] != _CURVE:
                p_value = tested.cells[line].p_value
            p_value = math.nan if line[1] == _BASELINES else p_value
            lead = {"Term": term} if line == same[0] else {}
            shown = {"Term": labels.term(term) * bool(lead), "Level": _level_name(labels, *line)}
            yield lead | {"Level": line[1], "p": p_in_print(p_value), DISPLAY: shown} | cells


def _level_name(labels: Labels, term: str, level: str) -> str:
    """An interaction has a level of each of its factors."""
    levels, factors = level.split(", "), term.split(":")
    if len(factors) == 1 or term in labels.levels:
        return labels.level(term, level)
    if len(factors) > len(levels):
        factors = [x for x in factors if any(labels.level(x, one) != one for one in levels)]
    return (
        ", ".join(map(labels.level, factors, levels, strict=True))
        if len(factors) == len(levels)
        else level
    )


def _cell(column: _Column, line: Line) -> str:
    row, fit = column.cells[line], column.fit
    if line[1] == _BASELINES:
        return "Included"
    if line[1] == _CURVE:
        tests = [] if column.is_crude else fit.tests()
        own = (x for x in tests if x.term == line[0] and x.label in ("", row.label))
        p_value = p_in_print(next((test.p_value for test in own), math.nan))
        return f"p = {p_value}".replace("= <", "< ") if p_value else "Included"
    if row.is_reference:
        return _REFERENCE
    if math.isnan(row.estimate):
        return "Aliased" if row.is_aliased else "Not finite"
    has_ratio = fit.brief.traits.ratio and row.role == "term"
    numbers = row.ratios if has_ratio else (row.estimate, row.ci_low, row.ci_high)
    return _BEYOND if has_ratio and row.has_endless_ratio else with_interval(*numbers)


def _summary_rows(columns: list[_Column]) -> Iterator[Row]:
    by_title = {
        x.title: {
            "N": f"{x.fit.brief.n:,.0f}",
            "Events": f"{x.fit.brief.events:,.0f}" * math.isfinite(x.fit.brief.events),
            "AIC": in_print(x.fit.brief.aic, 1)
            * (not x.is_crude and x.fit.brief.traits.has_best_dispersion),
            "Standard errors": ", ".join(sorted({row.errors for row in x.cells.values()} - {""})),
            "Verdict": x.verdict.replace("_", " "),
        }
        for x in columns
    }
    for name in by_title[columns[0].title]:
        if any((cells := {title: facts[name] for title, facts in by_title.items()}).values()):
            yield {"Term": name} | cells
