"""Which rows train and which test. All chance comes from hashes, which no library can change."""

import hashlib
import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.errors import InputError
lazy from logitlab.data.spark_random import spark_uniforms

INNER_FOLDS = 5


def hashed(texts: Sequence[str]) -> Array:
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def _scrambled(keys: Array, salt: str) -> Array:
    """SplitMix64: a one-to-one map of 64-bit keys that looks random, and differs with `salt`."""
    return mixed(keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + hashed([salt]))


def mixed(z: Array) -> Array:
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> 31)


@dataclass(frozen=True)
class Splitter:
    method: str
    keys: Array  # for each row: its class, time, hashed id, or for spark1 its position in the file
    seed: int
    partition_rows: Sequence[int] = ()
    stage: str = "outer"
    # Some of the rows, with their own keys. They are divided as if there were no others, which
    # then join their group or time, or are divided among themselves.
    core: tuple[Array, Array] | None = None

    @property
    def salt(self) -> str:
        return f"{self.stage} {self.seed}"

    def holdout(self, share: float) -> Array:
        """Whether each row is a test row."""
        if self.core:
            return self._around_core(lambda splitter: splitter.holdout(share))
        n = len(self.keys)
        if share == 0:
            return np.zeros(n, bool)
        wanted = min(max(1, int(n * share + 0.5)), n - 1)
        match self.method:
            case "hash":
                return self._uniform() < share
            case "spark1":
                return spark_uniforms(self.seed, self.partition_rows)[self.keys] >= 1 - share
            case "time":
                return self._cut(self.keys, np.array([n - wanted])) > 0
            case "group":
                return self._cut(_scrambled(self.keys, self.salt), np.array([n - wanted])) > 0
        order, sizes = self._shuffled_by_class()
        # Largest remainders; but a class keeps a training row, as the model could not know it.
        counts = np.minimum(sizes * wanted // n, sizes - 1)
        by_remainder = np.argsort(-(sizes * wanted % n), kind="stable")
        counts[by_remainder[(counts < sizes - 1)[by_remainder]][: wanted - counts.sum()]] += 1
        test = np.empty(n, bool)
        test[order] = np.arange(n) < np.repeat(np.cumsum(sizes) - sizes + counts, sizes)
        return test

    def folds(self, count: int) -> Iterator[tuple[Array, Array]]:
        """The training and the test rows of each fold. In time, a fold trains on its past."""
        ordered = self.method == "time"
        fold = self._assign(count + ordered)
        if len(np.unique(fold)) < count + ordered:
            units = {"time": "distinct times", "group": "groups", "hash": "ids"}
            raise InputError(
                f"split.folds: there are too few {units.get(self.method, 'rows')} for {count} "
                "folds. Ask for fewer."
            )
        for k in range(ordered, count + ordered):
            yield np.flatnonzero(fold < k if ordered else fold != k), np.flatnonzero(fold == k)

    def inner_folds(self, train: Array) -> Array:
        """The fold of each training row, counted from 0, for choosing among a model's settings."""
        method = {"hash": "group", "spark1": "random"}.get(self.method, self.method)
        inner = replace(self, method=method, keys=self.keys[train], stage="inner", core=None)
        return inner._assign(INNER_FOLDS).astype(np.int32)

    def some_of(self, train: Array, count: int) -> Array:
        """So many of the training rows. A larger count adds to those of a smaller one.

        They are the latest in time, whole groups but for the last, or the classes in their shares.
        """
        if count > len(train):
            raise InputError(
                f"split.train: {count:,} rows are asked for, but only {len(train):,} are left to "
                "train on. Ask for fewer, or hold out fewer."
            )
        own = replace(self, keys=self.keys[train], stage="train", core=None)
        order, sizes = own._shuffled_by_class()
        if self.method == "stratified":  # each class's first row leads, so that none is absent
            places = np.concatenate([np.arange(size) / size for size in sizes])
        elif self.method == "time":
            places = -own.keys[order]
        else:
            is_by_id = self.method in ("group", "hash")
            places = _scrambled(own.keys[order], own.salt) if is_by_id else np.arange(len(order))
        return np.sort(train[order[np.argsort(places, kind="stable")[:count]]])

    def _around_core(self, divide: Callable[[Splitter], Array]) -> Array:
        assert self.core
        (rows, keys), plain = self.core, replace(self, core=None)
        if self.method in ("hash", "spark1"):  # a row's side depends on that row alone
            return divide(plain)
        known = divide(replace(plain, keys=keys))
        sides, is_left = np.empty(len(self.keys), known.dtype), np.ones(len(self.keys), bool)
        sides[rows], is_left[rows] = known, False
        if self.method in ("group", "time"):
            order = np.argsort(keys)
            before = order[(np.searchsorted(keys[order], self.keys, "right") - 1).clip(0)]
            joins = is_left & ((keys[before] == self.keys) | (self.method == "time"))
            sides[joins], is_left[joins] = known[before[joins]], False
        if is_left.any():
            sides[is_left] = divide(replace(plain, keys=self.keys[is_left], stage="incomplete"))
        return sides

    def _assign(self, count: int) -> Array:
        if self.core:
            return self._around_core(lambda splitter: splitter._assign(count))
        n = len(self.keys)
        match self.method:
            case "hash":
                return (self._uniform() * count).astype(int)
            case "time":
                return self._cut(self.keys, np.arange(1, count) * n // count)
            case "group":
                return self._balanced(count)
        fold = np.empty(n, int)
        fold[self._shuffled_by_class()[0]] = np.arange(n) % count
        return fold

    def _uniform(self) -> Array:
        return (_scrambled(self.keys, self.salt) >> 11) / 2.0**53

    def _shuffled_by_class(self) -> tuple[Array, Array]:
        """The rows class by class, in random order within each, and the size of each class."""
        order = np.argsort(_scrambled(np.arange(len(self.keys)), self.salt))
        if self.method != "stratified":
            return order, np.array([len(order)])
        classes = self.keys.astype(np.int16)
        sizes = np.bincount(classes)
        return order[np.argsort(classes[order], kind="stable")], sizes[sizes > 0]

    @staticmethod
    def _cut(keys: Array, ranks: Array) -> Array:
        """Consecutive blocks of the sorted keys, cut nearest to `ranks` and never within a tie."""
        _, unit, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        if len(sizes) <= len(ranks) + 1:
            return unit
        ends, cuts = np.cumsum(sizes)[:-1], [-1]
        for still_to_come, rank in zip(range(len(ranks))[::-1], ranks, strict=True):
            nearest = int(np.abs(ends - rank).argmin())
            cuts.append(min(max(nearest, cuts[-1] + 1), len(ends) - 1 - still_to_come))
        return np.searchsorted(cuts[1:], unit)

    def _balanced(self, count: int) -> Array:
        """Whole groups in random order, each into the fold that has fewest rows so far."""
        keys = _scrambled(self.keys, self.salt)
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        loads, fold = [(0, k) for k in range(count)], []
        for size in sizes.tolist():
            load, k = loads[0]
            heapq.heapreplace(loads, (load + size, k))
            fold.append(k)
        return np.array(fold)[group]
