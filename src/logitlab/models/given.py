"""From the arguments of `logitlab.fit` to training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import Dataset
from logitlab.config.settings import Settings
from logitlab.core.blocks import LocalBlocks
from logitlab.core.families import FAMILIES
from logitlab.data.contract import Contract, FileForm
from logitlab.data.encoder import Encoder
from logitlab.data.weights import check_total, scaled, weight_type_of
from logitlab.errors import DataWarning, InputError, warn
from logitlab.kinds.training import Training
from logitlab.models import inputs

_COLUMN_KEYS = (
    *("categorical", "reference_levels", "missing_values"),
    *("decimal", "day_first", "first_year"),
)
DATA_KEYS = ("weight_type", "missing", *_COLUMN_KEYS)  # the dataset keys that `fit` takes


@dataclass(frozen=True)
class Given:
    X: Any
    y: Any
    weights: Any
    positive: Any
    classes: Sequence[Any] | None
    terms: Sequence[str] | None


@dataclass(frozen=True)
class _Encoded:
    X: Matrix
    rows: Array | slice  # those of the given ones that are used
    terms: list[str]
    encoder: Encoder | None = None
    imputed_share: float = 0.0


def training_from(given: Given, spec: Dataset, settings: Settings) -> Training:
    inputs.check_indexes(X=given.X, y=given.y, weights=given.weights)
    frame = inputs.as_frame(given.X)
    X = inputs.as_matrix(given.X) if frame is None else frame
    if X.shape[0] == 0:
        raise InputError("X has no rows.")
    y, weights = inputs.as_column(given.y, "y", X.shape[0]), _weights(given.weights, X.shape[0])
    encoded = (_of_matrix if frame is None else _of_frame)(X, weights, given.terms, spec)
    y, weights = y[encoded.rows], None if weights is None else weights[encoded.rows]
    weight_type = weight_type_of(weights, spec.weight_type)
    check_total(len(y) if weights is None else weights.sum(), weight_type)
    if inputs.wants_labels(settings, y):
        y, labels = inputs.encode_labels(y, _classes(given, y), given.positive)
    else:
        y, labels = inputs.as_numbers(y, "y"), []
        inputs.check_numbers(y, "y", FAMILIES[settings.loss_name].name)
    blocks = LocalBlocks(encoded.X, y, scaled(weights, weight_type))
    return Training(
        blocks, encoded.terms, labels, encoded.encoder, "y", weight_type, encoded.imputed_share
    )


def _weights(given: Any, length: int) -> Array | None:
    if given is None:
        return None
    weights = inputs.as_numbers(inputs.as_column(given, "weights", length), "weights")
    inputs.check_numbers(weights, "weights", "weights")
    if not weights.any():
        raise InputError("Every weight is zero.")
    return weights


def _classes(given: Given, y: Array) -> Sequence[Any] | None:
    if given.classes is not None or not (order := inputs.stored_order(given.y)):
        return given.classes
    seen = set(y.tolist())
    return [label for label in order if label in seen]


def _of_matrix(X: Matrix, weights: Array | None, terms: Any, spec: Dataset) -> _Encoded:
    for key in (key for key in _COLUMN_KEYS if key in spec.model_fields_set):
        raise InputError(f"{key}: this key has no effect here; it is for a DataFrame.")
    if spec.missing == "impute" and "missing" in spec.model_fields_set:
        raise InputError("missing: only the cells of a DataFrame are imputed.")
    rows = _usable(weights, inputs.rows_with(np.isnan, X) if spec.missing == "drop" else None)
    X = X if isinstance(rows, slice) else X[rows]
    return _Encoded(X, rows, inputs.term_names(terms, X.shape[1]))


def _of_frame(frame: Any, weights: Array | None, terms: Any, spec: Dataset) -> _Encoded:
    from logitlab.data.frame import frame_features, plain_design, warn_of

    features, spec = frame_features(frame, spec)
    if terms is not None and inputs.term_names(terms, frame.shape[1]) != list(features.columns):
        raise InputError("'terms' is for an array, and X has names of its own. Rename its columns.")
    for name, column in features.columns.items() if spec.missing == "error" else ():
        if column.missing.any():
            raise InputError(f"X: '{name}' is missing in row {column.missing.argmax()} (from 0).")
    rows = _usable(
        weights, features.incomplete(features.columns) if spec.missing == "drop" else None
    )
    if not isinstance(rows, slice):
        features, weights = features.take(rows), None if weights is None else weights[rows]
    form = FileForm(tuple(spec.missing_values))
    contract = Contract.of(features, weights, spec.reference_levels, form)
    encoder, share = Encoder.under(contract), contract.imputed_share(features, weights)
    warn_of(
        contract.findings(features, "given") if features.incomplete(contract.names).any() else []
    )
    X = plain_design(frame, encoder) if isinstance(rows, slice) else None
    X = inputs.as_matrix(encoder.transform(features) if X is None else X)
    return _Encoded(X, rows, encoder.terms, encoder, share)


def _usable(weights: Array | None, incomplete: Array | None) -> Array | slice:
    """The rows that have a weight and are complete; a slice if that is all of them."""
    keep = np.True_ if weights is None else weights > 0
    if incomplete is not None and incomplete.any():
        message = f"{incomplete.sum():,} of {len(incomplete):,} rows lack a value, and are dropped."
        if not (keep := keep & ~incomplete).any():
            raise InputError(f"{message} No row is left.")
        warn(message, DataWarning)
    return slice(None) if keep.all() else np.flatnonzero(keep)
