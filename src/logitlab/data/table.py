"""A loaded dataset: typed columns and a target, before any split."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import WeightType
from logitlab.data.columns import Column, Features, Notation, SparseColumns
from logitlab.data.contract import FileForm
from logitlab.data.offsets import Offset, offsets_from_json
from logitlab.errors import Finding
from logitlab.files import read_json, write_json

_ARRAYS = ("y", "rows", "weights", "offset", "cluster", "split_key")
_CSR = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Table:
    name: str  # the source, as messages call it
    features: Features
    y: Array  # float64: the value, or the label's position in `classes`
    rows: Array  # each row's position among the data rows of its file
    weights: Array | None
    weight_type: WeightType | None
    offset: Array | None  # the sum of what `offsets` add to each row's score
    offsets: tuple[Offset, ...]
    cluster: Array | None  # the hash of each row's value in `cluster_column`
    cluster_column: str | None
    split_key: Array | None  # each row's time, or the hash of its group or id
    given_test_rows: int  # how many rows at the end come from `test_source`
    task: str
    target: str
    classes: list[str]  # empty for regression; for a binary task [negative, positive]
    are_classes_ordered: bool
    are_classes_turned: bool  # two labels, against their order
    reference_levels: dict[str, str]  # the config's, by the file's own column names
    form: FileForm
    rows_read: int
    sha256: str
    test_sha256: str | None
    findings: list[Finding]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        about = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {key: about.pop(key) for key in _ARRAYS}
        columns, block = list(self.features.columns.values()), self.features.block
        arrays |= {f"column{j}": column.values for j, column in enumerate(columns)}
        arrays |= {key: getattr(block.matrix, key) for key in _CSR} if block else {}
        # One file for all arrays, since a wide table would otherwise need thousands.
        places = {}
        with (folder / "arrays.bin").open("wb") as file:
            for key, array in arrays.items():
                if array is not None:
                    places[key] = [array.dtype.str, len(array), file.tell()]
                    file.write(np.ascontiguousarray(array).data)
                    file.write(bytes(-file.tell() % 8))
        about["features"] = {
            "columns": [asdict(replace(column, values=np.empty(0))) for column in columns],
            "block": block and block.names,
        }
        about["findings"] = [asdict(finding) for finding in self.findings]
        about["offsets"] = list(map(asdict, self.offsets))
        write_json(folder / "table.json", about | {"form": asdict(self.form), "arrays": places})

    @classmethod
    def open(cls, folder: Path) -> "Table":
        about = read_json(folder / "table.json")
        stored = np.memmap(folder / "arrays.bin", mode="c")
        arrays = {key: np.frombuffer(stored, *place) for key, place in about.pop("arrays").items()}
        about["features"] = _features(about["features"], arrays)
        about["findings"] = [Finding(**finding) for finding in about["findings"]]
        about |= {"form": FileForm(**about["form"]), "offsets": offsets_from_json(about["offsets"])}
        return cls(**about, **{key: arrays.get(key) for key in _ARRAYS})  # type: ignore[arg-type]


def _features(about: dict[str, Any], arrays: dict[str, Array]) -> Features:
    n_rows, block = len(arrays["y"]), None
    columns = [_column(column, arrays[f"column{j}"]) for j, column in enumerate(about["columns"])]
    if names := about["block"]:
        from scipy.sparse import csr_array

        block = SparseColumns(
            names, csr_array(tuple(arrays[key] for key in _CSR), (n_rows, len(names)))
        )
    return Features(n_rows, {column.name: column for column in columns}, block)


def _column(about: dict[str, Any], values: Array) -> Column:
    levels, notation = tuple(about["levels"]), Notation(**about["notation"])
    return Column(about["name"], about["kind"], values, levels, notation, about["has_own_order"])
