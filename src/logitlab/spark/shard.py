"""One shard's rows, as an executor reads and divides them."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
lazy from scipy.sparse import csr_array

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.data.columns import Column, Features, SparseColumns
from logitlab.data.interpret import Interpreter
from logitlab.data.interpret.levels import read_known_levels
from logitlab.data.raw import Raw
from logitlab.data.roles import spelt_as_in
from logitlab.data.splits import Splitter
from logitlab.data.usable import Usable, usable_rows
from logitlab.spark.dealing import KEY, gathered
from logitlab.spark.sharded import VECTOR, Sharded


@dataclass
class Shard:
    folder: Path
    number: int
    spec: Dataset
    about: Sharded

    @cached_property
    def usable(self) -> Usable:
        """Its rows as the local engine reads them. Without a split column, keys are content's."""
        table = gathered(self.folder, self.number)
        keys, about = table[KEY].to_numpy(), self.about
        columns = dict(zip(table.column_names, table.columns, strict=True))
        raw = Raw(self.spec.source, len(table), columns, repeats=np.ones(len(table), int))
        cells = Interpreter(raw, spelt_as_in(raw, self.spec))
        block = self._block(table) if about.contract.sparse_columns else None
        features = Features(
            len(table), {x.name: cells.under(x) for x in about.contract.rules}, block
        )
        usable = usable_rows(cells, features, self._target(cells), about.offsets)
        if usable.split_key is not None:
            return usable
        # Equal rows lie side by side; numbering them lets them part.
        keys = (keys + (np.arange(len(keys)) - np.searchsorted(keys, keys))).view(np.uint64)
        return replace(usable, split_key=keys[usable.rows])

    def parts(self, share: float, seed: int) -> dict[str, Array]:
        """The training and the test rows. Each row's side depends on that row alone."""
        assert self.usable.split_key is not None
        is_test = Splitter("hash", self.usable.split_key, seed).holdout(share)
        return {"train": np.flatnonzero(~is_test), "test": np.flatnonzero(is_test)}

    def weights(self, rows: Array) -> Array:
        return np.ones(len(rows)) if self.usable.weights is None else self.usable.weights[rows]

    def _target(self, cells: Interpreter) -> Column:
        name, classes = self.about.target, tuple(self.about.classes)
        if not classes:
            return cells.column(name, "number")
        labels = read_known_levels(cells.cells(name), classes)
        return Column(name, "level", labels.codes_among(classes), classes)

    def _block(self, table: pa.Table) -> SparseColumns:
        vectors, names = table[VECTOR].combine_chunks(), list(self.about.contract.sparse_columns)
        indices, values = vectors.field("indices"), vectors.field("values")
        stored = values.flatten(), indices.flatten(), indices.offsets
        matrix = csr_array(tuple(np.array(part) for part in stored), (len(vectors), len(names)))
        return SparseColumns(names, matrix)
