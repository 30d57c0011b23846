"""Fill the template. It escapes all text, and holds its styles and figures itself."""

from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from logitlab.config.maths import in_unicode
from logitlab.config.tables import NamedTable
from logitlab.report.page import facts, papers
from logitlab.report.page.chapter import chapter
from logitlab.report.page.figure import figures_in
from logitlab.report.page.table import has_long_word, is_number, unbroken
from logitlab.report.store.study import Study, all_fits


def page(
    name: str,
    studies: list[Study],
    models: list[str],
    previews: list[Path],
    provenance: dict[str, Any],
) -> str:
    """`previews` has a folder of figures for each study."""
    fits, config = all_fits(studies), provenance["config"]
    specs = {key: NamedTable(**keys) for key, keys in config.get("tables", {}).items()}
    fitted = {fit.model for fit in fits}
    return (
        _templates(config)
        .get_template("page.html")
        .render(
            name=name,
            passed=facts.passed(fits),
            counts=facts.verdict_tally(fits),
            idle=[studies[0].labels.model(model) for model in models if model not in fitted],
            chapters=list(map(chapter, studies, map(figures_in, previews), strict=True)),
            named=list(papers.named(specs, studies)),
            provenance=provenance,
            config=yaml.safe_dump(
                config, sort_keys=False, allow_unicode=True, default_flow_style=None
            ),
        )
    )


def _templates(config: dict[str, Any]) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: in_unicode(value) if type(value) is str else value,
    )
    templates.tests |= {"numeral": is_number, "unwieldy": has_long_word}
    templates.filters |= {"kind": lambda item: type(item).__name__, "unbroken": unbroken}
    templates.globals |= {
        "meanings": facts.MEANINGS,
        "figure_formats": config["figures"]["formats"],
    }
    return templates
