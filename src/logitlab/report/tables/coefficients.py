"""Every fit's coefficients, in original units."""

from collections.abc import Iterator

from logitlab.catalogue.tables import FIT
from logitlab.inference.coefficient import Coefficient
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, identity, intervals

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
    columns = (
        *(*FIT, *_ESTIMATES, "odds_ratio", "note", "rate_ratio", "reference_estimate", "verdict"),
        *("mean_ratio", *intervals(*RATIOS), "errors", "reference_std_error"),
    )
    return Table(columns, _rows(studies), (*FIT, *READABLE, "verdict"))


def _rows(studies: list[Study]) -> Iterator[Row]:
    for fit in all_fits(studies):
        lead, ratio = identity(fit), fit.brief.traits.ratio
        for coefficient, theirs, their_error, verdict in fit.coefficients():
            row = coefficient_cells(coefficient, ratio)
            row.update(
                lead, reference_estimate=theirs, reference_std_error=their_error, verdict=verdict
            )
            yield row


def coefficient_cells(coefficient: Coefficient, ratio: str | None) -> Row:
    row = {
        "class": coefficient.label,
        "term": coefficient.term,
        "estimate": coefficient.estimate,
        "std_error": coefficient.std_error,
        "p_value": coefficient.p_value,
        "ci_low": coefficient.ci_low,
        "ci_high": coefficient.ci_high,
        "errors": coefficient.errors,
        "note": coefficient.note,
    }
    if ratio:
        row[ratio], row[f"{ratio}_low"], row[f"{ratio}_high"] = coefficient.ratios
    return row
