"""Save the model of each fit of one entry."""

import hashlib
from pathlib import Path

from logitlab.files import as_json, read_json, write_text
from logitlab.pipeline.entries import Entry
from logitlab.pipeline.manifest import Manifest


def run(results: Path, fits: Path, folder: Path, dataset: str, model: str) -> None:
    hashes = {}
    try:
        for fit in Entry.open(fits).fits:
            text = as_json(read_json(Path(fit["record"]))["model"])
            hashes[folder / fit["file"]] = hashlib.sha256(text.encode()).hexdigest()
            write_text(folder / fit["file"], text)
    finally:
        Manifest(results).add_hashes(hashes)
