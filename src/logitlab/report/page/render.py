"""Fill the template. It escapes all text, and holds its styles and figures itself."""

import struct
from base64 import b64encode
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from logitlab.config.style import FIGURES
from logitlab.report.page import findings, tables
from logitlab.report.store.study import Study


def page(
    name: str,
    studies: list[Study],
    models: list[str],
    previews: list[Path],
    provenance: dict[str, Any],
) -> str:
    """`previews` has a folder for each study, with each figure as PNG and its caption as HTML."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    headline, counts = findings.tally(studies)
    fitted = {variant.model for study in studies for variant in study.variants}
    config = yaml.safe_dump(
        provenance["config"], sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    return templates.get_template("page.html").render(
        name=name,
        headline=headline,
        counts=counts,
        meanings=findings.MEANINGS,
        idle=[model for model in models if model not in fitted],
        accounting=tables.accounting(studies),
        datasets=list(map(_dataset, studies, previews)),
        provenance=provenance,
        config=config,
    )


def _dataset(study: Study, previews: Path) -> dict[str, Any]:
    images = [previews / f"{name}.png" for name in FIGURES]
    return {
        "name": study.dataset,
        "question": findings.question(study),
        "findings": findings.sentences(study),
        "scores": tables.scores(study),
        "coefficients": [
            *tables.handed_in(study),
            *tables.coefficients(study),
            *tables.inference(study),
            *tables.kept(study),
        ],
        "figures": [_figure(path) for path in images if path.exists()],
    }


def _figure(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    width, height = struct.unpack(">II", content[16:24])  # in the PNG's first chunk
    return {
        "title": FIGURES[path.stem][1],
        "caption": path.with_suffix(".html").read_text(encoding="utf-8"),  # escaped when written
        "image": b64encode(content).decode(),
        "width": width,
        "height": height,
    }
