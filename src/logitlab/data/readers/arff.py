"""Weka's ARFF. Neither SciPy's reader nor liac-arff takes sparse rows, dates and weights all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy from scipy.sparse import csc_array

from logitlab.config.dataset import Dataset
from logitlab.data.columns import SparseColumns
from logitlab.data.numerals import parse_numbers
from logitlab.data.raw import Raw, refuse_duplicates
from logitlab.data.readers.source import Source
from logitlab.errors import InputError, suggestion
from logitlab.limits import MAX_DESIGN_CELLS

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_JAVA_DATE |= {"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p"}
_JAVA_DATE |= {"mm": "%M", "ss": "%S", "SSS": "%f", "EEE": "%a", "Z": "%z", "X": "%z", "z": "%Z"}


@dataclass
class _Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    details: list[str]  # the declared levels, or the date format
    rows: list[int] = field(default_factory=list)  # where the file gives a value
    cells: list[str] = field(default_factory=list)


def read(source: Source, spec: Dataset) -> Raw:
    lines = _tokenised(source.text)
    attributes, weights = [], []
    numbers: list[int] = []
    number = 0
    try:
        for number, tokens in lines:  # noqa: B007 (the error message names the line)
            if tokens[0].lower() == "@data":
                break
            if tokens[0].lower() != "@relation":
                attributes.append(_attribute(tokens))
        for number, tokens in lines:
            weighted = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
            weights.append(float(tokens[-2]) if weighted else 1.0)
            for position, cell in _entries(tokens[:-3] if weighted else tokens, len(attributes)):
                attributes[position].rows.append(len(numbers))
                attributes[position].cells.append(cell)
            numbers.append(number)
    except ValueError as error:
        raise InputError(f"{source.name}: line {number}: {error}.") from None
    refuse_duplicates([attribute.name for attribute in attributes], source.name)
    raw = Raw(source.name, len(numbers), {}, lines=np.array(numbers))
    raw.stored_text = {attribute.name for attribute in attributes if attribute.kind == "string"}
    raw.weights = np.array(weights) if set(weights) - {1.0} else None
    full = sum(attribute.kind != "numeric" for attribute in attributes)
    if raw.n_rows * full > MAX_DESIGN_CELLS:
        raise InputError(f"{source.name}: it has more than {MAX_DESIGN_CELLS:,} nominal cells.")
    thin = {}
    for attribute in attributes if numbers else []:
        cells = _cells(attribute, raw, spec)
        mostly_zero = attribute.kind == "numeric" and len(cells) < raw.n_rows / 4
        if mostly_zero and attribute is not attributes[-1] and np.isfinite(cells).all():
            thin[attribute.name] = (attribute.rows, cells.to_numpy())
        else:
            # What a sparse row leaves out is 0, or the first level.
            given = np.full(raw.n_rows, len(cells))
            given[attribute.rows] = np.arange(len(cells))
            omitted = _omitted(attribute, cells.type)
            raw.columns[attribute.name] = pa.chunked_array([cells, omitted]).take(given)
    if thin:
        rows, values = (np.concatenate(part) for part in zip(*thin.values(), strict=True))
        starts = np.cumsum([0, *(len(given) for given, _ in thin.values())])
        matrix = csc_array((values, rows.astype(int), starts), shape=(raw.n_rows, len(thin)))
        raw.block = SparseColumns(list(thin), matrix.tocsr())
    return raw


def _tokenised(text: bytes) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.splitlines(), 1):
        if tokens := [token for token in _TOKEN.findall(line.decode()) if token[0] != "%"]:
            yield number, tokens


def _unquoted(token: str) -> str:
    if len(token) > 1 and token[0] in "'\"" and token[-1] == token[0]:
        return re.sub(r"\\([\\'\"%])", r"\1", token[1:-1]).strip()
    return token


def _attribute(tokens: list[str]) -> _Attribute:
    if tokens[0].lower() != "@attribute" or len(tokens) < 3:
        raise ValueError(f"expected '@attribute NAME TYPE' or '@data', not '{tokens[0][:40]}'")
    name, kind, *details = map(_unquoted, tokens[1:])
    if kind == "{":
        return _Attribute(name, "nominal", list(dict.fromkeys(details[:-1])))
    if re.match("numeric|real|integer", kind.lower()):
        return _Attribute(name, "numeric", [])
    if kind.lower() not in ("string", "date"):
        raise ValueError(f"'{name}' has type '{kind}'; use numeric, string, date or {{levels}}")
    return _Attribute(name, kind.lower(), details)


def _entries(tokens: list[str], width: int) -> Iterator[tuple[int, str]]:
    if tokens[0] != "{":
        if len(tokens) != width:
            raise ValueError(
                f"it has {len(tokens)} values for {width} attributes. "
                "Write ? for a missing value, and put quotes around one with spaces"
            )
        return enumerate(map(_unquoted, tokens))
    positions = [int(token) if token.isdecimal() else width for token in tokens[1:-1:2]]
    if len(tokens) % 2 or tokens[-1] != "}" or max(positions, default=0) >= width:
        raise ValueError(f"a sparse row is {{index value, ...}} with indices below {width}")
    if len(set(positions)) < len(positions):
        raise ValueError("an index occurs twice")
    return zip(positions, map(_unquoted, tokens[2:-1:2]), strict=True)


def _cells(attribute: _Attribute, raw: Raw, spec: Dataset) -> pa.Array:
    """The values that the file gives, in the declared type."""
    cells = [None if cell == "?" else cell for cell in attribute.cells]
    if attribute.kind == "string":
        return pa.array(cells, pa.string())
    values = {"numeric": _numbers, "nominal": _levels, "date": _dates}[attribute.kind]
    typed = values(cells, attribute.details)
    for row, cell, absent in zip(attribute.rows, cells, typed.is_null().to_pylist(), strict=True):
        if absent and cell is not None and cell not in spec.missing_values:
            hint = suggestion(cell, attribute.details) if attribute.kind == "nominal" else ""
            problem = f"'{cell}' does not fit the declared {attribute.kind} type. {hint}"
            raise raw.fault(attribute.name, row, f"{problem.strip()} Correct it, or write ?.")
    return typed


def _numbers(cells: list[str | None], _: list[str]) -> pa.Array:
    return pa.array(parse_numbers(pa.array(cells, pa.string()), "."), from_pandas=True)


def _levels(cells: list[str | None], levels: list[str]) -> pa.Array:
    position: dict[str | None, int] = {level: i for i, level in enumerate(levels)}
    codes = pa.array([position.get(cell) for cell in cells], pa.int32())
    return pa.DictionaryArray.from_arrays(codes, pa.array(levels, pa.string()))


def _dates(cells: list[str | None], details: list[str]) -> pa.Array:
    def directive(part: re.Match[str]) -> str:
        return _JAVA_DATE.get(part[0], part[0].strip("'"))

    pattern = re.sub(r"'[^']*'|([A-Za-z])\1*", directive, " ".join(details)) or "ISO8601"
    moments = pd.to_datetime(cells, format=pattern, errors="coerce", utc=True)
    # A format with yy does not declare the century, so that is left to be read as in a text file.
    return pa.array(moments.strftime("%d %b %y %H:%M:%S") if "%y" in pattern else moments)


def _omitted(attribute: _Attribute, stored: pa.DataType) -> pa.Array:
    if attribute.kind == "nominal":
        return _levels([*attribute.details[:1]] or [None], attribute.details)
    return pa.array([None if "string" in str(stored) else 0], stored)
