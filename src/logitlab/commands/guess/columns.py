"""A file's columns before any has a role, and those that are no measurements."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
from logitlab.commands.guess import words
from logitlab.config.dataset import Dataset
from logitlab.data.columns import Column
from logitlab.data.features import unusable
from logitlab.data.interpret import MANY_LEVELS, Interpreter
from logitlab.data.raw import Raw
from logitlab.errors import InputError, counted, listing
from logitlab.spelling import plain

_ENOUGH_ROWS = 10  # to tell a row counter, or a second name for a column, from chance
_MANY_ROWS = 100  # among which a count would repeat a value


@dataclass(frozen=True)
class Profile:
    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def known(self) -> Array:
        return self.column.values[~self.column.missing]

    @cached_property
    def distinct(self) -> Array:
        return np.unique(self.known)

    @property
    def is_text(self) -> bool:
        return self.column.kind == "level"

    @property
    def is_whole(self) -> bool:
        return self.column.kind == "number" and bool((self.distinct % 1 == 0).all())

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.known) > 2

    def reading(self) -> str:
        column, count = self.column, len(self.distinct)
        if not count:
            return "empty"
        if self.is_text:
            text = f"{counted(count, 'level')}: {listing((x[:30] for x in column.levels), 4)}"
        elif column.kind == "date":
            text = "durations, in days" if column.notation.unit == "duration" else "dates, in days"
        elif count <= 2:
            text = f"{'only ' * (count == 1)}{' and '.join(f'{x:g}' for x in self.distinct)}"
        else:
            ends = (f"{x:.0f}" if self.is_whole else f"{x:.4g}" for x in self.distinct[[0, -1]])
            text = f"{'whole ' * self.is_whole}numbers, {' to '.join(ends)}"
        missing = len(column.values) - len(self.known)
        return text + f"; {missing:,} missing" * bool(missing)


class Survey:
    def __init__(self, raw: Raw, spec: Dataset) -> None:
        self.raw, self.profiles = raw, dict[str, Profile]()
        cells = Interpreter(raw, spec)
        for name in raw.columns:
            with suppress(InputError):  # loading says what is wrong with it
                self.profiles[name] = Profile(cells.column(name))

    @cached_property
    def ids(self) -> dict[str, str]:
        """Columns that name a row or a unit, each with what it seems to be."""
        found = {name: why for name, x in self.profiles.items() if (why := self._as_id(x))}
        return found if len(self.raw.names) - len(found) > 1 else {}

    @property
    def units(self) -> list[str]:
        """Ids that many rows share, such as a patient's."""
        shared = (self.profiles[name] for name in self.ids)
        return [x.name for x in shared if _is_named_as_id(x.name) and not x.is_unique]

    @cached_property
    def frequency(self) -> str | None:
        """The counts of a contingency table: a row for each combination of the others' levels."""
        for name, profile in self.profiles.items():
            others = [x.column for x in self.profiles.values() if x is not profile]
            is_count = words.is_called(name, words.FREQUENCY) and profile.is_whole
            if is_count and len(others) > 1 and all(x.kind == "level" for x in others):
                combinations = np.unique(np.column_stack([x.values for x in others]), axis=0)
                if len(combinations) == len(profile.known) and profile.distinct[0] >= 0:
                    return name
        return None

    @property
    def sampling_weights(self) -> list[str]:
        named = (
            x for x in self.profiles.values() if words.SAMPLING_WEIGHT.fullmatch(plain(x.name))
        )
        return [x.name for x in named if x.column.kind == "number" and (x.known >= 0).all()]

    def synonyms_of(self, target: str) -> list[str]:
        """Columns that hold the target's labels under other names, and so would give it away."""
        own = self.profiles.get(target)
        if not own or len(own.known) < _ENOUGH_ROWS * len(own.distinct):
            return []
        alike = (x for x in self.profiles.values() if len(x.distinct) == len(own.distinct))
        found = [x.name for x in alike if x is not own and _pairs(own, x) == len(own.distinct)]
        return found if len(self.raw.names) - len(self.ids) - len(found) > 1 else []

    def _as_id(self, profile: Profile) -> str | None:
        name, known = profile.name, profile.known
        if len(profile.distinct) < 3 or not (profile.is_text or profile.is_whole):
            return None
        if name == self.raw.index:
            return "a row index"
        if _is_named_as_id(name) and (profile.is_unique or len(profile.distinct) > MANY_LEVELS):
            return "an id" if profile.is_unique else "an id that several rows share"
        if profile.is_text:
            return "an id or free text" if unusable(self.raw, profile.column, False) else None
        if len(known) < _ENOUGH_ROWS or not profile.is_unique or words.says(name, words.TIME):
            return None
        counts_rows = (np.diff(known) == 1).all() and (name == self.raw.names[0] or known[0] <= 1)
        is_serial = words.is_called(name, words.SERIAL) or plain(name).endswith("id")
        is_serial |= words.says(name, words.SERIAL) and bool((np.diff(known) > 0).all())
        is_serial |= len(known) >= _MANY_ROWS and words.ends_in(name, words.NUMBERED)
        return "an id" if counts_rows or is_serial else None


def _is_named_as_id(name: str) -> bool:
    return words.says(name, words.ID) or words.is_called(name, words.UNIT)


def _pairs(first: Profile, second: Profile) -> int:
    """How many combinations of their values occur."""
    codes = [x.column.as_levels.values.astype(np.int64) + 1 for x in (first, second)]
    return len(np.unique((codes[0] * (codes[1].max() + 1) + codes[1])[codes[0] > 0]))
