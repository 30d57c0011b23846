"""The state that SGD and the perceptron carry from row to row."""

from collections.abc import Callable

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.kernels.compiled import kernel
from logitlab.core.kernels.epoch import run_rows
from logitlab.core.kernels.layouts import as_stored, measured_from
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.recorder import Mark

_ENDLESS = 2**62


class RowUpdates:
    def __init__(self, run: Run) -> None:
        problem, scaling, blocks = run.problem, run.scaling, run.problem.blocks
        assert isinstance(blocks, LocalBlocks), "updates by row need the rows at hand"
        self.run, self.count = run, blocks.count
        self._random = np.random.default_rng(run.options.seed)
        self._order = np.arange(blocks.count)
        y, weights, offset = Block(blocks.rows).by_row
        anchor, X = problem.design.anchor, blocks.rows.X
        X = measured_from(X, anchor) if blocks.sparse else X
        self._rows = as_stored(X), y, weights * (blocks.count / problem.design.n), offset
        center = anchor + scaling.shift
        self._shift = center - anchor  # the scaling's, as far as the centre can hold its digits
        shift = self._shift if blocks.sparse and self._shift.any() else np.empty(0)
        gains = scaling.gain**2
        self._columns = center, shift, shift * gains[: len(shift)], gains, scaling.level
        self._l2 = problem.penalty.strength.l2
        self._limit = _ENDLESS if run.options.max_updates is None else run.options.max_updates
        self._epoch = self._visited = self._made = run.updates = 0
        self.watcher: Callable[[Point], None] | None = None  # it is shown every update
        self.move_to(run.origin)

    def move_to(self, theta: Array) -> None:
        self._intercepts = theta[:, 0] + theta[:, 1:] @ self._shift
        self._slopes = theta[:, 1:].copy()

    def next_order(self) -> Array:
        """The rows of a new epoch."""
        self._epoch += 1
        if self.run.options.shuffle:
            shuffle(self._order, self._random.random(self.count))
        return self._order

    def walk(self, order: Array, rate: float, batch: int = 1) -> None:
        """Update on the rows in `order`, or until `max_updates` are made."""
        run, problem, vectors = self.run, self.run.problem, len(self._slopes)
        recorder, pushes = run.recorder, np.zeros((min(batch, len(order)), vectors + 1))
        while len(order) and not self.is_spent:
            due = recorder.due if recorder.trace.is_by_update else _ENDLESS
            most = 1 if self.watcher else min(due, self._limit) - self._made
            visited, made = run_rows(
                *(*self._rows, order, problem.family.loss.row_address, *self._columns),
                *(problem.moving, self._l2, rate, most, self._intercepts, self._slopes),
                *(pushes, np.zeros((2, vectors))),
            )
            self._visited, self._made = self._visited + visited, self._made + made
            problem.passes, run.updates = self._visited / self.count, self._made
            if made and (self.watcher or self._made >= due):
                self._show(int(order[visited - 1]), self._made >= due)
            order = order[visited:]

    def _show(self, row: int, is_due: bool) -> None:
        run = self.run
        with run.meter.paused():
            point = run.problem.at(self.theta)
            if self.watcher:
                self.watcher(point)
            if is_due:
                run.recorder.keep(Mark(point, self._epoch, self._made, run.meter.reading, row))

    @property
    def is_spent(self) -> bool:
        return self._made == self._limit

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
