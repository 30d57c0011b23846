"""A file's bytes, unpacked, and its text."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from logitlab.data.contract import Contract
from logitlab.data.readers.encoding import as_utf8
from logitlab.errors import Finding, InputError, listing, suggestion
from logitlab.limits import MAX_DECOMPRESSED_BYTES

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
_PACKED_SUFFIXES = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_TRIAL_SHARE = 64  # one part in so many is unpacked first, to tell the size of the whole


@dataclass
class Source:
    name: str
    stored: bytes  # as on disk
    content: bytes  # unpacked
    suffix: str = ""
    encoding: str | None = None
    contract: Contract | None = None  # of the training rows, if these are new ones
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> "Source":
        try:
            stored = path.read_bytes()
        except OSError as error:
            nearby = [other.name for other in path.parent.glob("*") if other != path]
            hint = suggestion(path.name, nearby) if nearby and not path.exists() else ""
            raise InputError(f"{path}: {error.strerror}. {hint}".strip()) from None
        try:
            inner, content = _unpacked(path, stored)
        except (
            OSError,
            EOFError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
            lzma.LZMAError,
        ) as e:
            raise InputError(f"{path.name}: it cannot be unpacked ({e}). Get a new copy.") from None
        if not content or content.isspace():
            raise InputError(f"{path.name}: the file is empty.")
        return cls(path.name, stored, content, Path(inner).suffix.lower(), encoding)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    @cached_property
    def text(self) -> bytes:
        """The content as UTF-8, without a byte-order mark."""
        text, findings = as_utf8(self.content, self.encoding, self.name)
        self.findings += findings
        return text


def _unpacked(path: Path, stored: bytes) -> tuple[str, bytes]:
    """The name and the bytes of what the file holds."""
    for signature, module in _PACKED.items():
        named = _PACKED_SUFFIXES.get(path.suffix.lower()) is module
        if stored.startswith(signature[:2] if named else signature):
            if _starts_too_large(module, stored):
                raise _too_large(path)
            inner = path.stem if named else path.name
            return inner, _read_within_limit(module.open(io.BytesIO(stored)), path)
    if not stored.startswith(b"PK\x03\x04"):
        return path.name, stored
    archive = zipfile.ZipFile(io.BytesIO(stored))
    if sum(member.file_size for member in archive.infolist()) > MAX_DECOMPRESSED_BYTES:
        raise _too_large(path)
    names = archive.namelist()
    if {"[Content_Types].xml", "mimetype"} & set(names):  # a workbook
        return path.name, stored
    names = [
        name
        for name in names
        if not (name.endswith("/") or Path(name).name.lower().startswith((".", "readme", "licen")))
    ]
    if len(names) != 1:
        raise InputError(
            f"{path.name}: the archive holds {len(names)} files ({listing(names)}). "
            "Unpack it, and give one of them as 'source'."
        )
    return names[0], _read_within_limit(archive.open(names[0]), path)


def _starts_too_large(module: Any, stored: bytes) -> bool:
    """These formats do not state their size, but their first part shows how fast they grow."""
    room = MAX_DECOMPRESSED_BYTES // _TRIAL_SHARE
    trial = module.open(io.BytesIO(stored[: len(stored) // _TRIAL_SHARE]))
    with suppress(EOFError):
        while room >= 0 and (chunk := trial.read(2**20)):
            room -= len(chunk)
    return room < 0


def _read_within_limit(stream: IO[bytes], path: Path) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(2**24):
        if content.tell() + len(chunk) > MAX_DECOMPRESSED_BYTES:
            raise _too_large(path)
        content.write(chunk)
    return content.getvalue()


def _too_large(path: Path) -> InputError:
    limit = MAX_DECOMPRESSED_BYTES / 2**30
    return InputError(f"{path.name}: it unpacks to more than the limit of {limit:g} GiB.")
