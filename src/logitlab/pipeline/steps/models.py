"""Put the saved models of one entry in their place."""

import hashlib
from pathlib import Path

from logitlab.files import atomic
from logitlab.pipeline.manifest import Manifest


def run(results: Path, fits: Path, folder: Path, dataset: str, model: str) -> None:
    hashes = {}
    try:
        for path in sorted((fits / "models").iterdir()):
            content = path.read_bytes()
            hashes[folder / path.name] = hashlib.sha256(content).hexdigest()
            with atomic(folder / path.name) as scratch:
                scratch.write_bytes(content)
    finally:
        Manifest(results).add_hashes(hashes)
