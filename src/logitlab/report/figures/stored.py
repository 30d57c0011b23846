"""The tables, read back from their CSV files. Labels such as NA or 01 stay text."""

import csv
import math
from pathlib import Path
from typing import Any

from logitlab.grouping import grouped
from logitlab.report.tables.columns import FIT
from logitlab.report.text import from_spreadsheet

Row = dict[str, Any]

_TEXT = {
    *(*FIT, "part", "positive", "class", "term", "terms", "note", "message", "verdict"),
    *("verdicts", "target", "sha256", "against", "against_params", "solver"),
}


class StoredTable:
    """One dataset's rows of a table. Cells are parsed only for the fits that are asked for."""

    def __init__(self, path: Path, dataset: str) -> None:
        csv.field_size_limit(2**31 - 1)  # a finding may name every term
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = csv.reader(file)
            self.columns = next(lines)
            self._lines = [line for line in lines if line[0] == dataset]
        self._by_fit = grouped(self._lines, lambda line: tuple(line[1 : len(FIT)]))
        text = _TEXT | ({"actual", "predicted"} if path.stem == "confusion" else set())
        self._parsers = [from_spreadsheet if name in text else _number for name in self.columns]

    def rows(self, fit: tuple[str, ...] | None = None) -> list[Row]:
        """All rows, or those of one model, params, seed and fold. An empty number is NaN."""
        parsers = list(zip(self.columns, self._parsers, strict=True))
        return [
            {name: parse(cell) for (name, parse), cell in zip(parsers, line, strict=True)}
            for line in (self._lines if fit is None else self._by_fit.get(fit, []))
        ]

    def column(self, fit: tuple[str, ...], name: str) -> list[Any]:
        place = self.columns.index(name)
        return [self._parsers[place](line[place]) for line in self._by_fit.get(fit, [])]


def _number(cell: str) -> float | str:
    try:
        return float(cell) if cell else math.nan
    except ValueError:
        return from_spreadsheet(cell)
