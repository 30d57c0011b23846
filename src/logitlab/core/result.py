"""A solved problem. What is not needed to predict is computed when it is first asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logitlab.arrays import Array, Matrix, side_by_side
from logitlab.core.blocks import Block
from logitlab.core.curvature import Curvature
from logitlab.core.diagnosis.existence import Existence
from logitlab.core.hessian import Factored, factored
from logitlab.core.problem import Problem
from logitlab.core.solvers.loop import Solution
from logitlab.core.solvers.stopping import StoppingRule


@dataclass(frozen=True)
class Covariance:
    """Of the coefficients in original units, as a root, so that no variance cancels."""

    root: Array  # by vector and coefficient, a row; the covariance is the product of two rows

    @property
    def errors(self) -> Array:
        return np.asarray(np.linalg.norm(self.root, axis=2))

    @property
    def matrix(self) -> Array:
        flat = self.root.reshape(-1, self.root.shape[2])
        return flat @ flat.T


@dataclass(frozen=True)
class Estimate:
    problem: Problem
    solution: Solution
    existence: Existence

    @property
    def n(self) -> float:
        return self.problem.design.n

    @property
    def limit(self) -> Array:
        """The solution; under separation, a theta whose finite terms are at their limits."""
        separation = self.existence.separation
        if separation is None or separation.limit is None:
            return self.solution.theta
        return separation.limit

    @property
    def distance(self) -> float:
        """Roughly, from the solution to the optimum, in standard errors."""
        return StoppingRule(self.problem).rough_distance(self.problem.at(self.solution.theta))

    @cached_property
    def information(self) -> Factored:
        """The expected Hessian of the mean loss."""
        problem, separation = self.problem, self.existence.separation
        curvature = Curvature(problem, self.limit, expected=True)
        if not separation or separation.directions is None:
            return factored(curvature)
        # No row that still counts changes along these, and no finite term does either.
        matrix = problem.whitening.packing.unpacked(curvature.matrix())
        axes = np.linalg.qr(separation.directions.T)[0]
        matrix += axes @ axes.T * matrix.diagonal().max()
        return Factored(replace(problem, whitening=replace(problem.whitening, levels=None)), matrix)

    @cached_property
    def covariance(self) -> Covariance:
        """The classical one: the inverse of the information, times the dispersion."""
        root = self.information.factor.inverse_root()
        return self.covariance_from(root * math.sqrt(self.dispersion / self.n))

    def covariance_from(self, root: Array) -> Covariance:
        """That which is rootᵀ·root in the coordinates of the information."""
        problem, whitening = self.problem, self.information.problem.whitening
        steps = whitening.step(root.reshape(-1, whitening.size))
        steps[:, 0] -= steps[:, 1:] @ whitening.anchor
        whole = np.zeros((*problem.free.shape, len(root)))
        whole[problem.moving] = steps.reshape(len(root), -1, len(whitening.unit)).transpose(1, 2, 0)
        return Covariance(whole)

    def row_information(self, block: Block) -> Array:
        """By vector and row: the weight that the row has in that vector's own information."""
        return Curvature(self.problem, self.limit, expected=True).own(block)

    def row_gradients(self, block: Block, factors: Array) -> Matrix:
        """Of each row's loss times its factor, in the coordinates of the information."""
        problem, whitening = self.problem, self.information.problem.whitening
        slopes = problem.family.derivatives(problem.scores(block, self.limit), block.y)[0]
        return side_by_side([whitening.rows(block, factors * x) for x in slopes[problem.moving]])

    @cached_property
    def pearson(self) -> float:
        """Pearson's statistic."""
        problem, family = self.problem, self.problem.family

        def of_block(block: Block) -> float:
            means = family.mean(problem.scores(block, self.limit)[0])
            residuals = np.where(block.y == means, 0, (block.y - means) / family.deviation(means))
            return float(block.weights @ residuals**2)

        return problem.blocks.total(of_block)

    @cached_property
    def dispersion(self) -> float:
        """Pearson's estimate; 1 for the families that have none."""
        if not self.problem.family.has_dispersion:
            return 1.0
        freedom = self.n - self.problem.size
        return self.pearson / freedom if freedom > 0 else math.nan

    @cached_property
    def summed_loss(self) -> float:
        """Without any penalty or class weights."""
        problem, theta, response = self.problem, self.solution.theta, self.problem.response
        if problem.is_mean_loss and self.existence.exists:  # the solver has measured it
            return self.n * (self.solution.trace.objective[-1] - problem.penalty.value(theta))
        return self.n * problem.on(response.counted).mean_loss(theta)[0]

    def total(self, term: Callable[[Array, Array], Array]) -> float:
        """The sum over the rows of term(y, weights)."""
        return self.problem.response.counted.total(lambda b: float(term(b.y, b.weights).sum()))
