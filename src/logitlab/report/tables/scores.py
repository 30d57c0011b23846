"""The scores of each fit on each part of its split."""

from collections.abc import Iterator

from logitlab.catalogue.metrics import METRICS, Target, headline_metric, metrics_for, metrics_in
from logitlab.catalogue.tables import FIT
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, identity, intervals
from logitlab.scoring.scores import Scores


def precision(studies: list[Study]) -> Table:
    return _metrics(studies, "labels", (*FIT, "part", "n", "positive"))


def regression(studies: list[Study]) -> Table:
    return _metrics(studies, "amounts", (*FIT, "part", "n"))


def _metrics(studies: list[Study], target: Target, lead: tuple[str, ...]) -> Table:
    def columns(values: list[str], detailed: list[str]) -> list[str]:
        baselines = [f"baseline_{name}" for name in detailed if METRICS[name].load().baseline]
        ends = intervals(*(name for name in detailed if METRICS[name].load().interval))
        return [*lead, *values, "verdict", *baselines, *ends]

    names = metrics_for(target)
    return Table(
        columns(names, names),
        (row | _cells(scores) for row, scores in _parts(studies) if scores.target == target),
        columns(metrics_in("rounded", target), [headline_metric(target)]),
    )


def _cells(scores: Scores) -> Row:
    row: Row = {"n": scores.n, "positive": scores.positive}
    for name, score in scores.metrics.items():
        row |= {name: score.value, f"baseline_{name}": score.baseline}
        row |= {f"{name}_low": score.low, f"{name}_high": score.high}
    return row


def per_class(studies: list[Study]) -> Table:
    rows = (
        row for fit in all_fits(studies) for part in fit.scores for row in class_rows(fit, part)
    )
    return Table((*FIT, "part", "class", "support", "precision", "recall", "f1", "verdict"), rows)


def class_rows(fit: Result, part: str) -> Iterator[Row]:
    lead = _lead(fit, part)
    for one in fit.scores[part].per_class:
        rates = {"precision": one.precision, "recall": one.recall, "f1": one.f1}
        yield lead | {"class": one.label, "support": one.support} | rates


def confusion(studies: list[Study]) -> Table:
    rows = (
        lead | {"actual": cell.actual, "predicted": cell.predicted, "count": cell.count}
        for lead, scores in _parts(studies)
        for cell in scores.confusion
    )
    return Table((*FIT, "part", "actual", "predicted", "count"), rows)


def curves(studies: list[Study]) -> Table:
    columns = "false_positive_rate", "recall", "precision", "threshold"
    rows = (
        lead | dict(zip(columns, point, strict=True))
        for lead, scores in _parts(studies)
        for point in zip(*(getattr(scores.curve, column) for column in columns), strict=True)
    )
    return Table((*FIT, "part", *columns), rows)


def calibration(studies: list[Study]) -> Table:
    rows = (
        lead
        | {"n": band.n, "predicted": band.predicted, "observed": band.observed}
        | {"observed_low": band.low, "observed_high": band.high}
        for lead, scores in _parts(studies)
        for band in scores.calibration
    )
    return Table((*FIT, "part", "n", "predicted", "observed", *intervals("observed")), rows)


def _parts(studies: list[Study]) -> Iterator[tuple[Row, Scores]]:
    for fit in all_fits(studies):
        yield from ((_lead(fit, part), scores) for part, scores in fit.scores.items())


def _lead(fit: Result, part: str) -> Row:
    return identity(fit) | {"part": part, "verdict": fit.verdict}
