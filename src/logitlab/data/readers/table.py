"""Delimited text, and columns set apart by spaces."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
from clevercsv import Detector
from pyarrow import csv as arrow

from logitlab.config.dataset import Dataset
from logitlab.data.contract import NumberRule
from logitlab.data.raw import Raw
from logitlab.data.readers.body import fill, fill_from_rows, note_skipped
from logitlab.data.readers.layout import HEAD_ROWS, Layout, Row, find_layout
from logitlab.data.readers.source import Source
from logitlab.errors import InputError

_BARE_WORD = re.compile(rb"\s*(?!(NA|NaN|Inf|TRUE|FALSE)$)[A-Za-z\x80-\xff]")


def read(source: Source, spec: Dataset) -> Raw:
    text = source.text
    delimiter, quote = _dialect(text, spec)
    if source.contract is None or source.contract.form.bare_na_is_missing:
        text = _with_bare_na_missing(text, delimiter)
    rows = _rows(text, delimiter, quote, source.name)
    head = list(islice(rows, HEAD_ROWS))
    layout = find_layout([row for _, row in head], spec, source)
    # Beside semicolons or stray commas, 1.234 is as likely to be a thousand as one and a bit.
    pointed = delimiter == "," or (delimiter != ";" and b"," not in text)
    raw = Raw(source.name, 0, {}, decimal=layout.decimal, usual_decimal="." if pointed else None)
    if len(head) == HEAD_ROWS and layout.start < HEAD_ROWS and delimiter != " ":
        line = head[layout.start][0]
        types = _text_columns(layout, spec, everything=not _is_plain(source, spec, raw))
        if table := _read_regular(text, line, delimiter, quote, layout.width, types):
            note_skipped(raw, [head[i] for i in layout.skipped], "above the data")
            raw.lines = line + np.arange(table.num_rows)
            return fill(raw, table.columns, layout)
    head += rows
    return fill_from_rows(raw, [row for _, row in head], [line for line, _ in head], layout)


def _dialect(text: bytes, spec: Dataset) -> tuple[str, str]:
    lines = text[: 2**18].decode(errors="ignore").splitlines()[:60]
    sample = "\n".join(_evenly_spaced(line[:2000]) for line in lines if line.strip())
    if lines and lines[0].strip() in (spec.features or ()):
        return spec.delimiter or "\t", '"'  # new rows for a model of one feature
    delimiters = [spec.delimiter] if spec.delimiter else [",", ";", "\t", "|", " "]
    dialect = Detector().detect(sample, delimiters=delimiters)
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    return spec.delimiter or (dialect and dialect.delimiter) or ",", quote


def _evenly_spaced(line: str) -> str:
    """Padding counts as one space; so does a tab among decimals that spaces also set apart."""
    mixed = re.fullmatch(r"[-+.\deE\s]+", line) and re.search(r"\.\d+ +[-+.\d]", line)
    return re.sub(r"\s+" if mixed else " +", " ", line).strip(" ")


def _rows(text: bytes, delimiter: str, quote: str, name: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the line that it starts on."""
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text), "utf-8")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and any(_swallows_rows(x, delimiter, len(row)) for x in row):
                raise csv.Error("one cell runs on over the following rows")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}: line {line}: {error}. Is a quote left open?") from None


def _swallows_rows(cell: str, delimiter: str, width: int) -> bool:
    breaks = cell.rstrip().count("\n")
    return breaks > (3 if width < 4 else 0) and cell.count(delimiter) == breaks * (width - 1)


def _with_bare_na_missing(text: bytes, delimiter: str) -> bytes:
    """R quotes all text but a missing value, so there "NA" is a level and a bare NA is none."""
    if b'"' not in (head := text[: 2**16]) or b"NA" not in text:
        return text
    apart = re.escape(delimiter.encode()) + rb"\r\n"
    cells = re.findall(rb'"[^"]*"|[^"%b]+' % apart, head)
    quoted = sum(bool(re.fullmatch(rb'"[^%b]*"' % apart, cell)) for cell in cells)
    if quoted <= sum(bool(_BARE_WORD.match(cell)) for cell in cells):
        return text
    na = rb"(?<![^%b])NA(?![^%b])" % (apart, apart)
    up_to_na = rb'((?:[^"N]++|"[^"]*+"?|(?!%b)N)*+)(NA)?' % na
    return re.sub(up_to_na, lambda found: found[1] + b"?" if found[2] else found[1], text)


def _is_plain(source: Source, spec: Dataset, raw: Raw) -> bool:
    """Whether what Arrow takes for a number is that number. It also reads 0x1F as 31."""
    text, rules = source.text, source.contract.rules if source.contract else ()
    trained = {rule.notation.decimal for rule in rules if isinstance(rule, NumberRule)}
    has_hex = any(x in text and re.search(rb"%b(?<=\W0%b)" % (x, x), text) for x in (b"x", b"X"))
    mark = spec.decimal or raw.decimal or raw.usual_decimal
    return mark == "." and "," not in trained and not has_hex


def _text_columns(layout: Layout, spec: Dataset, everything: bool) -> list[int]:
    """The columns whose type Arrow must not guess: labels and ids keep their spelling."""
    spelt = [*spec.categorical, *spec.reference_levels]
    spelt += [spec.split.column] if spec.split and spec.split.column else []
    spelt += [spec.target or ""] if spec.classes else []
    names = [" ".join(name.split()).casefold() for name in layout.header or ()]
    wanted = {name.casefold() for name in spelt}
    if everything or not wanted <= {*names} - {""} or (wanted and len(names) != layout.width):
        return list(range(layout.width))
    return [j for j, name in enumerate(names) if name in wanted]


def _read_regular(
    text: bytes, first_line: int, delimiter: str, quote: str, width: int, as_text: list[int]
) -> pa.Table | None:
    """The data at Arrow's speed, if each row is one line with the same number of cells."""
    breaks = islice(re.finditer(rb"\r\n|\r|\n", text), first_line - 1)
    offset = max((found.end() for found in breaks), default=0)
    quoted = text.find(quote.encode(), offset) >= 0
    if quoted and f"{delimiter} {quote}".encode() in text:
        return None  # Arrow knows a quote only right after the delimiter
    try:
        table = arrow.read_csv(
            pa.BufferReader(pa.py_buffer(text)[offset:]),
            arrow.ReadOptions(column_names=[str(j) for j in range(width)], block_size=2**22),
            arrow.ParseOptions(
                delimiter=delimiter,
                quote_char=quote,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            arrow.ConvertOptions(
                column_types={str(j): pa.string() for j in as_text},
                null_values=[""],
                true_values=[],
                false_values=[],
            ),
        )
    except pa.ArrowInvalid:
        return None
    return None if quoted and text.count(b"\n", offset, -1) >= table.num_rows else table
