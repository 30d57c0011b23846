"""Type a source's columns, and rewrite it as shards that do not depend on how it was stored."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
lazy from pyspark import TaskContext
lazy from pyspark.errors import PySparkException
lazy from pyspark.sql.functions import xxhash64

from logitlab.config.dataset import Dataset
from logitlab.data.columns import names_by_place
from logitlab.data.contract import Contract, FileForm, NumberRule, Rule, rule_of
from logitlab.data.features import feature, no_features
from logitlab.data.interpret import Interpreter
from logitlab.data.raw import Raw
from logitlab.data.roles import feature_names
from logitlab.data.target import encode_target, read_target
from logitlab.data.usable import offsets_in
from logitlab.errors import InputError
from logitlab.spark.dealing import KEY, deal, with_keys
from logitlab.spark.parquet import MOST_DISTINCT, Folder, Piece
from logitlab.spark.session import on_executors, session
from logitlab.spark.sharded import VECTOR, Sharded

_VALUES_PER_SHARD = 8_000_000


def write_shards(spec: Dataset, source: Path, folder: Path) -> None:
    """Write folder/shards/*.arrow, and table.json with what is known of all rows."""
    session(spec.master)
    is_libsvm = spec.format == "libsvm" or not (
        spec.format or source.is_dir() or source.suffix in (".parquet", ".pq")
    )
    write = _libsvm if is_libsvm else _parquet
    write(spec, source.resolve(), folder.resolve() / "shards").save(folder)


def _shard_count(rows: int, width: int) -> int:
    return max(math.ceil(rows * width / _VALUES_PER_SHARD), 4)


def _libsvm(spec: Dataset, source: Path, out: Path) -> Sharded:
    if spec.offset or spec.exposure or spec.cluster:
        raise InputError(f"{source.name}: on Spark, an offset, exposure or cluster needs Parquet.")
    try:
        rows = session(spec.master).read.load(str(source), "libsvm")
    except PySparkException as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Spark cannot read {source.name} as LIBSVM: {cause}") from None
    counts = rows.groupBy("label").count().limit(MOST_DISTINCT).toArrow()
    labels = Raw(source.name, len(counts), {"label": counts["label"]})
    labels.repeats = counts["count"].to_numpy()
    task, classes = _task(labels, spec.model_copy(update={"target": "label"}))
    names = names_by_place(rows.schema[VECTOR].metadata["numFeatures"])
    contract = Contract((), tuple(names), FileForm(tuple(spec.missing_values), "label"))
    shards = _shard_count(count := rows.count(), min(len(names), 100))

    def of_task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if (some := list(batches)) and (context := TaskContext.get()):
            deal(pa.Table.from_batches(some), shards, out / f"{context.partitionId()}.arrow")
        yield from ()

    rows.withColumn(KEY, xxhash64(*rows.columns)).mapInArrow(of_task, "id int").collect()
    return Sharded(contract, {}, "label", task, classes, count, [], shards)


def _parquet(spec: Dataset, source: Path, out: Path) -> Sharded:
    folder = Folder(source)
    spec = folder.roles(spec)
    head, target = Interpreter(folder.raw(folder.schema.empty_table()), spec), str(spec.target)
    names = feature_names(head.raw, spec)
    # Stored numbers and dates mean what their type says. The rest is told from the distinct cells.
    told = [name for name in names if name == head.raw.index or not _is_quantity(head, name)]
    summaries = folder.summaries([*told, target], spec)
    found = (_rule(summaries[x], spec) if x in told else _stored_rule(head, x) for x in names)
    if not (rules := tuple(filter(None, found))):
        raise no_features(source.name, names)
    task, classes = _task(summaries[target], spec)
    offsets = offsets_in(head)
    contract = Contract(rules, (), FileForm(tuple(spec.missing_values), target))
    used = [
        *contract.names,
        target,
        spec.weight,
        spec.cluster,
        spec.offset,
        spec.exposure,
        spec.split and spec.split.column,
    ]
    schema = pa.schema(map(folder.schema.field, dict.fromkeys(filter(None, used))))
    findings = [finding for raw in summaries.values() for finding in raw.findings]
    shards = _shard_count(folder.rows, len(schema))
    _deal_pieces(folder, schema, spec.master, shards, out)
    known = target, task, classes, folder.rows, findings, shards
    return Sharded(contract, spec.reference_levels, *known, offsets)


def _is_quantity(head: Interpreter, name: str) -> bool:
    stored = head.cells(name).type
    is_measured = any(
        test(stored) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )
    return (is_measured or pa.types.is_temporal(stored)) and head.column(name).kind != "level"


def _stored_rule(head: Interpreter, name: str) -> NumberRule:
    column = head.column(name)
    return NumberRule(name, "date" if column.kind == "date" else "number", column.notation)


def _rule(summary: Raw, spec: Dataset) -> Rule | None:
    (name,) = summary.names
    if not (column := feature(Interpreter(summary, spec), name)):
        return None
    if column.kind == "level" and summary.n_rows == MOST_DISTINCT:
        raise InputError(f"'{name}' has over {MOST_DISTINCT:,} levels. List it under 'drop'.")
    return rule_of(column, summary.repeats)


def _task(summary: Raw, spec: Dataset) -> tuple[str, list[str]]:
    target = read_target(Interpreter(summary, spec))
    assert summary.repeats is not None
    if not len(rows := np.flatnonzero(~target.missing & (summary.repeats > 0))):
        raise InputError(f"{summary.name}: no row has a value of the target '{target.name}'.")
    # A label that repeats does so here too, or the column would pass for an identifier.
    rows = np.repeat(rows, np.minimum(summary.repeats[rows], 2))
    return encode_target(target.take(rows), spec, summary.name)[:2]


def _deal_pieces(folder: Folder, schema: pa.Schema, master: str, shards: int, out: Path) -> None:
    """In bundles of about a shard's size. A column of nothing but nulls is text."""
    schema = pa.schema(
        (x.name, pa.string() if pa.types.is_null(x.type) else x.type) for x in schema
    )

    def of_bundle(task: tuple[int, Sequence[Piece]]) -> None:
        number, pieces = task
        table = pa.concat_tables(piece.table(schema) for piece in pieces)
        deal(with_keys(table), shards, out / f"{number}.arrow")

    bundles = np.array_split(np.array(folder.pieces), min(shards, len(folder.pieces)))
    on_executors(master, of_bundle, list(enumerate(bundles)))
