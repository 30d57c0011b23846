"""Every fit's coefficients, in original units."""

from collections.abc import Callable, Iterator

from logitlab.catalogue.tables import FIT
from logitlab.records.fit import CheckedCoefficient
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, identity, intervals, source

RATIOS = ("odds_ratio", "rate_ratio", "mean_ratio")  # what `Traits.ratio` may name
_ESTIMATES = ("class", "term", "estimate", "std_error", "p_value", "ci_low", "ci_high")
# For people, each ratio stands beside its interval.
READABLE = (
    *_ESTIMATES,
    *(c for ratio in RATIOS for c in (ratio, *intervals(ratio))),
    "errors",
    "note",
)


def coefficients(studies: list[Study]) -> Table:
    return _table(_rows(studies, Result.coefficients))


def crude(studies: list[Study]) -> Table:
    return _table(_rows(studies, Result.crude))


def _table(rows: Iterator[Row]) -> Table:
    columns = (
        *(*FIT, *_ESTIMATES, "odds_ratio", "note", "rate_ratio", "reference_estimate", "verdict"),
        *("mean_ratio", *intervals(*RATIOS), "errors", "reference_std_error", "rows", "n"),
    )
    return Table(columns, rows, (*FIT, *READABLE, "rows", "n", "verdict"))


def _rows(
    studies: list[Study], read: Callable[[Result], list[CheckedCoefficient]]
) -> Iterator[Row]:
    for fit in all_fits(studies):
        lead, ratio = identity(fit) | source(fit), fit.brief.traits.ratio
        for coefficient, theirs, their_error, verdict in read(fit):
            row = coefficient.cells(ratio)
            row.update(
                lead, reference_estimate=theirs, reference_std_error=their_error, verdict=verdict
            )
            yield row
