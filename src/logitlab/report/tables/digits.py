"""One number of digits for a whole column."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeGuard

from logitlab.catalogue.metrics import METRICS
from logitlab.grouping import grouped
from logitlab.report.tables.table import Row

_MOST_DECIMALS, _MOST_DIGITS = 6, 12
_NOISE = 1e-12  # times the largest of a column
_LIKELIHOODS = ("log_likelihood", "aic", "bic")  # their differences count, however large they are
_OF_A_METRIC = ("mean", "sd", "min", "max", "std_error", "ci_low", "ci_high")


@dataclass(frozen=True)
class Digits:
    decimals: int
    is_scientific: bool = False
    least: float = 0  # what is positive but smaller is shown as a bound, and so is what is larger
    most: float = math.inf

    def text(self, value: float) -> str:
        if not math.isfinite(value):
            return "" if math.isnan(value) else "-∞" if value < 0 else "∞"
        if self.least and not self.least <= value <= self.most:
            return f"<{self.least:.{self.decimals}f}" if value < self.least else f">{self.most:.0f}"
        if self.is_scientific and not value:
            return "0"
        return f"{value:z.{self.decimals}{'e' if self.is_scientific else 'f'}}"


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def decimals_of(column: str) -> int | None:
    """A metric's baseline and interval are rounded as it is."""
    name = column.removeprefix("baseline_").removesuffix("_low").removesuffix("_high")
    listing = METRICS.get(column) or METRICS.get(name)
    return listing.decimals if listing else None


def digits_of(
    column: str, rows: Sequence[Row], significant: int = 4, decimals: int | None = None
) -> Digits:
    """Enough for so many digits of the largest value and two of the smallest, or `decimals`."""
    head = _head(column, rows)
    if head == "p_value" or head.endswith("_ratio"):  # never zero, and of any size
        places = 3 if decimals is None else decimals
        return Digits(places, least=10.0**-places, most=1e4)
    sizes = _sizes(rows, head)
    largest = max(_sizes(rows, column) + sizes, default=0)
    if decimals is None and (decimals := decimals_of(head)) is None:
        if head in _LIKELIHOODS:
            decimals = 1
        elif head in _OF_A_METRIC and all(row.get("metric") in METRICS for row in rows):
            decimals = _of_metrics(rows, head)
        elif all(float(x).is_integer() for x in _finite(rows, column)):
            decimals = 0
        elif sizes:
            smallest = min(size for size in sizes if size >= _NOISE * max(sizes))
            decimals = max(_places(max(sizes), significant), _places(smallest, 2))
            if decimals > _MOST_DECIMALS:
                decimals = _MOST_DECIMALS if _places(smallest, 1) <= _MOST_DECIMALS else None
    if decimals is None or (largest >= 1e4 and math.log10(largest) + decimals > _MOST_DIGITS):
        return Digits(1 + (head not in ("distance", "gap", "gradient_norm")), is_scientific=True)
    return Digits(decimals)


def _head(column: str, rows: Sequence[Row]) -> str:
    """The column whose digits this one follows, as an interval does its estimate's."""
    heads = ["estimate", "mean"] if column in _OF_A_METRIC else []
    heads.append(column.removeprefix("baseline_").removesuffix("_low").removesuffix("_high"))
    return next((head for head in heads if _finite(rows, head)), column)


def _sizes(rows: Sequence[Row], column: str) -> list[float]:
    """The largest for each term, so that an estimate near zero by chance asks for no digits."""
    by_term = grouped(enumerate(rows), lambda x: (x[1].get("dataset"), x[1].get("term", x[0])))
    found = (_finite([row for _, row in same], column) for same in by_term.values())
    return [size for values in found if (size := max(map(abs, values), default=0))]


def _of_metrics(rows: Sequence[Row], column: str) -> int:
    needs = [
        METRICS[metric].decimals or _places(max(_sizes(same, column), default=1), 3)
        for (_, metric), same in grouped(rows, lambda x: (x.get("dataset"), x["metric"])).items()
    ]
    return min(max(needs), _MOST_DECIMALS)


def _finite(rows: Iterable[Row], column: str) -> list[float]:
    return [x for row in rows if is_number(x := row.get(column)) and math.isfinite(x)]


def _places(size: float, significant: int) -> int:
    return max(significant - 1 - math.floor(math.log10(size)), 0)
