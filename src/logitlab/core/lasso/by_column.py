"""A quadratic model too large to form. It is minimised by coordinate descent on the columns."""

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import LocalBlocks
from logitlab.core.curvature import Curvature
from logitlab.core.design import Design
from logitlab.core.kernels.coordinates import descend_on_columns
from logitlab.core.kernels.layouts import as_stored, measured_from
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Point, Problem

_SWEEPS = 6  # between extrapolations
_MOST_ROUNDS = 500
_SETTLED = 1e-4  # the share of all gains below which one more round is not worth its time


class ColumnModel:
    def __init__(self, problem: Problem, working: Array, theta: Array) -> None:
        design, blocks, curvature = problem.design, problem.blocks, Curvature(problem, theta)
        self.working, self._places = working, np.argwhere(working)
        self._columns, squares = design.shared("columns", lambda: _by_column(design))
        curvatures = np.hstack(blocks.total(lambda block: [curvature.of(block)]))
        self._weights = curvatures * np.hstack(blocks.total(lambda b: [b.weights])) / design.n
        self._chances = curvatures if len(theta) > 1 else np.empty((0, 0))
        own = self._weights * (1 - curvatures) if len(theta) > 1 else self._weights
        self._diagonal = (squares @ own.T.astype(squares.dtype)).T[working] + 1e-200

    def minimiser(self, point: Point, penalty: Penalty) -> Array:
        start, columns = point.theta[self.working], self._places[:, 1]
        ridge, kinks = penalty.ridge[columns], penalty.lasso[columns]
        gradient = point.gradient[self.working]
        numbers = np.column_stack([start, gradient, self._diagonal + ridge, ridge, kinks])
        vectors, count = self._weights.shape
        fixed = (
            as_stored(self._columns),
            np.zeros(count),
            self._places,
            self._weights,
            self._chances,
        )

        def parts(state: Array) -> tuple[Array, Array]:
            """The step, and the moves of the scores, which are linear in it."""
            return state[: len(start)], state[len(start) :].reshape(-1, count)

        def value(state: Array) -> float:
            step, moves = parts(state)
            spread = moves[:vectors] - moves[vectors:].sum(axis=0)
            bowl = np.vdot(self._weights * spread, spread) + ridge @ step**2
            signs = np.sign(start + step)
            turned = kinks @ (signs * start - np.abs(start))
            return float((gradient + kinks * signs) @ step + turned + bowl / 2)

        states = np.zeros((_SWEEPS + 1, len(start) + (vectors + (vectors > 1)) * count))
        lowest = 0.0
        for _ in range(_MOST_ROUNDS):
            for sweep in range(1, _SWEEPS + 1):
                states[sweep] = states[sweep - 1]
                descend_on_columns(*fixed, numbers, *parts(states[sweep]))
            mixed = _anderson(np.diff(states[:, : len(start)], axis=0) * self._diagonal**0.5)
            candidates = states[-1], states[-1] + mixed @ (states[1:] - states[-1])
            values, before = [value(state) for state in candidates], lowest
            if not before - (lowest := min(values)) > -_SETTLED * lowest:
                break
            states[0] = candidates[values.index(lowest)]
        target = point.theta.copy()
        target[self.working] = start + parts(states[-1])[0]
        return target


def _anderson(changes: Array) -> Array:
    """Weights that sum to one, under which the last sweeps' changes cancel best."""
    gram = changes @ changes.T
    weights = np.linalg.solve(
        gram + np.eye(len(gram)) * (1e-12 * gram.trace() + 1e-300), np.ones(len(gram))
    )
    return weights / weights.sum()


def _by_column(design: Design) -> tuple[Matrix, Matrix]:
    """The columns [1, x − anchor] as rows, and their squares."""
    assert isinstance(design.blocks, LocalBlocks)
    X, ones = design.blocks.rows.X, np.ones((1, design.blocks.count))
    if isinstance(X, np.ndarray):
        columns = np.empty((len(design.unit), len(X)))
        columns[0] = ones
        np.subtract(X.T, design.anchor[:, None], columns[1:])
    else:
        from scipy.sparse import vstack

        columns = vstack([ones, measured_from(X, design.anchor).T], "csr", float)
    return columns, columns * columns
