"""Firth's profile: the highest that the objective gets while one coefficient is held."""

import math

import numpy as np
from scipy.special import ndtri

from logitlab.arrays import Array
from logitlab.core.progress import report
from logitlab.core.threads import in_threads
from logitlab.kinds.firth.climb import Peak, climb, rounding
from logitlab.kinds.firth.peaks import Search, climb_from, explore, peaks_around, rows_to_try
from logitlab.kinds.firth.problem import FirthProblem

# Of a refit, in standard errors, and of an interval's end, in the signed root. A last step, which
# is only reckoned, leaves about the square of that, and far less on the even peak of a large table.
_TOL, _TOL_ON_ONE_PEAK = 1e-3, 0.01
_MOST_REFITS = 200
_FEW_TERMS = 8


class LowerPeakError(Exception):
    """Some point lies above the fit, which proves that the fit is not the estimate."""


class Profile:
    """A term is a vector: term·place is the coefficient."""

    def __init__(self, problem: FirthProblem, theta: Array, level: float) -> None:
        self.problem, self.goal = problem, float(ndtri((1 + level) / 2))
        (self.top,) = climb(problem, problem.place_of(theta), np.zeros(problem.size), 1e-5)
        self.around = peaks_around(problem, self.top)
        if self.around.peaks[0].is_above(self.top):
            raise LowerPeakError
        # A large table with one peak that matters is not searched again for every refit.
        self.is_searched = len(self.around.leading()) > 1 or rows_to_try(problem) > 0
        self.tol = _TOL if self.is_searched else _TOL_ON_ONE_PEAK

    def inference(self, terms: Array) -> Array:
        """By term: the likelihood-ratio p-value and the interval's ends, or NaN if not found."""
        at_once = max(self.problem.places_at_once // 2, 1)
        groups = [terms[first : first + at_once] for first in range(0, len(terms), at_once)]
        found: list[Array] = []
        for group in in_threads(self._of_group, groups):
            found.extend(group)
            report("interval {} of {}", len(found), len(terms))
        return np.array(found).T

    def _of_group(self, terms: Array) -> Array:
        """An interval runs from the least to the greatest accepted value, across any gaps."""
        starts = np.array([self.top.moved(term, 0.0) for term in terms])
        nulls = climb(self.problem, starts, terms, self.tol)
        for k in np.flatnonzero([not math.isfinite(x.height) for x in nulls]):  # no slope there
            (nulls[k],) = climb(self.problem, np.zeros_like(starts[:1]), terms[k], self.tol)
        nulls = self._highest(terms, nulls, np.zeros_like(terms))
        pairs = [self._ends(term, null) for term, null in zip(terms, nulls, strict=True)]
        self._hunt([end for pair in pairs for end in pair])
        return np.array(
            [
                (self._p_value(null), -low.bound, high.bound)
                for null, (low, high) in zip(nulls, pairs, strict=True)
            ]
        )

    def _ends(self, term: Array, null: Peak) -> list[_End]:
        """Both are sought beyond all that is known to be accepted, which may include zero."""
        accepted = [peak for peak in (*self.around.peaks, null) if self._root(peak) < self.goal]
        return [_End(way, accepted, self.goal, self.top.height, self.tol) for way in (-term, term)]

    def _p_value(self, null: Peak) -> float:
        root = self._root(null)
        return math.erfc(root / math.sqrt(2)) if math.isfinite(root) else math.nan

    def _hunt(self, ends: list[_End]) -> None:
        while open_ends := [end for end in ends if end.is_open] or self._reopened(ends):
            held = np.array([end.term for end in open_ends])
            starts = np.array([end.start() for end in open_ends])
            refits = climb(self.problem, starts, held, self.tol)
            for end, peak in zip(open_ends, refits, strict=True):
                end.learn(peak, self._root(peak))

    def _reopened(self, ends: list[_End]) -> list[_End]:
        """The ends at which another peak is higher than the one that was followed there."""
        unsure = [(end, end.found) for end in ends if end.found and not end.is_sure]
        terms = np.array([end.term for end, _ in unsure])
        highest = self._highest(terms, [peak for _, peak in unsure])
        for (end, followed), peak in zip(unsure, highest, strict=True):
            end.is_sure = self._root(peak) > self._root(followed) - 2 * end.precision
            if not end.is_sure:
                end.begin(peak)
        return [end for end in ends if end.is_open]

    def _highest(self, terms: Array, refits: list[Peak], *more_starts: Array) -> list[Peak]:
        """For each refit, the highest peak that has the same value of its term."""
        if not self.is_searched:
            return refits
        # Among many terms, holding one leaves most rows and most other peaks as they were.
        settled = self.top if self.problem.size > _FEW_TERMS else None
        searches = [Search(x, [peak], settled) for x, peak in zip(terms, refits, strict=True)]
        starts = [
            (search, peak.moved(search.held, search.value))
            for search in searches
            for peak in self.around.leading()[1:]
            if not settled or self._may_overtake(peak, search)
        ]
        starts += [pair for places in more_starts for pair in zip(searches, places, strict=True)]
        if starts:
            climb_from(self.problem, starts)
        explore(self.problem, searches)
        return [search.peaks[0] for search in searches]

    def _may_overtake(self, lower: Peak, search: Search) -> bool:
        """Whether holding the term costs that peak and the top amounts so unlike."""
        costs = [x.distance(x.moved(search.held, search.value)) ** 2 / 2 for x in (lower, self.top)]
        return 4 * abs(costs[0] - costs[1]) > self.top.height - lower.height

    def _root(self, peak: Peak) -> float:
        """The root of the likelihood-ratio statistic."""
        if peak.is_above(self.top):
            raise LowerPeakError
        return math.sqrt(2 * max(self.top.height - peak.height, 0))


class _End:
    """The hunt for the value, beyond all accepted peaks, at which the root reaches `goal`."""

    def __init__(
        self, term: Array, accepted: list[Peak], goal: float, top: float, tol: float
    ) -> None:
        self.term, self.goal, self.floor = term, goal, top - goal**2 / 2
        self.tol, self.precision = tol, max(tol, float(rounding(top)) / 10)
        self.refits, self.is_sure = 0, False
        self.begin(max(accepted, key=lambda peak: term @ peak.place))

    def begin(self, accepted: Peak) -> None:
        self.found: Peak | None = None
        self.inside = self.nearest = accepted
        self.first, self.outside = float(self.term @ accepted.place), math.inf
        error = float(np.linalg.norm(self.term @ accepted.root))
        self.stride = error * math.sqrt(2 * max(accepted.height - self.floor, _TOL))
        self.value = self.first + self.stride

    @property
    def is_open(self) -> bool:
        return self.found is None and self.refits < _MOST_REFITS

    @property
    def bound(self) -> float:
        return math.nan if self.found is None else max(self.value, self.first)

    def start(self) -> Array:
        return self.nearest.moved(self.term, self.value)

    def learn(self, refit: Peak, root: float) -> None:
        """Take the refit at `value`, and choose the next value: by Newton, within a bracket."""
        self.refits += 1
        fall = -float(refit.slope @ refit.along(self.term))
        step = (self.goal - root) * root / fall if fall > 0 else math.inf
        if abs(root - self.goal) < self.precision and fall > 0:
            # The step leaves about the square of that, unless the heights are too rounded to tell.
            self.found, self.value = refit, self.value + step * (self.precision == self.tol)
            return
        if root < self.goal:
            self.inside = refit
        else:
            self.outside = self.value
        low = float(self.term @ self.inside.place)
        self.value += step
        # A refit that points to an end short of an accepted value is on a lower peak than that.
        self.nearest = refit if root < 1.1 * self.goal and self.value > low else self.inside
        span = low - self.first or self.stride
        if self.outside - low < 1e-4 * span:  # `outside` was on a lower peak
            self.outside, self.nearest = math.inf, self.inside
        farthest = low + 3 * span if self.outside == math.inf else self.outside
        if not low < self.value < farthest:
            self.value = (low + farthest) / 2
