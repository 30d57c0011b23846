"""Every split of a dataset, encoded with what its own training rows show."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import ALL_ROWS, Dataset
from logitlab.config.formula.terms import about
from logitlab.config.schema import as_list
from logitlab.data.about import POOL_FOLDER, Account
from logitlab.data.column_files import save_pool
from logitlab.data.complete import Complete, complete_for
from logitlab.data.contract import NEW_FILE, SAME_FILE
from logitlab.data.divisions import Division, divisions, splitter_of
from logitlab.data.pool import Pool
from logitlab.data.split_files import saving
from logitlab.data.split_findings import (
    class_findings,
    cluster_findings,
    column_findings,
    copy_findings,
    other_rows_finding,
)
from logitlab.data.store import Part, Split
from logitlab.data.table import Table
from logitlab.data.weights import check_total, scaled
from logitlab.errors import Finding, InputError
from logitlab.files import atomic

_ALWAYS_POOLED = 100_000  # rows, up to which the typed columns are stored unasked

Formulas = Mapping[str, Sequence[str | None]]  # by task, those of the models that suit it


def write_splits(
    table: Table,
    spec: Dataset,
    seeds: list[int],
    folder: Path,
    index_csv: Path,
    refits: bool = False,
    formulas: Formulas | None = None,
    keeps_columns: bool = False,
) -> None:
    """Save each split under each formula, and list its rows in `index_csv`.

    If a model `refits`, the last ones train on all rows.
    """
    with atomic(index_csv) as scratch, scratch.open("wb") as index, saving(folder) as save:
        index.write(b"params,seed,fold,row,part\n")
        for number, splits in enumerate(_by_division(table, spec, seeds, refits, formulas or {})):
            listed: dict[str, Array] = {}
            for split in splits:
                save(split, number)
                for name, part in () if ALL_ROWS in split.params else split.parts.items():
                    listed[name] = (
                        np.union1d(listed[name], part.rows) if name in listed else part.rows
                    )
            start = f"{split.params},{split.seed},{'' if split.fold is None else split.fold},"
            for name, positions in listed.items():
                rows = f",{name}\n{start}".join(map(str, positions.tolist()))
                index.write(f"{start}{rows},{name}\n".encode())
    if keeps_columns or len(table.y) <= _ALWAYS_POOLED:
        first = np.arange(len(table.y) - table.given_test_rows)  # a second file never trains
        pool = replace(table.pool.take(first), polynomial=as_list(spec.polynomial)[0])
        save_pool(folder / POOL_FOLDER, pool, table.rows[first])


def make_splits(
    table: Table, spec: Dataset, seeds: list[int], refits: bool = False
) -> Iterator[Split]:
    """Those without a formula."""
    return chain.from_iterable(_by_division(table, spec, seeds, refits, {}))


def _by_division(
    table: Table, spec: Dataset, seeds: list[int], refits: bool, formulas: Formulas
) -> Iterator[Iterator[Split]]:
    """For each seed and fold, a split for each formula."""
    plain = None
    with suppress(InputError):  # it is raised again below, if a model needs these rows
        plain = complete_for(table, spec, None)
    lead = plain.table if plain and None in formulas.get(plain.table.suited_task, ()) else table
    models = {
        formula: plain if plain and not formula else complete_for(table, spec, formula)
        for formula in formulas.get(lead.suited_task) or [None]
    }
    pool = table.pool
    first, *others = (own.rows for own in models.values())
    are_alike = all(np.array_equal(first, rows) for rows in others)
    notes = [] if are_alike else [other_rows_finding([len(x.rows) for x in models.values()])]

    latest: dict[str | None, tuple[Division, Split]] = {}

    def splits(division: Division) -> Iterator[Split]:
        for formula, own in models.items():
            if formula in latest and division.repeats(latest[formula][0]):
                yield _reseeded(latest[formula][1], own, spec, division)
                continue
            with about(formula):
                split = _split(
                    own.table,
                    replace(pool, polynomial=division.degree),
                    spec,
                    division.of(own),
                    formula,
                )
            findings = split.findings + notes
            split = replace(split, task=lead.task if formula else split.task, findings=findings)
            if len(seeds) > 1:
                latest[formula] = division, split
            yield split

    return map(splits, divisions(table, plain, spec, seeds, refits))


def _reseeded(split: Split, own: Complete, spec: Dataset, division: Division) -> Split:
    folds = splitter_of(own.table, spec, division.seed).inner_folds(division.of(own).train)
    return replace(split, seed=division.seed, train=replace(split.train, inner_fold=folds))


def _split(
    table: Table, pool: Pool, spec: Dataset, division: Division, formula: str | None
) -> Split:
    train, test, splitter = division.train, division.test, splitter_of(table, spec, division.seed)
    if division.size:
        train = splitter.some_of(train, division.size)
    findings = table.findings + class_findings(table, train, test)
    findings += cluster_findings(table, splitter, train, test)
    findings += copy_findings(table, train, test)
    features = table.features.take(train)
    weights = _of(table.weights, train)
    check_total(len(train) if weights is None else weights.sum(), table.weight_type)
    encoder = pool.encoder(formula, features, weights)
    contract = encoder.contract
    imputed_share = contract.imputed_share(features, weights)
    findings += column_findings(contract, features, table.reference_levels)
    parts, imputed, widths = {}, 0, NEW_FILE if table.given_test_rows else SAME_FILE
    for name, rows in (("training", train), ("test", test)):
        if len(rows):
            features = features if rows is train else table.features.take(rows)
            findings += encoder.findings(features, name, widths)
            imputed += sum(int(features.columns[key].missing.sum()) for key in contract.names)
            parts[name] = Part(
                X=encoder.transform(features),
                y=table.y[rows],
                rows=table.rows[rows],
                weights=scaled(_of(table.weights, rows), table.weight_type),
                offset=encoder.offset(features, _of(table.offset, rows)),
                cluster=_of(table.cluster, rows),
                inner_fold=splitter.inner_folds(rows) if rows is train else None,
            )
    if division.size:  # a few rows span little of any column, which says nothing of its unit
        findings = [finding for finding in findings if finding.kind != "out_of_range"]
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
        label_hashes=table.label_hashes,
    )
    return Split(
        params=spec.params(division.degree, division.share, division.size),
        swept=spec.swept(division.degree, division.share, division.size),
        seed=splitter.seed,
        fold=division.fold,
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
        formula=formula,
    )


def _of(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]
