"""From the key `start` to a row of coefficients for each vector."""

import numpy as np

from logitlab.arrays import Array
from logitlab.errors import InputError, listing
from logitlab.kinds.training import Training

Given = str | float | list[float] | dict[str, float]

_INTERCEPT = "intercept"


def start_rows(given: Given, training: Training, vectors: int, has_intercept: bool) -> Array:
    """Each is the intercept and then the slopes, in original units."""
    rows, first = np.zeros((vectors, 1 + len(training.terms))), int(not has_intercept)
    names = [_INTERCEPT, *training.terms][first:]
    if isinstance(given, dict):
        for name, value in given.items():
            if name == _INTERCEPT and has_intercept and name not in training.terms:
                rows[:, 0] = value
            else:
                rows[:, 1:][:, training.positions_of(name, "start")] = value
    elif not isinstance(given, list):
        rows[:, first:] = 0 if isinstance(given, str) else given
    elif len(given) in (len(names), vectors * len(names)):
        rows[:, first:] = np.reshape(given, (-1, len(names)))
    else:
        each = f", or {vectors * len(names)} for one class after the other" * (vectors > 1)
        raise InputError(
            f"start: that is {len(given)} values, but this model takes {len(names)} "
            f"({listing(names)}){each}."
        )
    return rows
