"""Results kept under a hash of all that they depend on, so a grown grid fits only new points."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any
lazy from concurrent.futures import ProcessPoolExecutor
lazy from multiprocessing import get_context

lazy from tqdm import tqdm

from logitlab import archives
from logitlab.core.progress import watched
from logitlab.files import digest
from logitlab.records.storage import packed, unpacked

Task = tuple[Any, ...]  # a function, then its arguments

_WORTH_SHARING = 1.0  # seconds of work left, below which starting processes costs more
_WORTH_KEEPING = 1.0  # seconds of work done, from which it is written down


@dataclass(frozen=True)
class Cache:
    """One job's entries, many to an archive. One that is damaged counts as absent."""

    folder: Path
    label: str  # of the progress bar
    _places: dict[str, Path] = field(default_factory=dict, init=False)

    def fill(self, tasks: Mapping[str, Task]) -> None:
        """Hold the result of each task under its key, and nothing else."""
        held = {key for path in self._files() for key in _sound_keys(path)}
        missing = [(key, *task) for key, task in tasks.items() if key not in held]
        print(f"{len(missing)} to compute, {len(tasks) - len(missing)} already done")
        pace = {"delay": 2, "mininterval": 1, "disable": len(missing) < 10}
        with (
            tqdm(desc=self.label, total=len(missing), unit="task", **pace) as progress,
            watched(self.label if pace["disable"] else None),  # a few tasks report from within
        ):
            _run(self.folder, missing, progress.update)
        for path in self._files():
            keys = archives.names_in(path)
            if len(wanted := [x for x in keys if x in tasks and x not in self._places]) < len(keys):
                rest = _write(self.folder, {key: archives.read(path / key) for key in wanted})
                path.unlink()
                path = rest
            self._places.update(dict.fromkeys(wanted, path))

    def read(self, key: str, kind: Any) -> Any:
        return unpacked(archives.read(self._places[key] / key), kind)

    def _files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*") if path.is_file())


def _sound_keys(path: Path) -> list[str]:
    """A file that fails a checksum, or is no archive, is removed."""
    try:
        keys = archives.names_in(path)
        if path.suffix == archives.SUFFIX and path.stem == digest(keys):
            return [key for key in keys if archives.read(path / key)]
    except Exception:  # damage raises errors of many kinds
        pass
    path.unlink()
    return []


def _write(folder: Path, entries: dict[str, bytes]) -> Path:
    path = folder / f"{digest([*entries])}{archives.SUFFIX}"
    if entries:
        with archives.writing(path) as put:
            for key, content in entries.items():
                put(key, content)
    return path


def _run(folder: Path, tasks: list[Task], tick: Callable[[int], Any]) -> None:
    """Run tasks here until they prove slow enough to be worth a process for each core."""
    cores = int(os.environ.get("OMP_NUM_THREADS", 1))

    def is_worth_sharing(done: int, seconds: float) -> bool:
        tick(1)
        left = len(tasks) - done
        return done > 1 and seconds * left > _WORTH_SHARING and 1 < cores <= left

    if rest := tasks[_store(folder, tasks, is_worth_sharing) :]:
        _share(folder, rest, cores, tick)


def _share(folder: Path, tasks: list[Task], cores: int, tick: Callable[[int], Any]) -> None:
    context = get_context("fork" if sys.platform == "linux" else None)
    size = 1 + len(tasks) // (16 * cores)
    chunks = [tasks[first : first + size] for first in range(0, len(tasks), size)]
    with ProcessPoolExecutor(cores, context, _use_one_thread) as pool:
        for done in pool.map(partial(_store, folder), chunks):
            tick(done)


def _use_one_thread() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"


def _store(
    folder: Path, tasks: list[Task], stops: Callable[[int, float], bool] | None = None
) -> int:
    """Returns how many were done. `stops` is told that count, and the last one's seconds."""
    entries, done, written = dict[str, bytes](), 0, perf_counter()
    try:
        for done, (key, function, *arguments) in enumerate(tasks, 1):
            began = perf_counter()
            entries[key] = packed(function(*arguments))
            if stops and stops(done, perf_counter() - began):
                break
            if perf_counter() - written > _WORTH_KEEPING:
                _write(folder, entries)
                entries, written = {}, perf_counter()
    finally:  # what was done before a failure is kept
        _write(folder, entries)
    return done
