"""Positive semidefinite matrices, factorised after scaling their diagonal to one."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import override

import numpy as np
from scipy.linalg import lapack

from logitlab.arrays import Array
from logitlab.core.design import EPSILON


class Factorisation(ABC):
    def __init__(self, diagonal: Array) -> None:
        self.gain = np.maximum(diagonal, 1e-280) ** -0.5

    @abstractmethod
    def solve(self, vector: Array) -> Array: ...

    @abstractmethod
    def inverse_root(self) -> Array:
        """F with Fᵀ·F = the inverse."""

    @cached_property
    def least(self) -> float:
        """About the smallest eigenvalue of the scaled matrix, erring low."""
        return self._least() if self.is_exact else 0.0

    @property
    def flattest(self) -> float:
        """The same for the matrix as it was given."""
        return self.least / float(self.gain.max()) ** 2

    def _factorise(self) -> None:
        """If it is singular to rounding, take the nearest matrix that is not."""
        self.is_exact = is_done = self._attempt(0)
        jitter = len(self.gain) * EPSILON
        while not is_done and jitter < 10:
            is_done, jitter = self._attempt(jitter), 100 * jitter

    @abstractmethod
    def _attempt(self, jitter: float) -> bool:
        """Whether it can be factorised with so much added to its diagonal."""

    @abstractmethod
    def _least(self) -> float: ...


class Cholesky(Factorisation):
    def __init__(self, matrix: Array) -> None:
        super().__init__(matrix.diagonal())
        self._scaled = matrix * self.gain * self.gain[:, None]
        self._factorise()
        del self._scaled  # as large as the factor

    @override
    def solve(self, vector: Array) -> Array:
        return self.gain * lapack.dpotrs(self.upper, self.gain * vector)[0]

    @override
    def inverse_root(self) -> Array:
        return lapack.dtrtri(self.upper)[0].T * self.gain

    @override
    def _attempt(self, jitter: float) -> bool:
        matrix = self._scaled + jitter * np.eye(len(self.gain)) if jitter else self._scaled
        self.upper, failed = lapack.dpotrf(matrix)
        return not failed

    @override
    def _least(self) -> float:
        return float(lapack.dpocon(self.upper, 1.0)[0])
