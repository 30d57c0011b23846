"""Mean loss + ½·Σ ridge·θ² as a function of theta: its value, gradient and Hessian."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.design import EPSILON, Design, Scaling, weighted_moments
from logitlab.core.families import Family
from logitlab.core.kernels import passes
from logitlab.core.kernels.losses import SOFTMAX
from logitlab.core.whitening import Whitening, stack_triangles
from logitlab.limits import MAX_HESSIAN_SIDE

_NOTHING = np.empty((0, 0))
_BLAS_STRIP = 256


class Point(NamedTuple):
    theta: Array
    value: float
    gradient: Array


@dataclass
class Problem:
    design: Design
    blocks: Blocks  # the design's rows, perhaps with other labels, or a sample of them
    family: Family
    whitening: Whitening
    ridge: Array  # the penalty's curvature along [intercept, slopes]
    moving: Array  # a mask over the score vectors; a reference class stays at zero
    passes: float = 0  # over the rows, so far
    most_overshoot = math.inf  # the share of its first slope with which a step may end uphill

    def at(self, theta: Array) -> Point:
        loss, gradient = self._sweep(theta)
        if not self.is_penalised:
            return Point(theta, loss, gradient * self.free)
        pull = self.ridge * theta
        value = loss + float(np.vdot(pull, theta)) / 2
        return Point(theta, value, (gradient + pull) * self.free)

    def hessian_times(self, theta: Array, vector: Array) -> Array:
        return (self._sweep(vector, theta)[1] + self.ridge * vector) * self.free

    def hessian(self, theta: Array, dtype: type = float, expected: bool = False) -> Array:
        """The Hessian over the moving vectors, in the whitening's coordinates."""
        code, whitening, moving = self.family.code, self.whitening, self.moving
        information = self.family.information if expected else None

        def of_block(block: Block) -> Array:
            if information:
                curvatures = information(block_scores(block, whitening.anchor, theta))
            else:
                curvatures = _curvatures(block, whitening.anchor, code, theta)
            if code != SOFTMAX:
                return whitening.gram(block, block.weights * curvatures[0], dtype)
            # diag(p) − p·pᵀ = Σ p_k·p_l·(e_k − e_l)(e_k − e_l)ᵀ over pairs: nothing cancels.
            weighted = block.weights * curvatures
            grams = (
                (k, m, whitening.gram(block, weighted[k] * curvatures[m], dtype))
                for k, m in combinations(range(len(moving)), 2)
            )
            return sum_of_contrasts(grams, moving, whitening.size)

        hessian = self.blocks.total(of_block) / self.design.n
        vectors = int(self.moving.sum())
        if self.is_penalised:
            root = whitening.gradient(np.diag(np.sqrt(self.ridge)))
            for k in range(0, len(hessian), whitening.size):
                hessian[k : k + whitening.size, k : k + whitening.size] += root.T @ root
        if self.is_symmetric:
            # Moving all vectors alike changes no probability, and the gradient never points that
            # way. Curvature added there changes no step, but makes the matrix invertible.
            hessian += np.kron(np.ones((vectors, vectors)), np.eye(whitening.size) / vectors**2)
        return hessian

    def unwhitened(self) -> "Problem":
        return replace(self, whitening=replace(self.whitening, whitener=None))

    def whitened_by(self, weigh: Callable[[Block], Array]) -> "Problem":
        """The same function, in a whitening in which the rows are white under other weights."""
        plain = self.unwhitened().whitening
        upper = self.blocks.total(lambda b: plain.triangle(b, weigh(b)), stack_triangles)
        penalty = plain.gradient(np.diag(np.sqrt(self.ridge)))
        upper = stack_triangles(upper / np.sqrt(self.design.n), penalty)
        floor = EPSILON * np.linalg.norm(upper, axis=0) + 1e-100  # where no row weighs anything
        whitener = np.linalg.inv(stack_triangles(upper, np.diag(floor)))
        return replace(self, whitening=replace(plain, whitener=whitener))

    def curvatures(self, block: Block, theta: Array) -> Array:
        """By vector and row: the weight that the row has in that vector's own Hessian."""
        curvatures = _curvatures(block, self.whitening.anchor, self.family.code, theta)
        own = curvatures * (1 - curvatures) if self.family.code == SOFTMAX else curvatures
        return block.weights * own

    def diagonal(self, theta: Array) -> Scaling:
        """Coordinates in which the Hessian has ones on its diagonal and the intercept is apart."""
        anchor = self.whitening.anchor

        def of_block(block: Block) -> tuple[Array, Array]:
            sums = [weighted_moments(block, row, anchor) for row in self.curvatures(block, theta)]
            return np.array([s for s, _ in sums]), np.array([total for _, total in sums])

        sums, totals = (part / self.design.n for part in self.blocks.total(of_block, add_each))
        totals = totals + 1e-300
        shift = sums[:, 0] / totals[:, None] * self.design.intercept
        spread = np.maximum(sums[:, 1] - sums[:, 0] * shift, 1e-14 * sums[:, 1]) + self.ridge[1:]
        gain = np.where(self.free[:, 1:] & (spread > 1e-290), spread, np.inf) ** -0.5
        return Scaling(shift, gain, self.free[:, 0] / np.sqrt(totals))

    def start(self) -> Array:
        theta = np.zeros(self.free.shape)
        if self.family.start is None:
            return theta
        level = self.family.start(max(self.target_moments[0], 1e-10))
        if self.design.intercept:
            theta[0, 0] = level
        elif self.family.start is np.reciprocal:  # scores must be positive: aim along the means
            means = self.design.shift * self.design.unit[1:] * self.whitening.columns[1:]
            theta[0, 1:] = level * means * self.design.unit[1:] / (means @ means)
        return theta

    def precision(self, point: Point) -> float:
        """n over the dispersion: what turns the mean loss's Hessian into an inverse covariance."""
        n = self.design.n
        if not self.family.has_dispersion:
            return n
        loss = point.value - float(np.vdot(self.ridge * point.theta, point.theta)) / 2
        size = self.target_moments[1] if self.family.name == "gaussian" else 1.0
        return n / max(2 * loss, n * size * (2e5 * EPSILON) ** 2, 1e-300)  # exact fits: rounding

    def on(self, blocks: Blocks) -> "Problem":
        """The same function over other rows."""
        return replace(self, blocks=blocks, passes=0)

    @cached_property
    def free(self) -> Array:
        """A mask over theta: the coefficients that a solver may move."""
        return self.moving[:, None] & self.whitening.columns

    @cached_property
    def size(self) -> int:
        return int(self.free.sum())

    @cached_property
    def is_penalised(self) -> bool:
        return bool(self.ridge.any())

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether this is a softmax without a reference class."""
        return self.family.code == SOFTMAX and bool(self.moving.all())

    @cached_property
    def can_be_factored(self) -> bool:
        """Whether the Hessian is small enough to form, and not singular for want of rows."""
        return self.size <= MAX_HESSIAN_SIDE and (self.is_penalised or not self.design.is_wide)

    @property
    def may_be_infinite(self) -> bool:
        return self.family.safe_step is not None and not self.is_penalised

    @cached_property
    def target_moments(self) -> Array:
        """The means of y and y²."""
        sums = self.blocks.total(lambda b: np.array([b.weights @ b.y, b.weights @ b.y**2]))
        return sums / self.design.n

    def _sweep(self, vector: Array, linearised_at: Array | None = None) -> tuple[float, Array]:
        code, anchor = self.family.code, self.whitening.anchor
        by_blas = len(vector) > 2 and not self.blocks.sparse

        def of_block(b: Block) -> tuple[float, Array]:
            known = _NOTHING
            if linearised_at is not None:
                known = _curvatures(b, anchor, code, linearised_at)
            rows = b.rows_from(anchor), anchor, b.all_y, b.all_weights, b.start, b.stop
            strip = _BLAS_STRIP if by_blas else b.strip
            return passes.loss_and_gradient(*rows, strip, code, vector, known, by_blas)

        self.passes += 1
        loss, gradient = self.blocks.total(of_block, add_each)
        return loss / self.design.n, gradient / self.design.n


def block_scores(block: Block, anchor: Array, theta: Array) -> Array:
    return passes.scores(block.rows_from(anchor), anchor, block.start, block.stop, theta)


def _curvatures(block: Block, anchor: Array, code: int, theta: Array) -> Array:
    """Each row's curvature at theta. The block keeps it, since Hessian products come in runs."""
    if block.memo is None or block.memo[0] is not theta:
        block.memo = (
            theta,
            passes.derivatives(code, block_scores(block, anchor, theta), block.y)[1],
        )
    return block.memo[1]


def sum_of_contrasts(grams: Iterable[tuple[int, int, Array]], moving: Array, size: int) -> Array:
    """Σ (e_k − e_m)(e_k − e_m)ᵀ ⊗ gram, over the moving vectors."""
    total = np.zeros((len(moving), size, len(moving), size))
    for k, m, gram in grams:
        total[k, :, k] += gram
        total[m, :, m] += gram
        total[k, :, m] -= gram
        total[m, :, k] -= gram
    side = int(moving.sum()) * size
    return total[moving][:, :, moving].reshape(side, side)
