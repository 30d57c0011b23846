"""The α of a negative binomial: where the objective is least, with the coefficients refitted.

That profile need not be convex. One large count that the terms fit exactly makes a dip at α = 0,
whatever the other rows say. So a coarse scan finds every dip, and the deepest is taken.
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy from scipy.special import gammaln

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks, add_each
from logitlab.core.families.negative_binomial import NegativeBinomial, counts_with
from logitlab.core.problem import Problem
from logitlab.core.solvers.auto import AUTO
from logitlab.core.solvers.base import Options, Rule, stopping_rule
from logitlab.core.solvers.loop import minimise

_SETTLED, _NEARLY, _AS_ZERO = 2e-6, 0.1, 1e-5  # in standard errors of α
_STRIDE, _LAST = math.log(4), math.log(40)  # of the scan, in log α
_MOST_STEPS = 60
# Beyond these the coefficients hardly depend on α, and the scan keeps Poisson's.
_MOST_REFITTED_ROWS, _MOST_REFITTED_VALUES = 1_000, 50_000


class Held:
    """The summed objective as a function of α, with the coefficients held."""

    def __init__(self, problem: Problem, theta: Array) -> None:
        self.problem, self.theta = problem, theta
        self._by_block: dict[Block, Array] = {}

    def scores(self, block: Block) -> Array:
        if block not in self._by_block:
            self._by_block[block] = self.problem.scores(block, self.theta)
        return self._by_block[block]

    def derivatives(self, alpha: float) -> Array:
        """The slope in log α, and the curvature."""
        family, (counts, weights) = NegativeBinomial(alpha), _tally(self.problem)
        losses = self.problem.blocks.total(
            lambda block: family.loss_in_log_alpha(self.scores(block), block.y) @ block.weights
        )
        return losses + family.ways_in_log_alpha(counts) @ weights

    def row_slopes(self, block: Block, alpha: float) -> Array:
        family, (counts, places) = NegativeBinomial(alpha), np.unique_inverse(block.y)
        slopes = family.loss_in_log_alpha(self.scores(block), block.y)[0]
        return slopes + family.ways_in_log_alpha(counts)[0, places]

    def at_zero(self) -> tuple[float, float]:
        """The slope in α itself, and the expected curvature."""

        def of_block(block: Block) -> tuple[float, float]:
            means, y, halves = np.exp(self.scores(block)[0]), block.y, block.weights / 2
            return halves @ (y - (y - means) ** 2), halves @ means**2

        return self.problem.blocks.total(of_block, add_each)


class _Dip(NamedTuple):
    alpha: float
    theta: Array


class _Profile:
    def __init__(self, problem: Problem, start: Array | None) -> None:
        self.problem = problem
        self._rule: Rule | None = None
        self.poisson = self.refitted(0, start)

    def refitted(self, alpha: float, start: Array | None) -> Held:
        problem = self.given(alpha)
        if not problem.size:
            return Held(problem, problem.start())
        self._rule = stopping_rule(problem, self._rule)
        return Held(problem, minimise(problem, AUTO, Options(), start, self._rule).theta)

    def given(self, alpha: float) -> Problem:
        return replace(self.problem, family=counts_with(alpha), passes=0)

    def dips(self) -> list[_Dip]:
        blocks, held, largest = self.problem.blocks, self.poisson, _tally(self.problem)[0].max()
        slope, information = held.at_zero()
        if not (largest and 0 < information < math.inf):
            return [_Dip(0, held.theta)]
        floor = _AS_ZERO / math.sqrt(information)
        most = min(_MOST_REFITTED_ROWS, _MOST_REFITTED_VALUES / max(self.problem.size, 1))
        is_small = isinstance(blocks, LocalBlocks) and blocks.count <= most
        # Each place on the scan: α, the slope there, and the coefficients.
        scan = [(max(-slope / information, floor), slope, held)]
        for alpha in np.exp(np.arange(math.log(0.1 / max(largest, 1)), _LAST, _STRIDE)).tolist():
            held = self.refitted(alpha, held.theta) if is_small else held
            scan.append((alpha, held.derivatives(alpha)[0], held))
        scan.append((math.inf, 1.0, held))
        found = [_Dip(0, self.poisson.theta)] * bool(slope >= 0)
        for (left, falling, held), (right, rising, _) in pairwise(scan):
            if falling < 0 <= rising:
                found.append(self._bottom(min(left, right), held, floor))
        return found or [_Dip(0, self.poisson.theta)]

    def _bottom(self, alpha: float, held: Held, floor: float) -> _Dip:
        """Newton's steps in log α. They refit the coefficients once α is nearly right.

        They do so too if α runs off, as it does when the held ones miss a count by far.
        """
        place, low, high = math.log(alpha), -math.inf, math.inf
        is_refitting, last = False, None
        for _ in range(_MOST_STEPS):
            if (alpha := math.exp(place)) <= floor:
                return _Dip(0, self.poisson.theta)
            held = self.refitted(alpha, held.theta) if is_refitting else held
            slope, curvature = held.derivatives(alpha)
            error = abs(slope) / math.sqrt(curvature) if curvature > 0 else math.inf
            if is_refitting and (error < _SETTLED or high - low < 1e-12):
                break
            if last and abs(place - last[0]) < 0.5:  # the profile is flatter, as the secant shows
                secant = (slope - last[1]) / (place - last[0])
                curvature = secant if 0.02 * curvature < secant < curvature else curvature
            low, high = (place, high) if slope < 0 else (low, place)
            last = place, slope
            place -= slope / max(curvature, abs(slope) / _STRIDE, 1e-300)
            if not is_refitting and (error < _NEARLY or high - low < 1e-3 or place > _LAST):
                is_refitting, low, high, last = True, -math.inf, math.inf, None
            elif not low < place < high:
                place = (low + high) / 2
        return _Dip(alpha, held.theta)

    def depth(self, dip: _Dip) -> float:
        """The summed objective, with the terms that have no score."""
        problem, (counts, weights) = self.given(dip.alpha), _tally(self.problem)
        ways = NegativeBinomial(dip.alpha).log_ways(counts) if dip.alpha else -gammaln(counts + 1)
        return problem.at(dip.theta).value * problem.design.n - float(ways @ weights)


def with_best_alphas(problems: list[Problem]) -> list[Problem]:
    """Each problem of a path at its own α."""
    found, start = {}, None
    for k in sorted(range(len(problems)), key=lambda k: problems[k].penalty.strength, reverse=True):
        problem = problems[k]
        if problem.design.is_wide and not problem.penalty:  # every count is fitted exactly
            found[k] = replace(problem, family=counts_with(0))
            continue
        profile = _Profile(problem, start if problem.penalty else None)
        dips, start = profile.dips(), profile.poisson.theta
        best = min(dips, key=profile.depth) if dips[1:] else dips[0]
        found[k] = profile.given(best.alpha)
    return [found[k] for k in range(len(problems))]


def _tally(problem: Problem) -> tuple[Array, Array]:
    """The distinct counts, and the weight of each."""

    def summed(y: Array, weights: Array) -> tuple[Array, Array]:
        counts = np.unique(y)
        return counts, np.bincount(counts.searchsorted(y), weights)

    def of_all_rows() -> tuple[Array, Array]:
        parts = problem.blocks.total(lambda block: [summed(block.y, block.weights)])
        return summed(*map(np.concatenate, zip(*parts, strict=True)))

    return problem.design.shared(("counts", problem.response.key), of_all_rows)
