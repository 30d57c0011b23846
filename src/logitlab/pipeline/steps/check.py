"""Give every fit of one dataset its verdict."""

from pathlib import Path

from logitlab.pipeline.entries import follow_up
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.fit import Check
from logitlab.verify.verdict import worst_of


def run(fits: list[Path], cache: Path, checks: Path, dataset: str) -> None:
    follow_up("check", dataset, list(map(Entry.open, fits)), _check, Check, cache, checks)


def _check(fit: ListedFit) -> Check:
    # statsmodels and numba load only if there is work.
    from logitlab.pipeline.prepared import rows_for
    from logitlab.records.model import model_of
    from logitlab.verify.judge import judge, judge_local

    record = fit.open()
    rows = rows_for(fit.split, record.settings)
    model = model_of(record, rows.split)
    pieces = [
        vars(o)
        | {
            "trace": vars(o.trace),
            "separable": o.is_separable,
            "coefficients": [{"note": c.note} for c in cs],
        }
        for o, cs in zip(record.outcomes, record.coefficients, strict=True)
    ]
    if model.local:
        verdicts = [judge_local(rows.training, model, (rows.split.test or rows.split.train).X)]
    else:
        verdicts = judge(rows.training, model, pieces)
    return Check(worst_of(verdicts, model.classes), verdicts)
