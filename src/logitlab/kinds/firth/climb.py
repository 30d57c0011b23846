"""Ascent of Firth's objective from many starts at once, each perhaps with one coefficient held."""

from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.kinds.firth.problem import FirthProblem, Survey

_MOST_STEPS = 150


class Peak(NamedTuple):
    place: Array
    height: float
    slope: Array
    root: Array  # F with F·Fᵀ = the inverse information

    def distance(self, place: Array) -> float:
        """In standard errors."""
        return float(np.linalg.norm(np.linalg.solve(self.root, place - self.place)))

    def is_like(self, other: Peak) -> bool:
        is_level = abs(self.height - other.height) < 0.01 + rounding(self.height)
        return bool(is_level and self.distance(other.place) < 0.1)

    def is_above(self, other: Peak) -> bool:
        rise = self.height - other.height
        return bool(rise > 1e-6 + rounding(self.height) and not other.is_like(self))

    def along(self, term: Array) -> Array:
        """The move that raises term·place by one at the least cost."""
        seen = term @ self.root
        return self.root @ seen / (seen @ seen)

    def moved(self, term: Array, value: float) -> Array:
        """The nearest place at which term·place is `value`."""
        return pinned(self.place + (value - term @ self.place) * self.along(term), term, value)


def climb(problem: FirthProblem, starts: Array, held: Array, tol: float) -> list[Peak]:
    """The peak above each start, to `tol` standard errors, keeping each held·place as it is."""
    held, at_once = np.broadcast_to(held, starts.shape), problem.places_at_once
    groups = [slice(first, first + at_once) for first in range(0, len(starts), at_once)]
    return [peak for some in groups for peak in _climb(problem, starts[some], held[some], tol)]


def rounding(heights: Array | float) -> Array:
    """Differences of height that mean nothing."""
    return 1e-9 + 1e-14 * np.abs(heights)


def eased(roots: Array, held: Array, vectors: Array) -> Array:
    """The inverse information times each vector, within the plane that keeps held·place."""
    seen = _across(np.vecmat(held, roots), np.vecmat(vectors, roots))
    return _across(held, np.matvec(roots, seen))  # again, or rounding would leave the plane


def pinned(places: Array, held: Array, values: Array | float) -> Array:
    """Each place, moved straight back to where held·place has its value."""
    shortfalls = (values - np.vecdot(held, places)) / (np.vecdot(held, held) + 1e-300)
    return places + held * shortfalls[..., None]


def _across(normals: Array, vectors: Array) -> Array:
    return pinned(vectors, normals, 0.0)


def _climb(problem: FirthProblem, starts: Array, held: Array, tol: float) -> list[Peak]:
    """Scoring steps, each corrected by BFGS for how the last one changed the slope."""
    places, (heights, slopes, roots) = starts.copy(), problem.survey(starts)
    steps, values = eased(roots, held, slopes), np.vecdot(held, starts)
    # Where the information has faded a step promises far too much, so it is cut to this gain.
    # Where it is lost altogether, the slope shows no way up.
    trusted = np.where(np.isfinite(heights), 4 + np.abs(heights), 0)
    for _ in range(_MOST_STEPS):
        left = np.vecdot(steps, slopes)
        going = np.flatnonzero((left > tol**2) & (left < np.inf) & (trusted > 1e-3 * tol**2))
        if not len(going):
            break
        promise = np.minimum(left, trusted)[going]
        moves = steps[going] * (promise / left[going])[:, None]
        # Long steps magnify rounding, which would carry the held coefficient up its steep slope.
        trials = pinned(places[going] + moves, held[going], values[going])
        ahead = problem.survey(trials)
        rise, slope = ahead.heights - heights[going], np.vecdot(ahead.slopes, moves)
        # Close to a peak the rise drowns in rounding, but the slope still tells.
        is_level = (rise > -100 * rounding(heights[going])) & (slope > -0.5 * promise)
        is_better = (rise > 1e-3 * promise) | is_level
        crossing = np.fmin(np.fmax(promise / (promise - slope), 0.1), 0.5)
        trusted[going] = np.where(is_better, np.maximum(4 * promise, 0.1), crossing * promise)
        onward = _corrected(ahead, held[going], moves, slopes[going] - ahead.slopes)
        moved = going[is_better]
        state = places, steps, heights, slopes, roots
        for known, new in zip(state, (trials, onward, *ahead), strict=True):
            known[moved] = new[is_better]
    left = np.vecdot(steps, slopes)
    heights += np.where((left > 0) & (left <= tol**2), left / 2, 0)  # what one more step would gain
    return list(map(Peak, places, heights, slopes, roots, strict=True))


def _corrected(ahead: Survey, held: Array, moves: Array, changes: Array) -> Array:
    """The next steps. Where the last move met no curvature, it is also repeated twice over."""
    bends = _dots(moves, changes)
    share = np.where(bends > 0, _dots(moves, ahead.slopes) / bends, 0)
    steps = eased(ahead.roots, held, ahead.slopes - share * changes)
    repeats = share - _dots(changes, steps) / bends
    return _across(held, steps + moves * np.where(bends > 0, repeats, 2))


def _dots(left: Array, right: Array) -> Array:
    return np.vecdot(left, right)[..., None]
