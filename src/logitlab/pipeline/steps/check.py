"""Give every fit of one dataset its verdict."""

from pathlib import Path

from logitlab.pipeline.follow_up import follow_up
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.model import model_of
from logitlab.verify.verdict import Check
lazy from logitlab.models.checking import check, foresee
lazy from logitlab.pipeline.prepared import prepared


def run(fits: list[Path], cache: Path, checks: Path, dataset: str) -> None:
    follow_up("check", dataset, list(map(Entry.open, fits)), _check, Check, cache, checks)


def _check(fits: list[ListedFit]) -> list[Check]:
    records = [fit.open() for fit in fits]
    rows = prepared(fits[0].split, records[0].settings)
    asked, training = rows.split.test or rows.split.train, rows.training
    models = [model_of(record, rows.split) for record in records]
    foresee(models, training, records[0].outcomes)
    return [
        check(model, training, record.outcomes, asked.X, record.companions)
        for model, record in zip(models, records, strict=True)
    ]
