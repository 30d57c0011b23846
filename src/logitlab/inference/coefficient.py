"""One row of a coefficient table."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

NUMBERS = ("estimate", "std_error", "p_value", "ci_low", "ci_high")
REFERENCE = "reference level"
ALIASED = "aliased: constant, or a combination of earlier terms"
UNSUPPORTED = "no standard error: it rests on one or two rows or clusters"
NOT_CONVERGED = "no standard errors: the fit has not converged"
ENDLESS_RATIO = "the ratio for one unit is out of range: give that column a smaller unit"
_LARGEST_LOG = 700.0


@dataclass(frozen=True, slots=True)
class Coefficient:
    """NaN stands where a number would not be valid, and `note` says why."""

    label: str  # of its class, where each class has a vector
    term: str
    note: str = ""
    place: tuple[int, int] | None = None  # its vector and column in the problem, if it is estimated
    estimate: float = math.nan
    std_error: float = math.nan
    p_value: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    scale: float = math.nan  # the term's standard deviation in the training rows; NaN: intercept
    errors: str = ""  # their kind: classical, robust or clustered
    role: Literal["term", "cut", "ancillary"] = "term"  # an ancillary, such as α, has no place

    @property
    def sign(self) -> int:
        """Its estimate is this times the coefficient at its place: a cut is minus an intercept."""
        return -1 if self.role == "cut" else 1

    @property
    def is_reference(self) -> bool:
        return self.note == REFERENCE

    @property
    def is_aliased(self) -> bool:
        return self.note == ALIASED

    @property
    def ratios(self) -> tuple[float, float, float]:
        """exp of the estimate and of its interval's ends. Only a term has them."""
        if self.role != "term":
            return math.nan, math.nan, math.nan
        logs = self.estimate, self.ci_low, self.ci_high
        ratio, low, high = (math.exp(x) if abs(x) < _LARGEST_LOG else math.nan for x in logs)
        return ratio, low, high

    @property
    def has_endless_ratio(self) -> bool:
        """Whether exp overflows, at the estimate or at an end of its interval."""
        logs = self.estimate, self.ci_low, self.ci_high
        return self.role == "term" and any(_LARGEST_LOG <= abs(x) < math.inf for x in logs)

    def cells(self, ratio: str | None) -> dict[str, Any]:
        """By column. `ratio` is what exp(coefficient) is called, if it means something."""
        numbers = {name: getattr(self, name) for name in NUMBERS}
        if ratio:
            numbers |= zip((ratio, f"{ratio}_low", f"{ratio}_high"), self.ratios, strict=True)
        note = self.note or ENDLESS_RATIO * bool(ratio and self.has_endless_ratio)
        words = {"errors": self.errors, "note": note}
        return {"class": self.label, "term": self.term} | numbers | words

    def short_of_optimum(self) -> Coefficient:
        """Standard errors belong to the optimum, so a fit that is not there has none."""
        if math.isnan(self.std_error):
            return self
        note, nan = NOT_CONVERGED, math.nan
        return replace(
            self, note=note, std_error=nan, p_value=nan, ci_low=nan, ci_high=nan, errors=""
        )
