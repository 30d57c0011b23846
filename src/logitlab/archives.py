"""Thousands of small files as one. A path may lead into it, as in splits/more.zip/17/split.json."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from logitlab.files import atomic

SUFFIX = ".zip"

Put = Callable[[str, bytes], None]  # takes a name and its content


@contextmanager
def writing(path: Path) -> Iterator[Put]:
    """It holds no times, so the same files give the same bytes."""
    with atomic(path) as scratch, ZipFile(scratch, "w") as archive:
        yield lambda name, content: archive.writestr(ZipInfo(name), content)


def names_in(path: Path) -> list[str]:
    return _opened(path).namelist() if path.exists() else []


def read(path: Path) -> bytes:
    """A file in an archive, in a folder of one, or else on its own."""
    for archive in (path.parent, path.parent.parent):
        if archive.suffix == SUFFIX:
            return _opened(archive).read("/".join(path.parts[len(archive.parts) :]))
    return path.read_bytes()


def _opened(path: Path) -> ZipFile:
    status = path.stat()
    return _as_it_is(path, os.getpid(), status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _as_it_is(path: Path, *state: int) -> ZipFile:
    """Each process has its own, as a fork would share its place in the file."""
    return ZipFile(path)
