"""Scores and costs over seeds and folds: their spread, and paired differences between models."""

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import chain, product

from logitlab.catalogue.metrics import TARGETS, metrics_for
from logitlab.config.look import COSTS
from logitlab.report.store.costs import costs_along, costs_to
from logitlab.report.store.differences import Difference, differences_of, repeated
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, verdict_counts
from logitlab.report.tables.table import Row, Table

_SETTING = ("dataset", "model", "params")


def summary(studies: list[Study]) -> Table:
    scores = (
        row
        for target, study in product(TARGETS, studies)
        for variant in chain.from_iterable(repeated(study, target))
        for row in _score_rows(variant)
    )
    costs = (row for study in studies for x in study.variants for row in _cost_rows(x, study.gaps))
    columns = "part", "metric", "gap", "splits", "mean", "sd", "median", "min", "max", "verdicts"
    return Table((*_SETTING, *columns), chain(scores, costs), scale_of=_scale_of)


def _scale_of(row: Row) -> tuple[bool, bool]:
    """Scores, counts and seconds."""
    return row["metric"].startswith(COSTS), row["metric"].startswith("seconds")


def _score_rows(variant: Variant) -> Iterator[Row]:
    lead = _identity(variant) | {"verdicts": verdict_counts(variant.fits)}
    for metric in metrics_for(variant.target):
        if values := variant.values(metric):
            yield lead | {"metric": metric} | _spread(values)


def _cost_rows(variant: Variant, gaps: Sequence[float]) -> Iterator[Row]:
    """Seconds differ from run to run, so they are there only if a gap is asked for."""
    if not (variant.first.brief.trace.iteration and (gaps or variant.fits[1:])):
        return
    lead = _identity(variant) | {"verdicts": verdict_counts(variant.fits), "part": "train"}
    for cost in (cost for cost in COSTS if gaps or cost != "seconds"):
        yield lead | {"metric": cost} | _spread([costs_along(x, cost)[-1] for x in variant.fits])
    for gap in gaps if variant.first.brief.traits.solver else ():
        spent = [costs_to(fit, gap) for fit in variant.fits]
        for name in spent[0]:
            yield lead | {"metric": name, "gap": f"{gap:g}"} | _spread([x[name] for x in spent])


def _spread(values: list[float]) -> Row:
    """NaN is a run that never arrived. It counts as endless: a mean without it would flatter."""
    known = [value for value in values if not math.isnan(value)]
    median = statistics.median([*known, *[math.inf] * (len(values) - len(known))])
    row = {"splits": len(known), "median": median if median < math.inf else None}
    row["min"] = min(known, default=None)
    if len(known) < len(values):
        return row
    sd = statistics.stdev(values) if len(values) > 1 else None
    return row | {"mean": statistics.fmean(values), "sd": sd, "max": max(values)}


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
