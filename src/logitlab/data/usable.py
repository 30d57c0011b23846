"""The rows of a source that can be used, with the reason for each that cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from logitlab.arrays import Array
from logitlab.data.columns import Column, Features
from logitlab.data.interpret import Interpreter
from logitlab.data.offsets import OFFSET_KEYS, Offset
from logitlab.data.splits import hashed
from logitlab.errors import InputError, listing


@dataclass(frozen=True)
class Usable:
    features: Features
    target: Column
    rows: Array
    weights: Array | None
    offset: Array | None
    cluster: Array | None
    split_key: Array | None

    def followed_by(self, test: Usable) -> Usable:
        weights = None
        if self.weights is not None or test.weights is not None:
            both = [np.ones(len(x.rows)) if x.weights is None else x.weights for x in (self, test)]
            weights = np.concatenate(both)
        features = self.features.followed_by(test.features)
        rows = np.concatenate([self.rows, test.rows])
        offset = None if self.offset is None else np.concatenate([self.offset, test.offset])
        cluster = None
        if self.cluster is not None:  # in a test file without that column, each row stands alone
            theirs = test.rows.astype(np.uint64) if test.cluster is None else test.cluster
            cluster = np.concatenate([self.cluster, theirs])
        target = self.target.followed_by(test.target)
        return Usable(features, target, rows, weights, offset, cluster, None)


def offsets_in(cells: Interpreter) -> tuple[Offset, ...]:
    """Those that the config names, each with the way in which this source writes it."""
    named = {key: name for key in OFFSET_KEYS if (name := getattr(cells.spec, key))}
    return tuple(Offset.of(key, cells.column(name, "number")) for key, name in named.items())


def usable_rows(
    cells: Interpreter, features: Features, target: Column, offsets: Sequence[Offset]
) -> Usable:
    """Drop the rows that cannot be used, and say why."""
    raw, spec = cells.raw, cells.spec
    reasons = [([target.name], f"'{target.name}', the target, is missing", target.missing)]
    weights, split_key = _weights(cells), None
    if weights is not None:
        reasons.append(([spec.weight] if spec.weight else [], "the weight is 0", weights == 0))
    offset = np.zeros(raw.n_rows) if offsets else None
    for one in offsets:
        column = cells.under(one.rule)
        names, about = [column.name], f"'{column.name}', the {one.key},"
        added = one.added(
            np.where(column.missing, 1, column.values), partial(raw.fault, column.name)
        )
        reasons.append((names, f"{about} is missing", column.missing))
        reasons.append((names, f"{about} is 0", np.isinf(added)))
        offset = offset + added
    if spec.split and (name := spec.split.column):
        split_key, absent = _split_key(cells, name, spec.split.method == "time")
        reasons.append(([name], f"'{name}', which the split needs, is missing", absent))
    cluster = None
    if (name := spec.cluster_column) and name in raw.names:
        cluster, absent = _identifiers(cells, name)
        reasons.append(([name], f"'{name}', the cluster, is missing", absent))
    if spec.missing != "impute":
        gaps = {name: c.missing & ~target.missing for name, c in features.columns.items()}
        names = [name for name, gap in gaps.items() if gap.any()]
        if names and spec.missing == "error":
            problem = "the value is missing. Fill it in, or set 'missing' to impute or drop."
            raise raw.fault(names[0], int(gaps[names[0]].argmax()), problem)
        if names:
            incomplete = features.incomplete(names)
            reasons.append((names, f"a value of {listing(names)} is missing", incomplete))
    keep = np.ones(raw.n_rows, bool)
    for terms, reason, unusable in reasons:
        if (dropped := unusable & keep).any():
            file = raw.file_of(terms[0]) if terms else raw
            first = file.place(int(dropped.argmax())) + f" of {file.name}" * (file is not raw)
            message = f"{dropped.sum():,} of {raw.n_rows:,} rows are dropped because {reason}"
            raw.note("dropped", terms, f"{message}; the first is {first}.")
            keep &= ~dropped
    rows = np.flatnonzero(keep)
    by_row = (None if x is None else x[rows] for x in (weights, offset, cluster, split_key))
    return Usable(features.take(rows), target.take(rows), rows, *by_row)


def _weights(cells: Interpreter) -> Array | None:
    raw, name = cells.raw, cells.spec.weight
    weights = cells.column(name, "number").values if name else raw.weights
    if weights is not None and not (valid := (weights >= 0) & np.isfinite(weights)).all():
        row = int(valid.argmin())
        what = f"a negative value, {weights[row]:g}" if weights[row] < 0 else "missing or infinite"
        raise raw.fault(name or "weight", row, f"the weight is {what}. It must be 0 or more.")
    return weights


def _split_key(cells: Interpreter, name: str, is_time: bool) -> tuple[Array, Array]:
    """Each row's time or the hash of its id, and where it has none."""
    if not is_time:
        return _identifiers(cells, name)
    column = cells.column(name)
    if column.kind == "level":
        raise InputError(
            f"{cells.raw.name}: a split by time needs dates or numbers, but '{name}' holds text "
            f"({listing(column.levels, 3)}). Write dates as 2024-01-31."
        )
    return column.values, column.missing


def _identifiers(cells: Interpreter, name: str) -> tuple[Array, Array]:
    ids = cells.identifiers(name)
    return hashed(ids.levels)[ids.values], ids.missing
