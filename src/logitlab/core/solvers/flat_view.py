"""A problem in the flat coordinates of a user's solver, and the way back to theta."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.linalg import LinearOperator, eigsh

from logitlab.arrays import Array, Matrix, dense, side_by_side
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.curvature import Curvature
from logitlab.core.kernels.layouts import frozen
from logitlab.core.problem import Point
from logitlab.core.solvers.auto import AUTO
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.loop import minimise
from logitlab.core.solvers.start import centred
from logitlab.errors import InputError

_MOST_FOR_ALL_EIGENVALUES = 500  # columns


class FlatView:
    def __init__(self, run: Run) -> None:
        problem, self._run = run.problem, run
        assert isinstance(problem.blocks, LocalBlocks), "a user's solver needs the rows at hand"
        self._problem, self.rows = problem, Block(problem.blocks.rows)
        self._scaling = run.scaling
        if problem.blocks.sparse:  # centring would fill it
            self._scaling = replace(run.scaling, shift=-problem.design.anchor)
        self._shape = int(problem.moving.sum()), len(problem.design.unit)
        self._is_free = np.tile(problem.whitening.columns, self._shape[0])
        self.penalised = self._is_free & np.tile(problem.penalty.scale > 0, self._shape[0])
        self.weights = self.rows.weights * (problem.blocks.count / problem.design.n)
        self.offset = self.rows.offset
        # The point that the solver last asked for, and the one that was last judged.
        self._paid: dict[bytes, Point] = {}
        self._judged: dict[bytes, Point] = {}

    def checked(self, given: Any, occasion: str) -> Array:
        w, size = _as_array(given), self.size
        if w.shape != (size,) or w.dtype.kind not in "fiu":
            what = f"an array of shape {w.shape}" if w.ndim else f"a {type(given).__name__}"
            what = what if w.shape != (size,) else f"an array of {w.dtype}"
            raise InputError(
                f"{occasion} {what}, but a point is a flat array of {size} numbers, like "
                "problem.start: the intercept, then the slopes."
            )
        return w.astype(float, copy=False)

    @property
    def size(self) -> int:
        return len(self._is_free)

    def theta(self, w: Array) -> Array:
        theta = np.zeros(self._problem.free.shape)
        theta[self._problem.moving] = self._scaling.step(w.reshape(self._shape))
        return centred(self._problem, theta)

    def flat(self, theta: Array) -> Array:
        scaling, own = self._scaling, theta[self._problem.moving]
        slopes = own[:, 1:] / np.where(scaling.gain > 0, scaling.gain, np.inf)
        return np.column_stack([own[:, 0] + own[:, 1:] @ scaling.shift, slopes]).ravel()

    def seen(self, gradient: Array) -> Array:
        return self._scaling.gradient(gradient[self._problem.moving]).ravel()

    def judged(self, w: Array) -> Point:
        """The point, free of charge. It keeps no tie to `w`, which may be changed in place."""
        key = w.tobytes()
        point = self._paid.get(key) or self._judged.get(key) or self._run.look(self.theta(w))
        self._judged = {key: point}
        return point

    def evaluated(self, w: Array) -> Point:
        """Its value and its gradient come from one pass."""
        if (key := w.tobytes()) not in self._paid:
            if known := self._judged.pop(key, None):
                self._run.use_look()
            self._paid = {key: known or self._problem.at(self.theta(w))}
        return self._paid[key]

    def gradient_on(self, w: Array, rows: Array) -> Array:
        problem, X, w = self._problem, self.X[rows], w * self._is_free
        vectors, scores = w.reshape(self._shape), np.zeros((len(problem.moving), len(rows)))
        scores[problem.moving] = (X @ vectors[:, 1:].T).T + vectors[:, :1] + self.offset[rows]
        slopes = problem.family.derivatives(scores, self.rows.y[rows])[0][problem.moving]
        slopes *= self.weights[rows] / len(rows)
        gradient = np.empty(self._shape)
        gradient[:, 0], gradient[:, 1:] = slopes.sum(axis=1) * self._scaling.level, slopes @ X
        return gradient.ravel() + problem.penalty.strength.l2 * self.penalised * w

    def hessian(self, w: Array) -> Array:
        problem, (vectors, width), size = self._problem, self._shape, self.size
        plain = replace(problem.unwhitened(), passes=0)
        unit = np.tile(plain.whitening.unit, vectors)[self._is_free]
        hessian = np.zeros((size, size))
        of_loss = plain.whitening.packing.unpacked(Curvature(plain, self.theta(w)).of_loss())
        hessian[np.ix_(self._is_free, self._is_free)] = of_loss / unit / unit[:, None]
        problem.count(plain.passes)
        for _ in range(2):  # each side in turn
            hessian = self._scaling.gradient(hessian.reshape(-1, width)).reshape(size, size).T
        hessian += np.diag(problem.penalty.strength.l2 * self.penalised + ~self._is_free)
        if problem.is_symmetric:  # nothing sees these move together, and it would be singular
            bare = problem.unpenalised
            hessian += np.kron(np.full((vectors, vectors), 1 / vectors), np.diag(bare))
        return hessian

    def lipschitz(self) -> float:
        problem, most = self._problem, self._problem.family.most_curvature
        if most is None:
            ends = problem.start(), minimise(replace(problem, passes=0), AUTO).theta
            most = np.maximum(*(Curvature(problem, theta).of(self.rows)[0] for theta in ends))
        ones = np.full((len(self.weights), 1), self._scaling.level)
        roots = np.sqrt(most * self.weights / len(self.weights))[:, None]
        Z = side_by_side([ones, self.X]) * roots
        return _squared_norm(Z) + problem.penalty.strength.l2

    @cached_property
    def X(self) -> Matrix:
        X, scaling = self.rows.X, self._scaling
        with self._run.meter.paused():
            if isinstance(X, np.ndarray):
                scaled = (X - self._problem.design.anchor - scaling.shift) * scaling.gain
                return frozen(np.ascontiguousarray(scaled))
            index = np.int32 if X.nnz < 2**31 else np.int64  # what other libraries take
            entries = X.data * scaling.gain[X.indices], X.indices.astype(index)
            return csr_array((*entries, X.indptr.astype(index)), X.shape)


def _as_array(given: Any) -> Array:
    try:
        return np.asarray(given)
    except ValueError:  # such as the pair (intercept, slopes)
        return np.array(None)


def _squared_norm(Z: Matrix) -> float:
    """The largest eigenvalue of ZᵀZ."""
    if Z.shape[1] <= _MOST_FOR_ALL_EIGENVALUES:
        return float(np.linalg.eigvalsh(dense(Z.T @ Z))[-1])
    gram = LinearOperator((Z.shape[1],) * 2, lambda v: Z.T @ (Z @ v), dtype=float)
    first = np.random.default_rng(0).standard_normal(Z.shape[1])
    return float(eigsh(gram, 1, v0=first, tol=1e-8, return_eigenvectors=False)[0])
