"""From the arguments of `logitlab.fit` to training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import Dataset
from logitlab.config.settings import Settings
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.data.contract import Contract, FileForm, NumberRule
from logitlab.data.encoder import Encoder
from logitlab.data.offsets import OFFSET_KEYS, Offset
from logitlab.data.weights import check_total, scaled, weight_findings, weight_type_of
from logitlab.errors import DataWarning, InputError, warn
from logitlab.kinds.base import kind_of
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
    offset: Any
    exposure: Any
    cluster: Any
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
    inputs.check_indexes(X=given.X, y=given.y, weights=given.weights, cluster=given.cluster)
    frame = inputs.as_frame(given.X)
    X = inputs.as_matrix(given.X) if frame is None else frame
    if (length := X.shape[0]) == 0:
        raise InputError("X has no rows.")
    y = inputs.as_column(given.y, "y", length)
    weights = _weights(inputs.by_row(given.weights, "weights", frame), length)
    cluster = _clusters(inputs.by_row(given.cluster, "cluster", frame), length)
    offsets, offset = _offsets(given, X)
    if frame is not None:  # a column with one of these roles is no feature
        names = {x.rule.name for x in offsets if isinstance(getattr(given, x.key), str)}
        names |= {name for name in (given.weights, given.cluster) if isinstance(name, str)}
        X = frame.drop(columns=[x for x in frame.columns if str(x) in names]) if names else frame
    is_counted = _are_counted(weights, offset)
    encoded = (_of_matrix if frame is None else _of_frame)(
        X, weights, is_counted, given.terms, spec
    )
    y = y[encoded.rows]
    weights, offset, cluster = (
        None if x is None else x[encoded.rows] for x in (weights, offset, cluster)
    )
    weight_type = weight_type_of(weights, spec.weight_type)
    check_total(len(y) if weights is None else weights.sum(), weight_type)
    if inputs.wants_labels(settings, y):
        order = _classes(given, y)
        y, labels = inputs.encode_labels(y, order, given.positive)
    else:
        y, labels, family = inputs.as_numbers(y, "y"), [], kind_of(settings).family
        inputs.check_numbers(y, "y", f"A {family.name} model", family.impossible)
    for finding in weight_findings(weights, spec.weight_type, y):
        warn(finding.message, DataWarning)
    return Training(
        LocalBlocks(Rows(encoded.X, y, scaled(weights, weight_type), offset, cluster)),
        encoded.terms,
        labels,
        encoded.encoder,
        weight_type=weight_type,
        imputed_share=encoded.imputed_share,
        offsets=offsets,
        are_classes_declared=given.classes is not None,
        cluster=given.cluster if isinstance(given.cluster, str | None) else "cluster",
        are_classes_ordered=bool(labels) and _has_order(given, labels),
        are_classes_turned=len(labels) == 2 and labels[0] != (order or sorted(labels))[0],
    )


def _has_order(given: Given, labels: list[Any]) -> bool:
    is_declared = given.classes is not None or inputs.stored_order(given.y) is not None
    return is_declared or not isinstance(labels[0], str)


def _clusters(given: Any, length: int) -> Array | None:
    if given is None:
        return None
    import pandas as pd

    codes = pd.factorize(inputs.as_column(given, "cluster", length))[0]
    if codes.min() < 0:
        raise InputError(f"cluster is missing in row {codes.argmin()} (from 0). Leave it out.")
    return np.asarray(codes)


def _offsets(given: Given, X: Any) -> tuple[tuple[Offset, ...], Array | None]:
    """Each is a column of X, or values of its own, which new rows hold under its key."""
    values, offsets = {"offset": given.offset, "exposure": given.exposure}, []
    for key in (key for key in OFFSET_KEYS if values[key] is not None):
        if not isinstance(values[key], str):
            offsets.append(Offset(key, NumberRule(key)))
        elif inputs.as_frame(X) is None:
            raise InputError(f"{key}: X has no named columns, so pass a value for each row.")
        else:
            from logitlab.data.frame import frame_numbers

            offsets.append(Offset.of(key, frame_numbers(X, values[key])))
    return tuple(offsets), inputs.offset_of(X, offsets, values)


def _are_counted(weights: Array | None, offset: Array | None) -> Array:
    """A row counts for nothing if its weight is 0, or its exposure."""
    is_counted = np.True_ if weights is None else weights > 0
    if offset is not None and (is_unexposed := np.isinf(offset) & is_counted).any():
        message = (
            f"{is_unexposed.sum():,} of {len(offset):,} rows are dropped: their exposure is 0."
        )
        if not (is_counted := is_counted & ~is_unexposed).any():
            raise InputError(f"{message} No row is left.")
        warn(message, DataWarning)
    return np.asarray(is_counted)


def _weights(given: Any, length: int) -> Array | None:
    if given is None:
        return None
    weights = inputs.as_numbers(inputs.as_column(given, "weights", length), "weights")
    inputs.check_numbers(weights, "weights", "Weights", lambda x: {"a negative value": x < 0})
    if not weights.any():
        raise InputError("Every weight is zero.")
    return weights


def _classes(given: Given, y: Array) -> Sequence[Any] | None:
    if given.classes is not None or not (order := inputs.stored_order(given.y)):
        return None if given.classes is None else list(given.classes)
    seen = set(y.tolist())
    return [label for label in order if label in seen]


def _of_matrix(
    X: Matrix, weights: Array | None, is_counted: Array, terms: Any, spec: Dataset
) -> _Encoded:
    for key in (key for key in _COLUMN_KEYS if key in spec.model_fields_set):
        raise InputError(f"{key}: this key has no effect here; it is for a DataFrame.")
    if spec.missing == "impute" and "missing" in spec.model_fields_set:
        raise InputError("missing: only the cells of a DataFrame are imputed.")
    rows = _usable(is_counted, inputs.rows_with(np.isnan, X) if spec.missing == "drop" else None)
    X = X if isinstance(rows, slice) else X[rows]
    return _Encoded(X, rows, inputs.term_names(terms, X.shape[1]))


def _of_frame(
    frame: Any, weights: Array | None, is_counted: Array, terms: Any, spec: Dataset
) -> _Encoded:
    from logitlab.data.frame import frame_features, plain_design, warn_of

    features, spec = frame_features(frame, spec)
    if terms is not None and inputs.term_names(terms, frame.shape[1]) != list(features.columns):
        raise InputError("'terms' is for an array, and X has names of its own. Rename its columns.")
    for name, column in features.columns.items() if spec.missing == "error" else ():
        if column.missing.any():
            raise InputError(f"X: '{name}' is missing in row {column.missing.argmax()} (from 0).")
    rows = _usable(
        is_counted, features.incomplete(features.columns) if spec.missing == "drop" else None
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


def _usable(keep: Array, incomplete: Array | None) -> Array | slice:
    """Those of the rows to `keep` that are complete; a slice if that is all rows."""
    if incomplete is not None and incomplete.any():
        message = f"{incomplete.sum():,} of {len(incomplete):,} rows lack a value, and are dropped."
        if not (keep := keep & ~incomplete).any():
            raise InputError(f"{message} No row is left.")
        warn(message, DataWarning)
    return slice(None) if keep.all() else np.flatnonzero(keep)
