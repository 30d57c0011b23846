"""The values that a named table draws on, each with the keys that tell it from the others."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from logitlab.catalogue.metrics import METRICS
from logitlab.catalogue.tables import FIT, TABLES
from logitlab.config.hints import key_hint, value_hint
from logitlab.config.schema import as_number, spells
from logitlab.config.settings import Settings
from logitlab.config.tables import CELLS, NamedTable
from logitlab.errors import InputError, correction
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, value_text
from logitlab.report.tables.names import settings_in
from logitlab.report.tables.rounding import key_columns
from logitlab.report.tables.table import Row, Table, identity


@dataclass(frozen=True)
class Reading:
    """A row of a source, and the column of it that is wanted."""

    row: Row
    swept: dict[str, str]  # what tells its setting from the model's others
    variant: Variant | None
    fits: list[Result]  # those that it rests on
    cell: str = ""
    keys: tuple[str, ...] = ()  # the columns that identify a row of its source

    @property
    def value(self) -> Any:
        return math.nan if (value := self.row.get(self.cell)) is None else value

    def key(self, name: str) -> str:
        """A column of the source, or any key of the model, swept or not."""
        if name == CELLS:
            return self.cell
        if name in self.swept:
            return self.swept[name]
        if name == "rows" and self.fits:
            return "training" if self.fits[0].part == "test" else "all"
        value = self.row.get(name)
        if name not in self.row and name in Settings.model_fields and self.fits:
            value = getattr(self.fits[0].brief.settings, name)
        return "" if value is None or value != value else value_text(value)


def matches(text: str, wanted: str) -> bool:
    return text == wanted or as_number(text) == as_number(wanted) or spells(text, wanted)


def _is_filled(row: Row, column: str) -> bool:
    return (value := row.get(column)) is not None and value == value


class Sources:
    """The tables of a run, as one named table sees them."""

    def __init__(self, studies: list[Study], spec: NamedTable) -> None:
        self.studies, self.spec = studies, spec
        self.named = [x for x in (*spec.rows, *spec.columns, *spec.where) if x != CELLS]
        names = [spec.source] if spec.source else [x for x in TABLES if not TABLES[x].is_finished]
        self.tables: dict[str, Table] = {name: TABLES[name].load()(studies) for name in names}
        self._read: dict[str, list[Reading]] = {}

    def readings(self) -> list[Reading]:
        """Beside the scores of a part, `n` is that part's, and not that of the fit."""
        self.check_names(self._fit_keys)
        sources = {cell: self._source_of(cell) for cell in self.spec.cells}
        by_part = [x for x in dict.fromkeys(sources.values()) if self._has(x, "part")]
        found, used = list[Reading](), list[str]()
        for cell, own in sources.items():
            beside = [x for x in by_part if cell in self.tables[x].columns and own not in by_part]
            used += (names := beside or [own])
            found += (replace(x, cell=cell) for name in names for x in self.kept(name))
        self.check(used, found)
        with_values = {x.key("dataset") for x in found if x.value == x.value}
        return [x for x in found if x.key("dataset") in with_values] or found

    def check_names(self, swept: Iterable[str]) -> None:
        """This needs no fits: a table has its columns even without rows."""
        columns = [*dict.fromkeys(x for table in self.tables.values() for x in table.columns)]
        self._require(self.spec.cells, columns, "column")
        self._require(self.named, [*dict.fromkeys([*swept, *self._fit_keys, *columns])], "key")

    def kept(self, name: str) -> list[Reading]:
        """By `where`; by default without refits, and on the rows that judge a fit."""
        where = {key: values for key, values in self.spec.where.items() if self._has(name, key)}
        is_whole = not self.spec.cells
        return [
            x
            for x in self._all(name)
            if all(any(matches(x.key(key), one) for one in where[key]) for key in where)
            if is_whole or not x.fits or self._is_usual(x)
        ]

    def check(self, used: list[str], found: list[Reading]) -> None:
        known = [x for name in used for x in self.tables[name].columns] + self._fit_keys
        self._require(self.named, [*dict.fromkeys(known)], "key")
        for key, values in self.spec.where.items():
            seen = dict.fromkeys(x.key(key) for name in used for x in self._all(name))
            for value in (x for x in values if not any(matches(text, x) for text in seen)):
                hint = correction(value, filter(None, seen)) * any(seen)
                raise InputError(f"where: no row has {key} '{value}'. {hint}".strip())
        if not found:
            advice = "Loosen 'where'." if self.spec.where else "No fit of this run has one."
            raise InputError(f"there is no row to show in {' or '.join({*used})}.csv. {advice}")

    def _source_of(self, cell: str) -> str:
        """Of the tables with a value in that column, the one with the most of the named keys."""
        able = [name for name, table in self.tables.items() if cell in table.columns]
        able.sort(key=lambda name: sum(not self._has(name, key) for key in self.named))
        filled = (name for name in able if any(_is_filled(x.row, cell) for x in self.kept(name)))
        return next(filled, able[0])

    def _is_usual(self, reading: Reading) -> bool:
        fit = reading.fits[0]
        is_cost = "metric" in reading.row and reading.row["metric"] not in METRICS  # of training
        is_judged = is_cost or "part" in self.named or reading.row.get("part", fit.part) == fit.part
        return is_judged and ("rows" in self.named or not fit.listed.is_final)

    @staticmethod
    def _require(names: list[str], known: list[str], what: str) -> None:
        for name in (name for name in names if name not in known):
            hint = (
                value_hint("cells", name, known) if what == "column" else key_hint(name, known, {})
            )
            raise InputError(f"there is no {what} '{name}'. {hint}")

    def _has(self, name: str, key: str) -> bool:
        columns = self.tables[name].columns
        return key in columns or (key in self._fit_keys and "params" in columns)

    @cached_property
    def _fit_keys(self) -> list[str]:
        swept = (key for variant, _ in self._origins.values() for key in variant.swept)
        return [*dict.fromkeys(swept), "rows", *Settings.model_fields]

    @cached_property
    def _origins(self) -> dict[tuple, tuple[Variant, list[Result]]]:
        """By the cells that name a fit, or a setting over all its splits."""
        origins: dict[tuple, tuple[Variant, list[Result]]] = {}
        for study in self.studies:
            for variant in (*study.variants, *study.finals):
                origins[study.dataset, variant.model, variant.params] = variant, variant.fits
                origins |= {(*identity(fit).values(),): (variant, [fit]) for fit in variant.fits}
        return origins

    def _all(self, name: str) -> list[Reading]:
        if name not in self._read:
            self._read[name] = list(self._readings_of(name))
        return self._read[name]

    def _readings_of(self, name: str) -> Iterator[Reading]:
        table = self.tables[name]
        rows = list(table.rows if table.rounded_rows is None else table.rounded_rows)
        keys = tuple(key_columns(table.columns, rows, TABLES[name].key))
        for row in rows:
            origin = self._origins.get(tuple(row[column] for column in FIT if column in row))
            variant, fits = origin if origin and table.is_about_fits else (None, [])
            swept = settings_in(row.get("params", ""))
            if variant:  # what `select` chose, or `auto` computed, differs from split to split
                swept = {key: variant.text(key) for key in variant.swept}
                swept |= {"rows": "all"} if variant.first.listed.is_final else {}
            yield Reading(row, swept, variant, fits, keys=keys)
