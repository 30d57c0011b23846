"""An objective as statsmodels sees it: its score and Hessian summed over blocks, plus the penalty.

Coefficients have a row per vector: the score at `origin`, then the slopes in original units.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations_with_replacement
from weakref import WeakKeyDictionary

import numpy as np
from scipy.linalg import lapack

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.families.base import Family
from logitlab.verify.columns import Columns, Foreseen
from logitlab.verify.counterparts import is_clipped, pearson_residuals, row_derivatives
from logitlab.verify.verdict import VERIFIED

_THINNED: WeakKeyDictionary[Block, Block] = WeakKeyDictionary()
ROUNDING = 8 * np.finfo(float).eps / VERIFIED  # of a coefficient: no standard error counts as less


class NoAnswer(Exception):
    """The reference cannot say where the optimum is; the message says why."""


def thinned(block: Block, every: int) -> Block:
    """Every so many rows of a block, kept for the other fits of a sweep."""
    if block not in _THINNED:
        _THINNED[block] = Block(block.rows.take(np.arange(block.start, block.stop, every)))
    return _THINNED[block]


def _triangle(*parts: Array) -> Array:
    return np.asarray(np.linalg.qr(np.vstack(parts), "r"))


@dataclass
class Likelihood:
    columns: Columns
    blocks: Blocks  # the same rows, perhaps with one class against the rest
    family: Family
    free: Array  # a mask over the coefficients
    moving: Array  # a mask over the vectors
    ridge: Array  # by column: n times the penalty's curvature
    lasso: Array  # and n times the slope of its kink, which the score leaves out
    unit_weight: float = 1.0  # the mean class weight, which no standard error should depend on
    foreseen: Foreseen = field(default_factory=dict)
    focus: Array | None = None  # coefficients whose curvatures weigh the rows in the whitener
    expected: bool = False  # its Hessian is the expected information, and not the observed

    is_convex = True
    has_own_fit = True  # statsmodels can fit it afresh
    shares_slopes = False  # its vectors differ only in their intercepts

    @cached_property
    def places(self) -> Array:
        """By moving vector and axis: its row in the Hessian."""
        return np.arange(self.moving.sum() * self.used.sum()).reshape(self.moving.sum(), -1)

    @property
    def size(self) -> int:
        return int(self.free.sum())

    @cached_property
    def used(self) -> Array:
        """A mask over [intercept, slopes]."""
        return np.asarray(self.free.any(axis=0))

    @property
    def is_softmax(self) -> bool:
        return len(self.moving) > 1

    @cached_property
    def symmetric(self) -> Array:
        """A mask of the columns in which the vectors are taken to sum to zero."""
        return (self.lasso == 0) & (self.is_softmax and self.moving.all())

    def start(self, ours: Array, is_finished: bool) -> Array | None:
        """Where its search must begin, if that matters."""
        return None

    def scores(self, block: Block, theta: Array) -> Array:
        scores = self.columns.times(block, theta)
        return scores if block.rows.offset is None else scores + block.offset[:, None]

    @cached_property
    def whitener(self) -> Array | None:
        """R⁻¹ of the design and the penalty, where the columns are nearly dependent."""
        columns, key = self.columns, self.used.tobytes()
        is_held = (self.ridge / columns.size**2)[1:].min(initial=np.inf) > 1e-8 * columns.n
        if is_held or self.lasso.any():
            return None
        triangles = columns.triangles if self.focus is None else {}
        if key not in triangles:
            triangles[key] = self._triangle_if_needed()
        if (upper := triangles[key]) is None:
            return None
        penalty = np.diag((np.sqrt(self.ridge) / columns.size)[self.used])
        return np.linalg.inv(_triangle(upper, penalty) / np.sqrt(columns.n))

    def changes(self, moves: Array) -> Array:
        """Moves by vector and axis of the Hessian, as changes by vector and coefficient."""
        moves = moves if self.whitener is None else self.whitener @ moves
        changes = np.zeros((len(moves), len(self.used), moves.shape[2]))
        changes[:, self.used] = moves / self.columns.size[self.used, None]
        return changes

    def ridge_hessian(self) -> Array:
        """For one vector, along the axes."""
        ridge, whitener = (self.ridge / self.columns.size**2)[self.used], self.whitener
        return np.diag(ridge) if whitener is None else whitener.T * ridge @ whitener

    def design(self, block: Block) -> Matrix:
        Z = self.columns.design(block, self.used)
        return Z if self.whitener is None else Z @ self.whitener

    def score(self, theta: Array) -> tuple[Array, float]:
        """The gradient of the log-likelihood less the ridge, and Pearson's statistic."""
        if not (known := self.foreseen.pop(theta.tobytes(), None)):
            sums, (pearson,) = self._scores_of(theta, models=1)
            known = sums, pearson
        return self.allowed(known[0] - self.ridge * theta), known[1]

    def foresee(self, thetas: Array) -> None:
        """Measure several points, each of a single vector, in one pass. `score` then has them."""
        self.foreseen.clear()
        for theta, sums, pearson in zip(thetas, *self._scores_of(thetas, len(thetas)), strict=True):
            self.foreseen[theta.tobytes()] = sums[None], pearson

    def _scores_of(self, theta: Array, models: int) -> tuple[Array, Array]:
        counterpart = self.family.counterpart

        def of_block(block: Block) -> tuple[Array, Array]:
            each, weights = np.hsplit(self.scores(block, theta), models), block.weights
            slopes = np.vstack([self.slopes(block, scores).T for scores in each]) * weights
            pearsons = np.zeros(models)
            if self.family.has_dispersion:
                pearsons += [
                    weights @ pearson_residuals(counterpart, block.y, x) ** 2 for x in each
                ]
            return self.columns.summed(block, slopes.T), pearsons

        return self.blocks.total(of_block, add_each)

    def slopes(self, block: Block, scores: Array) -> Array:
        return row_derivatives(self.family.counterpart, block, scores, both=False)[0]

    def allowed(self, change: Array) -> Array:
        """The nearest change that the coefficients can make."""
        return change * self.free

    def responses(self, curvatures: Array, moves: Array) -> Array:
        """By row and vector: how far the slopes fall when the scores make these moves."""
        if self.is_softmax:
            moves = moves - (curvatures * moves).sum(axis=1, keepdims=True)
        return curvatures * moves

    def own(self, curvatures: Array) -> Array:
        """By row and vector: the row's weight in that vector's part of the Hessian."""
        return curvatures * (1 - self.is_softmax * curvatures)

    def dispersion(self, theta: Array, pearson: float) -> float:
        """Pearson's estimate, with a floor at rounding level for exact fits."""
        if not self.family.has_dispersion:
            return self.unit_weight
        n, is_kept = self.columns.n, self.free & ((theta != 0) | (self.lasso == 0))
        size = np.abs(theta * self.columns.size).sum() if self.family.is_quadratic else 1
        return max(pearson / max(n - is_kept.sum(), 1), n * (ROUNDING * size) ** 2, 1e-300)

    def refuse_clipped(self, theta: Array) -> None:
        counterpart = self.family.counterpart
        if counterpart.model == "GLM" and self.blocks.total(
            lambda block: is_clipped(counterpart, block.y, self.scores(block, theta)), max
        ):
            raise NoAnswer("it rounds the fitted mean of a far outlier, and so its score")

    def curvatures(self, block: Block, theta: Array) -> Array:
        return self.derivatives(block, theta)[1]

    def derivatives(self, block: Block, theta: Array) -> tuple[Array, Array]:
        scores = self.scores(block, theta)
        return row_derivatives(self.family.counterpart, block, scores, True, self.expected)

    def hessian(self, theta: Array, every: int = 1) -> Array:
        """Minus the Hessian, along the axes. Only `every` so many rows give a lower bound."""
        vectors, side = np.flatnonzero(self.moving), int(self.used.sum())

        def of_block(block: Block) -> Array:
            block = block if every == 1 else thinned(block, every)
            Z, curvatures = self.design(block), self.curvatures(block, theta)
            weights, total = block.weights, np.zeros((len(vectors), side) * 2)
            for a, b in combinations_with_replacement(range(len(vectors)), 2):
                factors = curvatures[:, vectors[a]]
                if self.is_softmax:
                    others = np.arange(len(self.moving)) != vectors[a]
                    factors = factors * (
                        curvatures @ others if a == b else -curvatures[:, vectors[b]]
                    )
                total[a, :, b] = total[b, :, a] = dense(Z.T @ (Z * (weights * factors)[:, None]))
            return total.reshape(len(vectors) * side, -1)

        penalty = np.kron(np.eye(len(vectors)), self.ridge_hessian())
        if self.symmetric.any():  # pins the vectors' sum, on which no probability depends
            pins = np.diag(self.symmetric[self.used] * self.columns.n)
            penalty += np.kron(np.ones((len(vectors),) * 2), pins)
        return self.blocks.total(of_block) + penalty

    def _triangle_if_needed(self) -> Array | None:
        def weights(block: Block) -> Array:
            if self.focus is None:
                return block.weights
            return block.weights * self.own(self.curvatures(block, self.focus)).sum(axis=1)

        def gram(block: Block) -> Array:
            Z = self.columns.design(block, self.used)
            return dense(Z.T @ (Z * weights(block)[:, None]))

        def triangle(block: Block) -> Array:
            Z = dense(self.columns.design(block, self.used))
            return _triangle(Z * np.sqrt(weights(block))[:, None])

        products = self.blocks.total(gram)
        largest = self.columns.n if self.focus is None else np.linalg.eigvalsh(products)[-1]
        floor = largest * (1e-9 if self.blocks.sparse else 1e-6) * np.eye(len(products))
        is_too_flat = lapack.dpotrf(products - floor)[1]  # some eigenvalue lies below the floor
        return self.blocks.total(triangle, _triangle) if is_too_flat else None
