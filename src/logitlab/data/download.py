"""Fetching a URL, and the store that spares fetching it again."""

import gzip
import shutil
import time
import zlib
from collections.abc import Iterable
from http.client import responses
from pathlib import Path

lazy import requests
lazy import urllib3
lazy from tqdm import tqdm

from logitlab.errors import InputError
from logitlab.files import atomic, sha256_of, write_text
from logitlab.limits import MAX_DECOMPRESSED_BYTES
from logitlab.urls import HIDDEN, Url

TIMEOUT_SECONDS = 30  # of silence, not for the whole download
ATTEMPTS = 3

_CHUNK = 2**16
_CHECKSUM = ".sha256"  # beside the file; no download's name starts with a dot


def download(url: Url, sha256: str | None, store: Path, folder: Path) -> Path:
    """Put the file at `url` into `folder`: from the store if it is whole there, else fetched."""
    stored, path = store / url.key / url.file_name, folder / url.file_name
    sha256 = sha256 and sha256.lower()
    with atomic(path) as scratch:
        if is_whole(stored, sha256):
            shutil.copyfile(stored, scratch)
        else:
            _fetch_patiently(url, sha256, scratch)
    write_text(folder / _CHECKSUM, sha256 or sha256_of(path))
    if sha256:
        keep(path, store)
    return path


def keep(path: Path, store: Path) -> None:
    """Store a download that has proved to be the data, by its hash or by being read."""
    stored = store / path.parent.name / path.name
    if not is_whole(stored, checksum := sha256_of(path)):
        with atomic(stored) as scratch:
            shutil.copyfile(path, scratch)
    write_text(stored.with_name(_CHECKSUM), checksum)


def is_whole(path: Path, sha256: str | None = None) -> bool:
    """Whether a download has this hash, or else the one that it had when it arrived."""
    try:
        return sha256_of(path) == (sha256 or path.with_name(_CHECKSUM).read_text("ascii", "ignore"))
    except FileNotFoundError:
        return False


def _fetch_patiently(url: Url, sha256: str | None, path: Path) -> None:
    if any(f"{mark}{HIDDEN}" in url.address for mark in ("//", "?", "#")):
        raise InputError(f"{url}: {HIDDEN} stands for a part that was kept secret. Put it back.")
    for pause in range(1, ATTEMPTS):
        try:
            return _fetch(url, sha256, path)
        except InputError:
            time.sleep(pause)
    return _fetch(url, sha256, path)


def _fetch(url: Url, sha256: str | None, path: Path) -> None:
    plain = {"Accept-Encoding": "identity"}
    try:
        with requests.get(url.address, headers=plain, stream=True, timeout=TIMEOUT_SECONDS) as got:
            got.raise_for_status()
            is_gzipped = "gzip" in got.headers.get("Content-Encoding", "").lower()
            chunks = got.raw.stream(_CHUNK, decode_content=not is_gzipped)
            _receive(chunks, got.raw.length_remaining, url, path)
        if is_gzipped and not _is_meant_gzipped(url, sha256, path):
            _unzip(url, path)
    except requests.HTTPError:
        cause = f"the server answered {got.status_code} {responses.get(got.status_code, '')}"
    except requests.exceptions.SSLError:
        cause = "the server's certificate is not trusted"
    except urllib3.exceptions.LocationValueError, requests.exceptions.InvalidURL, UnicodeError:
        cause = "the address is not valid"
    except requests.RequestException:
        cause = "the server did not answer"
    except urllib3.exceptions.HTTPError, EOFError, gzip.BadGzipFile, zlib.error:
        cause = "the connection broke before the end of the file"
    else:
        if sha256 and (found := sha256_of(path)) != sha256:
            raise InputError(
                f"{url}: the download's sha256 is {found}, but the config expects {sha256}. "
                "Check the address, or update the hash if the change is meant."
            )
        return
    # Outside the handlers, so that no traceback can show the library's error and its address.
    raise InputError(
        f"{url}: the download failed: {cause.strip()}. Check the address and the connection, "
        "or save the file yourself and give its path as 'source'."
    )


def _receive(chunks: Iterable[bytes], size: int | None, url: Url, path: Path) -> None:
    bar = tqdm(desc=url.file_name, total=size, unit="B", unit_scale=True, delay=2)
    with bar, path.open("wb") as file:
        for chunk in chunks:
            bar.update(file.write(chunk))


def _is_meant_gzipped(url: Url, sha256: str | None, path: Path) -> bool:
    """Servers send 'Content-Encoding: gzip' for a .gz file as it is, and for what they packed."""
    if sha256:
        return sha256_of(path) == sha256
    with gzip.open(path) as content:
        return url.file_name.lower().endswith(".gz") and content.read(2) != b"\x1f\x8b"


def _unzip(url: Url, path: Path) -> None:
    with atomic(path) as scratch, gzip.open(path) as content, scratch.open("wb") as file:
        while chunk := content.read(_CHUNK):
            if file.tell() + file.write(chunk) > MAX_DECOMPRESSED_BYTES:
                raise InputError(f"{url}: it unpacks to over {MAX_DECOMPRESSED_BYTES >> 30} GiB.")
