"""The `problem` that a solver of the user's own is given: plain vectors, and none of our types."""

from functools import cached_property
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.solvers.base import Run
from logitlab.core.solvers.flat_view import FlatView
from logitlab.errors import InputError


class FlatProblem:
    """Minimise `value(w)`, where `w` is the intercept and then the slopes of the columns of `X`.

    A softmax has such a row for each class that is not the reference, one after the other.
    """

    def __init__(self, run: Run, view: FlatView) -> None:
        self._run, self._view = run, view
        self.l1, self.l2 = map(float, run.problem.penalty.strength)
        self.random = np.random.default_rng(run.options.seed)
        self.n = run.problem.blocks.count

    @property
    def start(self) -> Array:
        return self._view.flat(self._run.origin)

    def value(self, w: Array) -> float:
        """The mean loss, plus the ridge and the lasso."""
        return self._view.evaluated(self._view.checked(w, "value() was given")).value

    def gradient(self, w: Array, rows: Any = None) -> Array:
        """Of the mean loss, over all rows or over these, plus the ridge."""
        w = self._view.checked(w, "gradient() was given")
        if rows is None:
            return self._view.seen(self._view.evaluated(w).gradient)
        picked = self._positions[list(rows) if isinstance(rows, tuple) else rows].ravel()
        if not len(picked):
            raise InputError("gradient() was given no rows.")
        self._run.problem.count(len(picked) / self.n)
        return self._view.gradient_on(w, picked)

    def hessian(self, w: Array) -> Array:
        """Of the mean loss plus the ridge. A coefficient that is held has 1 on the diagonal."""
        return self._view.hessian(self._view.checked(w, "hessian() was given"))

    def prox(self, w: Array, step: float | Array) -> Array:
        """Soft thresholding of the penalised slopes, by step·l1."""
        w, reach = self._view.checked(w, "prox() was given"), step * self.l1 * self._view.penalised
        return w - np.clip(w, -reach, reach)

    def count(self, passes: float = 0, updates: int = 0) -> None:
        """Report work that cannot be seen from outside, such as that of another library on `X`."""
        if not (0 <= passes < np.inf and updates >= 0):
            raise InputError(f"count() takes amounts from 0, not {passes} and {updates}.")
        self._run.problem.count(float(passes))
        if updates:
            self._run.updates = (self._run.updates or 0) + int(updates)

    @cached_property
    def lipschitz(self) -> float:
        """Of the gradient. If the loss has none, it holds from the usual start to the optimum."""
        with self._run.meter.paused():
            return self._view.lipschitz()

    @property
    def X(self) -> Matrix:
        """Scaled, and centred if dense, so that the score is w[0] + X @ w[1:] (+ offset)."""
        return self._view.X

    @cached_property
    def y(self) -> Array:
        """An amount, or a label's position: of two, 1 is the positive."""
        return self._view.rows.y.copy()

    @cached_property
    def weights(self) -> Array:
        """The mean loss is the mean of these times the rows' losses."""
        return self._view.weights.copy()

    @cached_property
    def offset(self) -> Array:
        return self._view.offset.copy()

    @cached_property
    def penalised(self) -> Array:
        """A mask over `w`."""
        return self._view.penalised.copy()

    @cached_property
    def _positions(self) -> Array:
        return np.arange(self.n)
