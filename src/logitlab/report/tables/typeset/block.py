"""A table as finished text, which every format is written from. Its names may hold maths."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from string import ascii_lowercase
from typing import Literal, NamedTuple

from logitlab.catalogue.tables import TEXT_WIDTH
from logitlab.config.maths import superscript

# A key identifies a row, a fact describes it, a measure is what it is read for.
Role = Literal["key", "fact", "measure", "prose"]

FIGURE_SPACE = "\u2007"  # as wide as a digit
NOTHING = "–"  # in a cell without a value


class Cell(NamedTuple):
    text: str
    is_bold: bool = False
    mark: str = ""  # of a footnote


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[Cell]
    role: Role
    is_number: bool = False
    spanner: str = ""  # a title above this column and its neighbours
    is_tied: bool = False  # to the column before it, as an interval's ends are to their estimate

    def in_print(self) -> Column:
        """With true minus signs and powers of ten, and each ± below the others.

        A dash stands there too: at the edge it would pass for the next column's minus.
        """
        if not self.is_number:
            return self
        parts = [number_in_print(cell.text).partition(" ± ") for cell in self.cells]
        longest = max((len(spread) for *_, spread in parts), default=0)
        texts = (
            a + sign + b.rjust(longest * (bool(sign) or a == NOTHING), FIGURE_SPACE)
            for a, sign, b in parts
        )
        cells = [cell._replace(text=text) for cell, text in zip(self.cells, texts, strict=True)]
        return replace(self, cells=cells)


def number_in_print(numbers: str) -> str:
    powers = re.sub(
        r"(?<=\d)e([-−+]\d+)",
        lambda found: "×10" + superscript(int(found[1].replace("−", "-"))),
        numbers,
    )
    return re.sub(r"(?<!\w)-(?=\d)", "−", powers)


@dataclass(frozen=True)
class Block:
    columns: Sequence[Column]
    title: str = ""
    note: str = ""
    footnotes: dict[str, str] = field(default_factory=dict)  # by mark
    headings: dict[int, str] = field(default_factory=dict)  # by the row that each stands above
    may_regroup: bool = False  # to save width, its leading keys may become headings
    rows_left_out: int = 0

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def notes(self) -> list[tuple[str, str]]:
        """The paragraphs below the table, each after its mark."""
        note = f"{self.note} {more_rows(self.rows_left_out) * bool(self.rows_left_out)}".strip()
        return [*[("", note)] * bool(note), *self.footnotes.items()]

    @property
    def spanners(self) -> list[tuple[str, range]]:
        """Each with the columns that it spans; none, if all are blank."""
        runs = groupby(range(len(self.columns)), lambda j: self.columns[j].spanner)
        spans = [(text, list(places)) for text, places in runs]
        return [(text, range(x[0], x[-1] + 1)) for text, x in spans if any(dict(spans))]

    def in_print(self) -> Block:
        return replace(self, columns=[column.in_print() for column in self.columns])

    def cut_to(self, most: int) -> Block:
        if (more := len(self.columns[0].cells) - most) <= 0:
            return self
        columns = [replace(column, cells=column.cells[:most]) for column in self.columns]
        return replace(self, columns=columns, rows_left_out=self.rows_left_out + more)


NO_ROWS = Block([Column("No rows", [], "key")])


@dataclass(frozen=True)
class Document:
    name: str
    blocks: Sequence[Block]
    width: float = TEXT_WIDTH
    may_shrink: bool = False  # a smaller font is better than a table in parts


def more_rows(count: int) -> str:
    return f"{count:,} more rows are in the CSV file."


def marks_for(remarks: Iterable[str]) -> dict[str, str]:
    """For each distinct remark: a to z, then a1 to z1, and so on."""
    distinct = dict.fromkeys(filter(None, remarks))
    return {x: f"{ascii_lowercase[k % 26]}{k // 26 or ''}" for k, x in enumerate(distinct)}


def as_sentences(facts: Iterable[tuple[str, str]]) -> str:
    """Such as "Dataset: votes. Verdict: verified.", from titles and their texts."""
    return " ".join(f"{title}: {text.removesuffix('.')}." for title, text in facts if text)
