"""Metrics over seeds and folds: mean and spread, and paired differences between models."""

import statistics
from collections.abc import Iterator
from itertools import chain, product

from logitlab.catalogue.metrics import TARGETS, metrics_for
from logitlab.report.store.differences import Difference, differences_of, repeated
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, verdict_counts
from logitlab.report.tables.table import Row, Table

_SETTING = ("dataset", "model", "params")


def summary(studies: list[Study]) -> Table:
    rows = (
        row
        for target, study in product(TARGETS, studies)
        for variant in chain.from_iterable(repeated(study, target))
        for row in _summary_rows(variant)
    )
    columns = "part", "metric", "splits", "mean", "sd", "min", "max", "verdicts"
    return Table((*_SETTING, *columns), rows)


def _summary_rows(variant: Variant) -> Iterator[Row]:
    lead = _identity(variant) | {"verdicts": verdict_counts(variant.fits)}
    for metric in metrics_for(variant.target):
        if values := variant.values(metric):
            yield lead | {
                "metric": metric,
                "splits": len(values),
                "mean": statistics.fmean(values),
                "sd": statistics.stdev(values) if len(values) > 1 else None,
                "min": min(values),
                "max": max(values),
            }


def differences(studies: list[Study]) -> Table:
    rows = (
        difference_row(difference)
        for target, study in product(TARGETS, studies)
        for difference in differences_of(study, target, metrics_for(target))
    )
    columns = (
        *(*_SETTING, "against", "against_params", "part", "metric", "splits"),
        *("mean", "sd", "ci_low", "ci_high", "wins", "losses", "verdicts"),
    )
    return Table(columns, rows)


def difference_row(difference: Difference) -> Row:
    variant, rival = difference.variant, difference.rival
    return (
        _identity(variant)
        | vars(difference)
        | {"against": rival.model, "against_params": rival.params}
        | {"verdicts": verdict_counts([*variant.fits, *rival.fits])}
    )


def _identity(variant: Variant) -> Row:
    names = {"dataset": variant.first.dataset, "model": variant.model, "params": variant.params}
    return names | {"part": variant.part}
