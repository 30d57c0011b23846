"""A problem's second derivatives at one theta, which whoever needs them passes along."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.core.design import EPSILON, Scaling, weighted_moments
from logitlab.core.problem import Problem
from logitlab.core.whitening import stack_triangles


class Curvature:
    def __init__(self, problem: Problem, theta: Array, expected: bool = False) -> None:
        self.problem, self.theta, self.expected = problem, theta.copy(), expected
        self._by_block: dict[Block, Array] = {}

    def of(self, block: Block) -> Array:
        """By vector and row, unweighted. With several vectors, the probabilities."""
        if block not in self._by_block:
            family, scores = self.problem.family, self.problem.scores(block, self.theta)
            found = family.information(scores) if self.expected else None
            self._by_block[block] = (
                family.derivatives(scores, block.y)[1] if found is None else found
            )
        return self._by_block[block]

    def own(self, block: Block) -> Array:
        """By vector and row: the weight that the row has in that vector's own Hessian."""
        curvatures = self.of(block)
        return block.weights * (
            curvatures * (1 - curvatures) if len(curvatures) > 1 else curvatures
        )

    def times(self, vector: Array) -> Array:
        problem = self.problem
        problem.count(1)
        product = problem.blocks.total(lambda b: problem.of_block(b, vector, self.of(b))[1])
        return (product / problem.design.n + problem.penalty.ridge * vector) * problem.free

    def of_loss(self, dtype: type = float) -> Array:
        """The mean loss's Hessian over the moving vectors, as the whitening sees and packs it."""
        whitening, moving = self.problem.whitening, self.problem.moving
        self.problem.count(self.problem.hessian_passes)

        def of_block(block: Block) -> Array:
            curvatures = self.of(block)
            weighted = curvatures if block.rows.weights is None else block.weights * curvatures
            if len(moving) == 1:
                return whitening.gram(block, weighted[0], dtype)
            # diag(p) − p·pᵀ = Σ p_k·p_l·(e_k − e_l)(e_k − e_l)ᵀ over pairs: nothing cancels.
            grams = (
                (k, m, whitening.gram(block, weighted[k] * curvatures[m], dtype))
                for k, m in combinations(range(len(moving)), 2)
            )
            return sum_of_contrasts(grams, moving)

        return self.problem.blocks.total(of_block) / self.problem.design.n

    def matrix(self, dtype: type = float) -> Array:
        """That Hessian, with the ridge's."""
        return self.with_penalty(self.of_loss(dtype))

    def with_penalty(self, hessian: Array) -> Array:
        """In place."""
        problem = self.problem
        whitening, vectors = problem.whitening, int(problem.moving.sum())
        if problem.penalty:
            height, width = (ridge := whitening.diagonal(problem.penalty.ridge)).shape
            for k in range(vectors):
                hessian[k * height : (k + 1) * height, k * width : (k + 1) * width] += ridge
        if problem.is_symmetric:
            # Moving all vectors alike changes no probability, and the gradient never points that
            # way. Curvature added there changes no step, but makes the matrix invertible.
            ones = whitening.packing.diagonal(np.ones(whitening.size))
            hessian += np.kron(np.ones((vectors, vectors)), ones / vectors**2)
        return hessian

    def diagonal(self) -> Scaling:
        """Coordinates in which the Hessian has ones on its diagonal and the intercept is apart."""
        problem, design = self.problem, self.problem.design
        problem.count(1)

        def of_block(block: Block) -> tuple[Array, Array]:
            sums = [weighted_moments(block, row, design.anchor) for row in self.own(block)]
            return np.array([s for s, _ in sums]), np.array([total for _, total in sums])

        sums, totals = (part / design.n for part in problem.blocks.total(of_block, add_each))
        totals = totals + 1e-300
        shift = sums[:, 0] / totals[:, None] * design.intercept
        spread = np.maximum(sums[:, 1] - sums[:, 0] * shift, 1e-14 * sums[:, 1])
        spread += problem.penalty.ridge[1:]
        gain = np.where(problem.free[:, 1:] & (spread > 1e-290), spread, np.inf) ** -0.5
        return Scaling(shift, gain, problem.free[:, 0] / np.sqrt(totals))

    def whitened(self) -> Curvature:
        """The same, for coordinates in which the rows are white under these curvatures."""
        problem, plain = self.problem, self.problem.unwhitened().whitening
        upper = plain.triangle(problem.blocks, lambda block: self.own(block).sum(axis=0))
        penalty = plain.gradient(np.diag(np.sqrt(problem.penalty.ridge)))
        upper = stack_triangles(upper / np.sqrt(problem.design.n), penalty)
        floor = EPSILON * np.linalg.norm(upper, axis=0) + 1e-100  # where no row weighs anything
        whitener = np.linalg.inv(stack_triangles(upper, np.diag(floor)))
        whitened = replace(problem, whitening=replace(plain, whitener=whitener))
        return Curvature(whitened, self.theta, self.expected)


def sum_of_contrasts(grams: Iterator[tuple[int, int, Array]], moving: Array) -> Array:
    """Σ (e_k − e_m)(e_k − e_m)ᵀ ⊗ gram, over the moving vectors."""
    first = next(grams)
    height, width = first[2].shape
    total = np.zeros((len(moving), height, len(moving), width))
    for k, m, gram in chain([first], grams):
        total[k, :, k] += gram
        total[m, :, m] += gram
        total[k, :, m] -= gram
        total[m, :, k] -= gram
    return total[moving][:, :, moving].reshape(int(moving.sum()) * height, -1)
