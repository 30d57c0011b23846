"""Give every fit of one dataset its verdict."""

from pathlib import Path

from logitlab.pipeline.follow_up import follow_up
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.model import model_of
from logitlab.verify.verdict import Check


def run(fits: list[Path], cache: Path, checks: Path, dataset: str) -> None:
    follow_up("check", dataset, list(map(Entry.open, fits)), _check, Check, cache, checks)


def _check(fit: ListedFit) -> Check:
    # statsmodels and numba load only if there is work.
    from logitlab.models.checking import check
    from logitlab.pipeline.prepared import prepared

    record = fit.open()
    rows = prepared(fit.split, record.settings)
    asked = rows.split.test or rows.split.train
    model = model_of(record, rows.split)
    return check(model, rows.training, record.outcomes, asked.X, record.companions)
