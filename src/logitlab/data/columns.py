"""Typed columns: what lies between a file's cells and a design matrix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
lazy from scipy.sparse import csr_array, vstack

from logitlab.arrays import Array, Matrix
from logitlab.data.labels import canonical

Kind = Literal["number", "date", "level"]
Mark = Literal[".", ","]


@dataclass(frozen=True)
class Notation:
    """How a column of numbers or dates was written. None stands for what is not known."""

    unit: str | None = None  # "%", a currency sign or "" for numbers; "date" or "duration" for days
    decimal: Mark | None = None
    day_first: bool | None = None  # whether 01/02/2024 is in February
    first_year: int | None = None  # two-digit years lie in the hundred years from this one
    first_year_by_name: int | None = None  # the same for 31-Jan-70, if that differs


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    values: Array  # float64 with NaN for missing; for levels, int32 positions with -1 for missing
    levels: tuple[str, ...] = ()
    notation: Notation = Notation()
    has_own_order: bool = False  # the source declares the order of the levels

    @property
    def missing(self) -> Array:
        return self.values < 0 if self.kind == "level" else np.isnan(self.values)

    @cached_property
    def as_levels(self) -> Column:
        """With a level for each distinct number."""
        if self.kind == "level":
            return replace(self)
        distinct = np.unique(self.values[~self.missing])
        codes = np.where(self.missing, -1, np.searchsorted(distinct, self.values))
        levels = tuple(map(canonical, distinct.tolist()))
        return Column(self.name, "level", codes.astype(np.int32), levels)

    def take(self, rows: Array | slice) -> Self:
        return replace(self, values=self.values[rows])

    def recoded(self, codes: Array | list[int]) -> Array:
        """The values with level i called codes[i]; missing ones stay -1."""
        return np.append(codes, -1).astype(np.int32)[self.values]

    def codes_among(self, levels: tuple[str, ...], other: int = -1) -> Array:
        """Each row's position in `levels`, or `other` if its level is not there."""
        position = {level: code for code, level in enumerate(levels)}
        return self.recoded([position.get(level, other) for level in self.levels])

    def followed_by(self, other: Self) -> Self:
        """This column above `other`, whose new levels come last."""
        if self.kind != "level":
            return replace(self, values=np.concatenate([self.values, other.values]))
        levels = tuple(dict.fromkeys(self.levels + other.levels))
        values = np.concatenate([self.values, other.codes_among(levels)])
        return replace(self, values=values, levels=levels)


@dataclass(frozen=True)
class SparseColumns:
    """Numeric columns that are mostly zero, as one CSR matrix without missing values."""

    names: list[str]
    matrix: Matrix
    open_ended: bool = False  # LIBSVM: an index that the file never mentions is a column of zeros

    @cached_property
    def _position(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _by_column(self) -> Matrix:
        return self.matrix.tocsc()

    def has(self, name: str) -> bool:
        return name in self._position or (self.open_ended and bool(re.fullmatch(r"x\d+", name)))

    def column(self, name: str) -> Array:
        if name not in self._position:
            return np.zeros(self.matrix.shape[0])
        return self._by_column[:, [self._position[name]]].toarray().ravel()

    def select(self, names: list[str]) -> SparseColumns:
        """These columns in this order, with zeros for the ones that are not stored."""
        if names == self.names:
            return self
        stored, width = self.matrix, len(self.names)
        padded = csr_array(
            (stored.data, stored.indices, stored.indptr), shape=(stored.shape[0], width + 1)
        )
        return SparseColumns(names, padded[:, [self._position.get(name, width) for name in names]])


@dataclass(frozen=True)
class Features:
    n_rows: int
    columns: dict[str, Column]
    block: SparseColumns | None = None

    def column(self, name: str) -> Column:
        if self.block and name not in self.columns:
            return Column(name, "number", self.block.column(name))
        return self.columns[name]

    def incomplete(self, names: Iterable[str]) -> Array:
        """Whether each row lacks a value in one of these columns."""
        gaps = np.zeros(self.n_rows, bool)
        for name in names:
            gaps |= self.column(name).missing
        return gaps

    def take(self, rows: Array) -> Features:
        if len(rows) == self.n_rows and (np.diff(rows) > 0).all():
            return self
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        block = self.block and SparseColumns(self.block.names, self.block.matrix[rows])
        return Features(len(rows), columns, block)

    def followed_by(self, other: Features) -> Features:
        columns = {name: top.followed_by(other.columns[name]) for name, top in self.columns.items()}
        block = None
        if self.block and other.block:
            block = SparseColumns(
                self.block.names, vstack([self.block.matrix, other.block.matrix], "csr")
            )
        return Features(self.n_rows + other.n_rows, columns, block)


def names_by_place(count: int) -> list[str]:
    """What columns are called where their source gives them no names."""
    return [f"x{j + 1}" for j in range(count)]
