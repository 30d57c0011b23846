"""Fetch a URL, unless it was fetched before."""

from pathlib import Path

from logitlab.data.download import download
from logitlab.urls import handed_over


def run(store: Path, folder: Path, key: str, sha256: str | None) -> None:
    download(handed_over()[key], sha256, store, folder)
