"""Write the report: one page that needs no other file."""

from pathlib import Path

from logitlab.files import read_json, write_text
from logitlab.pipeline.entries import by_dataset
from logitlab.pipeline.manifest import Manifest
from logitlab.report.figures.study import Study
from logitlab.report.page.render import page


def run(
    tables: list[Path],
    fits: list[Path],
    previews: list[Path],
    provenance: Path,
    report: Path,
    models: list[str],
    metric: str | None,
) -> None:
    studies = [
        Study(tables[0].parent, dataset, models, {e.model: e.fits for e in entries}, metric)
        for dataset, entries in by_dataset(fits).items()
    ]
    write_text(report, page(report.parent.name, studies, previews, read_json(provenance)))
    Manifest(report.parent).add({report: report})
