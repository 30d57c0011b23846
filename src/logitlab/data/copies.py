"""Rows that are equal in the target and in every feature."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
lazy from scipy.special import pdtrc

from logitlab.arrays import Array
from logitlab.data.columns import Features
from logitlab.data.splits import mixed

_MOST_EXAMINED = 100  # columns; fewer make equal rows look likelier
_LOOKS = (2, 8, 32)  # after so many columns, see whether all rows differ already
_DOUBT, _UNLIKELY = 2, 1e-3  # chance may do twice what is estimated
_FEWEST = 3  # rows; real tables, such as iris, have a stray pair or two


class Copies:
    """A row's key is the sum of its cells' hashes, so a column can be taken out of it again."""

    def __init__(self, features: Features, y: Array, ids: set[str]) -> None:
        self._block = features.block
        self._columns = [y, *(x.values for name, x in features.columns.items() if name not in ids)]
        self.keys = np.zeros(len(y), np.uint64)
        for place, values in enumerate(self._columns):
            if place in _LOOKS and _are_distinct(self.keys):
                return
            self.keys += _hashed(values, np.array([place]))
        if self._block:
            sums = np.append(np.uint64(0), self._stored().cumsum())
            self.keys += np.diff(sums[self._block.matrix.indptr])

    def beyond_chance(self, train: Array, test: Array) -> int:
        """How many test rows equal a training row; 0 if chance could explain that many."""
        if (count := np.count_nonzero(_matches(self.keys, train, test))) < _FEWEST:
            return 0
        expected = _DOUBT * self._by_chance(train, test)
        return int(count) if pdtrc(count - 1, expected) < _UNLIKELY else 0

    def _by_chance(self, train: Array, test: Array) -> float:
        """The test rows that would have an equal if no row were a copy.

        Independent columns would give the product of their values' shares. But columns are
        related, so each is also judged by the training rows that differ in it alone: where chance
        makes equal rows, it makes such near misses too, by the odds of that column's value.
        """
        independent, estimates = np.full(len(test), float(len(train))), []
        equals = _matches(self.keys, train, test)
        for cells in islice(self._variables(), _MOST_EXAMINED):
            shares = _matches(cells, train, test) / len(train)
            independent *= shares
            near = _matches(self.keys - cells, train, test) - equals
            estimates.append(near * shares / np.maximum(1 - shares, 1 / len(train)))
        return max(float(np.minimum(x, 1).sum()) for x in (independent, *estimates))

    def _variables(self) -> Iterator[Array]:
        """The hashes of each column. The indicators of one factor count as one column."""
        run = np.zeros(len(self.keys), np.uint64)
        for place, values in enumerate(self._columns):
            cells = _hashed(values, np.array([place]))
            if run[cells != 0].any():  # indicators are never set in the same row
                yield run
                run = cells
            else:
                run = run + cells
        yield run
        if self._block:  # a row's first stored cell, its second, and so on
            starts, counts = self._block.matrix.indptr[:-1], np.diff(self._block.matrix.indptr)
            stored = self._stored()
            for k in range(counts.max()):
                yield np.where(k < counts, stored.take(starts + k, mode="clip"), np.uint64(0))

    def _stored(self) -> Array:
        assert self._block
        return _hashed(self._block.matrix.data, self._block.matrix.indices + len(self._columns))


def _hashed(values: Array, places: Array) -> Array:
    """Zero hashes to zero, so that a sparse row need not store it."""
    bits = np.where(np.isnan(values), np.inf, values.astype(float) + 0.0).view(np.uint64)
    return mixed(mixed(bits) * (2 * places.astype(np.uint64) + 1))


def _are_distinct(keys: Array) -> bool:
    return bool(np.diff(np.sort(keys)).all())


def _matches(keys: Array, train: Array, test: Array) -> Array:
    """For each test row, how many training rows have its key."""
    known, order = np.sort(keys[train]), np.argsort(keys[test])
    wanted, counts = keys[test][order], np.empty(len(test), int)
    counts[order] = np.searchsorted(known, wanted, "right") - np.searchsorted(known, wanted)
    return counts
