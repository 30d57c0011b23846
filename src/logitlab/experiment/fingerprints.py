"""Hashes of what a step's result depends on: its code, its libraries and its data."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent.parent
_EVERYWHERE = ("errors.py", "files.py", "limits.py", "experiment/schema.py", "steps/job.py")
_FITTING = (
    *("api.py", "diagnosis", "models", "objective", "solvers", "data/store.py"),
    *(
        "experiment/settings.py",
        "experiment/sweep.py",
        "steps/splits.py",
        "steps/records.py",
        "spark/blocks.py",
    ),
)
_READING = ("data", "spark", "experiment/dataset.py")
_NUMERICS = ("numpy", "scipy", "numba")
_READERS = ("numpy", "scipy", "pandas", "pyarrow", "python-calamine", "chardet")

# For each step: the sources besides steps/<step>.py, and the libraries.
STEPS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "download": (("data/download.py",), ()),
    "load": (_READING, (*_READERS, "scikit-learn", "statsmodels")),
    "split": (_READING, _READERS),
    "fit": (_FITTING, _NUMERICS),
    "select": (
        ("steps/select.py", "report/metrics.py", "report/ranking.py", "report/tally.py"),
        (),
    ),
    "score": (
        (
            "report/metrics.py",
            "report/ranking.py",
            "report/tally.py",
            "report/predictions.py",
            "steps/fits.py",
            "report/text.py",
        ),
        ("pyarrow",),
    ),
    "check": (("checks", "steps/fits.py"), ("statsmodels",)),
    "tables": (("report/tables", "report/text.py", "steps/fits.py"), ()),
    "verdict": ((), ()),
    "figures": (("report/figures", "experiment/style.py"), ("matplotlib",)),
    "report": (("report/page",), ("jinja2",)),
    "provenance": ((".",), ()),
}
LIBRARIES = sorted({name for _, names in STEPS.values() for name in names} | {"snakemake"})


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


@cache
def code_of(step: str) -> str:
    sources, libraries = STEPS[step]
    places = (*_EVERYWHERE, f"steps/{step}.py", *sources)
    return digest([[content_of(_PACKAGE / p) for p in places], list(map(version_of, libraries))])


@cache
def version_of(library: str) -> str:
    return version(library)


@cache
def content_of(path: Path) -> str:
    """The hash of a file, or of the files in a folder. Touching or moving leaves it as it is."""
    if path.is_dir():
        inside = (p for p in sorted(path.iterdir()) if p.name != "__pycache__")
        return digest({p.name: content_of(p) for p in inside if not p.name.startswith(".")})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def listing_of(path: Path) -> str:
    """For data too large to read at every start: the names, sizes and times of its files."""
    files = (p for p in sorted((path, *path.rglob("*"))) if p.is_file())
    return digest([(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files])
