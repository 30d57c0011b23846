"""Fail the run if a solver is wrong. It is a step of its own, so that the tables are kept."""

from pathlib import Path

from logitlab.errors import InputError, listing
from logitlab.records.entry import by_dataset
from logitlab.records.storage import read_record
from logitlab.verify.verdict import Check


def run(fits: list[Path], checks: list[Path], table: Path) -> None:
    """`table` is only named, as the place to look."""
    wrong = []
    for entries, path in zip(by_dataset(fits).values(), checks, strict=True):
        checked = read_record(path, dict[str, list[Check]])
        wrong += [
            (f"{entry.model} on {entry.dataset} {fit.params}".strip(), check.overall.message)
            for entry in entries
            for fit, check in zip(entry.fits, checked[entry.model], strict=True)
            if check.overall.verdict == "mismatch"
        ]
    if wrong:
        names = listing(name for name, _ in wrong)
        raise InputError(f"mismatch with statsmodels: {names}. {wrong[0][1]} See {table}.")
