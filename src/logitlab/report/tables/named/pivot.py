"""A grid of summaries as finished text, with its titles, its bold cells and its note."""

import math
from collections.abc import Iterator
from functools import cached_property

from logitlab.catalogue.tables import FIT
from logitlab.config.schema import as_number
from logitlab.config.settings import Settings
from logitlab.config.tables import CELLS, INTERVAL, STATISTIC
from logitlab.errors import InputError, listing
from logitlab.grouping import grouped
from logitlab.report.store.variant import SOUND
from logitlab.report.tables.digits import Digits, digits_of, is_number
from logitlab.report.tables.named.cells import Summary
from logitlab.report.tables.named.grid import Grid, Place
from logitlab.report.tables.named.readings import Reading
from logitlab.report.tables.names import Names
from logitlab.report.tables.typeset.block import (
    NOTHING,
    Block,
    Cell,
    Column,
    as_sentences,
    marks_for,
    number_in_print,
)

_SIGNIFICANT = 3
_IN_WORDS = {"sd": "SD", "se": "SE", "q1": "Q1", "q3": "Q3"}
_BOLD = {"best": "Best in bold.", "lowest": "Lowest in bold.", "highest": "Highest in bold."}


class Pivot:
    def __init__(self, grid: Grid, names: Names) -> None:
        self.grid, self.names, self.spec = grid, names, grid.spec
        self.cells = {place: Summary(same, grid.spec) for place, same in grid.cells().items()}
        self.rows = grid.in_order((row for row, _ in self.cells), grid.row_keys)
        self.columns = grid.in_order((column for _, column in self.cells), grid.column_keys)

    def block(self) -> Block:
        remarks = {place: cell.remark(self.names) for place, cell in self.cells.items()}
        marks = marks_for(remarks.get((i, j), "") for i in self.rows for j in self.columns)

        def cell(place: tuple[Place, Place]) -> Cell:
            if place not in self.cells:
                return Cell(NOTHING)
            text = self.cells[place].text(self._digits[place], self.names)
            return Cell(text, place in self._winners, marks.get(remarks[place], ""))

        columns = list(self._stub())
        for j in self.columns:
            *above, title = self._titles(j) or [""]
            own = [self.cells[i, j] for i in self.rows if (i, j) in self.cells]
            has_numbers = any(is_number(x.first.value) for x in own)
            cells = [cell((i, j)) for i in self.rows]
            columns.append(Column(title, cells, "measure", has_numbers, ", ".join(above)))
        footnotes = {mark: remark for remark, mark in marks.items()}
        note = " ".join(filter(None, self._sentences()))
        return Block(columns, note=note, footnotes=footnotes, headings=self._groups())

    def _stub(self) -> Iterator[Column]:
        """A value that repeats the one above it is left blank, but in the last key."""
        samples = {row: cell.first for (row, _), cell in self.cells.items()}
        for depth, key in enumerate(self.grid.row_keys):
            texts = [
                ""
                if k and row[: depth + 1] == self.rows[k - 1][: depth + 1]
                else self._text(key, row[depth], samples[row])
                for k, row in enumerate(self.rows)
            ]
            yield Column("" if key == CELLS else self.names.title(key), [*map(Cell, texts)], "key")

    def _groups(self) -> dict[int, str]:
        """A little space, with no heading, sets off each value of the first key."""
        firsts = [row[:1] for row in self.rows]
        starts = [k for k, first in enumerate(firsts) if not k or first != firsts[k - 1]]
        return dict.fromkeys(starts, "") if 2 * len(starts) <= len(firsts) else {}

    def _titles(self, column: Place) -> list[str]:
        sample = next(cell.first for (_, j), cell in self.cells.items() if j == column)
        return [
            f"{self.names.title(key)} = {number_in_print(text).removeprefix('1×')}"
            if key not in ("dataset", "model", "params", "term") and _is_bare(value)
            else text
            for key, value in zip(self.grid.column_keys, column, strict=True)
            if (text := self._text(key, value, sample))
        ]

    def _text(self, key: str, value: str, sample: Reading) -> str:
        if key == CELLS:
            return self.names.title(value)
        if key in sample.swept or key in Settings.model_fields:
            return self.names.labels.value(key, value)
        return self.names.text(key, value, sample.key("dataset"))

    @cached_property
    def _digits(self) -> dict[tuple[Place, Place], Digits]:
        """Alike down a column, for each kind of number in it."""
        digits: dict[tuple[Place, Place], Digits] = {}
        first = {place: cell.first for place, cell in self.cells.items()}
        alike = grouped(first, lambda x: (x[1], first[x].key("metric"), first[x].cell))
        for (*_, name), places in alike.items():
            cells = [self.cells[place] for place in places]
            rows = [x.first.row | {name: x.lead} for x in cells]
            found = digits_of(name, rows, _SIGNIFICANT, self.spec.decimals_of(name))
            are_whole = all(float(x).is_integer() for cell in cells for x in cell.numbers.values())
            is_small = any(abs(cell.lead) < 10 for cell in cells)
            if (
                self.spec.decimals_of(name) is None
                and is_small
                and not (found.decimals or are_whole)
            ):
                found = Digits(1)  # means that happen to be whole, and a spread that is not
            digits |= dict.fromkeys(places, found)
        return digits

    @cached_property
    def _winners(self) -> set[tuple[Place, Place]]:
        """Those that round to the best number share the win. A lone number wins nothing."""
        rivals = self._rival_keys()
        losses = {
            place: cell.loss(float(self._digits[place].text(cell.lead).lstrip("<>")))
            for place, cell in self.cells.items()
            if cell.competes
        }
        if self.spec.bold == "best" and losses and all(map(math.isnan, losses.values())):
            raise InputError(
                f"bold: {listing(self.spec.cells)} has no best value. Say lowest or highest."
            )
        others = [key for key in self.grid.keys if key not in rivals]
        filled = (place for place, cell in self.cells.items() if cell.values)
        contests = grouped(filled, lambda place: self.grid.place(self.cells[place].first, others))
        winners = set()
        for contest in (x for x in contests.values() if len(x) > 1):
            own = {x: losses[x] for x in contest if not math.isnan(losses.get(x, math.nan))}
            winners |= {place for place, loss in own.items() if loss == min(own.values())}
        return winners

    def _rival_keys(self) -> list[str]:
        """Models and settings compete: down a column, unless only `columns` names such a key."""
        grid, firsts = self.grid, [cell.first for cell in self.cells.values()]
        down, across = (
            [key for key in keys if key != CELLS and len({grid.value(x, key) for x in firsts}) > 1]
            for keys in (grid.row_keys, grid.column_keys)
        )
        rows, columns = (list(filter(self._is_of_the_model, keys)) for keys in (down, across))
        if not columns or any(key in self.spec.rows for key in rows):
            return rows or [key for key in down if key != "dataset"]
        return columns + rows * ("model" in columns)  # each setting is one of its model's

    def _is_of_the_model(self, key: str) -> bool:
        """Unlike the dataset, or a key of its splits."""
        firsts = [cell.first for cell in self.cells.values()]
        of_splits = any(key in fit.about.swept for x in firsts for fit in x.fits[:1])
        is_setting = key in Settings.model_fields or any(key in x.swept for x in firsts)
        return key in ("model", "params") or (is_setting and not of_splits)

    def _sentences(self) -> Iterator[str]:
        readings, cells = self.grid.readings, self.cells.values()
        splits = sorted({cell.splits for cell in cells if cell.values})
        if splits and splits[-1] > 1:
            form = STATISTIC.sub(lambda x: _IN_WORDS.get(x[0], x[0]), self.spec.summary)
            counts = " to ".join(f"{n:,}" for n in sorted({splits[0], splits[-1]}))
            yield f"{form[0].upper()}{form[1:]} over {counts} splits."
        elif any(name in cell.numbers for cell in cells for name in INTERVAL):
            yield "With 95% intervals."
        yield _BOLD[self.spec.bold] if self._winners else ""
        if any(x.first.cell.endswith("_to_gap") and not x.values for x in cells):
            yield f"{NOTHING}: the gap was not reached."
        unseen = [
            *(key for x in readings for key in x.keys if key not in FIT[2:]),
            *self.spec.where,
        ]
        for key in dict.fromkeys(key for key in unseen if key not in self.grid.keys):
            samples = {x.key(key): x for x in readings if x.key(key)}
            if len(samples) == 1:
                (text,) = (self._text(key, *pair) for pair in samples.items())
                yield as_sentences([(self.names.title(key), text)])
        verdicts = {fit.verdict for x in readings for fit in x.fits}
        if sound := [self.names.labels.word(verdict) for verdict in SOUND if verdict in verdicts]:
            which = (
                "All fits are" if verdicts <= {*SOUND} else "Unmarked numbers are of fits that are"
            )
            yield f"{which} {' or '.join(sound)}."


def _is_bare(value: str) -> bool:
    """Whether it would say nothing as a title without its key."""
    return value in ("true", "false", "none") or not math.isnan(as_number(value))
