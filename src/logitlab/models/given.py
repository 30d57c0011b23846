"""From the arguments of `logitlab.fit` to training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.config.settings import Settings
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.data.columns import Features
from logitlab.data.contract import FileForm, NumberRule
from logitlab.data.offsets import OFFSET_KEYS, Offset
from logitlab.data.pool import Pool
from logitlab.data.weights import check_total, scaled, weight_findings, weight_type_of
from logitlab.errors import DataWarning, InputError, warn
from logitlab.kinds.base import kind_of
from logitlab.kinds.training import Training
from logitlab.models import inputs
from logitlab.models.encoding import COLUMN_KEYS, of_frame, of_matrix, still_counted
lazy from logitlab.data.frame import frame_numbers

DATA_KEYS = ("weight_type", "missing", *COLUMN_KEYS)  # the dataset keys that `fit` takes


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
    target: str | None = None  # as the left side of a formula names it
    array_columns: tuple[str, ...] = ()  # if a formula has made a frame of an array


@dataclass(frozen=True)
class Taken:
    training: Training
    rows: Array | slice  # those of the given ones that it has
    given: int

    @property
    def positions(self) -> Array:
        return np.arange(self.given)[self.rows]


def training_from(given: Given, spec: Dataset, settings: Settings) -> Taken:
    inputs.check_indexes(X=given.X, y=given.y, weights=given.weights, cluster=given.cluster)
    frame = inputs.as_frame(given.X)
    X = inputs.as_matrix(given.X) if frame is None else frame
    if (length := X.shape[0]) == 0:
        raise InputError("X has no rows.")
    y = inputs.as_column(given.y, "y", length)
    weights = _weights(inputs.by_row(given.weights, "weights", frame), length)
    cluster = _clusters(inputs.by_row(given.cluster, "cluster", frame), length)
    offsets, offset = _offsets(given, X)
    is_counted = _are_counted(weights, offset)
    if frame is None:
        encoded = of_matrix(X, is_counted, given.terms, spec)
    else:
        roles = {x.rule.name for x in offsets if isinstance(getattr(given, x.key), str)}
        roles |= {name for name in (given.weights, given.cluster) if isinstance(name, str)}
        unread = _unread(given, frame, roles, spec)
        if given.target:  # as in the workflow, a row without it is dropped
            is_counted = still_counted(is_counted, pd.isna(y), f"lack '{given.target}', the target")
        encoded = of_frame(frame, unread, settings.design_formula, weights, is_counted, spec)
        if given.array_columns:
            encoded = encoded.of_array(given.array_columns)
    y = y[encoded.rows]
    weights, offset, cluster = (
        None if x is None else x[encoded.rows] for x in (weights, offset, cluster)
    )
    offset = (
        offset if encoded.offset is None else encoded.offset + (0 if offset is None else offset)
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
    training = Training(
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
        is_borrowed=True,
        read_pool=encoded.read_pool,
    )
    return Taken(training, encoded.rows, length)


def _unread(given: Given, frame: Any, roles: set[str], spec: Dataset) -> Pool:
    """The names of the columns. One that has another role is no feature."""
    names = [str(label) for label in frame.columns]
    usual = [name for name in names if name not in roles]
    if given.terms is not None and inputs.term_names(given.terms, len(usual)) != usual:
        raise InputError("'terms' is for an array, and X has names of its own. Rename its columns.")
    form = FileForm(tuple(spec.missing_values), given.target)
    return Pool(Features(len(frame), {}), usual, form=form, unread=names)


def _has_order(given: Given, labels: list[Any]) -> bool:
    is_declared = given.classes is not None or inputs.stored_order(given.y) is not None
    return is_declared or not isinstance(labels[0], str)


def _clusters(given: Any, length: int) -> Array | None:
    if given is None:
        return None
    codes = pd.factorize(inputs.as_column(given, "cluster", length))[0]
    if codes.min() < 0:
        raise InputError(f"cluster is missing in row {codes.argmin()} (from 0). Leave it out.")
    return np.asarray(codes)


def _offsets(given: Given, X: Any) -> tuple[tuple[Offset, ...], Array | None]:
    """Each is a column of X, or values of its own, which new rows hold under its key."""
    values, offsets = {"offset": given.offset, "exposure": given.exposure}, []
    for key in (key for key in OFFSET_KEYS if values[key] is not None):
        if not isinstance(values[key], str):
            names = given.terms or getattr(X, "columns", ())
            is_taken = key in (str(name).casefold() for name in names)  # by a feature
            offsets.append(Offset(key, NumberRule(f"{key} of the model" if is_taken else key)))
        elif inputs.as_frame(X) is None:
            raise InputError(f"{key}: X has no named columns, so pass a value for each row.")
        else:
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
