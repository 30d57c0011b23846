"""Locally weighted regression: for each query, a line fitted with weights exp(−‖x − q‖²/(2τ²)).

Weights are taken relative to the nearest row's, so that they cannot all underflow, and the line is
measured from that row, so that a distant neighbour's tiny weight still sets the slope exactly.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import in_threads, serial_blas
from logitlab.core.kernels.compiled import exp_nonpositive, helper, kernel

MOST_COLUMNS = 500
_QUERIES_PER_TASK = 64
_WELL_CONDITIONED = 1e-5  # the least eigenvalue at which the normal equations keep 11 digits


@dataclass(frozen=True)
class Neighbourhood:
    X: Array
    y: Array
    weights: Array
    scale: Array  # distance and penalty see X / scale
    columns: Array  # a mask over [intercept, slopes]: the terms of each local fit
    tau: float
    l2: float

    def predict(self, X: Matrix) -> Array:
        queries = np.ascontiguousarray(dense(X), float)
        if not np.isfinite(queries).all():
            return np.where(np.isfinite(queries).all(axis=1), 0.0, np.nan)
        tasks = np.array_split(queries, len(queries) // _QUERIES_PER_TASK + 1)
        with serial_blas():
            return np.concatenate(list(in_threads(self._predict, tasks)))

    @cached_property
    def _table(self) -> Array:
        """A row for each column of X, then one for y."""
        return np.vstack([self.X.T, self.y]).astype(float, order="C")

    def _predict(self, queries: Array) -> Array:
        has_intercept, reach = bool(self.columns[0]), self.scale * self.tau
        nearest, sums = _moments(self._table, self.weights, queries, 1 / reach, has_intercept)
        origins = self._table[:, nearest].T * has_intercept
        rows = np.column_stack([np.ones(len(queries)), queries - origins[:, :-1]])[:, self.columns]
        used = np.flatnonzero(self.columns)
        gram = sums[:, used][:, :, used] + sums[:, :1, :1] * np.diag(self._ridge)
        sizes = np.sqrt(np.einsum("qii->qi", gram))
        is_easy = sizes.min(axis=1) > 1e-130
        sizes[~is_easy] = 1
        gram /= sizes[:, :, None] * sizes[:, None, :]
        is_easy &= np.linalg.eigvalsh(gram)[:, 0] > _WELL_CONDITIONED
        lines = np.empty_like(rows)
        right = (sums[:, used, -1] / sizes)[is_easy, :, None]
        lines[is_easy] = np.linalg.solve(gram[is_easy], right)[..., 0] / sizes[is_easy]
        for q in np.flatnonzero(~is_easy):
            lines[q] = self._line_by_qr(queries[q], origins[q])
        return origins[:, -1] + (rows * lines).sum(axis=1)

    @property
    def _ridge(self) -> Array:
        return np.append(0, self.l2 * self.scale**2)[self.columns]

    def _line_by_qr(self, query: Array, origin: Array) -> Array:
        """Pivoted QR, heaviest row first. A slope that the neighbours leave open stays zero."""
        from scipy.linalg import lstsq

        distances = (((self.X - query) / (self.scale * self.tau)) ** 2).sum(axis=1)
        roots = np.sqrt(self.weights) * np.exp((distances.min() - distances) / 4)
        order = np.argsort(-roots, kind="stable")[: np.count_nonzero(roots)]
        rows = np.column_stack([np.ones(len(order)), self._table.T[order] - origin])
        rows *= roots[order, None]
        penalty = np.diag(np.sqrt(self._ridge * (roots @ roots)))
        left = np.vstack([rows[:, :-1][:, self.columns], penalty])
        sizes = np.abs(left).max(axis=0)
        sizes[sizes < 1e-290] = np.inf
        right = np.append(rows[:, -1], np.zeros(len(penalty)))
        return lstsq(left / sizes, right, cond=1e-12, lapack_driver="gelsy")[0] / sizes


def dense(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else X.toarray()


@kernel
def _moments(
    table: Array, counts: Array, queries: Array, gain: Array, centred: bool
) -> tuple[Array, Array]:
    """For each query, its nearest row and Σ weight·z·zᵀ over the rows z = [1, x, y]."""
    side, n, height = len(table) + 1, table.shape[1], 512
    nearest, sums = np.empty(len(queries), np.intp), np.zeros((len(queries), side, side))
    distances, strip, weights = np.empty(n), np.ones((side, height)), np.empty(height)
    for q, query in enumerate(queries):
        distances[:] = 0.0
        for j in range(len(query)):
            column, middle, factor = table[j], query[j], gain[j]
            for i in range(n):
                distances[i] += ((column[i] - middle) * factor) ** 2
        nearest[q] = _first_least(distances.view(np.int64))
        least = distances[nearest[q]]
        for first in range(0, n, height):
            size, near, count = min(height, n - first), distances[first:], counts[first:]
            for i in range(size):
                weights[i] = count[i] * exp_nonpositive((least - near[i]) / 2)
            for j in range(1, side):
                column, row = table[j - 1, first:], strip[j]
                origin = table[j - 1, nearest[q]] if centred else 0.0
                for i in range(size):
                    row[i] = column[i] - origin
            for j in range(side - 1):
                for k in range(j, side):
                    total, left, right = 0.0, strip[j], strip[k]
                    for i in range(size):
                        total += weights[i] * left[i] * right[i]
                    sums[q, j, k] += total
                    sums[q, k, j] = sums[q, j, k]
    return nearest, sums


@helper
def _first_least(bits: Array) -> int:
    """argmin. Positive floats order as their bits do, and a search among integers vectorises."""
    least, place = bits[0], 0
    for first in range(0, len(bits), 256):
        some, lowest = bits[first : first + 256], least
        for i in range(len(some)):
            lowest = min(lowest, some[i])
        if lowest < least:
            least, place = lowest, first
    while bits[place] != least:
        place += 1
    return place
