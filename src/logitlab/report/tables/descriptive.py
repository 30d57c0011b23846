"""The rows of an analysis, described column by column: overall, and by outcome."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.config.labels import Labels
from logitlab.data.columns import Column
from logitlab.data.contract import NumberRule, Rule
from logitlab.report.store.study import Study
from logitlab.report.tables.table import DISPLAY, Row, Section, Table
from logitlab.report.text import in_print
from logitlab.report.wording import rows_of

_MOST_COLUMNS, _MOST_CLASSES, _MOST_LEVELS = 100, 8, 30


@dataclass(frozen=True)
class _Group:
    title: str
    weights: Array  # zero for the rows outside it
    counts: Array  # what each row counts for; under sampling weights, one


def descriptive(studies: list[Study]) -> Table:
    return Table.of({study.dataset: described(study) for study in studies})


def described(study: Study) -> Section | None:
    """The rows and columns of the model that uses the most columns."""
    shown = [variant.first for variant in study.for_handing_in()[0] or study.variants[:1]]
    fit = max(shown, key=lambda fit: len(fit.split.encoder.contract.rules))
    split, rules = fit.split, fit.split.encoder.contract.rules
    if not (rules and split.features):
        return None
    y, weights = split.train.y, split.train.weights
    weights, is_survey = (
        np.ones(len(y)) if weights is None else weights,
        split.weight_type == "sampling",
    )
    masks = {"Overall": np.ones(len(y), bool)}
    labels, titles = study.labels, {}
    target = labels.column(split.target)
    for k, label in enumerate(split.classes if len(split.classes) <= _MOST_CLASSES else ()):
        masks[name := f"{split.target} = {label}"] = y == k
        titles[name] = f"{target} = {study.class_name(label)}"
    groups = [
        _Group(x, weights * mask, mask if is_survey else weights * mask)
        for x, mask in masks.items()
    ]
    rows: list[Row] = [{"Variable": "N"} | {x.title: f"{x.counts.sum():,.0f}" for x in groups}]
    if not split.classes:
        rows += _rows(Column(split.target, "number", y), NumberRule(split.target), groups, labels)
    for rule in rules[:_MOST_COLUMNS]:
        column = split.features.column(rule.name)
        column = column if isinstance(rule, NumberRule) else column.as_levels
        rows += _rows(column, rule, groups, labels)
    note = f"Of {rows_of(fit)}, as in the model {labels.model(fit.model)}."
    note += " Levels: n (% of the known values)."
    note += " Counts are of rows; all else has the sampling weights." * is_survey
    note += f" The first {_MOST_COLUMNS} of {len(rules):,} columns." * (len(rules) > _MOST_COLUMNS)
    title = f"The rows of {study.name}{f', by {target}' * (len(masks) > 1)}"
    return Section(title, ("Variable", "Level", *masks), rows, note, titles)


def _rows(column: Column, rule: Rule, groups: list[_Group], labels: Labels) -> list[Row]:
    rows: list[Row] = [
        {"Level": level, DISPLAY: {"Level": labels.level(column.name, level)}}
        | {group.title: cell(group) for group in groups}
        for level, cell in _lines(column, rule)
    ]
    rows[0][DISPLAY]["Variable"] = labels.column(column.name)
    return [{"Variable": column.name} | rows[0], *rows[1:]]


def _lines(column: Column, rule: Rule) -> Iterator[tuple[str, Callable[[_Group], str]]]:
    values, known = column.values, ~column.missing

    def share(is_level: Array) -> Callable[[_Group], str]:
        def cell(group: _Group) -> str:
            total = group.weights @ known
            percent = f" ({100 * (group.weights @ is_level) / total:.1f}%)" if total else ""
            return f"{group.counts[is_level].sum():,.0f}{percent}"

        return cell

    if not isinstance(rule, NumberRule):
        codes = column.codes_among(rule.levels)
        yield from ((x, share(codes == k)) for k, x in enumerate(rule.levels[:_MOST_LEVELS]))
        if len(rule.levels) > _MOST_LEVELS:
            yield f"{len(rule.levels) - _MOST_LEVELS:,} others", share(codes >= _MOST_LEVELS)
    elif np.isin(values[known], (0, 1)).all():
        yield "1", share(values == 1)
    else:
        numbers = _Numbers(values, known, rule)
        if rule.kind == "number":
            yield "Mean (SD)", numbers.mean_and_sd
        yield "Median (Q1, Q3)", numbers.quartiles
    if not known.all():
        yield "Missing", lambda group: f"{group.counts[~known].sum():,.0f}"


class _Numbers:
    def __init__(self, values: Array, known: Array, rule: NumberRule) -> None:
        self.order = np.flatnonzero(known)[np.argsort(values[known], kind="stable")]
        self.values, self.rule = values[self.order], rule
        spread = float(self.values.std())
        self.decimals = max(math.ceil(1 - math.log10(spread)), int(spread < 100)) if spread else 1

    def mean_and_sd(self, group: _Group) -> str:
        weights, n = group.weights[self.order], group.counts[self.order].sum()
        if not n:
            return ""
        mean = np.average(self.values, weights=weights)
        variance = np.average((self.values - mean) ** 2, weights=weights)
        sd = f" ({self._text(math.sqrt(variance * n / (n - 1)))})" if n > 1 else ""
        return self._text(mean) + sd

    def quartiles(self, group: _Group) -> str:
        """Where a quarter ends between two values, their mean, as in Stata and SAS."""
        if not (total := (below := np.cumsum(group.weights[self.order]))[-1]):
            return ""
        shares = total * np.array([0.5, 0.25, 0.75])
        ends = [self.values[np.searchsorted(below, shares * (1 + x))] for x in (-1e-12, 1e-12)]
        median, first, third = map(self._text, np.mean(ends, axis=0))
        return f"{median} ({first}, {third})"

    def _text(self, value: float) -> str:
        is_date = self.rule.notation.unit == "date"
        return self.rule.shown(value) if is_date else in_print(value, self.decimals)
