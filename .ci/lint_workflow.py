"""`snakemake --lint`, without the two findings that do not apply to this workflow."""

import contextlib
import io
import json
import sys
from pathlib import Path

from snakemake.api import SnakemakeApi
from snakemake.settings.types import ResourceSettings

SILENT_RULES = ("cache", "place_", "refuse_")  # one mkdir, cp or echo each


def applies(item: dict, lint: dict) -> bool:
    if "conda environment" in lint["title"]:  # all rules run in Snakemake's own environment
        return False
    return not ("log directive" in lint["title"] and item["for"]["rule"].startswith(SILENT_RULES))


# Snakemake's command line takes `--lint json`, but prints text all the same.
with SnakemakeApi() as api, contextlib.redirect_stdout(io.StringIO()) as printed:
    api.workflow(ResourceSettings(cores=1), snakefile=Path("Snakefile")).lint(json=True)
found = json.loads(printed.getvalue() or '{"snakefiles": [], "rules": []}')
faults = [
    f"{item['for']}: {lint['title']}"
    for item in (*found["snakefiles"], *found["rules"])
    for lint in item["lints"]
    if applies(item, lint)
]
sys.exit("\n".join(faults) or None)
