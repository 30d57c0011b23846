"""A quadratic model too large to form.

Coordinate descent on the columns finds the zeros. It crawls where columns are alike, so between its
sweeps conjugate gradients solve for the rest.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np
lazy from scipy.sparse import csr_array, vstack

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import LocalBlocks
from logitlab.core.curvature import Curvature
from logitlab.core.design import Design
from logitlab.core.hessian import conjugate_gradients
from logitlab.core.kernels.coordinates import Columns, add_moves, add_slopes, descend_on_columns
from logitlab.core.kernels.layouts import as_stored, measured_from
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Point, Problem

_SWEEPS = 2
_NEGLIGIBLE = 5e-7  # in standard errors
_MOST_ROUNDS, _MOST_PRODUCTS = 200, 60
_ACCURACY = 0.1  # of each solve, as the signs may yet change
_SETTLED = 1e-3  # the share of all gains below which one more round is not worth its time


class ColumnModel:
    def __init__(self, problem: Problem, working: Array, theta: Array) -> None:
        design, blocks, curvature = problem.design, problem.blocks, Curvature(problem, theta)
        self.working, self._places = working, np.argwhere(working)
        columns, squares = design.shared("by column", lambda: _by_column(design))
        curvatures = np.hstack(blocks.total(lambda block: [curvature.of(block)]))
        weights = curvatures * np.hstack(blocks.total(lambda block: [block.weights])) / design.n
        chances = curvatures if len(theta) > 1 else np.empty((0, 0))
        self._columns = Columns(as_stored(columns), np.zeros(blocks.count), weights, chances)
        own = weights * (1 - curvatures) if len(theta) > 1 else weights
        self._problem = problem
        self._diagonal = (squares @ own.T).T[working] + 1e-200

    def minimiser(self, point: Point, penalty: Penalty) -> Array:
        columns = self._places[:, 1]
        search = _Search(
            self._columns,
            self._places,
            point.theta[self.working],
            point.gradient[self.working],
            self._diagonal + penalty.ridge[columns],
            penalty.ridge[columns],
            penalty.lasso[columns],
        )
        target = point.theta.copy()
        target[self.working] += search.step(_NEGLIGIBLE**2 / self._problem.precision(point))
        return target


@dataclass
class _Search:
    """Arrays are by coordinate. A step goes with the moves of the scores that it causes."""

    columns: Columns
    places: Array
    start: Array
    gradient: Array
    diagonal: Array
    ridge: Array
    kinks: Array

    def step(self, negligible: float) -> Array:
        """The first sweeps find much of the gain, so if theirs is `negligible`, so is the rest."""
        numbers = np.column_stack(
            [self.start, self.gradient, self.diagonal, self.ridge, self.kinks]
        )
        step, moves, value = np.zeros(len(self.start)), self._no_moves(), 0.0
        for rounds in range(_MOST_ROUNDS):
            if rounds:
                step, moves = self._on_support(step, moves, value)
            for _ in range(_SWEEPS):
                descend_on_columns(self.columns, self.places, numbers, step, moves)
            before, value = value, self._value(step, moves)
            if not before - value > max(-_SETTLED * value, negligible):
                break
        return step

    def _on_support(self, step: Array, moves: Array, value: float) -> tuple[Array, Array]:
        """Towards the minimum with the present signs. What would cross zero stops there."""
        support = np.flatnonzero((step != -self.start) | (self.kinks == 0))
        places, ridge, diagonal = self.places[support], self.ridge[support], self.diagonal[support]
        values = (self.start + step)[support]
        pull = self.kinks[support] * np.sign(values)

        def slopes(own: Array, moved: Array) -> Array:
            add_slopes(self.columns, places, self.columns.weights * self._spread(moved), own)
            return own

        def moves_of(change: Array) -> Array:
            add_moves(self.columns, places, change, moved := self._no_moves())
            return moved

        right = -slopes((self.gradient + self.ridge * step)[support] + pull, moves)
        iterates = conjugate_gradients(
            lambda x: slopes(ridge * x, moves_of(x)), lambda x: x / diagonal, right
        )
        for change, _, shrunk in islice(iterates, _MOST_PRODUCTS):  # noqa: B007
            if shrunk < _ACCURACY:
                break
        for _ in range(12):
            ahead, is_stopped = step.copy(), (values + change) * pull < 0
            ahead[support] = np.where(is_stopped, -self.start[support], step[support] + change)
            moved = moves + moves_of((ahead - step)[support])
            if self._value(ahead, moved) < value:
                return ahead, moved
            change = change / 2
        return step, moves

    def _value(self, step: Array, moves: Array) -> float:
        spread, signs = self._spread(moves), np.sign(self.start + step)
        bowl = np.vdot(self.columns.weights * spread, spread) + self.ridge @ step**2
        turned = self.kinks @ (signs * self.start - np.abs(self.start))
        return float((self.gradient + self.kinks * signs) @ step + turned + bowl / 2)

    def _spread(self, moves: Array) -> Array:
        """A softmax sees only how far each score moves from their mean."""
        return moves[:-1] - moves[-1] if len(moves) > 1 else moves

    def _no_moves(self) -> Array:
        vectors, count = self.columns.weights.shape
        return np.zeros((vectors + (vectors > 1), count))


def _by_column(design: Design) -> tuple[Matrix, Matrix]:
    """The columns [1, x − anchor] as rows, and their squares."""
    assert isinstance(design.blocks, LocalBlocks)
    X, ones = design.blocks.rows.X, np.ones((1, design.blocks.count))
    if isinstance(X, np.ndarray):
        columns = np.empty((len(design.unit), len(X)))
        columns[0] = ones
        np.subtract(X.T, design.anchor[:, None], columns[1:])
        return columns, columns * columns
    # Parts that are all stored by row are stacked without a detour through coordinates.
    columns = vstack([csr_array(ones), measured_from(X, design.anchor).T.tocsr()], "csr", float)
    return columns, csr_array((columns.data**2, columns.indices, columns.indptr), columns.shape)
