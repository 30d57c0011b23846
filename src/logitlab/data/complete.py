"""The rows and columns that one model has, of a table that several models share."""

from dataclasses import dataclass, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset
from logitlab.config.formula.terms import about, formula_from
from logitlab.data.columns import Column, Features
from logitlab.data.features import no_features
from logitlab.data.table import Table
from logitlab.data.target import encode_target, is_turned
from logitlab.data.weights import weight_type_of
from logitlab.errors import Finding, InputError, listing


@dataclass(frozen=True)
class Complete:
    table: Table
    rows: Array  # its positions in the shared table

    def among_own(self, rows: Array) -> Array:
        """Those of the shared table's rows that it has, by their positions here."""
        if len(self.rows) == self.rows[-1] + 1:
            return rows[rows < len(self.rows)]
        return np.flatnonzero(np.isin(self.rows, rows, kind="table"))


def complete_for(table: Table, spec: Dataset, formula: str | None) -> Complete:
    if table.usual is None:  # no model has a formula, so the rows were chosen as they were read
        return Complete(table, np.arange(len(table.y)))
    features = table.pool.used_by(formula)
    if not (formula or features.columns or features.block):
        raise no_features(table.name, table.unread)
    with about(formula):
        needed = table.pool.needed_by(formula) if spec.missing == "impute" else features.columns
        names = [name for name in needed if features.columns[name].missing.any()]
        gaps, findings = features.incomplete(names), _relevant(table, features, formula)
        if names:
            findings.append(_dropped(table, spec, names, gaps))
        rows = np.flatnonzero(~gaps)
        own = replace(table, features=features, findings=findings, usual=None).take(rows)
        if table.given_test_rows and not 0 < own.given_test_rows < len(rows):
            raise InputError(f"{findings[-1].message} No row of one of the two files is left.")
        return Complete(_with_own_labels(own, spec) if names else own, rows)


def _dropped(table: Table, spec: Dataset, names: list[str], gaps: Array) -> Finding:
    first = int(gaps.argmax())
    is_tested = first >= len(gaps) - table.given_test_rows
    place = f"row {table.rows[first] + 1}{' of the test file' * is_tested}"
    if spec.missing == "error":
        name = next(x for x in names if table.features.column(x).missing[first])
        raise InputError(
            f"{table.name}: column '{name}', {place}: the value is missing. "
            "Fill it in, or set 'missing' to impute or drop."
        )
    message = (
        f"{table.name}: {gaps.sum():,} of {table.rows_read:,} rows are dropped because a value of "
        f"{listing(names)} is missing; the first is {place}."
    )
    if gaps.all():
        raise InputError(f"{message} No row is left.")
    return Finding("dropped", names, message)


def _relevant(table: Table, used: Features, formula: str | None) -> list[Finding]:
    """The findings, less those on columns that are no concern of this model."""
    unused = table.features.columns.keys() - used.columns.keys()

    def is_relevant(finding: Finding) -> bool:
        if finding.kind == "left_out":
            takes_all = formula is None or formula_from(formula).has_dot
            return takes_all and not used.columns.keys() & finding.terms
        is_about_rows = finding.kind in ("dropped", "total_row") or not finding.terms
        return is_about_rows or not unused >= {*finding.terms}

    return list(filter(is_relevant, table.findings))


def _with_own_labels(table: Table, spec: Dataset) -> Table:
    """As if the other rows had never been there."""
    target = Column(table.target, "number", table.y)
    if table.classes:
        target = Column(table.target, "level", table.y.astype(np.int32), tuple(table.classes))
    task, classes, y = encode_target(target, spec, table.name)
    weight_type = weight_type_of(table.weights, spec.weight_type)
    turned = table.are_classes_turned or is_turned(target, spec, classes)
    table = replace(table, task=task, classes=classes, are_classes_turned=turned)
    return replace(table, y=y, weight_type=weight_type)
