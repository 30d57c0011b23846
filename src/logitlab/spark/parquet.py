"""What the driver learns of a Parquet folder. Executors read its pieces with the local reader."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.parquet_folder import ParquetFolder, Piece, is_declared
from logitlab.data.roles import with_roles
from logitlab.spark.session import on_executors

MOST_DISTINCT = 50_000  # values of one column that the driver is told of
_MOST_REPLIES = 64


class Folder(ParquetFolder):
    def roles(self, spec: Dataset) -> Dataset:
        """As for a local file."""
        head = self.raw(self.schema.empty_table())
        return with_roles(head, spec.model_copy(update={"target": self.target(spec)}))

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


def _counted(piece: Piece, schema: pa.Schema, spec: Dataset) -> dict[str, pa.Table]:
    """Declared categories come first, to keep their order. A row of weight 0 has no label."""
    raw, counted = piece.read({*schema.names, spec.weight or ""}), {}
    for field in schema:
        cells = raw.columns.get(field.name, pa.chunked_array([pa.nulls(raw.n_rows)]))
        weights = raw.columns.get(spec.weight or "")
        if field.name == spec.target and weights is not None and "string" not in str(weights.type):
            cells = cells.filter(pc.not_equal(weights.cast(pa.float64(), safe=False), 0))
        declared = [x.dictionary for x in cells.chunks] if is_declared(cells) else []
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
