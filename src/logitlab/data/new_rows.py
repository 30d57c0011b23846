"""The columns of another source, read under the contract of the training rows."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
lazy from scipy.sparse import csr_array, hstack

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.config.schema import validated
from logitlab.data import labels, readers
from logitlab.data.columns import Features, SparseColumns
from logitlab.data.contract import Contract, NumberRule
from logitlab.data.interpret import Interpreter
from logitlab.data.offsets import Offset
from logitlab.data.raw import Raw
from logitlab.data.roles import spellings
from logitlab.errors import Finding, InputError, listing


class NewRows(NamedTuple):
    features: Features
    offset: Array | None
    findings: list[Finding]
    kept: dict[str, pa.ChunkedArray]  # columns as the file has them


def read_new_rows(
    path: Path | str,
    contract: Contract,
    classes: Sequence[str] = (),
    offsets: Sequence[Offset] = (),
    keep: Sequence[str] = (),
    **reading_keys: Any,
) -> NewRows:
    """A row for each data row of a file. The keys are those of a dataset."""
    keys = {"source": str(path), "missing_values": list(contract.form.missing_values)}
    spec = validated(Dataset, keys | reading_keys)
    as_text = [*spec.categorical, *(name for names in keep for name in _listed(names))]
    raw, _ = readers.read(str(path), spec.model_copy(update={"categorical": as_text}), contract)
    kept = _kept(raw, keep)
    cells = Interpreter(raw, spec)
    features = features_under(cells, contract, classes, offsets)
    added = [x.added(cells.under(x.rule).values, partial(raw.fault, x.rule.name)) for x in offsets]
    findings = raw.findings + contract.findings(features, "new")
    return NewRows(features, np.sum(added, axis=0) if added else None, findings, kept)


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _kept(raw: Raw, keep: Sequence[str]) -> dict[str, pa.ChunkedArray]:
    """A comma sets names apart, unless a column's name holds it."""
    names = [name for x in keep for name in ([x] if spellings(raw, [x]) else _listed(x))]
    spelt = spellings(raw, names)
    return {name: raw.cells(name) for name in (spelt.get(name, name) for name in names)}


def features_under(
    cells: Interpreter,
    contract: Contract,
    classes: Sequence[str] = (),
    offsets: Sequence[Offset] = (),
) -> Features:
    """The columns of the target and the offsets are also put under their training names."""
    raw, sparse = cells.raw, list(contract.sparse_columns)
    if raw.unnamed and contract.form.unnamed_columns is not None:
        _align_unnamed(cells, contract, classes)
    wanted = {*contract.names, contract.form.target or "", *(x.rule.name for x in offsets)}
    for name, spelt in spellings(raw, wanted).items():
        if spelt not in wanted:  # or a missing 'a' would be taken from 'A'
            raw.columns[name] = raw.columns[spelt]
            if spelt in raw.value_labels:
                raw.value_labels[name] = raw.value_labels[spelt]
    for one in (x for x in offsets if x.rule.name not in (*raw.columns, *raw.names)):
        raise InputError(
            f"{raw.name}: there is no column '{one.rule.name}', which the model needs as "
            f"its {one.key}."
        )
    columns = {rule.name: cells.under(rule) for rule in contract.rules}
    if raw.block and raw.block.open_ended:
        known = {*columns, *sparse, *cells.spec.drop}
        if new := [name for name in raw.block.names if name not in known]:
            message = f"{len(new)} indices have no term and are ignored: {listing(new)}."
            raw.note("unseen_column", new[:100], message)
    return Features(raw.n_rows, columns, _block(cells, sparse) if sparse else None)


def _align_unnamed(cells: Interpreter, contract: Contract, classes: Sequence[str]) -> None:
    """Only its place tells what an unnamed column is, so the file must have as many as before."""
    raw, form = cells.raw, contract.form
    count = form.unnamed_columns or max(map(_place, (*contract.names, *contract.sparse_columns)))
    target = _place(form.target or "") if form.unnamed_columns else 0
    if count == 0:
        raise InputError(
            f"{raw.name}: no header was found, but the model needs its columns by name: "
            f"{listing(contract.names)}."
        )
    if count in raw.unnamed:
        is_there = target and form.target in raw.columns
        if classes and is_there and _holds_other_than(cells, target, classes):
            raise _misplaced(raw, f"x{target} does not hold the labels, as it did in training")
        if target and _starts_with_row_index(cells, contract):
            raise _misplaced(raw, "x1 counts the rows, as it did not in training")
    elif target and count - 1 in raw.unnamed:
        places = ((_place(name), column) for name, column in raw.columns.items())
        raw.columns = {f"x{place + (place >= target)}": column for place, column in places}
    else:
        without = f", or {count - 1} without the target" if target else ""
        raise _misplaced(
            raw, f"it has {raw.unnamed.start} columns; the model takes {count}{without}"
        )
    if target in (0, count):  # then no column has moved, and one that is absent was empty
        empty = pa.chunked_array([pa.nulls(raw.n_rows)])
        raw.columns = {name: empty for name in contract.names if _place(name)} | raw.columns


def _place(name: str) -> int:
    return int(name[1:]) if re.fullmatch(r"x\d+", name) else 0


def _holds_other_than(cells: Interpreter, place: int, classes: Sequence[str]) -> bool:
    """Whether most rows hold something there that is no label."""
    words = cells.cells(f"x{place}").words
    is_other = words.given & (labels.positions(words.texts.to_pylist(), classes) == labels.UNKNOWN)
    return bool(words.counts[is_other].sum() > cells.raw.n_rows / 2)


def _starts_with_row_index(cells: Interpreter, contract: Contract) -> bool:
    rule = next((rule for rule in contract.rules if rule.name == "x1"), None)
    if not (isinstance(rule, NumberRule) and rule.bounds and "x1" in cells.raw.columns):
        return False
    first = cells.raw.columns["x1"].cast(pa.string()).to_pylist()
    counts = any(first == [*map(str, range(start, start + len(first)))] for start in (0, 1))
    return counts and len(first) > 1 and rule.bounds[0] not in (0, 1)


def _misplaced(raw: Raw, problem: str) -> InputError:
    return InputError(
        f"{raw.name}: there is no header, and {problem}. "
        "Remove any row index, or name the columns x1, x2, ... as in training."
    )


def _block(cells: Interpreter, names: list[str]) -> SparseColumns:
    stored = cells.raw.block
    inside = [name for name in names if stored and stored.has(name)]
    if stored and inside == names:
        return stored.select(names)
    outside = sorted(set(names) - set(inside))
    parts = [stored.select(inside).matrix] if stored else []
    for name in outside:
        column = cells.column(name, "number")
        if column.missing.any():
            problem = "the value is missing, and this model of sparse data has none to put there."
            raise cells.raw.fault(name, int(column.missing.argmax()), problem)
        parts.append(csr_array(column.values[:, None]))
    return SparseColumns(inside + outside, hstack(parts, "csr")).select(names)
