"""Blocks whose rows lie in shards. The driver sees only sums."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from pathlib import Path

from logitlab.arrays import Matrix
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.rows import Rows
from logitlab.core.threads import numerics
from logitlab.data.store import open_split
from logitlab.files import read_json
from logitlab.spark.session import on_executors


@dataclass(frozen=True)
class SparkBlocks:
    master: str
    folder: Path
    part: str
    shards: list[str]
    count: int
    width: int
    sparse: bool
    has_offset: bool
    changes: tuple[Callable[[Rows], Rows], ...] = ()

    @classmethod
    def open(cls, folder: Path, name: str) -> SparkBlocks:
        about = read_json(folder / "shards.json")
        counts = {shard: rows[name] for shard, rows in about["rows"].items() if rows[name]}
        sample = _sample(folder, name)
        shape = sum(counts.values()), sample.width, sample.sparse, sample.has_offset
        return cls(about["master"], folder.resolve(), name, list(counts), *shape)

    def total[T](
        self, function: Callable[[Block], T], combine: Callable[[T, T], T] = operator.add
    ) -> T:
        def of_shard(shard: str) -> T:
            with numerics():
                rows = self._changed(_stored(self.folder / shard, self.part))
                return LocalBlocks(rows).total(function, combine)

        return reduce(combine, on_executors(self.master, of_shard, self.shards))

    def peek(self, count: int) -> Matrix:
        return LocalBlocks(self._changed(_sample(self.folder, self.part).rows)).peek(count)

    def mapped(self, change: Callable[[Rows], Rows]) -> SparkBlocks:
        blocks = replace(self, changes=(*self.changes, change))
        return replace(blocks, width=blocks.peek(1).shape[1])

    def _changed(self, rows: Rows) -> Rows:
        return reduce(lambda changed, change: change(changed), self.changes, rows)


def _sample(folder: Path, name: str) -> LocalBlocks:
    """The few rows that the driver keeps."""
    return LocalBlocks(open_split(folder).parts[name].for_fitting)


@lru_cache(maxsize=256)
def _stored(folder: Path, name: str) -> Rows:
    return open_split(folder).parts[name].for_fitting
