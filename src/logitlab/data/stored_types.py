"""Columns that come with Arrow types of their own, as Parquet and pandas have them."""

from uuid import UUID

import pyarrow as pa

from logitlab.data.raw import Raw, refuse_duplicates


def typed_raw(source: str, names: list[str], columns: list[pa.ChunkedArray], n_rows: int) -> Raw:
    refuse_duplicates(names, source)
    plain = dict(zip(names, map(_plain, columns), strict=True))
    text = {name for name, cells in plain.items() if pa.types.is_large_string(cells.type)}
    return Raw(source, n_rows, plain, stored_text=text)


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Extension types as the numbers, dates or text that they stand for."""
    stored = cells.type
    if isinstance(stored, pa.UuidType):
        texts = [x and str(UUID(bytes=x)) for x in cells.cast(stored.storage_type).to_pylist()]
        return pa.chunked_array([texts], pa.large_string())
    if getattr(stored, "extension_name", None) == "pandas.period":
        return pa.chunked_array([pa.array(cells.to_pandas().dt.to_timestamp())])
    if isinstance(stored, pa.BaseExtensionType):
        return _plain(pa.chunked_array([x.storage for x in cells.chunks], stored.storage_type))
    if pa.types.is_string(stored) or pa.types.is_string_view(stored):
        return cells.cast(pa.large_string())
    return cells
