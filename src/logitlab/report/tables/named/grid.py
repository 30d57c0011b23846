"""Which readings fall into which cell. Only seeds and folds ever share one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from logitlab.config.tables import CELLS, NamedTable
from logitlab.errors import InputError
from logitlab.grouping import grouped
from logitlab.report.tables.named.readings import Reading, matches
from logitlab.report.tables.rounding import SPLIT_KEYS

Place = tuple[str, ...]  # the values of the keys of a row, or of a column


@dataclass(frozen=True)
class Grid:
    spec: NamedTable
    readings: list[Reading]
    row_keys: list[str]
    column_keys: list[str]

    @property
    def keys(self) -> list[str]:
        return [*self.row_keys, *self.column_keys]

    def value(self, reading: Reading, key: str) -> str:
        """`params` holds the swept values that have no place of their own."""
        if key != "params":
            return reading.key(key)
        fixed = {name for name, values in self.spec.where.items() if len(values) == 1}
        shown = {*self.keys, *fixed}
        return " ".join(f"{name}={x}" for name, x in reading.swept.items() if name not in shown)

    def place(self, reading: Reading, keys: list[str]) -> Place:
        return tuple(self.value(reading, key) for key in keys)

    def cells(self) -> dict[tuple[Place, Place], list[Reading]]:
        return grouped(
            self.readings, lambda x: (self.place(x, self.row_keys), self.place(x, self.column_keys))
        )

    def in_order(self, places: Iterable[Place], keys: list[str]) -> list[Place]:
        """Key by key: as `where` lists the values, or else as they first occur."""
        distinct = list(dict.fromkeys(places))
        first: dict[Place, int] = {}
        for rank, place in enumerate(distinct):
            for depth in range(len(keys)):
                first.setdefault(place[: depth + 1], rank)

        def position(place: Place, depth: int) -> int:
            listed = enumerate(self.spec.where.get(keys[depth], ()))
            found = (k for k, wanted in listed if matches(place[depth], wanted))
            return next(found, first[place[: depth + 1]])

        return sorted(distinct, key=lambda x: [position(x, depth) for depth in range(len(keys))])


def grid_of(spec: NamedTable, readings: list[Reading]) -> Grid:
    """Whatever else differs within a cell becomes a key of the rows."""
    columns = list(spec.columns)
    if CELLS not in (*spec.rows, *columns):
        columns.insert(len(columns) if len(spec.cells) > 1 else 0, CELLS)
    grid = Grid(spec, readings, list(spec.rows), columns)
    for key in dict.fromkeys(key for x in readings for key in x.keys if key not in SPLIT_KEYS):
        if any(len({grid.value(x, key) for x in same}) > 1 for same in grid.cells().values()):
            rows = [key, *grid.row_keys] if key == "dataset" else [*grid.row_keys, key]
            grid = replace(grid, row_keys=rows)
    if not grid.row_keys and "model" not in columns:
        grid = replace(grid, row_keys=["model" if "model" in readings[0].row else "dataset"])
    for same in grid.cells().values():
        _check_splits(same)
    return grid


def _check_splits(cell: list[Reading]) -> None:
    for first, *others in grouped(cell, lambda x: tuple(map(x.key, SPLIT_KEYS))).values():
        if others:
            key = next((x for x in first.row if first.key(x) != others[0].key(x)), first.cell)
            raise InputError(
                f"one fit has several values of {first.cell}, which differ in '{key}'. "
                "Put that under 'rows', 'columns' or 'where'."
            )
