"""Rows dealt to shards by a hash of their content.

Each task writes one file, with a batch for each shard. A shard is its batch of every file, in hash
order. So any partitioning of the same rows gives the same shards, the same split, and the same sums
to the last bit.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_array

from logitlab.arrays import Array
from logitlab.files import atomic

KEY = "logitlab_key"

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


def with_keys(table: pa.Table) -> pa.Table:
    keys = np.zeros(len(table), np.uint64)
    for cells in table.columns:
        keys = (keys ^ _hashes(cells)) * _MIXER
    return table.append_column(KEY, pa.array(hash_array(keys).view(np.int64)))


def deal(table: pa.Table, shards: int, path: Path) -> None:
    numbers = (table[KEY].to_numpy() % shards).astype(np.min_scalar_type(shards))
    table = table.take(np.argsort(numbers, kind="stable"))
    rows = pa.record_batch([x.combine_chunks() for x in table.columns], table.schema)
    ends = np.cumsum(np.append(0, np.bincount(numbers, minlength=shards)))
    with atomic(path) as scratch, pa.ipc.new_file(scratch, table.schema) as file:
        for start, stop in pairwise(ends.tolist()):
            file.write_batch(rows[start:stop])


def gathered(folder: Path, shard: int) -> pa.Table:
    files = (pa.ipc.open_file(pa.memory_map(str(x))) for x in folder.glob("[!.]*.arrow"))
    table = pa.Table.from_batches([file.get_batch(shard) for file in files])
    return table.take(np.argsort(table[KEY].to_numpy()))


def _hashes(cells: pa.ChunkedArray) -> Array:
    """A cell's does not depend on the cells beside it, nor on the width of its type."""
    if pa.types.is_temporal(cells.type):
        cells = cells.cast(pa.int32() if cells.type.bit_width == 32 else pa.int64())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        wide = pa.int64() if pa.types.is_integer(cells.type) else pa.float64()
        hashes = hash_array(cells.cast(wide, safe=False).fill_null(0).to_numpy())
    else:
        coded = pc.dictionary_encode(cells.cast(pa.large_string()).fill_null("").combine_chunks())
        hashes = hash_array(coded.dictionary.to_numpy(False), categorize=False)[coded.indices]
    return np.where(cells.is_null().to_numpy(), _MIXER, hashes) if cells.null_count else hashes
