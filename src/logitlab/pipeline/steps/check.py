"""Give every fit of one dataset its verdict."""

from pathlib import Path
from typing import Any

from logitlab.files import read_json
from logitlab.pipeline.entries import Entry, Listed, follow_up
from logitlab.verify.verdict import worst_of


def run(fits: list[Path], cache: Path, checks: Path, dataset: str) -> None:
    follow_up("check", dataset, list(map(Entry.open, fits)), _check, cache, checks)


def _check(fit: Listed) -> dict[str, Any]:
    # statsmodels and numba load only if there is work.
    from logitlab.models.saved import model_from_json
    from logitlab.pipeline.prepared import rows_for
    from logitlab.verify.judge import judge, judge_local

    record = read_json(Path(fit["record"]))
    model = model_from_json(record["model"])
    rows = rows_for(Path(fit["split"]), model.settings.loss_name)
    if model.local:
        verdicts = [judge_local(rows.training, model, (rows.split.test or rows.split.train).X)]
    else:
        verdicts = judge(rows.training, model, record["pieces"])
    by_piece = {
        "pieces": [v.verdict for v in verdicts],
        "estimates": [v.estimates for v in verdicts],
    }
    return vars(worst_of(verdicts, model.classes)) | by_piece
