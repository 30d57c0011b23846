"""Clearing work/ and logs/ of what belongs to datasets and models that have left the config."""

import shutil
from pathlib import Path

from logitlab.experiment.manifest import Manifest
from logitlab.experiment.wildcards import slug


def tidy(manifest: Manifest, fitted: dict[str, list[str]]) -> None:
    """`fitted` has the models of each dataset."""
    root, work = manifest.root, manifest.root / "work"
    slugs = {slug(dataset): set(map(slug, models)) for dataset, models in fitted.items()}
    _keep_only(work / "cache", {"fit", "score", "check"})
    for folder in (work / "datasets", *work.glob("cache/*/")):
        _keep_only(folder, set(slugs))
    for dataset, models in slugs.items():
        _keep_only(work / "datasets" / dataset / "fits", models)
        _keep_only(work / "cache/fit" / dataset, models)
    logs = [path for path in root.glob("logs/**/*.log") if _is_our_log(path)]
    manifest.remove(log for log in logs if not _is_current(log.relative_to(root / "logs"), slugs))


def _keep_only(folder: Path, names: set[str]) -> None:
    for path in folder.glob("[!.]*"):
        if path.name not in names:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_our_log(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(200).startswith(f'{{"step": "{_step_of(path)}"'.encode())


def _step_of(log: Path) -> str:
    return log.name.partition(".")[0]


def _is_current(log: Path, slugs: dict[str, set[str]]) -> bool:
    if _step_of(log) == "download":  # it went well, and release 0.1.0 logged the whole address
        return False
    dataset, *model = map(slug, log.parent.parts or [""])
    return not dataset or (dataset in slugs and slugs[dataset].issuperset(model))
