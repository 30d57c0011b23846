"""What the training rows fixed about each column. New rows are read and encoded under it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

import numpy as np

from logitlab.arrays import Array
from logitlab.config.schema import find_label
from logitlab.data import labels
from logitlab.data.columns import Column, Features, Notation
from logitlab.errors import Finding, InputError, counted, listing, rows_that_have

UNSEEN = -2  # the code of a level that no training row has

# How many widths of the training range a value must lie outside it to be reported. Another file may
# have another unit; within one file, the long tail of a skewed column is no news.
NEW_FILE, SAME_FILE = 0.5, 10.0


@dataclass(frozen=True)
class NumberRule:
    name: str
    kind: Literal["number", "date"] = "number"
    notation: Notation = field(default_factory=Notation)
    fill: float | None = None  # the training mean
    bounds: tuple[float, float] | None = None  # the least and the greatest training value

    @classmethod
    def of(cls, column: Column, weights: Array | None = None) -> Self:
        assert column.kind != "level"
        values, gaps = column.values, column.missing
        if gaps.any():
            values, weights = values[~gaps], None if weights is None else weights[~gaps]
        bounds = float(values.min()), float(values.max())
        # Rounding must not move the mean off a constant column, which would then seem to vary.
        with np.errstate(over="ignore", invalid="ignore"):
            mean = np.nan_to_num(np.average(values, weights=weights)).clip(*bounds)
        return cls(column.name, column.kind, column.notation, float(mean), bounds)

    def __post_init__(self) -> None:
        if self.bounds and not (self.fill is None or self.bounds[0] <= self.fill <= self.bounds[1]):
            raise ValueError(f"the mean of '{self.name}' lies outside its range")

    def filled(self, column: Column) -> Array:
        if not (gaps := column.missing).any():
            return column.values
        if self.fill is None:
            raise InputError(
                f"'{self.name}' is missing in row {gaps.argmax() + 1}, and a model that was "
                "fitted to an array has no mean to put there."
            )
        return np.where(gaps, self.fill, column.values)

    def is_far(self, values: Array, widths: float = NEW_FILE) -> Array:
        low, high = self.bounds or (-math.inf, math.inf)
        margin = widths * (high - low)
        return (values < low - margin) | (values > high + margin)

    def has_size_of(self, values: Array) -> bool:
        """Whether these are about as large as the training values, and not 100 times off."""
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        if not (self.bounds and len(sizes)):
            return False
        low, high = self.bounds
        return bool(max(low, -high) / 3 <= np.median(sizes) <= 3 * max(-low, high))

    def shown(self, value: float) -> str:
        is_date = self.notation.unit == "date"
        return str(np.datetime64(math.floor(value), "D")) if is_date else f"{value:.6g}"

    def findings(self, column: Column, part: str, widths: float) -> list[Finding]:
        found = _imputed(column, part, f"mean, {self.shown(self.fill or 0)}")
        if self.bounds and (far := self.is_far(column.values, widths)).any():
            low, high, first = map(self.shown, (*self.bounds, column.values[far.argmax()]))
            message = (
                f"{rows_that_have(far.sum(), part)} a value of '{self.name}' far outside the "
                f"training range, {low} to {high}; the first is {first}."
            ) + " Check its unit." * (low != high)
            found.append(Finding("out_of_range", [self.name], message))
        return found


@dataclass(frozen=True)
class LevelRule:
    name: str
    levels: tuple[str, ...]
    reference: str
    fill: str  # the most frequent level
    unseen: tuple[float, ...]  # a level that is none of these counts as this mixture of them
    kind: Literal["level"] = "level"

    @classmethod
    def of(cls, column: Column, weights: Array | None = None, reference: str | None = None) -> Self:
        totals = np.bincount(column.values + 1, weights, len(column.levels) + 1)
        counts, commonest = totals[1:], totals[1:].argmax()
        counts[commonest] += totals[0]  # the rows that are filled with it
        levels = tuple(column.levels[code] for code in np.flatnonzero(counts))
        first = next((x for x in levels if x.lower() not in labels.USUAL_MARKERS), levels[0])
        first = levels[0] if column.has_own_order else first
        if reference is not None:
            key = f"reference_levels.{column.name}"
            asked = column.levels[find_label(reference, column.levels, key)]
            first = asked if asked in levels else first
        shares = tuple((counts[counts > 0] / counts.sum()).tolist())
        return cls(column.name, levels, first, column.levels[commonest], shares)

    def __post_init__(self) -> None:
        levels = set(self.levels)
        if not (len(levels) == len(self.levels) == len(self.unseen)):
            raise ValueError(f"the levels of '{self.name}' repeat, or do not fit their shares")
        if not {self.reference, self.fill} <= levels:
            raise ValueError(f"the reference or the fill of '{self.name}' is none of its levels")
        if min(self.unseen) < 0 or not math.isclose(sum(self.unseen), 1):
            raise ValueError(f"the shares of the levels of '{self.name}' do not add up to one")

    @cached_property
    def contrasts(self) -> tuple[str, ...]:
        """The levels that have a term."""
        return tuple(level for level in self.levels if level != self.reference)

    @cached_property
    def average(self) -> Array:
        """The values of those terms for an unseen level."""
        return np.delete(self.unseen, self.levels.index(self.reference))

    def codes(self, column: Column) -> Array:
        """0 for the reference, then 1, 2, ... for the contrasts; or `UNSEEN`."""
        order = (self.reference, *self.contrasts)
        codes = column.codes_among(order, UNSEEN)
        codes[column.missing] = order.index(self.fill)
        return codes

    def is_unseen(self, column: Column) -> Array:
        """Whether each row has a level that no training row has."""
        return column.codes_among(self.levels, UNSEEN) == UNSEEN

    def findings(self, column: Column, part: str) -> list[Finding]:
        found = _imputed(column, part, f"most frequent level, {self.fill}")
        if (is_unseen := self.is_unseen(column)).any():
            names = [column.levels[code] for code in np.unique(column.values[is_unseen])]
            outcome = "the training average" if self.average.any() else f"'{self.reference}'"
            message = (
                f"{rows_that_have(is_unseen.sum(), part)} a level of '{self.name}' that no "
                f"training row has ({listing(names)}); it counts as {outcome}."
            )
            found.append(Finding("unseen_level", [self.name], message))
        return found


Rule = NumberRule | LevelRule


def rule_of(column: Column, weights: Array | None = None, reference: str | None = None) -> Rule:
    if column.kind == "level":
        return LevelRule.of(column, weights, reference)
    return NumberRule.of(column, weights)


@dataclass(frozen=True)
class FileForm:
    """What holds for the training file as a whole."""

    missing_values: tuple[str, ...] = ()
    target: str | None = None
    unnamed_columns: int | None = 0  # how many it had, if it had no header; None if not known
    bare_na_is_missing: bool = True  # where other text is quoted, as R writes it
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # by factor and code


@dataclass(frozen=True)
class Contract:
    rules: tuple[Rule, ...]
    sparse_columns: tuple[str, ...] = ()  # numbers from a sparse file; their terms come first
    form: FileForm = FileForm()

    @classmethod
    def of(
        cls,
        features: Features,
        weights: Array | None = None,
        reference_levels: dict[str, str] | None = None,
        form: FileForm = FileForm(),
    ) -> Self:
        """Of these training rows. A column that is empty in them has no rule."""
        rules = tuple(
            rule_of(column, weights, (reference_levels or {}).get(name))
            for name, column in features.columns.items()
            if not column.missing.all()
        )
        return cls(rules, tuple(features.block.names if features.block else ()), form)

    @cached_property
    def names(self) -> list[str]:
        return [rule.name for rule in self.rules]

    @cached_property
    def by_name(self) -> dict[str, Rule]:
        return {rule.name: rule for rule in self.rules}

    @cached_property
    def factors(self) -> list[LevelRule]:
        return [rule for rule in self.rules if isinstance(rule, LevelRule)]

    @cached_property
    def levels(self) -> frozenset[str]:
        return frozenset().union(*(rule.levels for rule in self.factors))

    @cached_property
    def words(self) -> list[str]:
        """What a file of new rows is likely to hold."""
        units = (rule.notation.unit or "" for rule in self.rules if isinstance(rule, NumberRule))
        return [*self.names, *units, *sorted(self.levels)]

    def imputed_share(self, features: Features, weights: Array | None) -> float:
        """The share of these rows that hold an imputed cell, in a column that has a term."""
        idle = {rule.name for rule in self.factors if not rule.contrasts}
        return float(np.average(features.incomplete({*self.names} - idle), weights=weights))

    def findings(self, features: Features, part: str, widths: float = NEW_FILE) -> list[Finding]:
        """What was imputed in these rows, and which of their values the model has never seen."""
        found = []
        for rule in self.rules:
            column = features.column(rule.name)
            if isinstance(rule, LevelRule):
                found += rule.findings(column.as_levels, part)
            else:
                found += rule.findings(column, part, widths)
        return found


def _imputed(column: Column, part: str, by: str) -> list[Finding]:
    count = column.missing.sum()
    rows = counted(count, f"{part} row")
    message = f"'{column.name}' is missing in {rows}: filled with the training {by}."
    return [Finding("imputed", [column.name], message)] if count else []
