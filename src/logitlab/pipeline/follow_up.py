"""A cached result for each fit of a dataset: its scores, or its check."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from logitlab.files import digest
from logitlab.grouping import grouped
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.fingerprints import code_of
from logitlab.pipeline.wildcards import slug
from logitlab.records.entry import Entry, ListedFit
from logitlab.records.storage import write_record

_AT_ONCE = 10  # points of a path, which share each pass over the rows


def follow_up(
    step: str,
    dataset: str,
    entries: list[Entry],
    compute: Callable[[list[ListedFit]], list[Any]],
    result_type: Any,
    cache: Path,
    output: Path,
) -> None:
    """Write what `compute` gives for each fit of one dataset: by model, in the fits' order."""
    # Fits on one split share work, so they are taken together.
    fits = sorted((fit for entry in entries for fit in entry.fits), key=lambda fit: fit.split)
    batches = {
        digest([code_of(step), [fit.key for fit in batch]]): batch
        for path in grouped({fit.key: fit for fit in fits}.values(), _path_and_split).values()
        for batch in (path[first : first + _AT_ONCE] for first in range(0, len(path), _AT_ONCE))
    }
    done = Cache(cache / slug(dataset), f"{step} {dataset}")
    done.fill({key: (compute, batch) for key, batch in batches.items()})
    results = {
        fit.key: result
        for key, batch in batches.items()
        for fit, result in zip(batch, done.read(key, list[result_type]), strict=True)
    }
    write_record(output, {e.model: [results[fit.key] for fit in e.fits] for e in entries})


def _path_and_split(fit: ListedFit) -> tuple[str, Path]:
    return fit.path, fit.split
