"""A folder of Parquet files as one table, as Spark, DuckDB and pandas write it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.parquet import open_file, read_groups
from logitlab.data.readers.source import Source
from logitlab.data.roles import spelt_as_in, target_among
from logitlab.errors import InputError, listing
from logitlab.files import sha256_of
from logitlab.limits import MAX_DESIGN_CELLS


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


class ParquetFolder:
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

    @cached_property
    def partitions(self) -> set[str]:
        return {name for piece in self.pieces for name in piece.partition}

    def target(self, spec: Dataset) -> str:
        """As for a file. A folder's name is never the default target."""
        head = self.raw(self.schema.empty_table())
        spec = spelt_as_in(head, spec)
        stored = ([x for x in head.names if x not in self.partitions] for head in self._heads)
        if len(targets := sorted({target_among(names, spec) for names in stored})) > 1:
            raise InputError(
                f"{self.name}: its files end in different columns ({listing(targets)}). "
                "Name the one to predict with 'target'."
            )
        return targets[0]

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
        return {name for head in self._heads for name, x in head.columns.items() if is_declared(x)}

    def whole(self) -> Raw:
        """All its rows, with the folders' own columns first."""
        if self.rows * len(self.schema) > MAX_DESIGN_CELLS:
            raise InputError(f"{self.name}: it has more than {MAX_DESIGN_CELLS:,} cells.")
        raw = self.raw(pa.concat_tables(piece.table(self.schema) for piece in self.pieces))
        for name in self.categories:
            raw.columns[name] = self._in_declared_order(name, raw.columns[name])
        first = {name: x for name, x in raw.columns.items() if name in self.partitions}
        raw.columns = first | raw.columns
        return raw

    def _in_declared_order(self, name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        values = cells.cast(kind := self.schema.field(name).type)
        own = (piece.read({name}).columns.get(name) for piece in self.pieces)
        declared = [x.dictionary.cast(kind) for y in own if y and is_declared(y) for x in y.chunks]
        levels = pa.chunked_array([*declared, *values.chunks], kind).unique().drop_null()
        levels = levels if "string" in str(kind) else levels.sort()
        codes = pc.index_in(values, levels).combine_chunks()
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels)])


def read(path: Path, spec: Dataset, has_target: bool) -> tuple[Raw, Source]:
    """Its hash is that of a list of its files' names and hashes."""
    folder = ParquetFolder(path)
    if has_target:
        folder.target(spec)  # it refuses files that disagree on the last column
    lines = (f"{sha256_of(x)}  {x.relative_to(path).as_posix()}\n" for x in _data_files(path))
    return folder.whole(), Source(path.name, "".join(lines).encode(), b"")


def _data_files(source: Path) -> list[Path]:
    """As Spark has it, a name that starts with _ or . holds no data."""
    inside = (path.relative_to(source) for path in source.rglob("*") if path.is_file())
    shown = [source / x for x in inside if not any(part[0] in "_." for part in x.parts)]
    return sorted(shown) if source.is_dir() else [source]


def _key_and_value(folder: str) -> tuple[str, str | None]:
    key, value = map(unquote, folder.split("=", 1))
    return key, None if value == "__HIVE_DEFAULT_PARTITION__" else value


def is_declared(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_dictionary(cells.type))


def _value_type(cells: pa.ChunkedArray) -> pa.DataType:
    return cells.type.value_type if is_declared(cells) else cells.type
