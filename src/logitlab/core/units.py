"""From theta, which starts with the score at the anchor, to coefficients with an intercept."""

import numpy as np

from logitlab.arrays import Array


def in_original_units(theta: Array, anchor: Array) -> Array:
    at_zero = theta[:, 0] - (theta[:, 1:].astype(np.longdouble) * anchor).sum(axis=1)
    return np.column_stack([at_zero.astype(float), theta[:, 1:]])
