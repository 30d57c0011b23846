"""Write the report: one page that needs no other file."""

from pathlib import Path
from typing import Any

from logitlab.config.labels import Labels
from logitlab.files import read_json, write_text
from logitlab.pipeline.manifest import Manifest
from logitlab.records.storage import read_record
from logitlab.report.page.render import page
from logitlab.report.store.study import open_studies


def run(
    fits: list[Path],
    scores: list[Path],
    checks: list[Path],
    previews: list[Path],
    provenance: Path,
    margins: Path,
    report: Path,
    models: list[str],
    metric: str | None,
    labels: dict[str, Any],
) -> None:
    origin, names = read_json(provenance), Labels.model_validate(labels)
    gaps = origin["config"].get("gap", ())  # a named table may show the costs
    studies = open_studies(fits, scores, checks, models, metric, names, gaps)
    for study, known in zip(studies, read_record(margins, list[dict[str, float]]), strict=True):
        study.margins = known
    write_text(report, page(report.parent.name, studies, models, previews, origin))
    Manifest(report.parent).add({report: report})
