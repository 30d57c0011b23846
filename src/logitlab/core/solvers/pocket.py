"""The perceptron's pocket: of the weights that it is offered, the first with fewest mistakes."""

from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run


@dataclass(frozen=True)
class Pocket:
    run: Run

    def offer(self, point: Point) -> None:
        if self.run.best is None or point.value < self.run.best.value:
            self.run.best = point

    def offer_all(self, thetas: Array) -> None:
        """A row for each candidate. They share one pass."""
        problem, best = self.run.problem, self.run.best

        def mistakes(block: Block) -> Array:
            return (problem.scores(block, thetas) * (2 * block.y - 1) <= 0) @ block.weights

        shares = problem.blocks.total(mistakes) / problem.design.n
        if best is None or shares.min() < best.value:
            self.offer(problem.at(thetas[np.argmin(shares)][None].copy()))
