"""Firth's objective: the logistic likelihood times √det(information). Its maximum is finite.

It can have several peaks, so it is measured at many places at once. A place is a row of
coefficients in the scaled columns; heights are penalised log-likelihoods.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.core.problem import Point, Problem
from logitlab.core.whitening import STRIP_VALUES, Whitening, triangle_of

_VALUES_AT_ONCE = 200_000
_ROUNDING = 2e-14  # of a scaled cross-product, at most
_FARTHEST = 600.0  # a score beyond which a row's variance would underflow


class Survey(NamedTuple):
    """A row for each place."""

    heights: Array
    slopes: Array
    roots: Array  # F with F·Fᵀ = the inverse information


class Strip(NamedTuple):
    Z: Array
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
            for rows in self.rows_of(block):
                likelihood, information = rows.likelihood(rows.scores(places))
                weighted = np.sqrt(information)[:, None] * rows.Z.T
                likelihoods += likelihood
                grams += weighted @ weighted.mT
            return likelihoods, grams

        def second_pass(block: Block) -> Array:
            slopes = np.zeros_like(places)
            for rows in self.rows_of(block):
                whitened = roots.mT @ rows.Z.T
                variances = np.einsum("kji,kji->ki", whitened, whitened)
                slopes += rows.slopes(rows.scores(places), self.strength * variances)
            return slopes

        self.passes += len(places)
        likelihoods, grams = self.blocks.total(first_pass, add_each)
        uppers = self._triangles(places, grams)
        roots = np.linalg.inv(uppers)
        pivots = np.abs(uppers.diagonal(0, 1, 2))
        penalties = np.log(pivots / np.sqrt(self.design.n)).sum(axis=1)
        # A determinant that is lost to underflow or to rounding would show a false plateau.
        is_known = (pivots > 1e-100 + 1e-15 * np.linalg.norm(uppers, axis=1)).all(axis=1)
        heights = np.where(is_known, likelihoods + self.strength * penalties, -np.inf)
        return Survey(heights, self.blocks.total(second_pass), roots)

    def rows_of(self, block: Block) -> Iterator[Strip]:
        y, weights, offset, first = block.y, block.weights, block.offset, 0
        for strip in self.scaled.strips(block, np.ones(len(y))):
            some, first = slice(first, first + len(strip)), first + len(strip)
            yield Strip(strip, y[some], weights[some], offset[some])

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
