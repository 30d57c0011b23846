"""Fit one model entry's grid on every split of one dataset."""

from pathlib import Path
from typing import Any

from logitlab.config.settings import Settings
from logitlab.config.sweep import model_entry, task_of
from logitlab.errors import InputError
from logitlab.files import digest, read_json
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.entries import Entry
from logitlab.pipeline.fingerprints import code_of
from logitlab.pipeline.model_files import model_file
from logitlab.pipeline.wildcards import slug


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
    has_seeds = any(about["seed"] != first["seed"] for about in abouts.values())
    for folder, about in abouts.items():
        choice, seed, fold = choices.get(folder), about["seed"], about["fold"]
        for point in [choice.best.point] if choice else points:
            key = digest([code_of("fit"), about["train"], seed, point.settings.model_dump()])
            tasks[key] = _fit_record, folder, point.settings, seed
            params = f"{about['params']} {point.params}".strip()
            setting = about["params"] if choice else params
            listed.append(
                {"params": params, "seed": seed, "fold": fold, "setting": setting, "key": key}
                | {"split": folder.as_posix(), "hashes": [about["train"], about["test"]]}
                | {"record": (fits / f"{key}.json").as_posix()}
                | {"file": model_file(setting, seed if has_seeds else None, fold)}
                | {"findings": list(map(vars, choice.findings() if choice else []))}
            )
    records = Cache(cache, label)
    records.fill(tasks)
    fits.mkdir(parents=True, exist_ok=True)
    for key in tasks:
        (fits / f"{key}.json").write_bytes(records.text(key))
    selection = [row for folder, choice in choices.items() for row in choice.rows(abouts[folder])]
    Entry(dataset, model, listed, selection).save(fits)


def _fit_record(folder: Path, settings: Settings, seed: int) -> dict[str, Any]:
    from logitlab.pipeline.recording import fit_record  # numba loads only if there is work

    return fit_record(folder, settings, seed)


def _require_labels(settings: Settings, split: dict[str, Any]) -> None:
    if split["task"] == "regression" != task_of(settings) and settings.kind != "glm":
        raise InputError(
            f"'{settings.kind}' needs labels, but the target '{split['target']}' was read as "
            "amounts. Use 'kind: linear', or give the dataset a 'task' of binary or multiclass."
        )
