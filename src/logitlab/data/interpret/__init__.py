"""Giving a column of cells its type: numbers, dates or levels."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.config.dataset import Dataset
from logitlab.data import labels, numerals
from logitlab.data.columns import Column, Kind
from logitlab.data.contract import LevelRule, Rule
from logitlab.data.dates import look_like_dates
from logitlab.data.interpret.cells import FEW, Cells
from logitlab.data.interpret.coded import Coded
from logitlab.data.interpret.days import read_days
from logitlab.data.interpret.levels import read_known_levels, read_levels
from logitlab.data.interpret.numbers import read_numbers
from logitlab.data.interpret.value_labels import as_known_levels, as_numbers, by_labels_or_codes
from logitlab.data.raw import Raw
from logitlab.data.texts import among, matching

MANY_LEVELS = 20


@dataclass
class Interpreter:
    """Types the columns of one file, and notes on `raw` what a reader should know."""

    raw: Raw
    spec: Dataset

    def cells(self, name: str, kind: Kind | None = None) -> Cells:
        """Where it has value labels: these, or its codes if it is to be numbers."""
        cells = self._stored(name)
        return by_labels_or_codes(cells, kind) if name in self.raw.value_labels else cells

    def _stored(self, name: str) -> Cells:
        cells = Cells(self.raw, self.spec, name, self.raw.cells(name))
        if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
            raise self.raw.fault(name, 0, f"it holds {cells.type}. Leave it out with 'drop'.")
        return cells

    def column(self, name: str, kind: Kind | None = None) -> Column:
        """The column as `kind`, or as its source declares it, or else as its cells suggest."""
        kind = kind or ("number" if name in self.spec.numeric else None)
        cells = self.cells(name, kind)
        kind = kind or _declared_kind(cells)
        numbers = read_numbers(cells, is_required=bool(kind)) if kind in (None, "number") else None
        if numbers or kind == "level":
            return numbers or read_levels(cells)
        return read_days(cells, is_required=bool(kind)) or read_levels(cells)

    def under(self, rule: Rule) -> Column:
        """A column of new rows, with the meaning that it had in training."""
        cells = self._stored(rule.name)
        if isinstance(rule, LevelRule):
            return read_known_levels(as_known_levels(cells, rule.levels), rule.levels)
        if rule.name in self.raw.value_labels:
            cells = as_numbers(Coded.of(cells), is_settled=True)
        column = (read_days if rule.kind == "date" else read_numbers)(cells, True, rule)
        assert column, "a column that is required is read or refused"
        return column

    def identifiers(self, name: str) -> Column:
        """Levels that depend on nothing but the cell itself, as group and hash splits need."""
        cells = self._stored(name)
        words = (Coded.of(cells).cells if name in self.raw.value_labels else cells).words
        levels = tuple(labels.canonical(text) for text in words.texts.to_pylist())
        absent = words.absent | among(pc.utf8_lower(words.texts), labels.NOT_AVAILABLE - {"na"})
        return Column(name, "level", np.where(absent[words.codes], -1, words.codes), levels)


def _declared_kind(cells: Cells) -> Kind | None:
    if cells.has_own_levels or cells.name in cells.spec.reference_levels:
        return "level"
    if pa.types.is_temporal(cells.type):
        return "date"
    if cells.name in cells.raw.stored_text:
        return _kind_of_stored_text(cells)
    return "level" if pa.types.is_boolean(cells.type) else None


def _kind_of_stored_text(cells: Cells) -> Kind:
    """Text is levels, numerals too. But no one means a level for each of many dates or prices."""
    words = cells.words
    texts = words.texts.filter(words.given)
    if len(texts) > MANY_LEVELS and look_like_dates(texts).all():
        return "date"
    if len(texts) == 0 or not numerals.look_numeric(texts).all():
        return "level"
    if len(texts) > MANY_LEVELS and matching(texts, f"[{numerals.CURRENCY}%]").all():
        return "number"
    has_fractions = matching(texts, "[.,]").any()
    if has_fractions and len(texts) > max(MANY_LEVELS, words.counts.sum() / 2):
        raise cells.fault(
            words.given,
            "'{}' is a number stored as text, and nearly every row has another. Store the "
            "column as numbers, or list it under 'categorical' or 'drop'.",
        )
    if has_fractions or len(texts) > FEW:
        message = f"'{cells.name}' is stored as text, so its numerals are levels."
        cells.note("stored_text", f"{message} Store it as numbers for a slope.")
    return "level"
