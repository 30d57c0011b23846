"""How a Gram matrix or a Hessian is stored: whole, or without the zeros among a factor's levels.

No row has two levels of one factor, so a level meets only itself and the other columns: the border.
A packed matrix has all its rows, but only the border's columns, and after those one more for what
each level has with itself. With several score vectors, each pair of them has such a part.
"""

from typing import NamedTuple, override

import numpy as np
from scipy.linalg import eigh, lapack

from logitlab.arrays import Array
from logitlab.core.cholesky import Cholesky, Factorisation
from logitlab.core.kernels.levels import inverse_roots

_ROUNDING = 1e-14  # of the largest eigenvalue of a level's own part


class Whole:
    def diagonal(self, values: Array) -> Array:
        """The matrix with these values on its diagonal, for one vector."""
        return np.diag(values)

    def diagonal_of(self, matrix: Array) -> Array:
        return matrix.diagonal()

    def scaled(self, matrix: Array, gains: Array) -> Array:
        """With each row and each column times its gain."""
        return matrix * gains * gains[:, None]

    def unpacked(self, matrix: Array) -> Array:
        return matrix

    def factorised(self, matrix: Array) -> Factorisation:
        return Cholesky(matrix)

    def flat_directions(self, matrix: Array, below: float) -> Array:
        """Orthonormal rows that span its null space, and others with less curvature than this."""
        values, vectors = np.linalg.eigh(matrix)
        return vectors.T[values < below]


class Parts(NamedTuple):
    """Of a packed matrix."""

    levels: Array  # by level and vector: the position in the whole matrix
    border: Array  # the other positions
    own: Array  # by level, a square with a side for each vector
    edge: Array  # by level and vector: its row within the border
    corner: Array  # the border's square

    def completed(self, inverses: Array, moves: Array) -> Array:
        """Moves of the border, as columns, with the levels' moves that curve them least."""
        whole = np.empty((self.levels.size + len(self.border), moves.shape[1]))
        whole[self.border], whole[self.levels] = moves, -inverses @ (self.edge @ moves)
        return whole

    def of_single_levels(self, moves: Array, chosen: Array) -> Array:
        """The chosen of each level's own moves, as rows of the whole matrix's length."""
        levels = chosen.nonzero()[0]
        rows = np.zeros((len(levels), self.levels.size + len(self.border)))
        np.put_along_axis(rows, self.levels[levels], moves[chosen], axis=1)
        return rows


class Bordered:
    def __init__(self, is_border: Array) -> None:
        self.is_border, self.side = is_border, int(is_border.sum())
        self.slots = np.where(is_border, np.cumsum(is_border) - 1, self.side)  # of the diagonal

    def diagonal(self, values: Array) -> Array:
        matrix = np.zeros((len(values), self.side + 1))
        matrix[np.arange(len(values)), self.slots] = values
        return matrix

    def diagonal_of(self, matrix: Array) -> Array:
        by_vector = self._by_vector(matrix).diagonal(axis1=0, axis2=2)
        return by_vector[np.arange(len(self.slots)), self.slots].T.ravel()

    def scaled(self, matrix: Array, gains: Array) -> Array:
        by_vector = gains.reshape(-1, len(self.slots))
        scaled = self._by_vector(matrix * gains[:, None])
        scaled[..., :-1] *= by_vector[:, self.is_border]
        scaled[..., -1] *= by_vector.T
        return scaled.reshape(matrix.shape)

    def unpacked(self, matrix: Array) -> Array:
        parts, whole = self.parts(matrix), np.zeros((len(matrix), len(matrix)))
        whole[:, parts.border] = self._by_vector(matrix)[..., :-1].reshape(len(matrix), -1)
        whole[parts.border] = whole[:, parts.border].T
        whole[parts.levels[:, :, None], parts.levels[:, None]] = parts.own
        return whole

    def factorised(self, matrix: Array) -> Factorisation:
        return BorderedCholesky(self, matrix)

    def flat_directions(self, matrix: Array, below: float) -> Array:
        """Those within one level, and those that the border shares with the levels."""
        parts = self.parts(matrix)
        values, axes = np.linalg.eigh(parts.own)
        is_flat = values <= _ROUNDING * values[:, -1:]
        roots = axes.mT * np.where(is_flat, np.inf, values)[..., None] ** -0.5
        reduced = (roots @ parts.edge).reshape(-1, len(parts.border))
        moves = parts.completed(roots.mT @ roots, np.eye(len(parts.border)))
        values, mixes = eigh(parts.corner - reduced.T @ reduced, moves.T @ moves)
        shared = (moves @ mixes[:, values < below]).T
        return np.vstack([parts.of_single_levels(axes.mT, is_flat), shared])

    def parts(self, matrix: Array) -> Parts:
        places = np.arange(len(matrix)).reshape(-1, len(self.slots))
        levels, border = places[:, ~self.is_border].T, places[:, self.is_border].ravel()
        rows = matrix.reshape(len(matrix), len(places), -1)
        edge = rows[levels, :, :-1].reshape(*levels.shape, len(border))
        corner = rows[border, :, :-1].reshape(len(border), len(border))
        return Parts(levels, border, rows[levels, :, -1], edge, corner)

    def _by_vector(self, matrix: Array) -> Array:
        return matrix.reshape(-1, len(self.slots), len(matrix) // len(self.slots), self.side + 1)


class BorderedCholesky(Factorisation):
    """The levels go first, each alone. That leaves the border with its Schur complement."""

    def __init__(self, packing: Bordered, matrix: Array) -> None:
        super().__init__(packing.diagonal_of(matrix))
        self._parts = packing.parts(packing.scaled(matrix, self.gain))
        self._factorise()

    @override
    def solve(self, vector: Array) -> Array:
        parts, seen, step = self._parts, self.gain * vector, np.empty(len(vector))
        own = np.einsum("lij,lj->li", self._roots, seen[parts.levels])
        shared = lapack.dpotrs(self._upper, seen[parts.border] - own.ravel() @ self._reduced)[0]
        own -= (self._reduced @ shared).reshape(own.shape)
        step[parts.border], step[parts.levels] = shared, np.einsum("li,lij->lj", own, self._roots)
        return self.gain * step

    def own_moves(self, vector: Array) -> Array:
        """The part of `solve` that each level makes alone: zero in the border."""
        levels, moves = self._parts.levels, np.zeros(len(vector))
        own = np.einsum("lij,lj->li", self._roots, (self.gain * vector)[levels])
        moves[levels] = np.einsum("li,lij->lj", own, self._roots)
        return self.gain * moves

    @override
    def inverse_root(self) -> Array:
        parts, roots = self._parts, self._roots
        own = parts.of_single_levels(roots, np.ones(parts.levels.shape, bool))
        shared = parts.completed(roots.mT @ roots, lapack.dtrtri(self._upper)[0])
        return np.vstack([own, shared.T]) * self.gain

    @override
    def _attempt(self, jitter: float) -> bool:
        parts = self._parts
        self._roots = inverse_roots(parts.own, jitter)
        self._reduced = (self._roots @ parts.edge).reshape(-1, len(parts.border))
        left = parts.corner - self._reduced.T @ self._reduced
        self._upper, failed = lapack.dpotrf(left + jitter * np.eye(len(left)))
        return not failed and bool(np.isfinite(self._roots).all())

    @override
    def _least(self) -> float:
        """By Hager's estimate of the inverse's longest column, as LAPACK has for a whole one."""

        def times(vector: Array) -> Array:
            return self.solve(vector / self.gain) / self.gain

        start = np.random.default_rng(0).standard_normal(len(self.gain))
        longest = np.abs(times(np.sign(times(start)))).argmax()
        return float(1 / np.abs(times(np.arange(len(start)) == longest)).sum())


type Packing = Whole | Bordered
