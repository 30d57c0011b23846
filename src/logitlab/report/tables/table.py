"""A table on its way to a file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

lazy from logitlab.report.store.result import Result

Row = dict[str, Any]  # by column; a cell that is absent, None or NaN is empty

DISPLAY = "display"  # in a section's row: the cells that differ in display names
MOST_ROWS = 2_000  # in a rounded table; the CSV has them all


@dataclass(frozen=True)
class Section:
    """One dataset's part of a table, with columns of its own and its cells as finished text."""

    title: str
    columns: Sequence[str]
    rows: list[Row]
    note: str
    titles: dict[str, str] = field(default_factory=dict)  # of its columns, in display names
    keys: int = 2  # how many columns say what a row is


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Iterable[Row]  # taken once, and written as they come
    rounded_columns: Sequence[str] | None = None  # of the .md and .tex files, if not all
    rounded_rows: Iterable[Row] | None = None
    sections: Sequence[Section] | None = None  # what people are shown in place of the rows
    is_about_fits: bool = True  # a row's `params` are those of a fit
    # Rows for which this differs are rounded apart, as their numbers are of unlike sizes.
    scale_of: Callable[[Row], object] = bool

    @staticmethod
    def of(sections: dict[str, Section | None]) -> Table:
        """From each dataset's section, if it has one."""
        found = {dataset: section for dataset, section in sections.items() if section}
        columns = dict.fromkeys(column for x in found.values() for column in x.columns)
        rows = ({"dataset": name} | row for name, x in found.items() for row in x.rows)
        return Table(("dataset", *columns), rows, sections=list(found.values()))


def identity(fit: Result) -> Row:
    """The cells of the columns `FIT`."""
    listed = fit.listed
    return {
        "dataset": fit.dataset,
        "model": fit.model,
        "params": listed.params,
        "seed": listed.seed,
        "fold": listed.fold,
    }


def source(fit: Result) -> Row:
    """Which rows its estimates come from, and how many observations those are."""
    return {"rows": "training" if fit.part == "test" else "all", "n": fit.brief.n}


def intervals(*names: str) -> list[str]:
    return [f"{name}_{end}" for name in names for end in ("low", "high")]


def all_but(columns: Iterable[str], *left_out: str) -> list[str]:
    return [column for column in columns if column not in left_out]
