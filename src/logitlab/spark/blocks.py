"""Blocks whose rows lie in shards. The driver sees only sums."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from pathlib import Path
from typing import TypeVar

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import Block, LocalBlocks, serial_blas
from logitlab.data.store import Part, open_split
from logitlab.files import read_json
from logitlab.spark.session import on_executors

T = TypeVar("T")


@dataclass(frozen=True)
class SparkBlocks:
    master: str
    folder: Path
    part: str
    shards: list[str]
    count: int
    width: int
    sparse: bool
    relabellings: tuple[Callable[[Array], Array], ...] = ()

    @classmethod
    def open(cls, folder: Path, name: str, sample: Part) -> "SparkBlocks":
        about = read_json(folder / "shards.json")
        counts = {shard: rows[name] for shard, rows in about["rows"].items() if rows[name]}
        shape = sum(counts.values()), sample.X.shape[1], not isinstance(sample.X, np.ndarray)
        return cls(about["master"], folder.resolve(), name, list(counts), *shape)

    def total(
        self, function: Callable[[Block], T], combine: Callable[[T, T], T] = operator.add
    ) -> T:
        def of_shard(shard: str) -> T:
            part = _mapped(self.folder / shard, self.part)
            y = reduce(lambda y, relabel: relabel(y), self.relabellings, part.y)
            with serial_blas(), np.errstate(all="ignore"):
                return LocalBlocks(part.X, y, part.weights).total(function, combine)

        return reduce(combine, on_executors(self.master, of_shard, self.shards))

    def peek(self, count: int) -> Matrix:
        sample = open_split(self.folder).parts[self.part]
        return LocalBlocks(sample.X, sample.y).peek(count)

    def relabelled(self, relabel: Callable[[Array], Array]) -> "SparkBlocks":
        return replace(self, relabellings=(*self.relabellings, relabel))


@lru_cache(maxsize=256)
def _mapped(folder: Path, name: str) -> Part:
    return open_split(folder).parts[name]
