"""Put the saved models of one entry in their place."""

import hashlib
from pathlib import Path

from logitlab import archives
from logitlab.files import atomic
from logitlab.pipeline.manifest import Manifest
from logitlab.pipeline.model_files import MODELS


def run(results: Path, fits: Path, folder: Path, dataset: str, model: str) -> None:
    hashes = {}
    try:
        for name in sorted(archives.names_in(saved := fits / MODELS)):
            content = archives.read(saved / name)
            hashes[folder / name] = hashlib.sha256(content).hexdigest()
            with atomic(folder / name) as scratch:
                scratch.write_bytes(content)
    finally:
        Manifest(results).add_hashes(hashes)
