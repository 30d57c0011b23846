"""One column of a file, and its distinct cells, so that each is looked at only once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.data import labels
from logitlab.data.columns import Kind
from logitlab.data.raw import Raw
from logitlab.data.texts import among
from logitlab.errors import InputError, listing

FEW = 10  # distinct values that can pass for codes rather than measurements


@dataclass(frozen=True)
class Words:
    texts: pa.Array  # without surrounding spaces
    codes: Array  # for each row, its position in `texts`
    counts: Array  # rows with each text; 0 for the ones that mean missing in any column
    absent: Array  # texts that mean missing in any column
    marker: Array  # these, and the ones that mean missing among numbers

    @property
    def given(self) -> Array:
        """The texts that occur, and are no marker of any sort."""
        return (self.counts > 0) & ~self.marker


@dataclass
class Cells:
    raw: Raw
    spec: Dataset
    name: str
    stored: pa.ChunkedArray

    @property
    def type(self) -> pa.DataType:
        return self.stored.type

    @property
    def has_own_levels(self) -> bool:
        """Whether the source or the config says that each distinct cell is a level."""
        return pa.types.is_dictionary(self.type) or self.name in self.spec.categorical

    @cached_property
    def words(self) -> Words:
        encoded = pc.dictionary_encode(self.stored).combine_chunks()
        distinct = _as_text(encoded.dictionary).fill_null("")
        texts = pc.utf8_trim_whitespace(pa.concat_arrays([distinct, pa.array([""], distinct.type)]))
        codes = encoded.indices.cast(pa.int32()).fill_null(len(distinct)).to_numpy()
        absent = among(texts, {*labels.ALWAYS_MISSING, *self.spec.missing_values})
        counts = np.where(absent, 0, np.bincount(codes, self.raw.repeats, len(texts)).astype(int))
        marker = absent | among(pc.utf8_lower(texts), labels.USUAL_MARKERS)
        return Words(texts, codes, counts, absent, marker)

    def first(self, chosen: Array) -> tuple[int, str]:
        """The first row whose text is among the chosen words, and that text."""
        row = int(chosen[self.words.codes].argmax())
        return row, self.words.texts[self.words.codes[row]].as_py()

    def fault(self, chosen: Array, problem: str) -> InputError:
        """An error at the first of the chosen words, which takes the place of {} in `problem`."""
        row, text = self.first(chosen)
        return self.raw.fault(self.name, row, problem.replace("{}", text[:60], 1))

    def note(self, kind: str, message: str) -> None:
        self.raw.note(kind, [self.name], message)

    def are_all(self, what: Kind, valid: Array, is_required: bool) -> bool:
        """Whether all words are `valid`. A few that are not are an error, never new levels."""
        words = self.words
        stray = ~valid & words.given
        good, bad = words.counts[valid].sum(), words.counts[stray].sum()
        if not bad:
            return bool(good or is_required or words.counts.sum() == 0)
        mostly = good >= 9 * bad or (good >= bad and stray.sum() <= FEW)
        codes = valid.sum() <= FEW and bad > max(1, good / 100)  # such as 0, 1, 2, 3+
        if is_required or (mostly and not codes):
            others = f" ({bad} cells are not)" if bad > 1 else ""
            levels = "" if is_required else ", or list the column under 'categorical' or 'drop'"
            fix = f"Correct the cell, or add it to 'missing_values'{levels}."
            raise self.fault(stray, f"'{{}}' is not a {what}{others}. {fix}")
        if good >= bad:
            examples = listing(words.texts.filter(stray)[:3].to_pylist())
            mixture = f"'{self.name}' mixes {what}s with text ({examples})"
            self.note("mixed", f"{mixture}, so it is read as text.")
        return False


def _as_text(values: pa.Array) -> pa.Array:
    """Stored values, spelt as a text file would have them."""
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, "True", "False").cast(pa.large_string())
    texts = values.cast(pa.large_string())
    if pa.types.is_floating(values.type):
        spelt = (None if x in (None, "nan") else labels.canonical(x) for x in texts.to_pylist())
        return pa.array(spelt, texts.type)
    is_moment = pa.types.is_timestamp(values.type)
    return pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "") if is_moment else texts
