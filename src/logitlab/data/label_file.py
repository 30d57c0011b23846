"""Labels that stand in a file of their own, row for row."""

import pyarrow as pa

from logitlab.config.dataset import Dataset
from logitlab.config.schema import as_number
from logitlab.data.raw import Raw
from logitlab.data.roles import spellings
from logitlab.errors import InputError

_UNNAMED = "y"


def reading_keys(spec: Dataset) -> Dataset:
    """Those that hold for the labels' file too."""
    keys = {"encoding", "decimal", "header", "target", "classes", "missing_values"}
    return Dataset(source=spec.source, **spec.model_dump(include=keys))


def add_labels(raw: Raw, labels: Raw, wanted: str | None, name: str | None = None) -> str:
    """Put the `wanted` column, or else the last new one, beside the others. Returns its name."""
    if labels.n_rows != raw.n_rows:
        advice = " Is a header taken for data?" * (abs(labels.n_rows - raw.n_rows) == 1)
        if labels.n_rows < raw.n_rows and len(labels.names) == 1:
            advice += " An empty line is no row: write NA for a missing label."
        raise InputError(
            f"{labels.name} has {labels.n_rows:,} data rows, but {raw.name} has {raw.n_rows:,}. "
            f"They must match row for row.{advice}"
        )
    shared = set() if labels.unnamed else {*raw.names}  # such as an id
    column = max(reversed(labels.names), key=lambda name: name not in shared)
    if wanted and len(labels.names) > 1:
        labels.require(column := spellings(labels, [wanted]).get(wanted, wanted))
    if wanted and len(labels.names) == 1:
        name = name or wanted
    name = name or (_UNNAMED if labels.unnamed or labels.names == ["x1"] else column)
    if not labels.unnamed:
        _check_order(raw, labels, column)
    if raw.block and raw.block.open_ended:  # a LIBSVM file's own labels give way
        raw.columns.clear()
    if name in raw.names:
        raise InputError(
            f"{raw.name} has a column '{name}' too, like the labels in {labels.name}. "
            "Rename one, or leave out 'target_source'."
        )
    raw.columns[name], raw.added[name] = labels.cells(column), labels
    raw.stored_text |= {name} if column in labels.stored_text else set()
    raw.value_labels |= {name: labels.value_labels[column]} if column in labels.value_labels else {}
    raw.findings += [finding for finding in labels.findings if finding.kind != "header"]
    return name


def _check_order(raw: Raw, labels: Raw, target: str) -> None:
    """A column that both files have, such as an id, shows whether their rows match."""
    for name in labels.columns.keys() & raw.columns.keys() - {target}:
        ours, theirs = (x.columns[name].cast(pa.string()).to_pylist() for x in (raw, labels))
        for row in (k for k, pair in enumerate(zip(ours, theirs, strict=True)) if _differ(*pair)):
            raise InputError(
                f"{labels.name} and {raw.name} do not match row for row: in row {row + 1}, "
                f"'{name}' is {theirs[row]} and {ours[row]}. Sort them alike."
            )


def _differ(first: str | None, second: str | None) -> bool:
    first, second = (first or "").strip(), (second or "").strip()
    return first != second and as_number(first) != as_number(second)
