"""The search for the highest peak of Firth's objective.

A row adds ½·log(1 + its information × the variance of its score without it) to the objective: a
bump around the score zero. The bump bends upwards by at most 1/8, and the other rows bend downwards
by 1/variance. So it takes a *loose* row, whose score the others leave open, to make two peaks: one
with that row near the boundary, and one with it far away. The search moves each loose row to either
and climbs from there, and also from the plain likelihood's maximum, which no bump holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.newton import newton_steps
from logitlab.kinds.firth.climb import Peak, climb, eased, pinned
from logitlab.kinds.firth.problem import FirthProblem

_LOOSE = 3.0  # that variance; one row alone needs 8, but several can act together
_NEAR, _FAR = 3.0, 10.0  # margins: a row's score, signed towards its own label
_SCANNED = np.array([-10.0, 0, _NEAR, 8, 15, 30, 60, 120, 300, 1e4])  # where a loose row is moved
_TRIED = np.array([_NEAR, 60])  # those that are climbed from even where the scan shows no peak
_SWAPS = 2
_MOST_TRIED = 16  # rows
_AFFORDABLE = 6e5  # rows tried × the work of one survey
_DEPTH, _BREADTH = 6.0, 8  # lower peaks are searched from too: how far below, and how many
_MOST_ROUNDS = 20
_STIRRED = 0.25  # a move of a margin that may change which side of its bump is higher
_ROUGHLY, _EXACTLY = 1e-3, 1e-8  # standard errors


@dataclass(eq=False)
class Search:
    """The distinct peaks found so far, highest first, among places with the same held·place."""

    held: Array
    peaks: list[Peak]
    settled: Peak | None = None  # the highest of all: rows that lie as they do there are not tried
    explored: set[int] = field(default_factory=set)

    @property
    def value(self) -> float:
        return float(self.held @ self.peaks[0].place)

    def add(self, peak: Peak) -> None:
        best = self.peaks[0]
        drift = abs(self.held @ (peak.place - best.place))  # by rounding, on the way from far off
        is_valid = np.isfinite(peak.height) and drift <= 1e-5 * np.linalg.norm(
            self.held @ best.root
        )
        if is_valid and not any(known.is_like(peak) for known in self.peaks):
            self.peaks = sorted([*self.peaks, peak], key=lambda each: -each.height)

    def leading(self) -> list[Peak]:
        floor = self.peaks[0].height - _DEPTH
        return [peak for peak in self.peaks[:_BREADTH] if peak.height > floor]


def on_highest_peak(solver: Solver, problem: FirthProblem) -> Solver:
    """The same solver, but if it arrives on a lower peak, its next point is the highest."""
    summit: Array | None = None
    latest: Point | None = None

    def has_arrived(run: Run, point: Point, tol: float) -> bool:
        nonlocal summit, latest
        # Where the information has vanished, steps are too long for any line search to shorten.
        is_stuck, latest = point is latest, point
        is_on_a_peak = solver.has_arrived(run, point, tol)
        if summit is None and (is_on_a_peak or is_stuck):
            polishes = solver.is_second_order or is_stuck
            summit = run.meter.on_account("summit", _summit, problem, point.theta, tol, polishes)
            return is_on_a_peak and summit is None
        return is_on_a_peak

    def points(run: Run) -> Iterator[Point]:
        for point in solver.points(run):
            yield point
            if summit is not None:
                run.meter.charge("summit")
                yield (point := problem.at(summit))
                yield from newton_steps(run, point)

    return replace(solver, points=points, has_arrived=has_arrived)


def _summit(problem: FirthProblem, theta: Array, tol: float, polishes: bool) -> Array | None:
    """The highest peak, unless theta is on it."""
    place, free = problem.place_of(theta), np.zeros(problem.size)
    if not len(_loose_rows(problem, climb(problem, place, free, np.inf)[0], free)[0]):
        return None
    (here,) = climb(problem, place, free, _EXACTLY)
    if (highest := peaks_around(problem, here).peaks[0]).is_above(here):
        (here,) = climb(problem, highest.place[None], free, _EXACTLY)
    elif not polishes or here.distance(place[0]) < tol:  # a flat peak is farther than it seems
        return None
    return problem.scaled.step(here.place[None])


def peaks_around(problem: FirthProblem, first: Peak) -> Search:
    search = Search(np.zeros(problem.size), [first])
    explore(problem, [search])
    return search


def explore(problem: FirthProblem, searches: list[Search]) -> None:
    """Add the peaks that can be reached from those known. All searches climb together."""
    for rounds in range(_MOST_ROUNDS):
        starts = [(search, start) for search in searches for start in _starts(problem, search)]
        if not starts:
            return
        if not rounds:
            starts += _plain_maxima(problem, list(dict(starts)))
        climb_from(problem, starts)


def climb_from(problem: FirthProblem, starts: list[tuple[Search, Array]]) -> None:
    """Give each search the peak above its start."""
    held, places = np.array([(search.held, start) for search, start in starts]).swapaxes(0, 1)
    places = pinned(places, held, np.array([search.value for search, _ in starts]))
    for (search, _), peak in zip(starts, climb(problem, places, held, _ROUGHLY), strict=True):
        search.add(peak)


def rows_to_try(problem: FirthProblem) -> int:
    """How many loose rows can be climbed from blindly. On a large table only the scan decides."""
    work = problem.blocks.count * (100 + problem.size**2)
    return min(int(_AFFORDABLE / work), _MOST_TRIED)


def _plain_maxima(problem: FirthProblem, searches: list[Search]) -> list[tuple[Search, Array]]:
    held, places = np.array([(s.held, s.peaks[0].place) for s in searches]).swapaxes(0, 1)
    maxima = climb(replace(problem, strength=0), places, held, _ROUGHLY)
    return [(search, peak.place) for search, peak in zip(searches, maxima, strict=True)]


def _starts(problem: FirthProblem, search: Search) -> list[Array]:
    fresh = [peak for peak in search.leading() if id(peak) not in search.explored]
    search.explored.update(map(id, fresh))
    return [start for peak in fresh for start in _starts_near(problem, peak, search)]


def _starts_near(problem: FirthProblem, peak: Peak, search: Search) -> Array:
    loose, offsets = _loose_rows(problem, peak, held := search.held)
    if search.settled:
        is_stirred = np.abs(loose @ (peak.place - search.settled.place)) > _STIRRED
        loose, offsets = loose[is_stirred], offsets[is_stirred]
    if not len(loose):
        return loose
    # Each direction raises one row's margin by one, at the least cost to the others.
    directions = eased(peak.root, held, loose)
    directions /= np.vecdot(directions, loose)[:, None]
    now, swaps = (loose @ peak.place + offsets)[:, None], _swaps(problem, peak.place, directions)
    lengths = np.sort(np.hstack([0 * now, _SCANNED - now, swaps]), axis=1)
    heights = _scan(problem, peak.place, directions, lengths)
    rises = np.diff(heights, prepend=-np.inf, append=-np.inf)
    is_start = (rises[:, :-1] > 0) & (rises[:, 1:] < 0)
    blind = np.hstack([_TRIED - now, swaps])[: rows_to_try(problem)]
    is_start[: len(blind)] |= (lengths[: len(blind), :, None] == blind[:, None]).any(axis=2)
    rows, columns = np.nonzero(is_start & (np.abs(lengths) > 1))
    return peak.place + lengths[rows, columns, None] * directions[rows]


def _loose_rows(problem: FirthProblem, peak: Peak, held: Array) -> tuple[Array, Array]:
    """Distinct and signed, with their offsets.

    First come those that reach the boundary cheaply, with a high bump.
    """

    def of_block(block: Block) -> list[Array]:
        found = []
        for rows in problem.rows_of(block):
            whitened = pinned(rows.Z @ peak.root, held @ peak.root, 0.0)
            variances = np.vecdot(whitened, whitened)
            scores = rows.scores(peak.place)
            variances /= np.maximum(1 - variances * rows.likelihood(scores)[1], 1e-12)
            costs, is_loose = scores**2 / variances - np.log(variances) / 4, variances > _LOOSE
            found.append(np.column_stack([costs, rows.signed, rows.signed_offset])[is_loose])
        return found

    found = np.unique(np.vstack(problem.blocks.total(of_block)), axis=0)
    found = found[: problem.size + _MOST_TRIED]
    return found[:, 1:-1], found[:, -1]


def _swaps(problem: FirthProblem, place: Array, directions: Array) -> Array:
    """How far along each direction the first few far rows come near the boundary, or else zero."""

    def nearest(*lengths: Array) -> Array:
        return np.sort(np.hstack(lengths), axis=1)[:, :_SWAPS]

    def of_block(block: Block) -> Array:
        lengths = np.full((len(directions), _SWAPS), np.inf)
        for rows in problem.rows_of(block):
            margins = rows.signed @ place + rows.signed_offset
            far = rows.signed[margins > _FAR]
            falls = -directions @ far.T
            falls[falls < 1e-9 * np.abs(directions) @ np.abs(far.T)] = 0  # rising, or only rounding
            lengths = nearest(lengths, (margins[margins > _FAR] - _NEAR) / falls)
        return lengths

    return np.nan_to_num(problem.blocks.total(of_block, nearest), posinf=0, neginf=0)


def _scan(problem: FirthProblem, place: Array, directions: Array, lengths: Array) -> Array:
    """Heights along each direction, with only the information in that direction in the penalty."""

    def of_block(block: Block) -> tuple[Array, Array]:
        likelihoods, totals = np.zeros((2, *lengths.shape))
        for rows in problem.rows_of(block):
            scores, moves = rows.scores(place), directions @ rows.Z.T
            for k, length in enumerate(lengths.T):
                likelihood, information = rows.likelihood(scores + length[:, None] * moves)
                likelihoods[:, k] += likelihood
                totals[:, k] += np.vecdot(information, moves**2)
        return likelihoods, totals

    likelihoods, totals = problem.blocks.total(of_block, add_each)
    return likelihoods + np.log(totals) / 2
