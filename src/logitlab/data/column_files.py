"""Typed columns on disk, which later jobs map rather than copy."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from logitlab.arrays import Array
from logitlab.data.columns import Column, Features, Notation, SparseColumns
from logitlab.data.contract import FileForm
from logitlab.data.pool import Pool
from logitlab.files import read_json, write_json

_CSR = ("data", "indices", "indptr")


def save_columns(folder: Path, features: Features, others: dict[str, Array]) -> None:
    """All arrays go in one file, since a wide table would otherwise need thousands."""
    columns, block, places = list(features.columns.values()), features.block, {}
    arrays = others | {f"column{j}": column.values for j, column in enumerate(columns)}
    arrays |= {key: getattr(block.matrix, key) for key in _CSR} if block else {}
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "arrays.bin").open("wb") as file:
        for key, array in arrays.items():
            places[key] = [array.dtype.str, len(array), file.tell()]
            file.write(np.ascontiguousarray(array).data)
            file.write(bytes(-file.tell() % 8))
    about = {
        "rows": features.n_rows,
        "columns": [asdict(replace(column, values=np.empty(0))) for column in columns],
        "block": block and block.names,
    }
    write_json(folder / "columns.json", about | {"arrays": places})


def open_columns(folder: Path) -> tuple[Features, dict[str, Array]]:
    """The columns, and all arrays by name."""
    about, stored = read_json(folder / "columns.json"), np.memmap(folder / "arrays.bin", mode="c")
    arrays = {key: np.frombuffer(stored, *place) for key, place in about["arrays"].items()}
    columns = [_column(column, arrays[f"column{j}"]) for j, column in enumerate(about["columns"])]
    block = None
    if names := about["block"]:
        entries = tuple(arrays[key] for key in _CSR)
        block = SparseColumns(names, csr_array(entries, (about["rows"], len(names))))
    return Features(about["rows"], {column.name: column for column in columns}, block), arrays


def save_pool(folder: Path, pool: Pool, rows: Array) -> None:
    """`rows` are the positions of its rows in their file."""
    save_columns(folder, pool.features, {"rows": rows})
    about = {key: value for key, value in vars(pool).items() if key != "features"}
    write_json(folder / "pool.json", about | {"form": asdict(pool.form)})


def open_pool(folder: Path, rows: Array) -> Pool:
    """Of these rows of the file."""
    (features, arrays), about = open_columns(folder), read_json(folder / "pool.json")
    form = FileForm(**about["form"] | {"missing_values": tuple(about["form"]["missing_values"])})
    return Pool(features, **about | {"form": form}).take(np.searchsorted(arrays["rows"], rows))


def _column(about: dict[str, Any], values: Array) -> Column:
    levels, notation = tuple(about["levels"]), Notation(**about["notation"])
    return Column(about["name"], about["kind"], values, levels, notation, about["has_own_order"])
