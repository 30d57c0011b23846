"""The state that SGD and the perceptron carry from row to row."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import LocalBlocks
from logitlab.core.kernels.compiled import kernel
from logitlab.core.kernels.epoch import run_rows
from logitlab.core.kernels.layouts import as_rows, frozen, measured_from
from logitlab.core.solvers.loop import Run


class RowUpdates:
    def __init__(self, run: Run) -> None:
        objective, scaling, blocks = run.objective, run.scaling, run.objective.blocks
        assert isinstance(blocks, LocalBlocks), "updates by row need the rows at hand"
        self.run, self.count = run, blocks.count
        self._random = np.random.default_rng(run.seed)
        self._order = np.arange(blocks.count)
        weights = np.empty(0) if blocks.weights is None else blocks.weights / blocks.weights.mean()
        anchor = objective.whitening.anchor
        X = measured_from(blocks.X, anchor) if blocks.sparse else blocks.X
        self._rows, center = (as_rows(X), frozen(blocks.y), weights), anchor + scaling.shift
        self._shift = center - anchor  # the scaling's, as far as the centre can hold its digits
        shift = self._shift if blocks.sparse and self._shift.any() else np.empty(0)
        gains = scaling.gain**2
        self._columns = center, shift, shift * gains[: len(shift)], gains, scaling.level
        self._l2 = run.settings.penalty(objective.design.n)
        self.move_to(objective.start())
        run.updates = 0

    def move_to(self, theta: Array) -> None:
        self._intercepts = theta[:, 0] + theta[:, 1:] @ self._shift
        self._slopes = theta[:, 1:].copy()

    def next_order(self) -> Array:
        """The rows of a new epoch."""
        if self.run.settings.shuffle:
            shuffle(self._order, self._random.random(self.count))
        return self._order

    def walk(self, order: Array, rate: float, batch: int = 1, most_updates: int = 2**62) -> int:
        """Update on the rows in `order`. Returns how many were visited."""
        objective, vectors = self.run.objective, len(self._slopes)
        scratch = np.zeros((min(batch, len(order)), vectors + 1)), np.zeros((2, vectors))
        visited, updates = run_rows(
            *(*self._rows, order, objective.family.code, *self._columns, objective.moving),
            *(self._l2, rate, most_updates, self._intercepts, self._slopes, *scratch),
        )
        self.run.updates += updates
        return visited

    @property
    def theta(self) -> Array:
        at_anchor = self._intercepts - self._slopes @ self._shift
        return np.column_stack([at_anchor, self._slopes])


@kernel
def shuffle(order: Array, uniforms: Array) -> None:
    """Fisher and Yates's shuffle."""
    for i in range(len(order) - 1, 0, -1):
        j = int(uniforms[i] * (i + 1))
        order[i], order[j] = order[j], order[i]
