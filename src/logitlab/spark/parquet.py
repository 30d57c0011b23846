"""A folder of Parquet files as one table. Executors read its pieces with the local reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.parquet import open_file, read_groups
from logitlab.data.roles import spelt_as_in, target_among, with_roles
from logitlab.errors import InputError, listing
from logitlab.spark.session import on_executors

MOST_DISTINCT = 50_000  # values of one column that the driver is told of
_MOST_REPLIES = 64


@dataclass(frozen=True)
class Piece:
    path: Path
    groups: list[int]
    partition: dict[str, str | None]  # from folders such as year=2024

    def read(self, wanted: set[str] | None = None) -> Raw:
        raw = read_groups(self.path, self.path.name, self.groups, wanted)
        constant = {
            name: pa.chunked_array([pa.repeat(pa.scalar(value, pa.string()), raw.n_rows)])
            for name, value in self.partition.items()
        }
        raw.columns |= constant
        return raw

    def table(self, schema: pa.Schema) -> pa.Table:
        """These columns in these types, with nulls for any that the file lacks."""
        raw = self.read(set(schema.names))
        columns = [
            raw.columns[field.name] if field.name in raw.columns else pa.nulls(raw.n_rows)
            for field in schema
        ]
        return pa.table(columns, schema.names).cast(schema, safe=False)


class Folder:
    def __init__(self, source: Path) -> None:
        self.name, self.pieces, self.rows = source.name, [], 0
        self._heads: list[Raw] = []  # each file's columns, without their rows
        for path in _data_files(source):
            folders = path.relative_to(source).parts[:-1]
            partition = dict(_key_and_value(part) for part in folders if "=" in part)
            about = open_file(path, path.name).metadata
            self.pieces += [Piece(path, [k], partition) for k in range(about.num_row_groups)]
            self._heads.append(Piece(path, [], partition).read())
            self.rows += about.num_rows
        if not self.rows:
            raise InputError(f"{source}: there are no Parquet files with data rows.")
        self._heads.sort(key=lambda head: -len(head.columns))

    @cached_property
    def schema(self) -> pa.Schema:
        """The columns of all files, in the order of the widest."""
        schemas = [
            pa.schema((name, _value_type(cells)) for name, cells in head.columns.items())
            for head in self._heads
        ]
        try:
            return pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"{self.name}: its files differ in a column's type. {error}") from None

    def roles(self, spec: Dataset) -> Dataset:
        """As for a local file. A folder's name is never the default target."""
        head = self.raw(self.schema.empty_table())
        spec, folders = spelt_as_in(head, spec), {x for p in self.pieces for x in p.partition}
        stored = ([name for name in head.names if name not in folders] for head in self._heads)
        if len(targets := sorted({target_among(names, spec) for names in stored})) > 1:
            raise InputError(
                f"{self.name}: its files end in different columns ({listing(targets)}). "
                "Name the one to predict with 'target'."
            )
        return with_roles(head, spec.model_copy(update={"target": targets[0]}))

    def raw(self, table: pa.Table) -> Raw:
        """Some cells, with what the files declare of their columns."""
        raw = Raw(self.name, len(table), dict(zip(table.column_names, table.columns, strict=True)))
        raw.index = self._heads[0].index
        raw.stored_text = set().union(*(head.stored_text for head in self._heads))
        for name in raw.columns.keys() & self.categories:
            raw.columns[name] = pc.dictionary_encode(raw.columns[name])
        return raw

    @cached_property
    def categories(self) -> set[str]:
        return {name for head in self._heads for name, x in head.columns.items() if _is_declared(x)}

    def summaries(self, names: list[str], spec: Dataset) -> dict[str, Raw]:
        """For each column, its distinct cells with their counts."""
        schema = pa.schema(map(self.schema.field, names))

        def of_pieces(pieces: Sequence[Piece]) -> dict[str, pa.Table]:
            counted = [_counted(piece, schema, spec) for piece in pieces]
            return {name: _added([x[name] for x in counted]) for name in names}

        bundles = np.array_split(np.array(self.pieces), min(len(self.pieces), _MOST_REPLIES))
        replies, summaries = on_executors(spec.master, of_pieces, bundles), {}
        for name in names:
            counts = _added([reply[name] for reply in replies])
            is_ordered = name in self.categories and "string" in str(schema.field(name).type)
            counts = counts if is_ordered else counts.sort_by("cell")
            summaries[name] = self.raw(pa.table({name: counts["cell"]}))
            summaries[name].repeats = counts["count"].to_numpy()
        return summaries


def _data_files(source: Path) -> list[Path]:
    """As Spark has it, a name that starts with _ or . holds no data."""
    inside = (path.relative_to(source) for path in source.rglob("*") if path.is_file())
    shown = [source / x for x in inside if not any(part[0] in "_." for part in x.parts)]
    return sorted(shown) if source.is_dir() else [source]


def _key_and_value(folder: str) -> tuple[str, str | None]:
    key, value = map(unquote, folder.split("=", 1))
    return key, None if value == "__HIVE_DEFAULT_PARTITION__" else value


def _is_declared(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_dictionary(cells.type))


def _value_type(cells: pa.ChunkedArray) -> pa.DataType:
    return cells.type.value_type if _is_declared(cells) else cells.type


def _counted(piece: Piece, schema: pa.Schema, spec: Dataset) -> dict[str, pa.Table]:
    """Declared categories come first, to keep their order. A row of weight 0 has no label."""
    raw, counted = piece.read({*schema.names, spec.weight or ""}), {}
    for field in schema:
        cells = raw.columns.get(field.name, pa.chunked_array([pa.nulls(raw.n_rows)]))
        weights = raw.columns.get(spec.weight or "")
        if field.name == spec.target and weights is not None and "string" not in str(weights.type):
            cells = cells.filter(pc.not_equal(weights.cast(pa.float64(), safe=False), 0))
        declared = [x.dictionary for x in cells.chunks] if _is_declared(cells) else []
        parts = [(x, np.zeros(len(x), int)) for x in declared]
        parts.append(pc.value_counts(cells.cast(field.type, safe=False).drop_null()).flatten())
        tables = [pa.table({"cell": x.cast(field.type), "count": n}) for x, n in parts]
        counted[field.name] = _added(tables)
    return counted


def _added(counts: list[pa.Table]) -> pa.Table:
    """One row for each cell, in the order of first appearance."""
    table = pa.concat_tables(counts)
    cells = pc.dictionary_encode(table["cell"].combine_chunks())
    totals = np.bincount(cells.indices, table["count"], len(cells.dictionary)).astype(int)
    return pa.table({"cell": cells.dictionary, "count": totals})[:MOST_DISTINCT]
