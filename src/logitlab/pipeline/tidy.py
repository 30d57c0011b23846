"""Clearing work/ and logs/ of what belongs to datasets and models that have left the config."""

import json
import shutil
from pathlib import Path

from logitlab.pipeline.manifest import Manifest
from logitlab.pipeline.wildcards import slug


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
    manifest.remove(log for log in sorted(root.glob("logs/**/*.log")) if _is_over(log, root, slugs))


def _keep_only(folder: Path, names: set[str]) -> None:
    for path in folder.glob("[!.]*"):
        if path.name not in names:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_over(log: Path, root: Path, slugs: dict[str, set[str]]) -> bool:
    """Whether a job wrote this log here, as its first line tells, and is no longer planned."""
    try:
        with log.open("rb") as file:
            job = json.loads(file.readline())
        step = job["step"]
        names = job.get("names") or [job[key] for key in ("dataset", "model") if key in job]
        names = list(map(slug, names))
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return False
    place = list(map(slug, log.parent.relative_to(root / "logs").parts))
    if place != names or log.name not in (f"{step}.log", f"{step}.{job.get('key')}.log"):
        return False
    if step == "download":  # it went well, and release 0.1.0 logged the whole address
        return True
    return bool(names) and not (names[0] in slugs and slugs[names[0]].issuperset(names[1:]))
