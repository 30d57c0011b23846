"""Rows in the scaled columns, and what Firth's objective needs of them at many places at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from logitlab.arrays import Array, Matrix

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
    """Rows of indicators. Their outer products are small enough to keep."""

    outer: Matrix  # for each row, z·zᵀ flattened

    @classmethod
    def of(cls, rows: Strip) -> Self:
        Z, size = csr_array(rows.Z), rows.Z.shape[1]
        owners = np.repeat(np.arange(Z.shape[0]), np.diff(Z.indptr))  # of each stored value
        partners = Z[owners].tocoo()
        columns = Z.indices[partners.row] * size + partners.col
        entries = Z.data[partners.row] * partners.data, (owners[partners.row], columns)
        return cls(Z, rows.y, rows.weights, rows.offset, csr_array(entries, (Z.shape[0], size**2)))

    def scores(self, places: Array) -> Array:
        return (self.Z @ places.T).T + self.offset

    def grams(self, information: Array) -> Array:
        return (self.outer.T @ information.T).T.reshape(-1, *self.Z.shape[1:] * 2)

    def variances(self, roots: Array) -> Array:
        return np.array([self.outer @ (root @ root.T).ravel() for root in roots])
