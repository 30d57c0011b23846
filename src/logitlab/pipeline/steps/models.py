"""Save the model of each fit of one entry."""

import hashlib
from pathlib import Path

from logitlab.data.store import open_split
from logitlab.files import as_json, write_text
from logitlab.models.saved import model_to_json
from logitlab.pipeline.manifest import Manifest
from logitlab.pipeline.model_files import model_file
from logitlab.records.entry import Entry
from logitlab.records.model import model_of


def run(results: Path, fits: Path, folder: Path, dataset: str, model: str) -> None:
    hashes = {}
    try:
        listed = Entry.open(fits).fits
        has_seeds = len({fit.seed for fit in listed}) > 1
        for fit in listed:
            text = as_json(model_to_json(model_of(fit.open(), open_split(fit.split))))
            path = folder / model_file(fit.setting, fit.seed if has_seeds else None, fit.fold)
            hashes[path] = hashlib.sha256(text.encode()).hexdigest()
            write_text(path, text)
    finally:
        Manifest(results).add_hashes(hashes)
