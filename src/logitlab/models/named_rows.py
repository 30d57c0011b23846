"""The rows that are handed to a model with a formula, which reads its columns by name."""

from collections.abc import Sequence
from typing import Any

lazy import pandas as pd

from logitlab.arrays import Array
from logitlab.data.encoder import Encoder
from logitlab.errors import InputError, listing
from logitlab.models.inputs import as_frame, as_matrix, term_names
lazy from logitlab.data.frame import frame_under


def named_array(X: Any, names: Sequence[Any] | None) -> Any:
    """An array as a frame, so that a formula can name its columns."""
    if hasattr(X := as_matrix(X), "tocsr"):
        raise InputError("A formula needs a DataFrame or an array, not a sparse matrix.")
    return pd.DataFrame(X, columns=term_names(names, X.shape[1]), copy=False)


def for_formula(X: Any, encoder: Encoder | None) -> Any:
    """New rows with named columns, if the model has a formula."""
    if not (encoder and encoder.formula) or as_frame(X) is not None:
        return X
    names = encoder.formula.array_columns
    if not names:
        columns = listing(encoder.contract.names)
        raise InputError(f"This model has a formula, so pass a DataFrame with {columns}.")
    if (count := as_matrix(X).shape[1]) != len(names):
        raise InputError(f"X has {count} columns, but the model has {len(names)}.")
    return named_array(X, names)


def with_formula_offset(X: Any, encoder: Encoder | None, added: Array | None) -> Array | None:
    if not (encoder and encoder.formula and encoder.formula.offsets):
        return added
    frame = as_frame(for_formula(X, encoder))
    return encoder.offset(frame_under(frame, encoder.contract)[0], added)
