"""A table as CSV at full precision, and rounded as Markdown, LaTeX and plain text."""

import csv
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path

from logitlab.catalogue.metrics import METRICS
from logitlab.files import atomic, write_text
from logitlab.report.tables.table import Row, Section, Table
from logitlab.report.text import exact, for_latex, for_markdown, one_line, rounded

_MOST_ROWS = 2_000  # in a rounded table; the CSV has them all
_LONG_TEXT = ("message", "note")


def write_table(path: Path, table: Table, is_rounded: bool) -> None:
    """Write `path`, which is <name>.csv, and if asked the rounded forms beside it."""
    columns, rows = table.columns, iter(table.rows)
    head, count = list(islice(rows, _MOST_ROWS)), 0
    # The byte-order mark tells Excel that this is UTF-8.
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(exact, columns))
        for row in chain(head, rows):
            writer.writerow(map(exact, map(row.get, columns)))
            count += 1
    if table.sections:
        write_text(path.with_suffix(".md"), "\n".join(map(_markdown, table.sections)))
        write_text(path.with_suffix(".tex"), "\n\\bigskip\n".join(map(_latex, table.sections)))
    elif is_rounded:
        if table.rounded_rows is not None:
            count = len(head := list(table.rounded_rows))
        shown = Rounded(head, table.rounded_columns or columns, count=count)
        write_text(path.with_suffix(".md"), shown.markdown())
        write_text(path.with_suffix(".tex"), shown.latex())


def _markdown(section: Section) -> str:
    body = Rounded(section.rows, section.columns).markdown()
    return f"**{for_markdown(section.title)}**\n\n{body}\n{for_markdown(section.note)}\n"


def _latex(section: Section) -> str:
    body = Rounded(section.rows, section.columns).latex()
    note = rf"\smallskip{{\footnotesize {for_latex(section.note)}\par}}"
    return f"% {one_line(section.title)}\n{body}\n{note}\n"


def read_table(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(2**30)  # a finding may name every term
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def decimals_of(column: str) -> int | None:
    """A metric's baseline and interval are rounded as it is."""
    name = column.removeprefix("baseline_").removesuffix("_low").removesuffix("_high")
    listing = METRICS.get(column) or METRICS.get(name)
    return listing.decimals if listing else None


class Rounded:
    """Rows for people: without empty columns, and without a seed that never changes."""

    def __init__(
        self, rows: list[Row], columns: Iterable[str], most: int = _MOST_ROWS, count: int = 0
    ) -> None:
        """`count` is the number of all rows, if `rows` are only the first."""
        shown, self.more = rows[:most], max((count or len(rows)) - most, 0)
        decimals = {column: decimals_of(column) for column in columns}
        cells = {c: [rounded(row.get(c), decimals[c]) for row in shown] for c in decimals}
        if len(set(cells.get("seed", ()))) == 1:
            del cells["seed"]
        self.cells = {column: texts for column, texts in cells.items() if any(texts) or not rows}
        self.is_text = [any(isinstance(row.get(c), str) for row in shown) for c in self.cells]

    def markdown(self) -> str:
        head, *body = self._padded(for_markdown, least=3)
        rule = [
            ":" + "-" * (len(title) - 1) if is_text else "-" * (len(title) - 1) + ":"
            for title, is_text in zip(head, self.is_text, strict=True)
        ]
        lines = [f"| {' | '.join(row)} |" for row in (head, rule, *body)]
        return "\n".join([*lines, *self._rest("\n")]) + "\n"

    def latex(self) -> str:
        head, *body = [" & ".join(row) + r" \\" for row in self._padded(for_latex)]
        sides = "".join(
            "p{6cm}" if column in _LONG_TEXT else "l" if is_text else "r"
            for column, is_text in zip(self.cells, self.is_text, strict=True)
        )
        lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", *self._rest("\n")]) + "\n"

    def plain(self) -> str:
        return "\n".join(
            [*("  ".join(row).rstrip() for row in self._padded(one_line)), *self._rest()]
        )

    def _rest(self, before: str = "") -> list[str]:
        return [f"{before}{self.more:,} more rows are in the CSV file."] if self.more else []

    def _padded(self, escape: Callable[[str], str], least: int = 0) -> list[tuple[str, ...]]:
        columns = []
        for (title, texts), is_text in zip(self.cells.items(), self.is_text, strict=True):
            texts = [escape(text) for text in (title, *texts)]
            width = max(least, 0 if title in _LONG_TEXT else max(map(len, texts)))
            columns.append([text.ljust(width) if is_text else text.rjust(width) for text in texts])
        return list(zip(*columns, strict=True))
