"""Once all is computed: withdraw older results, and record what the new ones come from."""

import platform
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from logitlab.data.about import About
from logitlab.files import write_json, write_text
from logitlab.pipeline.manifest import Manifest
from logitlab.pipeline.markers import mark_computed
from logitlab.pipeline.tidy import tidy
from logitlab.records.entry import by_dataset


def run(
    begun: Path,
    fits: list[Path],
    parts: list[Path],
    predictions: list[Path],
    provenance: Path,
    resolved: Path,
    computed: Path,
    config: dict[str, Any],
    code: dict[str, str],
    libraries: dict[str, str],
) -> None:
    manifest, entries = Manifest(provenance.parent), by_dataset(fits)
    manifest.withdraw()
    tidy(manifest, {name: [entry.model for entry in fitted] for name, fitted in entries.items()})
    record = {
        "config": config,
        "data": {name: _hashes(fitted[0].fits[0].split) for name, fitted in entries.items()},
        "solvers": {
            file: sha256
            for entry in chain.from_iterable(entries.values())
            for file, sha256 in entry.solvers.items()
        },
        "code": code,
        "libraries": libraries,
        "platform": {
            "python": platform.python_version(),
            "system": platform.system(),
            "machine": platform.machine(),
        },
    }
    write_json(provenance, record, indent=2)
    write_text(resolved, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))

    originals = {provenance: provenance, resolved: resolved}
    for name, rows, folder in zip(entries, parts, predictions, strict=True):  # rules copy these
        originals[manifest.root / f"splits/{name}.csv"] = rows
        originals |= {
            manifest.root / "predictions" / name / p.name: p for p in folder.glob("*.csv")
        }
    manifest.add(originals)
    mark_computed(begun, computed)


def _hashes(split: Path) -> dict[str, str | None]:
    account = About.of(split).account
    return {"sha256": account.sha256, "test_sha256": account.test_sha256} | account.label_hashes
