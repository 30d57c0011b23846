"""The X that is given to `logitlab.fit`, as a design."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import Dataset
from logitlab.config.formula.terms import about
from logitlab.data.encoder import Encoder
from logitlab.data.pool import Pool
from logitlab.data.split_findings import column_findings
from logitlab.errors import DataWarning, InputError, warn
from logitlab.models import inputs
lazy from logitlab.data.frame import frame_features, frame_rest, plain_design, warn_of

COLUMN_KEYS = (
    *("categorical", "reference_levels", "missing_values"),
    *("decimal", "day_first", "first_year"),
)


@dataclass(frozen=True)
class Encoded:
    X: Matrix
    rows: Array | slice  # those of the given ones that are used
    terms: list[str]
    encoder: Encoder | None = None
    imputed_share: float = 0.0
    offset: Array | None = None  # that of a formula
    read_pool: Callable[[], Pool] | None = None

    def of_array(self, names: tuple[str, ...]) -> Self:
        """For a formula whose columns came as an array, as those of new rows then may."""
        if not (self.encoder and self.encoder.formula):
            return self
        formula = replace(self.encoder.formula, array_columns=names)
        return replace(self, encoder=replace(self.encoder, formula=formula))


def of_matrix(X: Matrix, is_counted: Array, terms: Any, spec: Dataset) -> Encoded:
    for key in (key for key in COLUMN_KEYS if key in spec.model_fields_set):
        raise InputError(f"{key}: this key has no effect here; it is for a DataFrame.")
    if spec.missing == "impute" and "missing" in spec.model_fields_set:
        raise InputError("missing: only the cells of a DataFrame are imputed.")
    rows = _usable(is_counted, inputs.rows_with(np.isnan, X) if spec.missing == "drop" else None)
    X = X if isinstance(rows, slice) else X[rows]
    return Encoded(X, rows, inputs.term_names(terms, X.shape[1]))


def of_frame(
    frame: Any,
    unread: Pool,
    formula: str | None,
    weights: Array | None,
    is_counted: Array,
    spec: Dataset,
) -> Encoded:
    """Of the columns that `unread` names, only those that the model uses are typed."""
    names = unread.expansion(formula).columns if formula else unread.usual
    features, spec = frame_features(frame, spec, names)
    pool = replace(unread, features=features, reference_levels=spec.reference_levels)
    for name, column in features.columns.items() if spec.missing == "error" else ():
        if column.missing.any():
            raise InputError(f"X: '{name}' is missing in row {column.missing.argmax()} (from 0).")
    needed = names if spec.missing == "drop" else pool.needed_by(formula)
    rows = _usable(is_counted, features.incomplete(needed) if needed else None)
    if not isinstance(rows, slice):
        features, weights = features.take(rows), None if weights is None else weights[rows]
    encoder = pool.encoder(formula, features, weights)
    contract = encoder.contract
    if formula:  # which has asked for each column
        warn_of(column_findings(contract, features, {}))
    if features.incomplete(contract.names).any():
        warn_of(contract.findings(features, "given"))
    with about(formula):
        X = plain_design(frame, encoder) if isinstance(rows, slice) else None
        X = inputs.as_matrix(encoder.transform(features) if X is None else X)
        offset = encoder.offset(features)
    others = [name for name in unread.usual if name not in features.columns]
    as_given = frame.copy(deep=False) if others else None  # later edits do not reach it

    def read_pool() -> Pool:
        rest = frame_rest(as_given, spec, others) if others else {}
        columns = features.columns | {name: column.take(rows) for name, column in rest.items()}
        return replace(pool, features=replace(features, columns=columns))

    share = contract.imputed_share(features, weights)
    return Encoded(X, rows, encoder.terms, encoder, share, offset, read_pool)


def still_counted(keep: Array, lacking: Array, what: str = "lack a value") -> Array:
    if lacking.any():
        message = f"{lacking.sum():,} of {len(lacking):,} rows {what}, and are dropped."
        if not (keep := keep & ~lacking).any():
            raise InputError(f"{message} No row is left.")
        warn(message, DataWarning)
    return keep


def _usable(keep: Array, incomplete: Array | None) -> Array | slice:
    """Those of the rows to `keep` that are complete; a slice if that is all rows."""
    keep = keep if incomplete is None else still_counted(keep, incomplete)
    return slice(None) if keep.all() else np.flatnonzero(keep)
