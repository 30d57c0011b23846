"""Write the tables that the config names."""

from pathlib import Path
from typing import Any

from logitlab.config.labels import Labels
from logitlab.config.tables import NamedTable
from logitlab.pipeline.manifest import Manifest
from logitlab.report.store.study import open_studies
from logitlab.report.tables.formats import write_document
from logitlab.report.tables.named.document import document_of


def run(
    results: Path,
    fits: list[Path],
    scores: list[Path],
    checks: list[Path],
    files: list[Path],
    models: list[str],
    metric: str | None,
    labels: dict[str, Any],
    gaps: list[float],
    tables: dict[str, dict[str, Any]],
) -> None:
    names = Labels.model_validate(labels)
    studies = open_studies(fits, scores, checks, models, metric, names, gaps)
    documents = {
        name: document_of(name, NamedTable.model_validate(keys), studies)
        for name, keys in tables.items()
    }
    for path in files:
        write_document(path, documents[path.stem])
    Manifest(results).add({path: path for path in files})
