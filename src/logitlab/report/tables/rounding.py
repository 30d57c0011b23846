"""A table for people: rounded, in display names, and without what every row repeats."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

from logitlab.catalogue.tables import FIT
from logitlab.grouping import grouped
from logitlab.report.tables.digits import digits_of, is_number
from logitlab.report.tables.names import Names
from logitlab.report.tables.table import DISPLAY, MOST_ROWS, Row, Section, Table
from logitlab.report.tables.typeset.block import NO_ROWS, Block, Cell, Column, Role, as_sentences
from logitlab.report.text import exact

SPLIT_KEYS = ("seed", "fold")
_PROSE = ("message", "note")
_SIZES = ("n", "splits", "inner_folds")  # numbers that describe a row, and are not its result


def key_columns(columns: Sequence[str], rows: Sequence[Row], listed: Sequence[str]) -> list[str]:
    """Those that identify a row: the listed ones, or else all before the first number."""

    def is_key(column: str) -> bool:
        is_text = column not in _PROSE and not any(is_number(row.get(column)) for row in rows)
        return is_text or column in SPLIT_KEYS

    return [column for column in columns if column in listed] or list(takewhile(is_key, columns))


def blocks_of(
    table: Table, names: Names, listed_keys: Sequence[str], count: int = 0
) -> list[Block]:
    """`count` is the number of all rows, if the table holds only the first."""
    if table.sections is not None:
        return list(map(_finished, table.sections)) or [NO_ROWS]
    if table.rounded_rows is not None:
        count = len(rows := list(table.rounded_rows))
    rows = list(islice(table.rows if table.rounded_rows is None else rows, MOST_ROWS))
    if not rows:
        return [NO_ROWS]
    if table.is_about_fits:  # the splits of a setting stand together, and so share a heading
        by_setting = grouped(rows, lambda row: tuple(map(row.get, FIT[:3])))
        rows = list(chain(*by_setting.values()))
    chosen, is_whole = table.rounded_columns or table.columns, count <= len(rows)
    *blocks, last = (
        _block(alike, chosen, names, listed_keys, is_whole)
        for alike in grouped(rows, table.scale_of).values()
    )
    return [*blocks, replace(last, rows_left_out=max(count - len(rows), 0))]


def _block(
    rows: list[Row], chosen: Sequence[str], names: Names, listed_keys: Sequence[str], is_whole: bool
) -> Block:
    keys = key_columns(chosen, rows, listed_keys)
    ordered = [*keys, *(column for column in chosen if column not in keys)]
    columns = {name: _column(name, rows, names, name in keys) for name in ordered}
    filled = {name: x for name, x in columns.items() if any(cell.text for cell in x.cells)}
    if "errors" in filled and len(kinds := {*filled["errors"].cells} - {Cell("")}) == 1:
        filled["errors"] = replace(filled["errors"], cells=[*kinds])  # a row without one has no SE
    return _without_constants(filled, is_whole)


def _column(name: str, rows: list[Row], names: Names, is_key: bool) -> Column:
    values = [row.get(name) for row in rows]
    if has_numbers := any(map(is_number, values)):
        text = exact if name in SPLIT_KEYS else digits_of(name, rows).text
        texts = [text(x) if is_number(x) else x or "" for x in values]
    else:
        texts = [
            names.text(name, x, row.get("dataset", "")) if isinstance(x, str) else _flag(x)
            for x, row in zip(values, rows, strict=True)
        ]
    role: Role = "measure" if has_numbers and name not in _SIZES else "fact"
    role = "key" if is_key else "prose" if name in _PROSE else role
    is_end = name.endswith(("_low", "_high"))
    return Column(names.title(name), list(map(Cell, texts)), role, has_numbers, is_tied=is_end)


def _flag(value: object) -> str:
    return "" if value is None else "yes" if value else "no"


def _without_constants(columns: dict[str, Column], is_whole: bool) -> Block:
    """They are said once, in the note. But where no result differs, the results stay."""
    constant = {name: x for name, x in columns.items() if len(set(x.cells)) == 1}
    results = [name for name, x in columns.items() if x.role == "measure"]
    results = results or [name for name, x in columns.items() if x.role == "prose"] or [*columns]
    if constant.keys() >= {*results}:
        constant = {name: x for name, x in constant.items() if name not in results}
    facts = as_sentences((x.title, x.cells[0].text) for x in constant.values())
    note = f"In these rows: {facts}" if facts and not is_whole else facts
    return Block(
        [x for name, x in columns.items() if name not in constant], note=note, may_regroup=True
    )


def _finished(section: Section) -> Block:
    rows = [row | row.get(DISPLAY, {}) for row in section.rows]
    columns = [
        Column(
            section.titles.get(name, name),
            [Cell(row.get(name, "")) for row in rows],
            "key" if place < section.keys else "measure",
            is_number=place >= section.keys,
        )
        for place, name in enumerate(section.columns)
    ]
    filled = [column for column in columns if any(cell.text for cell in column.cells)]
    return Block(filled, section.title, section.note)
