"""Parquet, whose columns carry their own types."""

from base64 import b64decode
from collections.abc import Container, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.source import Source
from logitlab.data.stored_types import typed_raw
from logitlab.errors import InputError
from logitlab.limits import MAX_DESIGN_CELLS


def read(source: Source, spec: Dataset) -> Raw:
    return read_groups(pa.BufferReader(source.content), source.name)


def read_groups(
    place: Path | pa.NativeFile,
    name: str,
    groups: Sequence[int] | None = None,
    wanted: Container[str] | None = None,
) -> Raw:
    """These row groups and columns of a file, or all."""
    file = open_file(place, name)
    groups = range(file.num_row_groups) if groups is None else groups
    rows = sum(file.metadata.row_group(group).num_rows for group in groups)
    if rows * file.metadata.num_columns > MAX_DESIGN_CELLS:
        raise InputError(f"{name}: it has more than {MAX_DESIGN_CELLS:,} cells.")
    try:
        names = wanted and [x for x in file.schema_arrow.names if x.strip() in wanted]
        table, declared = file.read_row_groups(groups, names), _categories(file)
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(name, error) from None
    columns = [
        _as_categories(cells) if x in declared else cells
        for x, cells in zip(table.column_names, table.columns, strict=True)
    ]
    raw = typed_raw(name, [x.strip() for x in table.column_names], columns, rows)
    # pandas stores its index last, where it would be taken for the target.
    stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
    raw.columns = {x: cells for x, cells in raw.columns.items() if x in stored} | raw.columns
    raw.index = "__index_level_0__" if "__index_level_0__" in raw.columns else None
    return raw


def open_file(place: Path | pa.NativeFile, name: str) -> ParquetFile:
    import pandas.core.arrays.arrow.extension_types  # noqa: F401  (or periods are read as integers)

    try:  # in nanoseconds, INT96 dates after 2262 would wrap around
        return ParquetFile(place, coerce_int96_timestamp_unit="us")
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: it cannot be read as Parquet. {error}")


def _categories(file: ParquetFile) -> set[str]:
    """The columns that were written as categories. All but text come back as plain values."""
    stored = (file.metadata.metadata or {}).get(b"ARROW:schema")
    written = pa.ipc.read_schema(pa.py_buffer(b64decode(stored))) if stored else []
    return {field.name for field in written if pa.types.is_dictionary(field.type)}


def _as_categories(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """In ascending order, where the file does not keep the declared one."""
    if pa.types.is_dictionary(cells.type):
        return cells
    levels = cells.unique().drop_null().sort()
    codes = pc.index_in(cells, levels).combine_chunks()
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels)])
