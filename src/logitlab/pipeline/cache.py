"""Results kept under a hash of all that they depend on, so a grown grid fits only new points."""

import hashlib
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from logitlab.core.progress import watched
from logitlab.files import atomic
from logitlab.records.storage import packed, unpacked

Task = tuple[Any, ...]  # a function, then its arguments

_WORTH_SHARING = 1.0  # seconds of work left, below which starting processes costs more


@dataclass(frozen=True)
class Cache:
    """One job's entries. Each starts with its own checksum, and counts as absent if that fails."""

    folder: Path
    label: str  # of the progress bar

    def fill(self, tasks: Mapping[str, Task]) -> None:
        """Hold the result of each task under its key, and nothing else."""
        from tqdm import tqdm

        missing = [(self.folder / key, *task) for key, task in tasks.items() if not self.text(key)]
        print(f"{len(missing)} to compute, {len(tasks) - len(missing)} already done")
        pace = {"delay": 2, "mininterval": 1, "disable": len(missing) < 10}
        with (
            tqdm(desc=self.label, total=len(missing), unit="task", **pace) as progress,
            watched(self.label if pace["disable"] else None),  # a few tasks report from within
        ):
            _run(missing, progress.update)
        for path in self.folder.glob("*"):
            if path.name not in tasks and path.is_file():
                path.unlink()

    def text(self, key: str) -> bytes:
        """The entry as JSON, or nothing."""
        path = self.folder / key
        checksum, _, text = (path.read_bytes() if path.exists() else b"").partition(b"\n")
        return text if checksum == _checksum(text) else b""

    def read(self, key: str, kind: Any) -> Any:
        return unpacked(self.text(key), kind)


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()


def _run(tasks: list[Task], tick: Callable[[], Any]) -> None:
    """Run tasks here until they prove slow enough to be worth a process for each core."""
    for done, task in enumerate(tasks, 1):
        began, left = perf_counter(), len(tasks) - done
        _store(task)
        tick()
        is_slow = done > 1 and (perf_counter() - began) * left > _WORTH_SHARING
        cores = int(os.environ.get("OMP_NUM_THREADS", 1))
        if is_slow and 1 < cores <= left:
            return _share(tasks[done:], cores, tick)
    return None


def _share(tasks: list[Task], cores: int, tick: Callable[[], Any]) -> None:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(cores, context, _use_one_thread) as pool:
        for _ in pool.map(_store, tasks, chunksize=1 + len(tasks) // (32 * cores)):
            tick()


def _use_one_thread() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"


def _store(task: Task) -> None:
    path, function, *arguments = task
    text = packed(function(*arguments))
    with atomic(path) as scratch:
        scratch.write_bytes(b"%b\n%b" % (_checksum(text), text))
