"""An objective as statsmodels sees it: its score and Hessian summed over blocks, plus the penalty.

Coefficients have a row per vector: the score at `origin`, then the slopes in original units.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from weakref import WeakKeyDictionary

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.verify.counterparts import row_derivatives

_THINNED: WeakKeyDictionary[Block, Block] = WeakKeyDictionary()


class Columns:
    """The training columns, measured anew. Fits on the same rows share this."""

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
        return np.where(spread > 5e-16 * np.abs(mean), spread, 1)

    def scores(self, block: Block, theta: Array) -> Array:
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
        from scipy import sparse

        with_ones = sparse.hstack([np.ones((X.shape[0], 1)), X], format="csr")
        return sparse.csr_array(with_ones.multiply(1 / self.size))[:, used]

    def _rows(self, block: Block) -> tuple[Matrix, Array]:
        """The rows, and what of the origin is yet to be subtracted from them."""
        if self.is_far:
            return block.matrix_from(self.origin), 0 * self.origin
        return block.matrix, self.origin


def _thinned(block: Block, every: int) -> Block:
    """Every so many rows of a block, kept for the other fits of a sweep."""
    if block not in _THINNED:
        X, y, weights = (part[::every].copy() for part in (block.matrix, block.y, block.weights))
        _THINNED[block] = Block(X, y, weights, 0, len(y))
    return _THINNED[block]


def _triangle(*parts: Array) -> Array:
    return np.asarray(np.linalg.qr(np.vstack(parts), "r"))


def dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


@dataclass
class Likelihood:
    columns: Columns
    blocks: Blocks  # the same rows, perhaps with one class against the rest
    loss: str
    used: Array  # a mask over [intercept, slopes]
    moving: Array  # a mask over the vectors
    ridge: Array  # n times the penalty's curvature
    is_firth: bool = False
    focus: Array | None = None  # coefficients whose curvatures weigh the rows in the whitener

    @cached_property
    def free(self) -> Array:
        return self.moving[:, None] & self.used

    @property
    def is_symmetric(self) -> bool:
        return self.loss == "softmax" and bool(self.moving.all())

    @cached_property
    def whitener(self) -> Array | None:
        """R⁻¹ of the design and the penalty, where the columns are nearly dependent."""
        columns, key = self.columns, self.used.tobytes()
        if (self.ridge / columns.size**2)[1:].min(initial=np.inf) > 1e-8 * columns.n:
            return None
        triangles = columns.triangles if self.focus is None else {}
        if key not in triangles:
            triangles[key] = self._triangle_if_needed()
        if (upper := triangles[key]) is None:
            return None
        penalty = np.diag((np.sqrt(self.ridge) / columns.size)[self.used])
        return np.linalg.inv(_triangle(upper, penalty) / np.sqrt(columns.n))

    @cached_property
    def axes(self) -> Array:
        """The change of one vector's coefficients along each axis of the Hessian, as columns."""
        axes = np.diag(1 / self.columns.size)[:, self.used]
        return axes if self.whitener is None else axes @ self.whitener

    def design(self, block: Block) -> Matrix:
        Z = self.columns.design(block, self.used)
        return Z if self.whitener is None else Z @ self.whitener

    def score(self, theta: Array) -> tuple[Array, float]:
        """The gradient of the penalised log-likelihood, and Pearson's statistic."""
        inverse = np.linalg.inv(self.hessian(theta)) if self.is_firth else None

        def of_block(block: Block) -> tuple[Array, float]:
            scores, weights = self.columns.scores(block, theta), block.weights[:, None]
            slopes, curvatures = row_derivatives(self.loss, block, scores, self.is_firth)
            residuals = slopes * scores if self.loss == "gamma/inverse" else slopes
            if inverse is not None:  # Firth adds half a leverage of each label to every row
                Z = dense(self.design(block))
                leverage = curvatures * ((Z @ inverse) * Z).sum(axis=1, keepdims=True)
                slopes = slopes + leverage * (0.5 - (block.y[:, None] - slopes))
            return self.columns.summed(block, weights * slopes), np.vdot(
                weights * residuals, residuals
            )

        score, pearson = self.blocks.total(of_block, add_each)
        return (score - self.ridge * theta) * self.free, pearson

    def curvatures(self, block: Block, theta: Array) -> Array:
        return row_derivatives(self.loss, block, self.columns.scores(block, theta), True)[1]

    def hessian(self, theta: Array, every: int = 1) -> Array:
        """Minus the Hessian, along `axes`. Taking only `every` so many rows gives a lower bound."""
        vectors, side = np.flatnonzero(self.moving), int(self.used.sum())

        def of_block(block: Block) -> Array:
            block = block if every == 1 else _thinned(block, every)
            Z, curvatures = self.design(block), self.curvatures(block, theta)
            weights, total = block.weights, np.zeros((len(vectors), side) * 2)
            for a, b in combinations_with_replacement(range(len(vectors)), 2):
                factors = curvatures[:, vectors[a]]
                if self.loss == "softmax":
                    factors = factors * ((a == b) - curvatures[:, vectors[b]])
                total[a, :, b] = total[b, :, a] = dense(Z.T @ (Z * (weights * factors)[:, None]))
            return total.reshape(len(vectors) * side, -1)

        penalty = np.kron(np.eye(len(vectors)), (self.axes.T * self.ridge) @ self.axes)
        if self.is_symmetric:  # pins the vectors' sum, on which no probability depends
            penalty += np.kron(np.ones((len(vectors),) * 2), np.eye(side)) * self.columns.n
        return self.blocks.total(of_block) + penalty

    def _triangle_if_needed(self) -> Array | None:
        def weights(block: Block) -> Array:
            if self.focus is None:
                return block.weights
            curvatures = self.curvatures(block, self.focus)
            return block.weights * (curvatures * (1 - (self.loss == "softmax") * curvatures)).sum(
                axis=1
            )

        def gram(block: Block) -> Array:
            Z = self.columns.design(block, self.used)
            return dense(Z.T @ (Z * weights(block)[:, None]))

        def triangle(block: Block) -> Array:
            Z = dense(self.columns.design(block, self.used))
            return _triangle(Z * np.sqrt(weights(block))[:, None])

        values = np.linalg.eigvalsh(self.blocks.total(gram))
        if values[0] > 1e-6 * (self.columns.n if self.focus is None else values[-1]):
            return None
        return self.blocks.total(triangle, _triangle)
