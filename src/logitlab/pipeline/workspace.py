"""What the rules need to know of the files that are already in results/<name>/."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from logitlab.data.about import ABOUT_FILE, About, first_split
from logitlab.pipeline.internals import Internals
from logitlab.pipeline.manifest import Manifest
from logitlab.pipeline.markers import BEGUN, COMPUTED
from logitlab.pipeline.takeover import unlisted_files

MOST_PREDICTIONS = 2_000_000  # rows of a sweep; past this, `logitlab predict` gives those of a fit
WINNING_MARGINS = "work/margins.msgpack"  # which the tables measure, and the report reuses

_CLOCK_SECONDS = 1e-3  # time stamps are recorded as floats


@dataclass(frozen=True)
class Outline:
    """What only the data can tell, from a dataset's first split."""

    target: str
    task: str
    scored_rows: int
    is_in_spark: bool

    @staticmethod
    def of(splits: Path | str) -> Outline:
        path = first_split(Path(splits)) / ABOUT_FILE
        return _outline(path.absolute(), path.stat().st_ctime_ns)

    def has_predictions(self, fits: int) -> bool:
        return not self.is_in_spark and (fits == 1 or fits * self.scored_rows <= MOST_PREDICTIONS)


@lru_cache(maxsize=1024)
def _outline(path: Path, time: int) -> Outline:
    about = About.of(path.parent)
    rows = about.account.rows_test or about.account.rows_train
    return Outline(about.target, about.suited_task, rows, path.with_name("shards.json").exists())


def doubtful_outputs(root: Path, snakemake: Internals) -> Iterator[Path]:
    """Those that are not as their jobs left them, or of whose jobs Snakemake has no record.

    By itself it would accept a truncated file, and without its records any change of the config.
    """
    for output in (*_intermediates(root), *Manifest(root).listed()):
        try:
            inside = output.rglob("*") if output.is_dir() else [output]
            changed = max(path.stat().st_mtime for path in inside if not path.is_dir())
        except FileNotFoundError, ValueError:  # it is gone, or empty
            yield output
            continue
        made = snakemake.time_made(output)
        if made is None or abs(made - changed) > _CLOCK_SECONDS:
            yield output


def outdated_results(root: Path, may_make: Callable[[Path], bool]) -> list[Path]:
    """Those of a dataset, model, swept value or format that has left the config, from `root`."""
    manifest = Manifest(root)

    def is_outdated(path: Path) -> bool:
        return not (may_make(path.relative_to(root)) or path.name.startswith("."))

    outdated = [*manifest.ours(is_outdated), *filter(is_outdated, unlisted_files(manifest))]
    return [path.relative_to(root) for path in outdated]


def is_foreign(root: Path, figure: str) -> bool:
    """Whether a file is there that is not as a run of ours wrote it."""
    return (root / figure).exists() and root / figure not in _our_figures(root)


@lru_cache(maxsize=16)
def _our_figures(root: Path) -> set[Path]:
    """As they were when this run began."""
    manifest = Manifest(root)
    return {
        *manifest.ours(lambda path: root / "figures" in path.parents),
        *unlisted_files(manifest),
    }


def everything_written(root: Path) -> list[Path]:
    """Also what the present config no longer makes."""
    manifest = Manifest(root)
    folders = [manifest.folder, *(root / "work" / x for x in ("cache", "datasets", "downloads"))]
    marks = [root / BEGUN, root / COMPUTED, root / "work/verdict", root / WINNING_MARGINS]
    results = [*manifest.ours(), *unlisted_files(manifest)]
    outside = [path for path in results if not any(map(path.is_relative_to, folders))]
    return [*outside, *(path for path in (*marks, *folders) if path.exists())]


def _intermediates(root: Path) -> list[Path]:
    datasets = root / "work/datasets"
    by_dataset = [path for path in datasets.glob("*/*") if path.name != "fits"]
    return [root / BEGUN, root / COMPUTED, *by_dataset, *datasets.glob("*/fits/*")]
