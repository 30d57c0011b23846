"""The state that SGD and the perceptron carry from row to row."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.kernels.compiled import kernel
from logitlab.core.kernels.epoch import run_rows
from logitlab.core.kernels.layouts import as_stored, measured_from
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.pocket import Pocket
from logitlab.core.solvers.recorder import Mark

_ENDLESS = 2**62
_MOST_VALUES = 30_000  # of the weights that wait for the pocket, and of their scores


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
        self.pocket: Pocket | None = None  # it is offered every update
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
        run, recorder = self.run, self.run.recorder
        while len(order) and not self.is_spent:
            due = recorder.due if recorder.trace.is_by_update else _ENDLESS
            visited = self._update(order, rate, batch, min(due, self._limit) - self._made)
            self._visited += visited
            run.problem.passes, run.updates = self._visited / self.count, self._made
            if self._made >= due:
                with run.meter.paused():
                    point, row = run.problem.at(self.theta), int(order[visited - 1])
                    recorder.keep(Mark(point, self._epoch, self._made, run.meter.reading, row))
                    if self.pocket:
                        self.pocket.offer(point)
            order = order[visited:]

    def _update(self, order: Array, rate: float, batch: int, most: int) -> int:
        """Make up to so many updates. Returns how many rows were visited."""
        problem, (vectors, width) = self.run.problem, self._slopes.shape
        fixed = problem.family.loss.row_address, *self._columns, problem.moving, self._l2, rate
        scratch = np.zeros((min(batch, len(order)), vectors + 1)), np.zeros((2, vectors))
        state = self._intercepts, self._slopes, *scratch
        # A single update that is due is offered to the pocket when it is recorded.
        if not self.pocket or (most == 1 and self._made + 1 < self._limit):
            visited, made = run_rows(*self._rows, order, *fixed, most, *state)
        else:
            seen = np.empty((min(most, 1 + _MOST_VALUES // (self.count + width)), 1 + width))
            visited, made = _keeping_each(self._rows, order, fixed, state, seen)
            with self.run.meter.paused():
                seen[:made, 0] -= seen[:made, 1:] @ self._shift
                if made:
                    self.pocket.offer_all(seen[:made])
        self._made += made
        return visited

    @property
    def is_spent(self) -> bool:
        return self._made == self._limit

    @property
    def theta(self) -> Array:
        at_anchor = self._intercepts - self._slopes @ self._shift
        return np.column_stack([at_anchor, self._slopes])


@kernel
def _keeping_each(
    rows: tuple, order: Array, fixed: tuple, state: tuple, seen: Array
) -> tuple[int, int]:
    """As `run_rows`, for a single vector, which goes into `seen` after each update."""
    (intercepts, slopes, _, sums), visited, made = state, 0, 0
    while visited < len(order) and made < len(seen):
        sums[0, 0] = 0.0
        one = min(len(seen), 1)  # no literal, for which the epoch would be compiled anew
        more, moved = run_rows(*(rows + (order[visited:],) + fixed + (one,) + state))  # noqa: RUF005
        seen[made, 0] = intercepts[0]
        for j in range(slopes.shape[1]):
            seen[made, 1 + j] = slopes[0, j]
        visited, made = visited + more, made + moved
    return visited, made


@kernel
def shuffle(order: Array, uniforms: Array) -> None:
    """Fisher and Yates's shuffle."""
    for i in range(len(order) - 1, 0, -1):
        j = int(uniforms[i] * (i + 1))
        order[i], order[j] = order[j], order[i]
