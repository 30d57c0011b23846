"""Gather every split, fit, score and verdict into the tables."""

from pathlib import Path
from typing import Any

from logitlab.catalogue.tables import TABLES
from logitlab.config.labels import Labels
from logitlab.files import write_text
from logitlab.pipeline.manifest import Manifest
from logitlab.records.storage import write_record
from logitlab.report.digest import run_digest
from logitlab.report.store.study import open_studies
from logitlab.report.tables.formats import write_csv, write_document
from logitlab.report.tables.names import Names
from logitlab.report.tables.rounding import blocks_of
from logitlab.report.tables.typeset.block import Document


def run(
    fits: list[Path],
    scores: list[Path],
    checks: list[Path],
    tables: list[Path],
    summary: Path,
    margins: Path,
    models: list[str],
    metric: str | None,
    labels: dict[str, Any],
    gaps: list[float],
) -> None:
    names = Labels.model_validate(labels)
    studies = open_studies(fits, scores, checks, models, metric, names, gaps)
    for path in tables:
        if path.suffix == ".csv":
            listing = TABLES[path.stem]
            head, count = write_csv(path, listing.load()(studies))
            blocks = blocks_of(head, Names(studies), listing.key, count) if listing.formats else []
            for form in listing.formats:
                write_document(path.with_suffix(f".{form}"), Document(path.stem, blocks))
    write_text(summary, run_digest(studies, models))
    write_record(margins, [study.margins for study in studies])
    Manifest(summary.parent).add({path: path for path in (*tables, summary)})
