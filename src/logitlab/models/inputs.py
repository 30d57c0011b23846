"""From what a caller hands in to arrays that the kernels take, without copying where possible."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from logitlab.arrays import Array, Matrix
from logitlab.config.schema import default_positive, find_label
from logitlab.config.settings import Settings
from logitlab.data.columns import names_by_place
from logitlab.data.offsets import Offset
from logitlab.errors import InputError, listing, suggestion
from logitlab.limits import MAX_CLASSES
lazy from logitlab.data.frame import frame_column


def as_frame(X: Any) -> Any:
    """X as a DataFrame if its columns have names, and else None."""
    if isinstance(X, np.ndarray) and X.dtype.names:
        X = {name: X[name] for name in X.dtype.names}
    if type(X) is dict or (isinstance(X, list) and X and all(hasattr(row, "keys") for row in X)):
        try:
            return pd.DataFrame(X)
        except ValueError as error:
            raise InputError(f"X is not a table: {error}.") from None
    X = _as_pandas(X)
    return X if hasattr(X, "columns") and hasattr(X, "iloc") else None


def _as_pandas(values: Any) -> Any:
    """Arrow's and Polars' tables and columns keep their names and types this way."""
    return values.to_pandas() if hasattr(values, "to_pandas") else values


def check_indexes(**given: Any) -> None:
    """Rows are paired by position, so pandas objects must agree on what stands there."""
    named: dict[str, Any] = {}
    for name, values in given.items():
        is_dict = type(values) is dict
        named |= {f"{name}[{x!r}]": values[x] for x in values} if is_dict else {name: values}
    indexes = {name: values.index for name, values in named.items() if hasattr(values, "iloc")}
    for (first, ours), (second, theirs) in pairwise(indexes.items()):
        if len(ours) == len(theirs) and not (ours.equals(theirs) or [*ours] == [*theirs]):
            raise InputError(
                f"{first} and {second} have different indexes, so their rows may not belong "
                f"together. Pass {second}.loc[{first}.index] to pair them by label, or "
                f"{second}.to_numpy() to pair them by position."
            )


def term_names(given: Sequence[Any] | None, count: int) -> list[str]:
    if given is None:
        return names_by_place(count)
    names = [given] if isinstance(given, str) else [str(name) for name in given]
    if len(names) != count:
        raise InputError(f"X has {count} columns, but 'terms' names {len(names)}.")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"'terms' has the name '{repeated[0]}' twice.")
    return names


def rows_with(test: Callable[[Array], Array], X: Matrix) -> Array:
    """Whether each row stores a value that passes the test."""
    if isinstance(X, np.ndarray):
        return np.asarray(test(X).any(axis=1))
    return np.diff(np.append(0, np.cumsum(test(X.data)))[X.indptr]) > 0


def as_matrix(X: Any) -> Matrix:
    """A contiguous float array, or a CSR matrix without repeated entries."""
    if hasattr(X, "tocsr"):
        X = X.tocsr()
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        return csr_array(X if X.dtype in (np.float32, np.float64) else X.astype(float))
    X = np.where(X.mask, np.nan, as_numbers(X.data, "X")) if np.ma.is_masked(X) else np.asarray(X)
    if X.ndim != 2:
        raise InputError(f"X must have rows and columns, but its shape is {X.shape}.")
    if X.dtype not in (np.float32, np.float64):
        X = as_numbers(X, "X")
    return X if X.flags.c_contiguous or X.flags.f_contiguous else np.ascontiguousarray(X)


def as_numbers(values: Any, name: str) -> Array:
    values = np.asarray(values)
    types = {*map(type, values.flat)} if values.dtype == object else {values.dtype.type}
    if types & {np.datetime64, np.timedelta64}:
        raise InputError(
            f"{name} holds dates or durations, whose numbers would depend on their unit. "
            "Convert them to days; as columns of a DataFrame, features are converted for you."
        )
    if values.dtype.kind == "c":
        raise InputError(f"{name} must hold real numbers, not complex ones.")
    try:
        return values.astype(float, casting="unsafe", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from None


def as_column(values: Any, name: str, length: int) -> Array:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Leave those rows out.")
    column = np.asarray(values)
    if column.shape not in ((length,), (length, 1)):
        raise InputError(f"X has {length} rows, but {name} has shape {column.shape}.")
    return np.ascontiguousarray(column.reshape(length))


def by_row(given: Any, key: str, frame: Any) -> Any:
    """The values as given, or those of the column that is named."""
    if not isinstance(given, str):
        return given
    if frame is None:
        raise InputError(f"{key}: X has no named columns, so pass a value for each row.")
    labels = {str(label): label for label in frame.columns}
    if given not in labels:
        raise InputError(f"{key}: X has no column '{given}'. {suggestion(given, labels)}")
    return frame[labels[given]]


def stored_order(y: Any) -> list[Any] | None:
    """The labels that occur, in their declared order, if y is categorical."""
    y = _as_pandas(y)
    y = y.iloc[:, 0] if hasattr(y, "columns") else y
    if getattr(getattr(y, "dtype", None), "name", "") != "category":
        return None
    return getattr(y, "array", y).remove_unused_categories().categories.tolist()


def check_numbers(
    values: Array,
    name: str,
    taker: str,
    impossible: Callable[[Array], dict[str, Array]],
    place: Callable[[int], str] = "row {} (from 0)".format,
) -> None:
    """Refuse the first value that `taker`, such as "A gamma model", cannot take."""
    ends = np.array([values.min(), values.max()])
    if np.isfinite(ends).all() and not any(mask.any() for mask in impossible(ends).values()):
        return
    faults = {"a missing or infinite value": ~np.isfinite(values)} | impossible(values)
    what, first = next((what, int(mask.argmax())) for what, mask in faults.items() if mask.any())
    raise InputError(
        f"{name} has {what}, {values[first]:g}, in {place(first)}. {taker} cannot take it."
    )


def offset_of(X: Any, offsets: Sequence[Offset], given: dict[str, Any]) -> Array | None:
    """What they add to each row's score: from the values `given` by key, or else from X."""
    for key in given.keys() - {offset.key for offset in offsets}:
        if given[key] is not None:
            raise InputError(f"{key}: the model was fitted without one.")
    total = None
    for offset in offsets:
        key, frame = offset.key, as_frame(X)
        if (values := given[key]) is not None and not isinstance(values, str):
            check_indexes(X=X, **{key: values})
            length = (as_matrix(X) if frame is None else frame).shape[0]
            values = as_numbers(
                np.full(length, values) if np.ndim(values) == 0 else as_column(values, key, length),
                key,
            )
        elif frame is None:
            raise InputError(f"The model needs an {key}. Pass {key}=, with a value for each row.")
        else:
            rule = offset.rule if values is None else replace(offset.rule, name=values)
            values = frame_column(frame, rule, f"It is the model's {key}: add it, or pass {key}=.")
        added = offset.added(values, lambda row, why: InputError(f"Row {row} (from 0): {why}"))
        total = added if total is None else total + added
    return total


def wants_labels(settings: Settings, y: Array) -> bool:
    """Whether y is read as labels, and not as amounts or proportions."""
    is_proportion = settings.takes_proportions and y.dtype.kind == "f" and ((y > 0) & (y < 1)).any()
    return settings.task != "regression" and not is_proportion


def _distinct(y: Array) -> tuple[Array, Array]:
    """Its sorted values, and each one's position among them. Objects are slow to sort."""
    if y.dtype != object:
        return np.unique(y, return_inverse=True)
    labels = y.tolist()
    seen = np.sort(np.fromiter(dict.fromkeys(labels), object))
    positions = {label: k for k, label in enumerate(seen)}
    return seen, np.fromiter(map(positions.__getitem__, labels), np.intp, len(y))


def encode_labels(
    y: Array, declared: Sequence[Any] | None, positive: Any = None
) -> tuple[Array, list[Any]]:
    """Each label's position among the classes, and the classes. Of two, the positive is second."""
    if y.dtype.kind in "biuf" and (y == (high := y.max())).sum() + (y == y.min()).sum() == len(y):
        seen, codes = np.array([y.min(), high]), y == high  # the usual case needs no sort
    else:
        try:
            seen, codes = _distinct(y)
        except TypeError:
            raise InputError("y mixes text with numbers or missing values.") from None
    classes = seen.tolist()
    if any(label != label or label is None for label in classes):
        raise InputError("y has a missing label.")
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0]!r}; a classifier needs two.")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"y has {len(classes):,} labels; the limit is {MAX_CLASSES:,}.")
    order = classes if declared is None else list(declared)
    if unknown := [label for label in classes if label not in order]:
        raise InputError(f"y has labels that are not in 'classes': {listing(unknown)}.")
    names = [str(label) for label in order]
    if positive is not None and len(order) != 2:
        raise InputError(f"'positive' needs two labels, but y has {len(order)}.")
    if positive is not None:
        is_first = find_label(str(positive), names, "positive") == 0
    else:
        is_first = len(order) == 2 and default_positive(names) == 0
    order = order[::-1] if is_first else order
    if order == classes:
        return codes.astype(float), classes
    return np.array([float(order.index(label)) for label in classes])[codes.astype(int)], order
