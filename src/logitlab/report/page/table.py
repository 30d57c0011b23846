"""A table of the page: finished text, and how it is divided to fit a sheet of A4."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from logitlab.catalogue.tables import TABLES
from logitlab.config.maths import in_unicode
from logitlab.report.tables.typeset.block import Cell

Cells = dict[str, str]  # by the column's title; one that is absent is empty

_NUMBER = re.compile(r"[-−+<>]?[\d.,]+(e[-−+]?\d+)?%?[a-z]?($| [(±]| to | of \d|–\d)")
# In digits of the printed font, which page.css sets.
_SHEET, _PADDING, _WRAPPED, LONG_WORD = 103, 1.6, 16, 24
_BOLD = 1.1  # any cell may be
LONG = 30  # rows; a longer table is folded


@dataclass(frozen=True)
class Column:
    title: str
    cells: list[Cell]

    @property
    def is_number(self) -> bool:
        """A few words may stand among its numbers, such as "Reference"."""
        texts = [cell.text for cell in self.cells if cell.text.strip("–")]
        return 3 * sum(bool(_NUMBER.match(cell)) for cell in texts) > len(texts)

    def width(self, wrapped: int = 0) -> float:
        """In print. Numbers stay whole, and words wrap, in lines of at least so many letters."""
        texts = [in_unicode(cell.text + cell.mark) for cell in self.cells]
        words = [word for text in (in_unicode(self.title), *texts) for word in text.split()]
        widths = [min(_width(word), LONG_WORD) for word in words]
        widths += [_width(x) if is_number(x) else min(len(x), wrapped) for x in texts]
        return _BOLD * max(widths, default=0) + _PADDING


@dataclass(frozen=True)
class Table:
    title: str
    files: list[str]  # under tables/
    columns: list[Column]  # the first names the rows
    note: str = ""
    is_folded: bool = False
    styles: Mapping[int, str] = field(default_factory=dict)  # by row: a class of page.css

    @property
    def sheets(self) -> list[list[Column]]:
        """Runs of columns that each fit across the paper, with the first column before each."""
        first, *rest = self.columns
        starts, used = [0], first.width(_WRAPPED)
        for place, column in enumerate(rest):
            if (used := used + column.width()) > _SHEET and place > starts[-1]:
                starts.append(place)
                used = first.width(_WRAPPED) + column.width()
        return [[first, *rest[start:end]] for start, end in pairwise([*starts, len(rest)])]


def table(
    title: str,
    source: str,
    rows: Iterable[Cells],
    note: str = "",
    most: int = 40,
    is_folded: bool | None = None,
    styles: Mapping[int, str] | None = None,
) -> Table | None:
    """Columns come in the order of the rows' keys, and an empty one is left out."""
    if not (rows := list(rows)):
        return None
    if (more := len(rows) - most) > 0:
        rows, note = rows[:most], f"{note} Of {most + more:,} rows, the first {most} are shown."
    titles = dict.fromkeys(title for row in rows for title in row)
    first, *rest = (Column(title, [Cell(row.get(title) or "") for row in rows]) for title in titles)
    columns = [first, *(column for column in rest if any(cell.text for cell in column.cells))]
    is_folded = len(rows) > LONG if is_folded is None else is_folded
    return Table(title, files_of(source), columns, note.strip(), is_folded, styles or {})


def files_of(source: str) -> list[str]:
    return [f"{source}.{form}" for form in ("csv", *TABLES[source].formats)]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.match(cell)) and len(cell) < 2 * LONG_WORD


def unbroken(text: str) -> str:
    """A line could end at the hyphen of 1e-05, but not at a minus sign."""
    return re.sub(r"(?<=\de)-(?=\d)", "−", text)


def has_long_word(text: str) -> bool:
    return any(_width(word) > LONG_WORD for word in text.split())


def _width(text: str) -> float:
    """In DejaVu Sans, the widest of the usual system fonts."""

    def of(letter: str) -> float:
        if letter.isascii() and letter.isalnum() and letter not in "mwMW":
            return 0.6 if letter in "fijlrtI" else 1.2 if letter.isupper() else 1
        return 0.6 if letter in " .,:()[]-" else 1.55

    return sum(map(of, text))
