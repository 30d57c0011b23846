"""Records as bytes. Reading checks every field against its type, and runs no code."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from logitlab.config.settings import Settings
from logitlab.files import atomic


def packed(record: Any) -> bytes:
    return msgspec.msgpack.encode(record, enc_hook=_plain)


def unpacked[T](content: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_typed)


def write_record(path: Path, record: Any) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(packed(record))


def read_record[T](path: Path, kind: type[T]) -> T:
    return unpacked(path.read_bytes(), kind)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    return value.as_posix() if isinstance(value, Path) else value.changed()


def _typed(kind: Any, value: Any) -> Any:
    if kind is Settings:
        return Settings.model_construct(**value)
    if kind is Path:
        return Path(value)
    dtype, shape, content = value
    return np.frombuffer(bytearray(content), dtype).reshape(shape)
