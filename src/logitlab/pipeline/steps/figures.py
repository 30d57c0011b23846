"""Draw every figure that applies to one dataset."""

import sys
from html import escape
from pathlib import Path
from typing import Any

from logitlab.config.labels import Labels
from logitlab.config.style import FIGURES, FigureStyle
from logitlab.pipeline.manifest import Manifest
from logitlab.report.figures.render import draw_all
from logitlab.report.store.study import open_studies


def run(
    results: Path,
    fits: list[Path],
    scores: Path,
    checks: Path,
    drawn: Path,
    previews: Path,
    dataset: str,
    models: list[str],
    style: dict[str, Any],
    labels: dict[str, Any],
) -> None:
    look = FigureStyle.model_validate(style)
    (study,) = open_studies(
        fits, [scores], [checks], models, look.metric, Labels.model_validate(labels)
    )
    drawings = draw_all(study, look)
    for folder in (drawn, previews):
        folder.mkdir(parents=True, exist_ok=True)
    for drawing in drawings:
        name = drawing.name
        for format in look.formats:
            (drawn / f"{name}.{format}").write_bytes(drawing.files[format])
        is_timed = "time" in name or look.look_of(name, dataset).cost == "seconds"
        if not is_timed:  # the reports must not differ between runs
            caption = f"<b>{escape(FIGURES[name][1])}.</b> {escape(drawing.caption)}"
            (previews / f"{name}.png").write_bytes(drawing.files["png"])
            (previews / f"{name}.html").write_bytes(caption.encode())
    placed = results / "figures" / dataset  # a rule copies each
    Manifest(results).add({placed / path.name: path for path in drawn.iterdir()})

    warnings = sorted({f"{d.name}: {warning}" for d in drawings for warning in d.warnings})
    print(f"{len(drawings)} figures", *warnings, sep="\n")
    if any("missing from font" in warning for warning in warnings):
        advice = "Name one that has them in figures.font; see docs/figures.md."
        print(f"The font lacks letters that {dataset}'s figures need. {advice}", file=sys.stderr)
