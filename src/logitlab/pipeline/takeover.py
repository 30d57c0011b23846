"""Release 0.1.0 kept no manifest. Which files it wrote follows from its provenance and tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logitlab.files import read_json
from logitlab.pipeline.manifest import Manifest
lazy from logitlab.pipeline.model_files import model_file
lazy from logitlab.report.tables.formats import read_table

_STAMP = ".snakemake_timestamp"
_STEPS_OF_ONE_DATASET = ("split", "fit", "score", "figures")
_AT_ONCE = 0.5  # seconds

# The names that 0.1.0 knew. A file with a later one is the user's.
_ROUNDED_TABLES = (
    *("precision", "per_class", "regression", "coefficients", "verification", "convergence"),
    *("data", "diagnostics", "summary", "differences", "selection", "confusion"),
)
FIRST_TABLES = (*_ROUNDED_TABLES, "curves", "calibration", "timing")
_FIGURES = (
    *("scores", "errors", "boundaries", "fitted_curves", "confusion", "roc", "precision_recall"),
    *("calibration", "forest", "agreement", "sweep", "heat_map", "l2_path", "convergence"),
    *("convergence_time", "learning_rates", "mistakes", "perceptron_steps", "descent_paths"),
    "newton_steps",
)


class _Receipt(NamedTuple):
    path: Path
    step: str
    size: int


def unlisted_files(manifest: Manifest) -> list[Path]:
    """The files of a run of 0.1.0, if that is what the folder holds."""
    if manifest.folder.exists() or not manifest.root.exists():
        return []
    root, paths = manifest.root, list[Path]()
    for find in (_by_config, _by_fits, _in_work):
        with suppress(OSError, ValueError, KeyError):  # a failed run leaves only some of these
            paths.extend(find(root))
    receipts = dict[Path, _Receipt]()
    with suppress(OSError, ValueError, KeyError):
        receipts.update(_receipts(root))
    # A failed run's own files are only in its receipts. Those of other steps may list the user's.
    paths += [x for x, receipt in receipts.items() if receipt.step in _STEPS_OF_ONE_DATASET]
    files, has_times = filter(Path.is_file, dict.fromkeys(paths)), _has_times_of_a_run(root)
    return [path for path in files if _is_as_written(path, root, receipts, has_times)]


def _is_as_written(path: Path, root: Path, receipts: dict[Path, _Receipt], has_times: bool) -> bool:
    """By its size, and by being no newer than the end of its job. If neither tells, it stays."""
    if receipt := receipts.get(path):
        is_later = has_times and _is_later(path, receipt.path)
        return path.stat().st_size == receipt.size and not is_later
    place = path.relative_to(root).parts[0]
    if place not in ("figures", "predictions", "models", "splits") or path.name == _STAMP:
        return True
    if place != "splits" and any(other.parent == path.parent for other in receipts):
        return False
    end = path.with_name(_STAMP) if place == "figures" else root / "tables/verification.csv"
    return has_times and end.exists() and not _is_later(path, end)


def _has_times_of_a_run(root: Path) -> bool:
    """A run writes these seconds apart. A copy writes all at once, in any order."""
    first, second = root / "provenance.json", root / "tables/verification.csv"
    return (
        first.exists()
        and second.exists()
        and (_is_later(first, second) or _is_later(second, first))
    )


def _is_later(path: Path, other: Path) -> bool:
    return path.stat().st_mtime > other.stat().st_mtime + _AT_ONCE


def _by_config(root: Path) -> Iterator[Path]:
    config = read_json(root / "provenance.json")["config"]
    yield from (root / "provenance.json", root / "config.yaml", root / "logs/fit_cache.log")
    for dataset in config["datasets"]:
        yield from _of_dataset(root, dataset, config["figures"]["formats"])


def _of_dataset(root: Path, dataset: str, formats: list[str]) -> Iterator[Path]:
    yield from (root / f"splits/{dataset}.csv", root / f"predictions/{dataset}/{_STAMP}")
    yield root / f"figures/{dataset}/{_STAMP}"
    yield from (root / f"figures/{dataset}/{name}.{form}" for name in _FIGURES for form in formats)


def _by_fits(root: Path) -> Iterator[Path]:
    fits = defaultdict(list)
    for row in read_table(root / "tables/verification.csv"):
        fits[row["dataset"], row["model"]].append(row)
    selected = {(r["dataset"], r["model"]) for r in read_table(root / "tables/selection.csv")}
    yield from (root / "report.html", root / "summary.txt")
    yield from (root / f"tables/{name}.csv" for name in FIRST_TABLES)
    yield from (root / f"tables/{name}.{end}" for name in _ROUNDED_TABLES for end in ("md", "tex"))
    for (dataset, model), rows in fits.items():
        yield from _of_dataset(root, dataset, [])
        yield root / f"predictions/{dataset}/{model}.csv"
        has_seeds = len({row["seed"] for row in rows}) > 1
        for row in rows:
            setting = row["params"]
            if (dataset, model) in selected:  # the chosen values are no part of the name
                setting = " ".join(re.findall(r"\b(?:polynomial|test)=\S+", setting))
            seed, fold = int(row["seed"]), int(row["fold"]) if row["fold"] else None
            name = model_file(setting, seed if has_seeds else None, fold)
            yield root / f"models/{dataset}/{model}/{name}"


def _in_work(root: Path) -> Iterator[Path]:
    yield from (root / "work/receipts").rglob("*.json")
    for name in ("score.json", "check.json", "downloads.json"):
        yield from root.glob(f"work/datasets/*/{name}")


def _receipts(root: Path) -> Iterator[tuple[Path, _Receipt]]:
    for path in (root / "work/receipts").rglob("*.json"):
        receipt = read_json(path)
        for name, size in receipt["files"].items():
            _, _, *inside = Path(name).parts  # results/<name>/...
            if inside[0] != "work":
                yield root.joinpath(*inside), _Receipt(path, receipt["step"], size)
