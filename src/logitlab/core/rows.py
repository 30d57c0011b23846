"""All that a fit knows of each row, in one record, so that no part of it is left behind."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logitlab.arrays import Array, Matrix


@dataclass(frozen=True, eq=False)
class Rows:
    X: Matrix  # in original units, without a column of ones
    y: Array  # an amount, or a label's position
    weights: Array | None = None
    offset: Array | None = None  # added to the score
    cluster: Array | None = None  # rows with the same number are not independent
    class_weight: Array | None = None  # the factor in `weights` that counts no observations

    def take(self, rows: Array) -> Self:
        is_by_row = isinstance(self.X, np.ndarray) and self.X.flags.c_contiguous
        X = self.X.take(rows, 0) if is_by_row else self.X[rows].copy()
        rest = {name: x[rows] for name, x in vars(self).items() if name != "X" and x is not None}
        return replace(self, X=X, **rest)

    def with_columns(self, columns: Array) -> Self:
        if not isinstance(self.X, np.ndarray):
            return replace(self, X=self.X[:, columns])
        X = self.X.take(columns, 1) if self.X.flags.c_contiguous else self.X[:, columns]
        return replace(self, X=X)

    def weighted_by(self, factors: Array) -> Self:
        return replace(self, weights=factors if self.weights is None else factors * self.weights)
