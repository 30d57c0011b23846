"""Fit one model entry's grid on every split of one dataset."""

from pathlib import Path
from typing import Any

from logitlab.config.settings import Settings
from logitlab.config.sweep import model_entry, task_of
from logitlab.errors import InputError
from logitlab.files import digest, read_json
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.fingerprints import code_of
from logitlab.pipeline.wildcards import slug
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.fit import FitRecord


def run(
    splits: Path, cache: Path, fits: Path, dataset: str, model: str, keys: dict[str, Any]
) -> None:
    entry = model_entry(model, keys)
    folders = sorted(splits.glob("[0-9]*"), key=lambda folder: int(folder.name))
    abouts = {folder: read_json(folder / "split.json") for folder in folders}
    first = abouts[folders[0]]
    if not (points := entry.points_for(dataset, first["task"])):
        raise InputError(f"This model is not fitted on this {first['task']} task, so has no files.")
    for point in points:
        _require_labels(point.settings, first)

    cache, label = cache / slug(dataset) / slug(model), f"fit {dataset} {model}"
    choices = {}
    if metric := entry.scope.select:
        from logitlab.pipeline.choosing import select

        choices = select(abouts, points, metric, Cache(cache / "select", label))

    listed, tasks = [], {}
    for folder, about in abouts.items():
        choice, seed, fold = choices.get(folder), about["seed"], about["fold"]
        for point in [choice.best.point] if choice else points:
            key = digest([code_of("fit"), about["train"], seed, point.settings.model_dump()])
            tasks[key] = _fit_record, folder, point.settings, seed
            params = f"{about['params']} {point.params}".strip()
            setting = about["params"] if choice else params
            listed.append(
                ListedFit(
                    params,
                    about["swept"] | point.swept,
                    setting,
                    seed,
                    fold,
                    folder,
                    fits / key,
                    digest([key, about["test"]]),
                    choice.selection() if choice else None,
                )
            )
    records = Cache(cache, label)
    records.fill(tasks)
    fits.mkdir(parents=True, exist_ok=True)
    for key in tasks:
        (fits / key).write_bytes(records.text(key))
    Entry(dataset, model, listed).save(fits)


def _fit_record(folder: Path, settings: Settings, seed: int) -> FitRecord:
    from logitlab.pipeline.recording import fit_record  # numba loads only if there is work

    return fit_record(folder, settings, seed)


def _require_labels(settings: Settings, split: dict[str, Any]) -> None:
    if split["task"] == "regression" != task_of(settings) and settings.kind != "glm":
        raise InputError(
            f"'{settings.kind}' needs labels, but the target '{split['target']}' was read as "
            "amounts. Use 'kind: linear', or give the dataset a 'task' of binary or multiclass."
        )
