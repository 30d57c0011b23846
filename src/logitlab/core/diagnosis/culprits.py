"""Single columns and levels that separate labels, from each label's range in each column."""

from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.kernels import passes
from logitlab.core.problem import Problem


@dataclass(frozen=True)
class Factor:
    """A text column: its name, its reference level's term, and the positions of its indicators."""

    name: str
    reference: str
    positions: list[int]


class Ranges:
    """Each column's least value, greatest value and sum, by label. Counts are zero or not."""

    def __init__(self, problem: Problem) -> None:
        self.is_count = not problem.family.takes_labels
        labels, width = max(len(problem.moving), 2), problem.blocks.width

        def of_block(block: Block) -> tuple[Array, ...]:
            y, zeros = block.y, np.zeros(width)
            if labels > 2:
                masks = [y == k for k in range(labels)]
            else:  # a proportion holds both labels
                masks = [y <= (0 if self.is_count else 0.999999), y > 0]
            found = np.array([passes.ranges(block.stored, zeros, block.start, x) for x in masks])
            return *found.transpose(1, 0, 2), np.sum(masks, axis=1)

        def combine(a: tuple[Array, ...], b: tuple[Array, ...]) -> tuple[Array, ...]:
            return np.minimum(a[0], b[0]), np.maximum(a[1], b[1]), a[2] + b[2], a[3] + b[3]

        self.low, self.high, self.sums, self.counts = problem.blocks.total(of_block, combine)

    def deciding_columns(self) -> Array:
        """Columns in which no two labels' ranges meet."""
        low, high = (np.sort(ends[self.counts > 0], axis=0) for ends in (self.low, self.high))
        return np.flatnonzero((high[:-1] < low[1:]).all(axis=0) & (not self.is_count))

    def one_sided_columns(self) -> Array:
        """Columns of one sign that are zero throughout some label, and not in all."""
        absent = (self.low == 0) & (self.high == 0)
        one_sign = (self.low >= 0).all(axis=0) | (self.high <= 0).all(axis=0)
        return np.flatnonzero(one_sign & absent[self.is_count :].any(axis=0) & ~absent.all(axis=0))

    def labels_by_level(self, factor: Factor) -> Array:
        """For the reference level and then each other: which labels occur."""
        counts = self.sums[:, factor.positions]
        present = np.column_stack([self.counts - counts.sum(axis=1), counts]) > 0.5
        return present[self.counts > 0].T
