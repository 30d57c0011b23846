"""Two marks in work/: of the run that was last begun, and of the one that the results come from.

Each holds a time, since Snakemake passes over an input that is rewritten with the same bytes.
"""

import time
from pathlib import Path

from logitlab.files import write_text

BEGUN, COMPUTED = "work/begun", "work/computed"


def mark_begun(begun: Path) -> None:
    write_text(begun, f"{time.time_ns()}\n")


def mark_computed(begun: Path, computed: Path) -> None:
    write_text(computed, f"{begun.read_text()}{time.time_ns()}\n")


def has_unfinished_run(folder: Path) -> bool:
    begun, computed = folder / BEGUN, folder / COMPUTED
    if not begun.exists():
        return False
    return not (computed.exists() and computed.read_bytes().startswith(begun.read_bytes()))
