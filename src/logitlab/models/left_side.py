"""What a formula changes in the arguments of `logitlab.fit`: X has names, and may hold y."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logitlab.config.formula.terms import about, formula_from
from logitlab.data.pool import spelt
from logitlab.errors import InputError
from logitlab.models import inputs
from logitlab.models.given import Given
from logitlab.models.named_rows import named_array


def with_target(given: Given, formulas: Sequence[str | None]) -> Given:
    """With X as a frame that no longer holds the target, if there is a formula."""
    if given.y is not None and not any(formulas):
        return given
    left = {text: name for text in formulas if text and (name := formula_from(text).target)}
    if given.y is None and not left:
        raise InputError("y is missing. Pass it, or a formula whose left side names a column of X.")
    if (frame := inputs.as_frame(given.X)) is None:
        frame = named_array(given.X, given.terms)
        given = replace(given, terms=None, array_columns=tuple(frame.columns))
        for x in vars(given).values():  # an array has no index that could differ from y's
            if hasattr(x, "iloc") and len(x) == len(frame):
                frame.index = x.index
    given = replace(given, X=frame)
    for text, name in left.items():
        with about(text):
            given = _taking(given, name)
    return given


def _taking(given: Given, name: str) -> Given:
    labels: dict[str, Any] = {str(label): label for label in given.X.columns}
    known = given.target or getattr(given.y, "name", None)
    if isinstance(known, str) and known.casefold() != name.casefold():
        raise InputError(f"its left side is '{name}', but the target is '{known}'.")
    if given.target or (given.y is not None and name.casefold() not in map(str.casefold, labels)):
        return replace(given, target=given.target or name)
    name = spelt(name, labels)
    column = given.X[labels[name]]
    if given.y is not None:
        y = inputs.as_column(given.y, "y", len(column))
        if not np.array_equal(y[column.notna()], column.dropna()):
            raise InputError(f"its left side is X's column '{name}', but y has other values.")
    X, y = given.X.drop(columns=labels[name]), column if given.y is None else given.y
    return replace(given, X=X, y=y, target=name)
