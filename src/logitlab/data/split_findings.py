"""What a reader should know of the rows and columns of one split."""

import numpy as np

from logitlab.arrays import Array
from logitlab.config.schema import find_label
from logitlab.data.columns import Features
from logitlab.data.contract import Contract
from logitlab.data.splits import Splitter
from logitlab.data.table import Table
from logitlab.errors import Finding, InputError, listing

RARE_CLASS_ROWS = 5


def cluster_findings(table: Table, splitter: Splitter, train: Array, test: Array) -> list[Finding]:
    if table.cluster is None or splitter.method == "time":
        return []
    name, shared = str(table.cluster_column), np.isin(table.cluster[test], table.cluster[train])
    message = (
        f"{shared.sum():,} test rows share their '{name}' with a training row, so their scores may "
        f"flatter. To keep clusters together, set 'split: {{method: group, column: {name}}}'."
    )
    return [Finding("split_clusters", [name], message)] * bool(shared.any())


def copy_findings(table: Table, train: Array, test: Array) -> list[Finding]:
    if not (len(test) and (count := table.copies.beyond_chance(train, test))):
        return []
    remedy = "To keep copies together, set 'split: {method: copies}'."
    if table.given_test_rows or table.split_key is not None:
        remedy = "If they are copies, remove them from the source."
    message = (
        f"{count:,} of {len(test):,} test rows also occur among the training rows, equal in the "
        f"target and every feature. That is beyond chance, so the scores may flatter. {remedy}"
    )
    return [Finding("copied_rows", [], message)]


def class_findings(table: Table, train: Array, test: Array) -> list[Finding]:
    if not table.classes:
        return []
    codes, classes = table.y.astype(int), np.array(table.classes)
    counts = table.weights if table.weight_type == "frequency" else None
    trained, tested = (
        np.bincount(codes[x], None if counts is None else counts[x], len(classes))
        for x in (train, test)
    )
    if np.count_nonzero(trained) == 1:
        raise InputError(
            f"{table.name}: the training rows have only one class of '{table.target}', "
            f"'{classes[trained.argmax()]}'. Use a stratified split, or hold out fewer rows."
        )
    problems = {
        "no training rows, so it cannot be learnt": trained == 0,
        f"fewer than {RARE_CLASS_ROWS} training rows": (trained > 0) & (trained < RARE_CLASS_ROWS),
        "no test rows, so its recall is undefined": (trained > 0) & (tested == 0) & (len(test) > 0),
    }
    return [
        Finding("rare_class", classes[which].tolist(), f"Class {listing(classes[which])}: {what}.")
        for what, which in problems.items()
        if which.any()
    ]


def column_findings(
    contract: Contract, features: Features, references: dict[str, str]
) -> list[Finding]:
    """Columns that these training rows give no term, or not the reference level asked for."""
    found = [
        Finding("left_out", [name], f"'{name}' is empty in the training rows.")
        for name in sorted(features.columns.keys() - set(contract.names))
    ]
    for rule in contract.factors:
        name, levels = rule.name, features.columns[rule.name].levels
        if not rule.contrasts:
            message = f"'{name}' is always {rule.reference} in the training rows"
            found.append(Finding("left_out", [name], f"{message}, so it has no term."))
        elif name in references:
            asked = levels[find_label(references[name], levels, name)]
            if asked != rule.reference:
                message = f"No training row has '{name}' = {asked}, so the reference level is"
                found.append(Finding("reference_level", [name], f"{message} {rule.reference}."))
    return found


def other_rows_finding(counts: list[int]) -> Finding:
    """For models that do not all have the same rows."""
    message = (
        f"The models have different rows ({listing(f'{n:,}' for n in sorted({*counts}))} of them), "
        "as each keeps those that are complete in its own columns. Scores and AIC compare only "
        "between models with the same rows, and differences.csv pairs no others."
    )
    return Finding("other_rows", [], message)
