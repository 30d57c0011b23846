"""Writing files so that a killed run or a full disk never leaves half of one."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding=encoding, newline="")


def as_json(value: Any, indent: int | None = None) -> str:
    """With NumPy arrays and scalars as lists and numbers."""
    return json.dumps(value, ensure_ascii=False, indent=indent, default=lambda x: x.tolist()) + "\n"


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    write_text(path, as_json(value, indent))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
