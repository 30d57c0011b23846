"""When two cells of the tables agree."""

import math
from dataclasses import dataclass

from logitlab.catalogue.tables import FIT
from logitlab.config.schema import as_number
from logitlab.grouping import grouped

Cells = dict[str, str]  # a row of a CSV file

_MAGNIFIED = 20  # the most that a number moves, for each standard error that the estimates do
# A penalty leaves no errors in the table. They are taken as so many times the largest estimate.
_UNKNOWN_ERROR = 10


@dataclass(frozen=True)
class Tolerance:
    relative: float
    absolute: float

    def holds(self, a: str, b: str) -> bool:
        x, y = as_number(a), as_number(b)
        return a == b or math.isclose(x, y, rel_tol=self.relative, abs_tol=self.absolute)

    def at_least(self, relative: float = 0, absolute: float = 0) -> Tolerance:
        return Tolerance(max(self.relative, relative), max(self.absolute, absolute))

    def of_one_answer(self, apart: float, row: Cells, column: str) -> Tolerance:
        """For two fits that `same_answers` has found to be one, so many standard errors apart."""
        is_estimate = column == "estimate"
        if "_ratio" in column or (is_estimate and "reference_estimate" in row):
            return self.at_least(absolute=math.inf)  # `same_answers` has held these to their errors
        is_in_units = is_estimate or column in ("ci_low", "ci_high")
        unit = (is_in_units and _number(row, "std_error")) or 1
        return self.at_least(_MAGNIFIED * apart, _MAGNIFIED * apart * unit)


def fit_of(row: Cells) -> tuple[str, ...]:
    return tuple(row.get(column, "") for column in FIT)


def same_answers(
    verdicts: list[list[Cells]], coefficients: list[list[Cells]], tolerance: Tolerance
) -> dict[tuple[str, ...], float]:
    """The fits that both folders verified, and that differ only as far as their distances allow.

    Each comes with the sum of those distances. Equal ones show one route, which excuses nothing.
    """
    ours, theirs = (
        {fit_of(row): as_number(row["distance"]) for row in rows if row["verdict"] == "verified"}
        for rows in verdicts
    )
    terms = [grouped(rows, fit_of) for rows in coefficients]
    return {
        fit: ours[fit] + theirs[fit]
        for fit in ours.keys() & theirs.keys() & terms[0].keys() & terms[1].keys()
        if abs(ours[fit] - theirs[fit]) > 0
        and _are_near(terms[0][fit], terms[1][fit], ours[fit] + theirs[fit], tolerance)
    }


def _are_near(ours: list[Cells], theirs: list[Cells], apart: float, tolerance: Tolerance) -> bool:
    others = {(row["class"], row["term"]): row for row in theirs}
    largest = max(abs(_number(row, "estimate")) for row in (*ours, *theirs))

    def is_near(a: Cells) -> bool:
        b = others.get((a["class"], a["term"]), {"estimate": "0"})
        error = max(_number(x, "std_error") for x in (a, b)) or _UNKNOWN_ERROR * max(largest, 0.1)
        return tolerance.at_least(0, 2 * apart * error).holds(a["estimate"], b["estimate"])

    return all(map(is_near, ours))


def _number(row: Cells, column: str) -> float:
    return value if math.isfinite(value := as_number(row.get(column, ""))) else 0.0
