"""Where the data begin among the rows of a text file or a sheet: titles, header and units."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.data.columns import Mark, names_by_place
from logitlab.data.dates import look_like_dates
from logitlab.data.labels import ALWAYS_MISSING, USUAL_MARKERS, is_number
from logitlab.data.numerals import as_ticked_boxes, evident_mark, parse_numbers
from logitlab.data.readers.source import Source
from logitlab.errors import InputError, listing

Row = list[str]
HEAD_ROWS = 200  # enough to see past any title, and to tell what each column holds


@dataclass(frozen=True)
class Layout:
    header: Row | None
    start: int  # the position of the first data row
    width: int
    skipped: list[int]  # positions of titles and units
    decimal: Mark | None  # the mark that the first rows show, if they do


class _Grid:
    """The first rows, padded to one width, and what sort of thing each cell is."""

    def __init__(self, rows: list[Row], width: int, markers: list[str]) -> None:
        self.cells = np.array([(row + [""] * width)[:width] for row in rows], dtype=object)
        shape, texts = self.cells.shape, pa.array(self.cells.ravel(), pa.string())
        blank = {*ALWAYS_MISSING, *USUAL_MARKERS, *map(str.lower, markers)}
        self.point, self.comma = (parse_numbers(texts, mark).reshape(shape) for mark in ".,")
        self.value = ~np.isnan(np.fmax(self.point, self.comma))
        self.value |= look_like_dates(texts).reshape(shape)
        self.word = ~self.value & np.reshape(
            [x.lower() not in blank for x in self.cells.flat], shape
        )
        lower = slice(len(rows) // 2, None)
        self.numeric = self.value[lower].sum(axis=0) > self.word[lower].sum(axis=0)
        self.misplaced = (self.word & self.numeric).sum(axis=1)  # words that stand above numbers
        self.filled = (self.cells != "").sum(axis=1)
        self.usual = np.median(self.filled[lower])

    def first_of_data(self, eligible: Array) -> int:
        if not self.numeric.any():
            return int(
                (eligible & (self.filled >= min(self.usual, max(2, self.usual - 1)))).argmax()
            )
        numbered = eligible & (self.value & self.numeric).any(axis=1)
        clean = numbered & (self.misplaced == 0)
        well_filled = self.filled >= min(self.usual, max(3, self.usual // 2 + 1))
        first, first_clean = int((clean | (numbered & well_filled)).argmax()), int(clean.argmax())
        # A row with numbers and words is a title, such as "Year, 2024", if names come after it.
        names_follow = (self.misplaced[first + 1 : first_clean] == self.numeric.sum()).any()
        return first_clean if names_follow else first

    def recurring(self, row: int, which: Array) -> int:
        """How many of these cells occur again further down their column."""
        return sum(self.cells[row, j] in self.cells[row + 1 :, j] for j in np.flatnonzero(which))

    def is_units(self, row: int) -> bool:
        bracketed = any(re.search(r"[(\[]|^-+$", cell) for cell in self.cells[row])
        return bool(self.misplaced[row] > (0 if bracketed else 1))


def find_layout(head: list[Row], spec: Dataset, source: Source) -> Layout:
    name, levels = source.name, source.contract.levels if source.contract else frozenset()
    positions = [i for i, row in enumerate(head) if filled(row)]
    rows = [[cell.strip() for cell in head[i]] for i in positions]
    if not rows:
        raise InputError(f"{name}: there are no data rows.")
    counts = Counter(len(row) for row in [x for x in rows if x[0][:1] != "#"][-100:] or rows)
    # A title has one cell, and in a short file there may be as many titles as rows.
    width = max(counts, key=lambda length: (counts[length] * min(length, 2), length))
    comment = np.array([row[0][:1] == "#" and len(row) != width for row in rows])
    for i, row in enumerate(rows):
        if row[0] == "#" and len(row) == width + 1 and (i + 1 == len(rows) or not comment[i + 1]):
            rows[i], comment[i] = row[1:], False  # a header as NumPy writes it
    grid = _Grid(rows, width, spec.missing_values)
    lengths = np.array([len(row) for row in rows])
    first = grid.first_of_data((lengths >= width) & ~comment)
    # Above that, rows without numbers are a header, or data in which the numbers are missing.
    above = [i for i in range(first) if grid.filled[i] > grid.usual / 2 and not comment[i]]
    gaps = [i for i in above if not grid.misplaced[i] and grid.recurring(i, grid.word[i])]
    if source.contract:  # a whole new row is data if it has only markers, or a training level
        is_other = (grid.misplaced > 0) | grid.value.any(axis=1) | comment
        whole = np.flatnonzero((lengths >= width) & ~is_other).tolist()
        gaps += [i for i in whole if not (grid.word[i].any() and levels.isdisjoint(grid.cells[i]))]
    first = min([first, *gaps])
    # A header spans the table, and is not cut off from it by an empty row as a title may be.
    rank = {
        i: (filled(rows[i]) <= width, grid.misplaced[i], grid.filled[i], positions[i] - i, -i)
        for i in above
    }
    candidates = sorted((i for i in above if i < first), key=rank.__getitem__, reverse=True)
    header = _header(grid, candidates, first, spec, name, levels)
    start = first if header is None else header + 1
    if header is not None and spec.header_rows:
        header = max(min(header, first - spec.header_rows), 0) if first > header else header
        start = min(header + spec.header_rows, len(rows))
    while not spec.header_rows and start < first and (comment[start] or grid.is_units(start)):
        start += 1
    return Layout(
        header=None if header is None else rows[header],
        start=[*positions, len(head)][start],
        width=width,
        skipped=[positions[i] for i in range(start) if i != header],
        decimal=_shown_mark(grid, start, header, spec),
    )


def _shown_mark(grid: _Grid, start: int, header: int | None, spec: Dataset) -> Mark | None:
    """The decimal mark of the measurements. Codes such as 3.10 or 1,3 have no say in it."""
    names = names_by_place(grid.cells.shape[1])
    codes = {name.casefold() for name in (*spec.categorical, *spec.reference_levels, *spec.drop)}
    is_given = grid.value | grid.word
    columns = [
        j
        for j in np.flatnonzero(grid.numeric)
        if (names[j] if header is None else grid.cells[header, j]).casefold() not in codes
        and not as_ticked_boxes(grid.cells[start:, j][is_given[start:, j]])
    ]
    return evident_mark(grid.point[start:, columns], grid.comma[start:, columns])


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header(
    grid: _Grid, above: list[int], first: int, spec: Dataset, name: str, levels: frozenset[str]
) -> int | None:
    """The row of names: the one that has the config's names, or else the likeliest `above`."""
    if spec.header is False:
        return None
    features = set(spec.features or ())
    named = {spec.target, spec.weight, *features, *spec.drop, *spec.categorical}
    named = {key for key in named if key and not is_number(key)}
    matches = {i: len(named & set(grid.cells[i])) for i in [*above, first]}
    best = max(matches, key=matches.__getitem__)
    if matches[best] or (best < first and grid.misplaced[best]):
        return best
    if spec.header or (len(features) > 1 and features <= set(grid.cells[first])):
        return first
    return (
        first if levels.isdisjoint(grid.cells[first]) and _holds_names(grid, first, name) else None
    )


def _holds_names(grid: _Grid, row: int, name: str) -> bool:
    """Whether a row like the data is a header: all columns are text, or names are numbers."""
    cells, word, value = grid.cells[row], grid.word[row], grid.value[row]
    recurring, misplaced = grid.recurring(row, word), grid.misplaced[row]
    if not value.any():
        return bool(misplaced or (word.any() and recurring <= word.sum() // 4))
    numbers = grid.point[row, value]
    steps = np.diff(numbers)
    counting = len(numbers) > 1 and (steps == 1).all() and all(map(str.isdecimal, cells[value]))
    if misplaced >= len(numbers) or (misplaced and counting):
        return True
    repeating = row + 1 < len(grid.cells) and all(
        grid.recurring(row + 1, word & (cells == x)) for x in cells[word][:1]
    )
    is_titled = bool(word.any() and not recurring and repeating)  # a lone word above labels
    positions_or_years = counting and not 0 < numbers[0] < 1900 and (len(numbers) > 2 or is_titled)
    if positions_or_years and not recurring and grid.recurring(row, value) < len(numbers):
        return True
    ascending = len(numbers) > 4 and (steps > 0).all()  # wavelengths, say
    if misplaced or (ascending and is_titled):
        raise InputError(
            f"{name}: the first row ({listing(cells)}) mixes names and numbers. "
            "Set 'header' to true or false."
        )
    return False
