"""Write the report: one page that needs no other file."""

from pathlib import Path
from typing import Any

from logitlab.config.labels import Labels
from logitlab.files import read_json, write_text
from logitlab.pipeline.manifest import Manifest
from logitlab.report.page.render import page
from logitlab.report.store.study import open_studies


def run(
    fits: list[Path],
    scores: list[Path],
    checks: list[Path],
    previews: list[Path],
    provenance: Path,
    report: Path,
    models: list[str],
    metric: str | None,
    labels: dict[str, Any],
) -> None:
    studies = open_studies(fits, scores, checks, models, metric, Labels.model_validate(labels))
    write_text(report, page(report.parent.name, studies, models, previews, read_json(provenance)))
    Manifest(report.parent).add({report: report})
