"""The training columns, as the reference measures them for itself."""

from copy import copy
from functools import cached_property

import numpy as np
lazy from scipy import sparse

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.design import Design

Foreseen = dict[bytes, tuple[Array, float]]  # by coefficients: the score, and Pearson's statistic


class Columns:
    @staticmethod
    def of(design: Design) -> Columns:
        """Fits on the same rows share them."""
        return design.shared("reference", lambda: Columns(design.blocks, design.anchor))

    def __init__(self, blocks: Blocks, origin: Array) -> None:
        def sums(block: Block) -> tuple[float, Array, Array]:
            X, weights = block.matrix_from(origin), block.weights
            return weights.sum(), X.T @ weights, (X**2).T @ weights

        self.blocks, self.origin = blocks, origin
        self.n, first, second = blocks.total(sums, add_each)
        self.size = np.sqrt(np.append(1, np.where(second > 0, second / self.n, 1)))
        self.mean = first / self.n
        # Such as timestamps. One outlier can hide that from the size, but not from the median.
        large, spread = np.abs(origin) > 100, self.size[1:].copy()
        spread[large] = np.median(np.abs(dense(blocks.peek(31)[:, large]) - origin[large]), axis=0)
        self.is_far = bool((np.abs(origin) > 100 * spread).any())
        self.triangles: dict[bytes, Array | None] = {}
        self.foreseen: dict[tuple, Foreseen] = {}  # by likelihood

    @cached_property
    def scale(self) -> Array:
        """Standard deviations, with n − 1; one for a constant column."""
        mean = self.origin + self.mean

        def squares(block: Block) -> Array:
            X, weights = block.matrix, block.weights
            if isinstance(X, np.ndarray):
                return weights @ (X - mean) ** 2
            deviations, stored = X.copy(), X.copy()
            deviations.data, stored.data = (X.data - mean[X.indices]) ** 2, np.ones(X.nnz)
            zeros = weights.sum() - stored.T @ weights
            return (
                deviations.T @ weights + np.where(zeros > 1e-11 * weights.sum(), zeros, 0) * mean**2
            )

        spread = np.sqrt(self.blocks.total(squares) / (self.n - 1 if self.n > 1 else self.n))
        return np.where(spread > 5e-16 * np.abs(mean) + 1e-13 * np.abs(self.mean), spread, 1)

    def only(self, kept: Array) -> Columns:
        """For rows that have only the columns at these positions."""
        part = copy(self)
        part.origin, part.mean, part.triangles = self.origin[kept], self.mean[kept], {}
        part.size = self.size[np.append(0, kept + 1)]
        return part

    def times(self, block: Block, theta: Array) -> Array:
        X, left = self._rows(block)
        return X @ theta[:, 1:].T + (theta[:, 0] - theta[:, 1:] @ left)

    def summed(self, block: Block, factors: Array) -> Array:
        """Σ factor·[1, x − origin], with a row for each column of `factors`."""
        X, left = self._rows(block)
        totals = factors.sum(axis=0)[:, None]
        return np.hstack([totals, (X.T @ factors).T - totals * left])

    def design(self, block: Block, used: Array) -> Matrix:
        """[1, x − origin] in the columns `used`, each with mean square one."""
        X = block.matrix_from(self.origin)
        if isinstance(X, np.ndarray):
            return (np.column_stack([np.ones(len(X)), X]) / self.size)[:, used]
        with_ones = sparse.hstack([np.ones((X.shape[0], 1)), X], format="csr")
        return sparse.csr_array(with_ones.multiply(1 / self.size))[:, used]

    def _rows(self, block: Block) -> tuple[Matrix, Array]:
        """The rows, and what of the origin is yet to be subtracted from them."""
        if self.is_far:
            return block.matrix_from(self.origin), 0 * self.origin
        return block.matrix, self.origin
