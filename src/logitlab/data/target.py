"""The column to predict: its task, its classes and which of them is the positive."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.config.schema import default_positive, find_label, spells
from logitlab.data import labels
from logitlab.data.columns import Column
from logitlab.data.contract import Rule
from logitlab.data.interpret import Interpreter
from logitlab.data.interpret.cells import Cells
from logitlab.data.interpret.levels import read_known_levels, read_labels, read_levels
from logitlab.errors import InputError, listing
from logitlab.limits import MAX_CLASSES, MOST_NUMBERED_CLASSES


def read_target(cells: Interpreter, rule: Rule | None = None) -> Column:
    """Numbers for a regression, and otherwise levels. With a `rule`, as in the training file."""
    spec, name = cells.spec, str(cells.spec.target)
    stored = cells.cells(name)
    if rule:
        return _without_markers(cells.under(rule), stored)
    if spec.task == "regression":
        return cells.column(name, "number")
    if spec.classes:
        return _without_markers(_as_declared(stored, spec.classes), stored)
    if not (spec.task or spec.positive):
        column = cells.column(name)
        if column.kind == "date":
            about = f"{cells.raw.file_of(name).name}: the target '{name}'"
            raise InputError(f"{about} holds dates. Name another with 'target'.")
        if column.kind == "level" or not _are_labels(column.values, cells):
            return _without_markers(column, stored)
    return _without_markers(read_labels(stored), stored)


def _are_labels(values: Array, cells: Interpreter) -> bool:
    distinct = np.unique(values[~np.isnan(values)])
    if (most := cells.spec.most_classes) is None:  # few models of several classes take an offset
        most = 2 if cells.spec.offset or cells.spec.exposure else MOST_NUMBERED_CLASSES
    whole = bool((distinct == np.round(distinct)).all())
    # When no value repeats, there is no class to learn.
    repeats = len(distinct) < cells.raw.count(~np.isnan(values))
    return len(distinct) <= most and (len(distinct) <= 2 or (whole and repeats))


def _as_declared(cells: Cells, classes: list[str]) -> Column:
    """Each cell as the class that it matches. A word keeps the spelling that the data give it."""
    written = read_levels(cells, as_written=True)
    counts = np.bincount(written.values + 1, minlength=len(written.levels) + 1)[1:]
    seen = [written.levels[code] for code in np.argsort(-counts, kind="stable")]
    return read_known_levels(cells, _spelt(classes, seen))


def _spelt(classes: list[str], seen: list[str]) -> list[str]:
    """The declared classes. A word that is not seen as it stands takes its first spelling there."""
    others = [text for text in seen if text not in classes]

    def spelling(label: str) -> str:
        is_respelt = label not in seen and not labels.is_number(label)
        return next((x for x in others if is_respelt and spells(x, label)), label)

    return list(dict.fromkeys(map(spelling, classes)))


def _without_markers(column: Column, cells: Cells) -> Column:
    """NA among labels is a missing target rather than a class, unless it is declared as one."""
    if column.kind != "level" or pa.types.is_dictionary(cells.type):
        return column
    declared = cells.spec.classes or ()
    codes = [
        -1 if level.lower() in labels.NOT_AVAILABLE and level not in declared else code
        for code, level in enumerate(column.levels)
    ]
    return replace(column, values=column.recoded(codes))


def encode_target(column: Column, spec: Dataset, source: str) -> tuple[str, list[str], Array]:
    """The task, the classes and y, from a target without missing values."""
    about = f"{source}: the target '{column.name}'"
    distinct = np.unique(column.values)
    seen = [column.levels[code] for code in distinct] if column.kind == "level" else []
    if len(distinct) == 1:
        only = seen[0] if seen else labels.canonical(float(distinct[0]))
        raise InputError(
            f"{about} has only one class: every row is '{only}', so there is nothing to learn. "
            "Check 'target', and that the file is complete."
        )
    if column.kind == "number":
        return "regression", [], column.values
    if len(seen) == len(column.values) > MOST_NUMBERED_CLASSES:
        raise InputError(
            f"{about} has another label in every row ({listing(seen, 3)}), like an identifier. "
            "Name the column to predict with 'target'."
        )
    if len(seen) > MAX_CLASSES:
        raise InputError(
            f"{about} has {len(seen):,} labels ({listing(seen, 3)}); the limit is "
            f"{MAX_CLASSES:,}. Name another column with 'target', or set 'task: regression'."
        )
    classes = _declared(spec.classes, seen, about) if spec.classes else seen
    task = spec.task or ("binary" if len(classes) == 2 else "multiclass")
    if len(classes) != 2 and (task == "binary" or spec.positive is not None):
        key = "task: binary" if task == "binary" else "positive"
        raise InputError(
            f"{about} has {len(classes)} labels ({listing(classes)}), but '{key}' needs two. "
            "Leave that key out, or correct the labels."
        )
    if task == "binary" and _positive(classes, spec, about) == 0:
        classes = classes[::-1]
    return task, classes, column.codes_among(tuple(classes)).astype(float)


def is_turned(column: Column, spec: Dataset, classes: list[str]) -> bool:
    """Whether putting the positive label second has reversed the order of the two."""
    order = _spelt(spec.classes, classes) if spec.classes else column.levels
    return len(classes) == 2 and [label for label in order if label in classes] != classes


def _declared(declared: list[str], seen: list[str], about: str) -> list[str]:
    """The declared classes in their order, spelt as in the data where they occur."""
    classes = _spelt(declared, seen)
    if others := [label for label in seen if label not in classes]:
        raise InputError(f"{about} has labels that 'classes' lacks: {listing(others)}. Add them.")
    return classes


def _positive(classes: list[str], spec: Dataset, about: str) -> int:
    if spec.positive is not None:
        return find_label(spec.positive, classes, f"{about}: positive")
    return default_positive([labels.canonical(label) for label in classes])
