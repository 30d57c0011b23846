"""Fail the run if a solver is wrong. It is a step of its own, so that the tables are kept."""

from pathlib import Path

from logitlab.errors import InputError, listing
from logitlab.report.tables.formats import read_table


def run(table: Path) -> None:
    if wrong := [row for row in read_table(table) if row["verdict"] == "mismatch"]:
        fits = listing(
            f"{row['model']} on {row['dataset']} {row['params']}".strip() for row in wrong
        )
        raise InputError(f"mismatch with statsmodels: {fits}. {wrong[0]['message']} See {table}.")
