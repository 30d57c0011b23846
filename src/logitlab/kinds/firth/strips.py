"""Rows in the scaled columns, and what Firth's objective needs of them at many places at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from logitlab.arrays import Array, Matrix
from logitlab.core.kernels import passes
from logitlab.core.kernels.layouts import Stored, as_stored, frozen, stacked

_FARTHEST = 600.0  # a score beyond which a row's variance would underflow


@dataclass(frozen=True)
class Strip:
    Z: Matrix
    y: Array
    weights: Array
    offset: Array

    @property
    def signed(self) -> Array:
        """Rows whose scores are positive where they favour their own labels."""
        return self.Z * (2 * self.y - 1)[:, None]

    @property
    def signed_offset(self) -> Array:
        return self.offset * (2 * self.y - 1)

    def scores(self, places: Array) -> Array:
        return places @ self.Z.T + self.offset

    def likelihood(self, scores: Array) -> tuple[Array, Array]:
        """The log-likelihood of each row of scores, and the information in each score."""
        size = np.abs(scores)
        odds = np.exp(-np.minimum(size, _FARTHEST))
        losses = np.log1p(odds) + size * np.where(scores > 0, 1 - self.y, self.y)
        return -losses @ self.weights, self.weights * odds / (1 + odds) ** 2

    def slopes(self, scores: Array, variances: Array) -> Array:
        """Firth's score: each row gains half its leverage of either label."""
        odds = np.exp(-np.minimum(np.abs(scores), _FARTHEST))
        unlikely = odds / (1 + odds)
        leverages = variances * unlikely * (1 - unlikely)  # for each unit of weight
        outwards = (
            unlikely - np.where(scores > 0, 1 - self.y, self.y) + leverages * (unlikely - 0.5)
        )
        return np.where(scores > 0, outwards, -outwards) * self.weights @ self.Z

    def grams(self, information: Array) -> Array:
        weighted = np.sqrt(information)[:, None] * self.Z.T
        return weighted @ weighted.mT

    def variances(self, roots: Array) -> Array:
        """Of each row's score."""
        whitened = roots.mT @ self.Z.T
        return np.einsum("kji,kji->ki", whitened, whitened)


@dataclass(frozen=True)
class SparseStrip(Strip):
    """Rows of indicators, whose products take only their stored values."""

    @classmethod
    def of(cls, strips: Iterable[Strip]) -> Self:
        Z, *by_row = zip(*((csr_array(x.Z), x.y, x.weights, x.offset) for x in strips), strict=True)
        return cls(stacked([*Z]), *map(np.concatenate, by_row))

    def scores(self, places: Array) -> Array:
        return (self.Z @ places.T).T + self.offset

    def grams(self, information: Array) -> Array:
        weights = map(frozen, np.ascontiguousarray(information))
        halves = np.array([passes.half_gram(*self._stored, 0, x)[1:, 1:] for x in weights])
        return halves + halves.mT

    def variances(self, roots: Array) -> Array:
        count = len(self.y)
        return np.array([passes.quadratic_forms(*self._stored, count, x @ x.T) for x in roots])

    @cached_property
    def _stored(self) -> tuple[Stored, Array]:
        return as_stored(self.Z), np.zeros(self.Z.shape[1])
