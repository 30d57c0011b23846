"""What the files of Stata, SPSS and SAS share: their parser, and codes with value labels."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyreadstat import PyreadstatError, ReadstatError, metadata_container

from logitlab.data.labels import canonical
from logitlab.data.raw import Raw
from logitlab.data.readers.encoding import as_utf8
from logitlab.data.readers.source import Source
from logitlab.data.stored_types import typed_raw
from logitlab.errors import InputError, listing

_BYTES = "iso8859-1"  # gives each byte a character of its own, so nothing is lost
_BETWEEN_TEXTS = "\n\x1e"
_TYPES = {"string": pa.large_string(), "float": pa.float32(), "double": pa.float64()}


@dataclass(frozen=True)
class Clock:
    """Numbers with these display formats are times."""

    formats: str  # a pattern
    seconds: float  # in one unit
    epoch: str | None = None  # a duration has none

    def times(self, numbers: pa.Array) -> pa.Array:
        start = np.datetime64(self.epoch or "1970", "ms").astype(float)
        ticks = numbers.to_numpy(zero_copy_only=False).astype(float) * 1000 * self.seconds + start
        whole = pa.array(ticks.round(), from_pandas=True).cast(pa.int64())
        return whole.cast(pa.timestamp("ms") if self.epoch else pa.duration("ms"))


@dataclass
class Parsed:
    """A file's values, with None for whatever it declares as missing."""

    source: Source
    columns: dict[str, list[Any]]
    about: metadata_container
    is_encoded: bool  # its texts are still bytes

    @classmethod
    def of(
        cls, source: Source, program: str, parser: Callable, as_bytes: bool, **options: Any
    ) -> Parsed:
        options |= {"output_format": "dict"} | ({"encoding": _BYTES} if as_bytes else {})
        try:
            columns, about = parser(io.BytesIO(source.content), **options)
        except (ReadstatError, PyreadstatError, UnicodeDecodeError) as error:
            if isinstance(error, UnicodeDecodeError) or re.search("encoding|charac", str(error)):
                raise _misencoded(source) from None
            raise damaged(source, program, str(error)) from None
        return cls(source, columns, about, as_bytes)

    def decoded(self, texts: Iterable[object]) -> dict[object, str]:
        """The texts among these that are not ASCII, each as it is meant."""
        if not self.is_encoded:
            return {}
        foreign = [x for x in dict.fromkeys(texts) if isinstance(x, str) and not x.isascii()]
        source, content = self.source, _BETWEEN_TEXTS.join(foreign).encode(_BYTES)
        expected = source.contract.words if source.contract else []
        try:
            text, findings = as_utf8(content, source.encoding, source.name, expected)
        except InputError:
            raise _misencoded(source) from None
        source.findings += findings
        return dict(zip(foreign, text.decode().split(_BETWEEN_TEXTS), strict=False))


def raw_of(parsed: Parsed, clocks: Iterable[Clock], tables: dict[str, dict[Any, str]]) -> Raw:
    """`tables` has the value labels by column."""
    types, name = parsed.about.readstat_variable_types, parsed.source.name
    cells = (x for key, values in parsed.columns.items() if types[key] == "string" for x in values)
    labels = (x for table in tables.values() for pair in table.items() for x in pair)
    meant = parsed.decoded([*parsed.columns, *labels, *cells])
    columns, labelled, undated = {}, {}, []
    for key, values in parsed.columns.items():
        column, table = meant.get(key, key), tables.get(key, {})
        display = parsed.about.original_variable_types.get(key) or ""
        clock = next((x for x in clocks if re.fullmatch(x.formats, display)), None)
        if types[key] == "string":
            values, clock = [meant.get(x, x) for x in values] if meant else values, None
        elif clock and not table.keys().isdisjoint(values):
            values = [None if x in table else x for x in values]
            undated.append(column)
        stored = pa.array(values, _TYPES.get(types[key], pa.int64()), from_pandas=True)
        try:
            columns[column] = pa.chunked_array([clock.times(stored) if clock else stored])
        except pa.ArrowInvalid:
            raise InputError(f"{name}: '{column}' has an impossible date. Correct it.") from None
        if not clock and (by_code := _by_code(table, meant, types[key] == "string")):
            labelled[column] = by_code
    n_rows = max(map(len, columns.values()), default=0)
    raw = typed_raw(name, [*columns], [*columns.values()], n_rows)
    raw.value_labels = labelled
    if undated:
        raw.note("value_labels", undated, f"labelled dates are missing in {listing(undated)}.")
    return raw


def _by_code(table: dict[Any, str], meant: dict[object, str], is_text: bool) -> dict[str, str]:
    """Spelt as cells are. The labels of missing values such as .a are of no use."""
    found = {}
    for code, label in table.items():
        if isinstance(code, str) == is_text and code is not None and code == code:
            spelt = meant.get(code, code).strip() if is_text else canonical(code)
            found[spelt] = " ".join(meant.get(label, label).split())
    return {code: label for code, label in found.items() if code and label}


def note_lost_labels(raw: Raw, names: list[str], remedy: str) -> None:
    if names:
        problem = (
            f"the value labels of {listing(names)} are not there, so the codes stand as they are"
        )
        fix = f"{remedy}, or list the columns that hold levels under 'categorical'."
        raw.note("lost_labels", names, f"{problem}. {fix}")


def damaged(source: Source, program: str, cause: str = "it ends too early") -> InputError:
    return InputError(
        f"{source.name}: it cannot be read as a file of {program} ({cause}). "
        "If it is one, it is cut short or damaged: get a new copy. If not, set 'format'."
    )


def _misencoded(source: Source) -> InputError:
    expected = source.encoding or "the encoding that is expected of it"
    return InputError(
        f"{source.name}: its text is not in {expected}. Set 'encoding', such as to cp1252."
    )
