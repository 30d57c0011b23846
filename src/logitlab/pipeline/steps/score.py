"""Score every fit of one dataset, and write its predictions beside the labels."""

from pathlib import Path
from typing import Any

import numpy as np
lazy import pyarrow as pa

from logitlab.data.about import About, first_split
from logitlab.errors import InputError
from logitlab.models.model import Model
from logitlab.pipeline.follow_up import follow_up
from logitlab.pipeline.prepared import Prepared, prepared
from logitlab.pipeline.workspace import Outline
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.model import model_of
from logitlab.scoring.evaluate import evaluate, scores_together
from logitlab.scoring.scores import ScoresByPart
lazy from logitlab.report.predictions import as_labels, predictions, write_csv


def run(
    splits: Path, fits: list[Path], cache: Path, scores: Path, predictions: Path, dataset: str
) -> None:
    outline, entries = Outline.of(splits), list(map(Entry.open, fits))
    if not entries:
        task = About.of(first_split(splits)).task
        raise InputError(
            f"The target '{outline.target}' makes this a {task} task, and no model suits "
            "that. Add one that does, or set the dataset's 'target' or 'task'."
        )
    follow_up("score", dataset, entries, _score, ScoresByPart, cache, scores)
    predictions.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        if outline.has_predictions(len(entry.fits)):
            compared = [fit for fit in entry.fits if not fit.is_final]
            _write_predictions(predictions / f"{entry.model}.csv", compared)
        else:
            print(f"{entry.model}: predictions are not written; use `logitlab predict`")


def _opened(fit: ListedFit) -> tuple[Model, Prepared]:
    record = fit.open()
    rows = prepared(fit.split, record.settings)
    return model_of(record, rows.split), rows


def _score(fits: list[ListedFit]) -> list[ScoresByPart]:
    models, (rows, *_) = zip(*map(_opened, fits), strict=True)
    kind_of_rows = rows.split.weight_type == "sampling", bool(rows.split.cluster)
    found: list[ScoresByPart] = [{} for _ in fits]
    for name, blocks in rows.parts.items():
        is_main, known = name == [*rows.parts][-1], scores_together(models, blocks)
        for own, model, scores in zip(found, models, known, strict=True):
            own[name] = evaluate(
                model, rows.classes, blocks, rows.baseline, is_main, *kind_of_rows, scores
            )
    return found


def _write_predictions(path: Path, fits: list[ListedFit]) -> None:
    def columns(fit: ListedFit) -> dict[str, Any]:
        model, rows = _opened(fit)
        name, part = list(rows.split.parts.items())[-1]
        y = np.concatenate(rows.parts[name].total(lambda block: [block.y]))
        same = {"params": fit.params, "seed": fit.seed, "fold": fit.fold, "part": name}
        label = as_labels(rows.classes, y) if rows.classes else y
        repeated = {key: pa.repeat(value, len(part.y)) for key, value in same.items()}
        return (
            repeated | {"row": part.rows, "label": label} | predictions(model, part.X, part.offset)
        )

    write_csv(path, map(columns, fits))
