"""The keys under `tables`: named tables for a paper."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from logitlab.catalogue.tables import FORMATS, TABLES, TEXT_WIDTH
from logitlab.config.look import in_points
from logitlab.config.schema import Section, Text, Texts, as_flag, as_list, listed_in
from logitlab.errors import InputError, correction, listing, require_known

CELLS = "cells"  # in `rows` or `columns`: where the names of the numbers go
INTERVAL = ("low", "high")  # of a single fit
STATISTICS = ("mean", "sd", "se", "median", "q1", "q3", "min", "max", "n", *INTERVAL)
STATISTIC = re.compile(r"[A-Za-z]\w*")

_Decimals = Annotated[int, Field(ge=0, le=15)]
_Points = Annotated[float, Field(ge=150, le=2000), BeforeValidator(in_points, float | str)]


def _summary(typed: str) -> str:
    summary = re.sub(r"\+/?-", "±", typed.lower())
    for word in STATISTIC.findall(summary) or [summary]:
        if word not in STATISTICS:
            raise ValueError(f"unknown statistic '{word}'. {correction(word, STATISTICS)}")
    return summary


def _bold(given: Any) -> Any:
    flag = as_flag(given)
    return ("best" if flag else "none") if isinstance(flag, bool) else given


class NamedTable(Section):
    """A table for a paper. Changing it refits nothing."""

    cells: Texts = Field([], description="The numbers to show, by their columns in the CSV files.")
    rows: Texts = Field([], description="Such as model or a swept key; by default what differs.")
    columns: Texts = Field([], description="Such as dataset; by default one for each of `cells`.")
    where: dict[Text, Texts] = Field({}, description="Keep only these values, in this order.")
    source: Annotated[str, *listed_in(TABLES)] | None = Field(
        None, description="The table to draw on; by default the first that has the column."
    )
    summary: Annotated[Text, AfterValidator(_summary)] = Field(
        "mean ± sd", description=f"A cell, over seeds and folds. Words: {', '.join(STATISTICS)}."
    )
    bold: Annotated[Literal["none", "best", "lowest", "highest"], BeforeValidator(_bold)] = Field(
        "none", description="Which of the cells that compete is bold."
    )
    digits: _Decimals | dict[Text, _Decimals] | None = Field(
        None, description="Decimals, for all cells or by cell; by default from the numbers."
    )
    caption: Text = Field("", description="Above the table; in LaTeX a comment.")
    note: Annotated[bool | Text, BeforeValidator(as_flag)] = Field(
        True, description="Below the table: what the cells are, a text of your own, or false."
    )
    formats: Annotated[list[Annotated[str, *listed_in(FORMATS)]], BeforeValidator(as_list)] = Field(
        list(FORMATS), min_length=1, description="File formats."
    )
    width: _Points = Field(TEXT_WIDTH, description="At most; in points, or such as 8cm.")

    @property
    def statistics(self) -> list[str]:
        return STATISTIC.findall(self.summary)

    def decimals_of(self, cell: str) -> int | None:
        return self.digits.get(cell) if isinstance(self.digits, dict) else self.digits

    def given(self) -> dict[str, Any]:
        """As a config has it."""
        return self.model_dump(exclude_defaults=True)

    def file_names(self, name: str) -> list[str]:
        return [f"{name}.{form}" for form in dict.fromkeys(self.formats)]

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        is_finished = bool(self.source and TABLES[self.source].is_finished)
        if not (self.cells or self.source):
            raise ValueError("give 'cells', such as [accuracy, auc], or a 'source' to show whole.")
        if is_finished and (self.cells or self.where.keys() - {"dataset", "model"}):
            raise ValueError(
                f"'{self.source}' is a finished table. It takes no 'cells', and only dataset and "
                "model under 'where'."
            )
        for key in ("rows", "columns", "summary", "bold", "digits"):
            if key in self.given() and not self.cells:
                raise ValueError(f"'{key}' needs 'cells'.")
        for cell in (x for x in self.cells if not re.fullmatch(r"[\w.+-]+", x)):
            raise ValueError(
                f"'cells' names columns, such as auc. A form such as '{cell}' goes under 'summary'."
            )
        for names in (self.cells, [*self.rows, *self.columns]):
            if twice := {name for name in names if names.count(name) > 1}:
                raise ValueError(f"{listing(sorted(twice))} is given twice.")
        for cell in self.digits if isinstance(self.digits, dict) else ():
            if cell not in self.cells:
                raise ValueError(f"digits: '{cell}' is no cell. {correction(cell, self.cells)}")
        for key in (key for key, values in self.where.items() if not values):
            raise ValueError(f"where.{key}: the list is empty.")
        return self


def check_tables(
    tables: dict[str, NamedTable], datasets: Collection[str], models: Collection[str]
) -> None:
    """What the config alone can tell. The tables themselves know their columns."""
    for name, table in tables.items():
        if name.casefold() in TABLES:
            raise InputError(f"tables.{name}: every run writes a table of that name. Rename it.")
        for key, known in (("dataset", datasets), ("model", models)):
            require_known(f"tables.{name}.where", key, table.where.get(key, ()), known)
