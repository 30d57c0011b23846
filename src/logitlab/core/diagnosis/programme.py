"""The linear programme that decides separation. Each row a of `margins` asks for a·v ≥ 0."""

import numpy as np
lazy from scipy.optimize import linprog

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.progress import report

TIE = 1e-9  # margins below this, relative to the row's size, are rounding
_FEASIBLE = 1e-10


def distinct(margins: Matrix) -> Array:
    """The longest row for each way that they point, known by two random sums; but no ties."""
    norms = np.sqrt((margins * margins).sum(axis=1))
    rows = np.argsort(-norms, kind="stable")[: np.count_nonzero(norms > TIE)]
    sums = margins @ np.random.default_rng(0).standard_normal((margins.shape[1], 2))
    marks = (sums[rows] / norms[rows, None]).round(12) @ [1, 1j]
    return dense(margins[rows[np.unique(marks, return_index=True)[1]]])


def gainable(margins: Array, guess: Array) -> Array:
    """The rows a of `margins` for which some v has a·v > 0, with no row negative."""
    margins = margins / np.linalg.norm(margins, axis=1, keepdims=True)
    if (margins @ guess > TIE * np.linalg.norm(guess)).all():
        return np.ones(len(margins), bool)
    gained = np.zeros(len(margins), bool)
    while not gained.all():
        # Rows once gained on bind no more: a large multiple of that v can always be added.
        best = _most_gaining(margins[~gained], guess)
        if best is None or not (found := ~gained & (margins @ best > 10 * TIE)).any():
            break
        gained |= found
    return gained


def _most_gaining(margins: Array, guess: Array) -> Array | None:
    """The v within ±1 with the greatest Σ a·v and no a·v negative.

    Few rows bind, so the programme starts with the likeliest, and takes in those that it breaks.
    """
    exact = {"primal_feasibility_tolerance": _FEASIBLE, "dual_feasibility_tolerance": _FEASIBLE}
    exact |= {"presolve": False}  # it gives up on some tables, and shortens none
    gains, at_once = margins.sum(axis=0), 200 + 2 * len(guess)
    held, left, wanted = np.zeros(len(margins), bool), margins @ guess, at_once
    while wanted:
        held[np.argsort(np.where(held, np.inf, left), kind="stable")[:wanted]] = True
        report("testing for separation, on {:,} rows", count := int(held.sum()))
        best = linprog(-gains, -margins[held], np.zeros(count), bounds=(-1, 1), options=exact).x
        if best is None:  # rounding has upset the simplex: other rows lead it another way
            wanted = min(count, len(held) - count)
        else:
            left = margins @ best
            wanted = min(at_once, int(np.count_nonzero(left[~held] < -_FEASIBLE)))
    return best
