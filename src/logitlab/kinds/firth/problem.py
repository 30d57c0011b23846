"""Firth's objective: the logistic likelihood times √det(information). Its maximum is finite.

It can have several peaks, so it is measured at many places at once. A place is a row of
coefficients in the scaled columns; heights are penalised log-likelihoods.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

from logitlab.arrays import Array, dense
from logitlab.core.blocks import Block, add_each
from logitlab.core.problem import Point, Problem
from logitlab.core.whitening import STRIP_VALUES, Whitening, triangle_of
from logitlab.kinds.firth.strips import SparseStrip, Strip

_VALUES_AT_ONCE = 200_000
_ROUNDING = 2e-14  # of a scaled cross-product, at most
_MANY = 40  # coefficients, from which each place gets its own call to LAPACK


class Survey(NamedTuple):
    """A row for each place."""

    heights: Array
    slopes: Array
    roots: Array  # F with F·Fᵀ = the inverse information


@dataclass(eq=False)
class FirthProblem(Problem):
    """Its Hessian stays the Fisher information, so Newton's method on it is modified scoring."""

    strength: float = 1.0  # of the penalty; zero leaves the plain likelihood
    may_be_infinite = False
    is_sum_over_rows = False
    most_overshoot = 0.5  # a row of high leverage doubles the curvature, so full steps would swing

    def at(self, theta: Array) -> Point:
        survey, n = self.survey(self.place_of(theta)), self.design.n
        gradient = np.zeros_like(theta)
        gradient[:, self.whitening.used] = survey.slopes
        return Point(theta, -float(survey.heights[0]) / n, -gradient / self.whitening.unit / n)

    def survey(self, places: Array) -> Survey:
        def first_pass(block: Block) -> tuple[Array, Array]:
            likelihoods, grams = np.zeros(len(places)), np.zeros(places.shape + places.shape[1:])
            for rows in self._quickest_rows(block):
                likelihood, information = rows.likelihood(rows.scores(places))
                likelihoods += likelihood
                grams += rows.grams(information)
            return likelihoods, grams

        def second_pass(block: Block) -> Array:
            slopes = np.zeros_like(places)
            # Sparse rows go through the inverse itself, which has half the digits of its root.
            for rows in (self._quickest_rows if (shares > 1e-3).all() else self.rows_of)(block):
                slopes += rows.slopes(rows.scores(places), self.strength * rows.variances(roots))
            return slopes

        self.passes += len(places)
        likelihoods, grams = self.blocks.total(first_pass, add_each)
        uppers = self._triangles(places, grams)
        is_small = self.size < _MANY
        roots = np.linalg.inv(uppers) if is_small else np.array([dtrtri(x)[0] for x in uppers])
        pivots, lengths = np.abs(uppers.diagonal(0, 1, 2)), np.linalg.norm(uppers, axis=1)
        shares = pivots / lengths
        penalties = np.log(pivots / np.sqrt(self.design.n)).sum(axis=1)
        # A determinant that is lost to underflow or to rounding would show a false plateau.
        is_known = (pivots > 1e-100 + 1e-15 * lengths).all(axis=1)
        heights = np.where(is_known, likelihoods + self.strength * penalties, -np.inf)
        return Survey(heights, self.blocks.total(second_pass), roots)

    def rows_of(self, block: Block) -> Iterator[Strip]:
        y, weights, offset, first = block.y, block.weights, block.offset, 0
        for strip in self.scaled.strips(block, np.ones(len(y))):
            some, first = slice(first, first + len(strip)), first + len(strip)
            yield Strip(strip, y[some], weights[some], offset[some])

    def _quickest_rows(self, block: Block) -> Iterable[Strip]:
        if not self._is_sparse:
            return self.rows_of(block)
        key = "Firth", block, self.whitening.columns.tobytes()
        return [self.design.shared(key, lambda: SparseStrip.of(self.rows_of(block)))]

    @cached_property
    def _is_sparse(self) -> bool:
        few = dense(self.blocks.peek(50)) != self.design.anchor
        return self.size >= _MANY and few.sum(axis=1).mean() < self.size / 3

    def place_of(self, theta: Array) -> Array:
        return (theta / self.whitening.unit)[:, self.whitening.used]

    @property
    def places_at_once(self) -> int:
        """How many places one survey should take, so that its arrays stay small."""
        values = min(self.blocks.count * self.size, max(STRIP_VALUES, self.size**2))
        return max(_VALUES_AT_ONCE // values, 1)

    @cached_property
    def scaled(self) -> Whitening:
        """Which rows carry the information differs from peak to peak, so no whitening suits all."""
        return self.unwhitened().whitening

    def _triangles(self, places: Array, grams: Array) -> Array:
        """R with Rᵀ·R = the information: by Cholesky, or by QR where that would lose digits."""
        size, identity = self.size, np.eye(self.size)
        lengths = np.sqrt(grams.diagonal(0, 1, 2))[:, None] + 1e-150
        scaled = np.nan_to_num(grams / lengths / lengths.mT)
        uppers = np.linalg.cholesky(scaled + _ROUNDING * size * identity, upper=True)
        is_delicate = uppers.diagonal(0, 1, 2).min(axis=1) < 1e-2
        uppers *= lengths

        def strips(block: Block) -> Iterator[Array]:
            for rows in self.rows_of(block):
                information = rows.likelihood(rows.scores(places[is_delicate]))[1]
                yield np.sqrt(information)[..., None] * rows.Z

        if is_delicate.any():
            uppers[is_delicate] = triangle_of(self.blocks, strips) + 1e-150 * identity
        return uppers
