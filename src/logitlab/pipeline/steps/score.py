"""Score every fit of one dataset, and write its predictions beside the labels."""

from pathlib import Path
from typing import Any

import numpy as np

from logitlab.errors import InputError
from logitlab.files import read_json
from logitlab.models.model import Model
from logitlab.models.saved import model_from_json
from logitlab.pipeline.entries import Entry, Listed, follow_up
from logitlab.pipeline.prepared import rows_for
from logitlab.pipeline.workspace import Outline


def run(
    splits: Path, fits: list[Path], cache: Path, scores: Path, predictions: Path, dataset: str
) -> None:
    outline, entries = Outline.of(splits), list(map(Entry.open, fits))
    if not entries:
        raise InputError(
            f"The target '{outline.target}' makes this a {outline.task} task, and no model suits "
            "that. Add one that does, or set the dataset's 'target' or 'task'."
        )
    follow_up("score", dataset, entries, _score, cache, scores)
    predictions.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        if outline.has_predictions(len(entry.fits)):
            _write_predictions(predictions / f"{entry.model}.csv", entry.fits)
        else:
            print(f"{entry.model}: predictions are not written; use `logitlab predict`")


def _model(fit: Listed) -> Model:
    return model_from_json(read_json(Path(fit["record"]))["model"])


def _score(fit: Listed) -> dict[str, Any]:
    model = _model(fit)
    rows = rows_for(Path(fit["split"]), model.settings.loss_name)
    return {name: rows.scores(model, name) for name in rows.parts}


def _write_predictions(path: Path, fits: list[Listed]) -> None:
    import pyarrow as pa

    from logitlab.report.predictions import as_labels, predictions, write_csv

    def columns(fit: Listed) -> dict[str, Any]:
        model = _model(fit)
        rows = rows_for(Path(fit["split"]), model.settings.loss_name)
        name, part = list(rows.split.parts.items())[-1]
        y = np.concatenate(rows.parts[name].total(lambda block: [block.y]))
        same = {key: fit[key] for key in ("params", "seed", "fold")} | {"part": name}
        label = as_labels(rows.classes, y) if rows.classes else y
        repeated = {key: pa.repeat(value, len(part.y)) for key, value in same.items()}
        return repeated | {"row": part.rows, "label": label} | predictions(model, part.X)

    write_csv(path, map(columns, fits))
