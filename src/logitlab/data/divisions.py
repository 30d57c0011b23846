"""The grid of a dataset's splits, and which rows train and test in each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import Dataset, SplitRule
from logitlab.config.schema import as_list
from logitlab.data.complete import Complete
from logitlab.data.splits import Splitter
from logitlab.data.table import Table
from logitlab.errors import InputError


@dataclass(frozen=True)
class Division:
    degree: int
    share: float | None  # None for the refit on all rows
    seed: int
    fold: int | None
    train: Array
    test: Array
    size: int | None = None  # how many of the training rows to use, if not all

    def repeats(self, other: Division) -> bool:
        """Whether only the seed differs, and no row depends on it."""
        ours, theirs = ((x.degree, x.share, x.fold, x.size) for x in (self, other))
        is_alike = ours == theirs and not self.size and np.array_equal(self.test, other.test)
        return is_alike and np.array_equal(self.train, other.train)

    def of(self, own: Complete) -> Division:
        """For a model that has only some of the rows."""
        train, test = own.among_own(self.train), own.among_own(self.test)
        if not len(train) or (len(self.test) and not len(test)):
            raise InputError(
                f"{own.table.name}: no {'test' if len(train) else 'training'} row is complete. "
                "Change 'split', or set 'missing: impute'."
            )
        return replace(self, train=train, test=test)


def divisions(
    table: Table, plain: Complete | None, spec: Dataset, seeds: list[int], refits: bool
) -> Iterator[Division]:
    """The grid polynomial × test × train × seed × fold, in that order, and then any refits.

    The rows of a model without a formula, `plain`, lie as they would without any other model.
    """
    rule = spec.split or SplitRule.model_validate({})
    grid = as_list(spec.polynomial), as_list(rule.test), spec.train_sizes, seeds
    for degree, share, size, seed in product(*grid):
        splitter = splitter_of(table, spec, seed)
        if plain and len(plain.rows) < len(table.y):
            splitter = replace(
                splitter, core=(plain.rows, splitter_of(plain.table, spec, seed).keys)
            )
        for fold, parts in enumerate(_parts(table, rule, splitter, share)):
            yield Division(degree, share, seed, fold if rule.folds else None, *parts, size)
    for degree in as_list(spec.polynomial) if refits else ():
        yield Division(degree, None, seeds[0], None, np.arange(len(table.y)), np.arange(0))


def splitter_of(table: Table, spec: Dataset, seed: int) -> Splitter:
    rule = spec.split or SplitRule.model_validate({})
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
    if method == "copies":
        return Splitter("group", table.copies.keys, seed)
    keys = table.y if method == "stratified" else table.rows
    return Splitter(method, keys if table.split_key is None else table.split_key, seed, partitions)


def _parts(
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
