"""Split a dataset for each seed and fold, and encode it from the training rows."""

from pathlib import Path
from typing import Any

from logitlab.config.dataset import Dataset
from logitlab.data.prepare import write_splits
from logitlab.data.table import Table
lazy from logitlab.spark import split


def run(
    table: Path,
    splits: Path,
    parts: Path,
    dataset: str,
    keys: dict[str, Any],
    seeds: list[int],
    refits: bool,
    formulas: dict[str, list[str | None]],
    keeps_columns: bool,
) -> None:
    spec = Dataset(**keys)
    if spec.engine == "spark":
        split.write_splits(table, spec, seeds, splits, parts)
    else:
        write_splits(Table.open(table), spec, seeds, splits, parts, refits, formulas, keeps_columns)
