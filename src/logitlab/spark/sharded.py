"""What is known of all rows of a source, once it has been rewritten as shards."""

from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa
from pydantic import TypeAdapter

from logitlab.data.contract import Contract
from logitlab.data.offsets import Offset
from logitlab.errors import Finding
from logitlab.files import read_json, write_json

KEY, VECTOR = "logitlab_key", "features"


@dataclass(frozen=True)
class Sharded:
    contract: Contract  # how each feature is read; its means and shares are not the training rows'
    reference_levels: dict[str, str]
    target: str
    task: str
    classes: list[str]
    rows_read: int
    findings: list[Finding]
    schema: str  # the source's names and types of the shards' columns, serialised; none for LIBSVM
    offsets: tuple[Offset, ...] = ()

    def save(self, folder: Path) -> None:
        write_json(folder / "table.json", asdict(self))

    @staticmethod
    def open(folder: Path) -> "Sharded":
        return TypeAdapter(Sharded).validate_python(read_json(folder / "table.json"))


def for_spark(table: pa.Table) -> pa.Table:
    """In types that Spark keeps exactly, and under names that need no quoting."""
    columns = [cells.cast(_carrier(cells.type)) for cells in table.columns]
    return pa.table(columns, [f"c{j}" for j in range(len(columns))])


def from_spark(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The inverse of `for_spark`. A column of nothing but nulls stays text."""
    kept = [pa.string() if pa.types.is_null(x) else x for x in schema.types]
    return pa.table([table[j].cast(x) for j, x in enumerate(kept)], schema.names)


def _carrier(stored: pa.DataType) -> pa.DataType:
    if pa.types.is_temporal(stored):
        return pa.int32() if stored.bit_width == 32 else pa.int64()
    is_shared = pa.types.is_signed_integer(stored) or stored in (
        pa.float32(),
        pa.float64(),
        pa.bool_(),
    )
    return stored if is_shared else pa.string()
