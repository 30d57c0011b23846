"""Choosing and typing the feature columns of a file."""

import re
from dataclasses import replace

import numpy as np

from logitlab.config.schema import as_list
from logitlab.data.columns import Column, Features
from logitlab.data.interpret import MANY_LEVELS, Interpreter
from logitlab.data.labels import USUAL_MARKERS
from logitlab.data.polynomial import check_term_count
from logitlab.data.raw import Raw
from logitlab.data.roles import feature_names, spellings
from logitlab.errors import InputError, listing

SMALL_DESIGN = 100_000  # cells, up to which sparse storage saves nothing worth having
_TOTAL = re.compile(r"(?i)(grand |sub-?)?total:?|合计|总计|小计")


def choose_features(cells: Interpreter, may_be_none: bool = False) -> Features:
    """The columns that the config asks for, or else all that can serve."""
    raw, spec = cells.raw, cells.spec
    names, levelled = feature_names(raw, spec), {*spec.categorical, *spec.reference_levels}
    block = None
    if raw.block and (degree := max(as_list(spec.polynomial))) > 1:
        check_term_count(sum(name not in raw.columns for name in names), degree)
    elif raw.block:
        block = raw.block.select([n for n in names if n not in raw.columns and n not in levelled])
        size = raw.n_rows * len(block.names)
        block = block if size > max(SMALL_DESIGN, 2 * block.matrix.nnz) else None
    in_block = set(block.names if block else ())
    found = (feature(cells, name) for name in names if name not in in_block)
    columns = {column.name: column for column in found if column}
    if not (columns or block or may_be_none):
        raise no_features(raw.name, names)
    return Features(raw.n_rows, columns, block)


def with_named(features: Features, cells: Interpreter, names: list[str]) -> Features:
    """Also these columns, whatever they look like. One that is absent or empty is passed over."""
    raw, columns = cells.raw, dict(features.columns)
    known = spellings(raw, names)
    for name in (known.get(name, name) for name in names):
        is_there = name in raw.columns or (raw.block and raw.block.has(name))
        is_new = is_there and name not in columns and name != cells.spec.target
        if is_new and not (column := cells.column(name)).missing.all():
            columns[name] = column
            _note_reading(cells, column)
    return replace(features, columns=columns)


def feature(cells: Interpreter, name: str) -> Column | None:
    """The column, or None if it is left out."""
    raw, spec, column = cells.raw, cells.spec, cells.column(name)
    _note_totals(cells, column)
    asked_for = name in (*spec.categorical, *spec.reference_levels) or spec.features is not None
    if reason := unusable(raw, column, asked_for):
        raw.note("left_out", [name], f"'{name}' is left out: {reason}")
        return None
    _note_reading(cells, column)
    return column


def no_features(source: str, names: list[str]) -> InputError:
    return InputError(
        f"{source}: no column can be a feature; each is empty, an identifier or free text "
        f"({listing(names)}). List columns of labels under 'categorical', or set 'delimiter'."
    )


def unusable(raw: Raw, column: Column, asked_for: bool) -> str | None:
    filled = raw.count(~column.missing)
    if not filled:
        return "it is empty."
    if asked_for:
        return None
    if column.name == raw.index:
        return "it has no name, like a saved row index. List it under 'features' to use it."
    distinct = len(column.levels)
    wordy = distinct > MANY_LEVELS and np.mean([*map(len, column.levels)]) > 60
    if wordy or distinct == filled > 4 or distinct > max(MANY_LEVELS, filled / 2):
        return (
            f"with {distinct:,} different texts in {filled:,} rows it looks like an identifier or "
            "free text. List it under 'categorical' to use it."
        )
    return None


def _note_totals(cells: Interpreter, column: Column) -> None:
    for code, level in enumerate(column.levels):
        if _TOTAL.fullmatch(level):
            place = cells.raw.place(int((column.values == code).argmax()))
            message = (
                f"{place} says '{level}' in '{column.name}'. If it sums other rows, delete it."
            )
            cells.raw.note("total_row", [column.name], message)


def _note_reading(cells: Interpreter, column: Column) -> None:
    name, values, note = column.name, column.values, cells.raw.note
    if column.kind == "date":
        note("date", [name], f"'{name}' holds dates or times, used as days since 1970-01-01.")
    markers = [level for level in column.levels if level.lower() in USUAL_MARKERS]
    if markers and not column.has_own_order:
        fix = "Add it to 'missing_values' if it means that the value is missing."
        note("marker_level", [name], f"in '{name}', {listing(markers)} is a level. {fix}")
    if len(column.levels) > MANY_LEVELS:
        count = f"{len(column.levels):,} levels ({listing(column.levels, 3)})"
        note("many_levels", [name], f"'{name}' has {count}, each with a term. 'drop' removes it.")
    has_each_row = column.kind == "number" and cells.raw.repeats is None
    if has_each_row and len(values) > MANY_LEVELS and values[0].is_integer():
        named_so = name.lower() == "id" or name.endswith(("_id", " id", "ID", "Id"))
        counts_up = values[-1] - values[0] == len(values) - 1 and (np.diff(values) == 1).all()
        if counts_up or (named_so and len(np.unique(values)) == len(values)):
            note("identifier", [name], f"'{name}' looks like an id but is used. 'drop' removes it.")
