"""Every split of a dataset, encoded with what its own training rows show."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import ALL_ROWS, Dataset, SplitRule
from logitlab.config.schema import as_list, find_label
from logitlab.data.about import Account
from logitlab.data.columns import Features
from logitlab.data.contract import NEW_FILE, SAME_FILE, Contract
from logitlab.data.encoder import Encoder
from logitlab.data.splits import Splitter
from logitlab.data.store import Part, Split, save_split
from logitlab.data.table import Table
from logitlab.data.weights import check_total, scaled
from logitlab.errors import Finding, InputError, listing
from logitlab.files import atomic

RARE_CLASS_ROWS = 5


def write_splits(
    table: Table,
    spec: Dataset,
    seeds: list[int],
    folder: Path,
    index_csv: Path,
    refits: bool = False,
) -> None:
    """Save the splits as folder/0, folder/1, ..., and list each one's rows in `index_csv`.

    If a model `refits`, the last ones train on all rows.
    """
    with atomic(index_csv) as scratch, scratch.open("wb") as index:
        index.write(b"params,seed,fold,row,part\n")
        for number, split in enumerate(make_splits(table, spec, seeds, refits)):
            save_split(split, folder / str(number))
            start = f"{split.params},{split.seed},{'' if split.fold is None else split.fold},"
            for name, part in () if ALL_ROWS in split.params else split.parts.items():
                rows = f",{name}\n{start}".join(map(str, part.rows.tolist()))
                index.write(f"{start}{rows},{name}\n".encode())


def make_splits(
    table: Table, spec: Dataset, seeds: list[int], refits: bool = False
) -> Iterator[Split]:
    """The grid polynomial × test × seed × fold, in that order."""
    spec = spec.model_copy(update={"reference_levels": table.reference_levels})
    rule = spec.split or SplitRule.model_validate({})
    for degree, share, seed in product(as_list(spec.polynomial), as_list(rule.test), seeds):
        splitter = _splitter(table, rule, seed)
        for fold, (train, test) in enumerate(_divisions(table, rule, splitter, share)):
            yield _split(
                table, spec, splitter, degree, share, train, test, fold if rule.folds else None
            )
    for degree in as_list(spec.polynomial) if refits else ():
        splitter, rows = _splitter(table, rule, seeds[0]), np.arange(len(table.y))
        yield _split(table, spec, splitter, degree, None, rows, rows[:0], None)


def _splitter(table: Table, rule: SplitRule, seed: int) -> Splitter:
    method = rule.method or ("stratified" if table.classes else "random")
    if method == "stratified" and not table.classes:
        raise InputError(
            f"{table.name}: a stratified split needs labels, but '{table.target}' holds numbers. "
            "Leave out 'method', or set it to random."
        )
    partitions = rule.partition_rows or [table.rows_read]
    if sum(partitions) != table.rows_read:
        raise InputError(
            f"{table.name}: 'partition_rows' adds up to {sum(partitions):,}, "
            f"but there are {table.rows_read:,} rows."
        )
    keys = table.y if method == "stratified" else table.rows
    return Splitter(method, keys if table.split_key is None else table.split_key, seed, partitions)


def _divisions(
    table: Table, rule: SplitRule, splitter: Splitter, share: float
) -> Iterator[tuple[Array, Array]]:
    if rule.folds:
        yield from splitter.folds(rule.folds)
        return
    n, given = len(table.y), table.given_test_rows
    test = np.arange(n) >= n - given if given else splitter.holdout(share)
    if test.all() or (share and not test.any()):
        raise InputError(
            f"{table.name}: a {splitter.method} split with test={share:g} leaves no "
            f"{'training' if test.all() else 'test'} rows among {n:,}. "
            "Change 'split'; 'test: 0' fits all rows."
        )
    yield np.flatnonzero(~test), np.flatnonzero(test)


def _split(
    table: Table,
    spec: Dataset,
    splitter: Splitter,
    degree: int,
    share: float | None,
    train: Array,
    test: Array,
    fold: int | None,
) -> Split:
    findings = table.findings + _class_findings(table, train, test)
    findings += _cluster_findings(table, splitter, train, test)
    features = table.features.take(train)
    weights = _of(table.weights, train)
    check_total(len(train) if weights is None else weights.sum(), table.weight_type)
    contract = Contract.of(features, weights, spec.reference_levels, table.form)
    encoder = Encoder.under(contract, degree)
    imputed_share = contract.imputed_share(features, weights)
    findings += column_findings(contract, features, spec.reference_levels)
    parts, imputed, widths = {}, 0, NEW_FILE if table.given_test_rows else SAME_FILE
    for name, rows in (("training", train), ("test", test)):
        if len(rows):
            features = features if rows is train else table.features.take(rows)
            findings += contract.findings(features, name, widths)
            imputed += sum(int(features.columns[key].missing.sum()) for key in contract.names)
            parts[name] = Part(
                X=encoder.transform(features),
                y=table.y[rows],
                rows=table.rows[rows],
                weights=scaled(_of(table.weights, rows), table.weight_type),
                offset=_of(table.offset, rows),
                cluster=_of(table.cluster, rows),
                inner_fold=splitter.inner_folds(rows) if rows is train else None,
            )
    if table.weight_type == "frequency" and len(test) and not table.given_test_rows:
        message = "A weighted row goes to one part whole; the cases it stands for are not divided."
        findings.append(Finding("weighted_split", [], message))
    account = Account(
        rows_read=table.rows_read,
        rows_usable=len(table.y),
        rows_train=len(train),
        rows_test=len(test),
        cells_imputed=imputed,
        sha256=table.sha256,
        test_sha256=table.test_sha256,
    )
    return Split(
        params=spec.params(degree, share),
        swept=spec.swept(degree, share),
        seed=splitter.seed,
        fold=fold,
        task=table.task,
        target=table.target,
        classes=table.classes,
        classes_declared=bool(spec.classes),
        ordered=splitter.method == "time",
        encoder=encoder,
        offsets=table.offsets,
        weight_type=table.weight_type,
        imputed_share=imputed_share,
        account=account,
        findings=findings,
        train=parts["training"],
        test=parts.get("test"),
        cluster=table.cluster_column,
        classes_ordered=table.are_classes_ordered,
        classes_turned=table.are_classes_turned,
    )


def _of(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]


def _cluster_findings(table: Table, splitter: Splitter, train: Array, test: Array) -> list[Finding]:
    if table.cluster is None or splitter.method == "time":
        return []
    name, shared = str(table.cluster_column), np.isin(table.cluster[test], table.cluster[train])
    message = (
        f"{shared.sum():,} test rows share their '{name}' with a training row, so their scores may "
        f"flatter. To keep clusters together, set 'split: {{method: group, column: {name}}}'."
    )
    return [Finding("split_clusters", [name], message)] * bool(shared.any())


def _class_findings(table: Table, train: Array, test: Array) -> list[Finding]:
    if not table.classes:
        return []
    codes, classes = table.y.astype(int), np.array(table.classes)
    counts = table.weights if table.weight_type == "frequency" else None
    trained, tested = (np.bincount(codes[x], _of(counts, x), len(classes)) for x in (train, test))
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
