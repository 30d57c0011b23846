"""What the fit step leaves for the steps that follow it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logitlab.files import read_json, write_json
from logitlab.grouping import grouped

Listed = dict[str, Any]  # params, seed and fold, and the paths of its split and its record
Row = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One model entry, fitted on one dataset."""

    dataset: str
    model: str
    fits: list[Listed]
    selection: list[Row]  # its rows of selection.csv

    def save(self, folder: Path) -> None:
        write_json(folder / "fits.json", vars(self))

    @classmethod
    def open(cls, folder: Path) -> "Entry":
        return cls(**read_json(folder / "fits.json"))


def by_dataset(folders: list[Path]) -> dict[str, list[Entry]]:
    return grouped(map(Entry.open, folders), lambda entry: entry.dataset)


def follow_up(
    step: str,
    dataset: str,
    entries: list[Entry],
    compute: Callable[[Listed], Any],
    cache: Path,
    output: Path,
) -> None:
    """Write `compute(fit)` for each fit of one dataset: by model, a list in the fits' order."""
    from logitlab.files import digest
    from logitlab.pipeline.cache import Cache
    from logitlab.pipeline.fingerprints import code_of
    from logitlab.pipeline.wildcards import slug

    def key(fit: Listed) -> str:
        return digest([code_of(step), fit["key"], fit["hashes"]])

    # Fits on one split share work, so they are taken together.
    fits = sorted((fit for entry in entries for fit in entry.fits), key=lambda fit: fit["split"])
    done = Cache(cache / slug(dataset), f"{step} {dataset}")
    done.fill({key(fit): (compute, fit) for fit in fits})
    write_json(output, {e.model: [done[key(fit)] for fit in e.fits] for e in entries})
