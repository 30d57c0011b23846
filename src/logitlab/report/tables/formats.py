"""A table as CSV at full precision, in the formats for people, and as plain text."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from logitlab.catalogue.tables import FORMATS
from logitlab.files import atomic
from logitlab.report.tables.digits import decimals_of
from logitlab.report.tables.table import MOST_ROWS, Row, Table
from logitlab.report.tables.typeset.block import Document, more_rows
from logitlab.report.text import exact, one_line, rounded

_LONG_TEXT = ("message", "note")


def write_csv(path: Path, table: Table) -> tuple[Table, int]:
    """Gives the table with only its first rows, as the others are not kept, and their number."""
    columns, rows = table.columns, iter(table.rows)
    head, count = list(islice(rows, MOST_ROWS)), 0
    # The byte-order mark tells Excel that this is UTF-8.
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(exact, columns))
        for row in chain(head, rows):
            writer.writerow(map(exact, map(row.get, columns)))
            count += 1
    return replace(table, rows=head), count


def write_document(path: Path, document: Document) -> None:
    """In the format of the path's suffix."""
    with atomic(path) as scratch:
        scratch.write_bytes(FORMATS[path.suffix[1:]].load()(document))


def read_table(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(2**30)  # a finding may name every term
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Rounded:
    """Rows for the terminal: without empty columns, or a seed that never changes."""

    def __init__(
        self, rows: list[Row], columns: Iterable[str], most: int = MOST_ROWS, count: int = 0
    ) -> None:
        """`count` is the number of all rows, if `rows` are only the first."""
        shown, self.more = rows[:most], max((count or len(rows)) - most, 0)
        decimals = {column: decimals_of(column) for column in columns}
        cells = {c: [rounded(row.get(c), decimals[c]) for row in shown] for c in decimals}
        if len(set(cells.get("seed", ()))) == 1:
            del cells["seed"]
        self.cells = {column: texts for column, texts in cells.items() if any(texts) or not rows}
        self.is_text = [any(isinstance(row.get(c), str) for row in shown) for c in self.cells]

    def plain(self) -> str:
        lines = ["  ".join(row).rstrip() for row in self._padded()]
        return "\n".join(lines + [more_rows(self.more)] * bool(self.more))

    def _padded(self) -> list[tuple[str, ...]]:
        columns = []
        for (title, texts), is_text in zip(self.cells.items(), self.is_text, strict=True):
            texts = [one_line(text) for text in (title, *texts)]
            width = 0 if title in _LONG_TEXT else max(map(len, texts))
            columns.append([text.ljust(width) if is_text else text.rjust(width) for text in texts])
        return list(zip(*columns, strict=True))
