"""Read a dataset and type its columns."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os.path import expanduser
from pathlib import Path
from typing import Any

from logitlab.config.dataset import Dataset
from logitlab.data.download import is_whole, keep
from logitlab.data.load import load_table
from logitlab.errors import InputError
from logitlab.urls import Url, is_url
lazy from logitlab.spark.load import write_shards


def run(
    source: Path | None,
    test_source: Path | None,
    store: Path,
    table: Path,
    dataset: str,
    keys: dict[str, Any],
    named: list[str] | None = None,
    target_source: Path | None = None,
    test_target_source: Path | None = None,
) -> None:
    spec = Dataset(**keys)
    if spec.engine == "spark":
        return write_shards(spec, source or Path(spec.source).expanduser(), table)
    with ExitStack() as downloads:

        def location(given: str, path: Path | None) -> str:
            if path and is_url(given):
                path = downloads.enter_context(_on_trial(path / Url(given).file_name, store))
            return str(path or expanduser(given))  # noqa: PTH111 (it may be builtin:NAME)

        test = spec.test_source and location(spec.test_source, test_source)
        labels = spec.target_source and location(spec.target_source, target_source)
        tested = spec.test_target_source and location(spec.test_target_source, test_target_source)
        loaded = load_table(spec, location(spec.source, source), test, named, labels, tested)
    return loaded.save(table)


@contextmanager
def _on_trial(download: Path, store: Path) -> Iterator[Path]:
    """Only a download that loads is stored. Any other is dropped, so the next run fetches anew."""
    try:
        if not is_whole(download):
            raise InputError(f"The download of {download.name} was damaged. Run again to fetch it.")
        yield download
    except Exception:
        shutil.rmtree(download.parent, ignore_errors=True)
        raise
    keep(download, store)
