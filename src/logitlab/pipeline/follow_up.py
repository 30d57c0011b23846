"""A cached result for each fit of a dataset: its scores, or its check."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from logitlab.files import digest
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.fingerprints import code_of
from logitlab.pipeline.wildcards import slug
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.storage import write_record


def follow_up(
    step: str,
    dataset: str,
    entries: list[Entry],
    compute: Callable[[ListedFit], Any],
    result_type: Any,
    cache: Path,
    output: Path,
) -> None:
    """Write `compute(fit)` for each fit of one dataset: by model, a list in the fits' order."""

    def key(fit: ListedFit) -> str:
        return digest([code_of(step), fit.key])

    # Fits on one split share work, so they are taken together.
    fits = sorted((fit for entry in entries for fit in entry.fits), key=lambda fit: fit.split)
    done = Cache(cache / slug(dataset), f"{step} {dataset}")
    done.fill({key(fit): (compute, fit) for fit in fits})
    write_record(
        output, {e.model: [done.read(key(fit), result_type) for fit in e.fits] for e in entries}
    )
