"""A file's bytes, unpacked, and its text."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from logitlab.data.contract import Contract
from logitlab.data.readers.encoding import as_utf8
from logitlab.data.sas_catalogue import is_catalogue
from logitlab.errors import Finding, InputError, listing, suggestion
from logitlab.limits import MAX_DECOMPRESSED_BYTES

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
_PACKED_SUFFIXES = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_TRIAL_SHARE = 64  # a projected size is believed once this part of the limit is unpacked


@dataclass
class Source:
    name: str
    stored: bytes  # as on disk
    content: bytes  # unpacked
    suffix: str = ""
    encoding: str | None = None
    contract: Contract | None = None  # of the training rows, if these are new ones
    findings: list[Finding] = field(default_factory=list)
    path: Path | None = None

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> Source:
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
        return cls(path.name, stored, content, Path(inner).suffix.lower(), encoding, path=path)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    def packed_with_it(self) -> dict[str, bytes]:
        """The SAS catalogues in its zip archive."""
        if not self.stored.startswith(b"PK\x03\x04"):
            return {}
        archive = zipfile.ZipFile(io.BytesIO(self.stored))
        return {name: archive.read(name) for name in archive.namelist() if is_catalogue(name)}

    @cached_property
    def text(self) -> bytes:
        """The content as UTF-8, without a byte-order mark."""
        expected = self.contract.words if self.contract else []
        text, findings = as_utf8(self.content, self.encoding, self.name, expected)
        self.findings += findings
        return text


def _unpacked(path: Path, stored: bytes) -> tuple[str, bytes]:
    """The name and the bytes of what the file holds."""
    for signature, module in _PACKED.items():
        named = _PACKED_SUFFIXES.get(path.suffix.lower()) is module
        if stored.startswith(signature[:2] if named else signature):
            inner = path.stem if named else path.name
            return inner, _read_within_limit(module, stored, path)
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
    names = [name for name in names if not is_catalogue(name)] or names
    if len(names) != 1:
        raise InputError(
            f"{path.name}: the archive holds {len(names)} files ({listing(names)}). "
            "Unpack it, and give one of them as 'source'."
        )
    return names[0], archive.read(names[0])


class _Packed(io.BytesIO):
    """Hands out little at a time, so that its position shows how much has been unpacked."""

    def __init__(self, stored: bytes) -> None:
        super().__init__(stored)
        self.portion = max(len(stored) // 1024, 64)

    def read(self, size: int | None = -1) -> bytes:
        return super().read(min(size or 0, self.portion))


def _read_within_limit(module: Any, stored: bytes, path: Path) -> bytes:
    """These formats do not state their size, but it shows in how fast they grow."""
    packed, content = _Packed(stored), io.BytesIO()
    with module.open(packed) as stream:
        while content.write(stream.read(2**20)):
            projected = content.tell() * len(stored) // packed.tell()
            if min(projected, _TRIAL_SHARE * content.tell()) > MAX_DECOMPRESSED_BYTES:
                raise _too_large(path)
    return content.getvalue()


def _too_large(path: Path) -> InputError:
    limit = MAX_DECOMPRESSED_BYTES / 2**30
    return InputError(f"{path.name}: it unpacks to more than the limit of {limit:g} GiB.")
