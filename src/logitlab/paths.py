"""Where the workflow's files are, and where caches can go."""

import os
from pathlib import Path

lazy from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent


def snakefile() -> Path:
    """The Snakefile: inside an installed package, or at the top of a checkout."""
    installed = _PACKAGE / "pipeline" / "Snakefile"
    return installed if installed.exists() else _PACKAGE.parents[1] / "Snakefile"


def cache_folder(program: str, version: str = "", chosen: str = "") -> Path | None:
    """A folder in the user's cache, or in `chosen`; None if it cannot be written."""
    try:
        folder = Path(chosen or user_cache_path(program), version)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError, RuntimeError:  # a service account or a container may have no home at all
        return None
    return folder if os.access(folder, os.W_OK) else None
