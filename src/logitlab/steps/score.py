"""Score every fit of one dataset, and write its predictions beside the labels."""

from pathlib import Path
from typing import Any

import numpy as np

from logitlab.files import read_json
from logitlab.models.saved import load
from logitlab.steps.fits import fits_of, follow_up
from logitlab.steps.job import Job
from logitlab.steps.splits import rows_for

MOST_PREDICTIONS = 2_000_000  # rows of a sweep; past this, `logitlab predict` gives those of a fit


def run(job: Job) -> None:
    follow_up(job, _score)
    (dataset,) = job.names
    folder = job.folders / f"predictions/{dataset}"
    folder.mkdir(parents=True, exist_ok=True)
    job.made.append(folder)
    for model in job.given["models"]:
        if not (fits := fits_of(job.folders, dataset, model)):
            continue
        account = read_json(Path(fits[0]["split"], "split.json"))["account"]
        rows = len(fits) * (account["rows_test"] or account["rows_train"])
        is_remote = Path(fits[0]["split"], "shards.json").exists()
        if is_remote or (len(fits) > 1 and rows > MOST_PREDICTIONS):
            print(f"{model}: {rows:,} predictions are not written; use `logitlab predict`")
        else:
            _write_predictions(folder / f"{model}.csv", fits)


def _score(fit: dict[str, Any]) -> dict[str, Any]:
    model = load(fit["saved"])
    rows = rows_for(Path(fit["split"]), model.settings.loss_name)
    return {name: rows.scores(model, name) for name in rows.parts}


def _write_predictions(path: Path, fits: list[dict[str, Any]]) -> None:
    import pyarrow as pa

    from logitlab.report.predictions import as_labels, predictions, write_csv

    def columns(fit: dict[str, Any]) -> dict[str, Any]:
        model = load(fit["saved"])
        rows = rows_for(Path(fit["split"]), model.settings.loss_name)
        name, part = list(rows.split.parts.items())[-1]
        y = np.concatenate(rows.parts[name].total(lambda block: [block.y]))
        same = {key: fit[key] for key in ("params", "seed", "fold")} | {"part": name}
        label = as_labels(rows.classes, y) if rows.classes else y
        repeated = {key: pa.repeat(value, len(part.y)) for key, value in same.items()}
        return repeated | {"row": part.rows, "label": label} | predictions(model, part.X)

    write_csv(path, map(columns, fits))
