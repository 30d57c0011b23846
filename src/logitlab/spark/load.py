"""Type a source's columns, and rewrite it as shards that do not depend on how it was stored.

Rows are dealt to shards and sorted by a hash of their content, so any partitioning of the same
rows gives the same shards, the same split, and the same sums to the last bit.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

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
from logitlab.spark.parquet import MOST_DISTINCT, Folder
from logitlab.spark.session import session
from logitlab.spark.sharded import KEY, VECTOR, Sharded, for_spark

_VALUES_PER_SHARD = 8_000_000

DataFrame = Any  # Spark's, which is imported only once it is known to be there


def write_shards(spec: Dataset, source: Path, folder: Path) -> None:
    """Write folder/shards/*.parquet, and table.json with what is known of all rows."""
    session(spec.master)
    is_libsvm = spec.format == "libsvm" or not (
        spec.format or source.is_dir() or source.suffix in (".parquet", ".pq")
    )
    rows, about = (_libsvm if is_libsvm else _parquet)(spec, source.resolve())
    width = len(about.contract.rules) or min(len(about.contract.sparse_columns), 100)
    shards = max(math.ceil(about.rows_read * width / _VALUES_PER_SHARD), 4)
    keyed = rows.withColumn(KEY, _content_hash(rows)).repartition(shards, KEY)
    keyed.sortWithinPartitions(KEY).write.parquet(
        str(folder.resolve() / "shards"), compression="none"
    )
    about.save(folder)


def _content_hash(rows: DataFrame) -> Any:
    """Spark's hash skips nulls, so (1, null) and (null, 1) must be told apart by where they are."""
    from pyspark.sql import functions as sql

    places = (sql.when(rows[name].isNull(), f"no {name}") for name in rows.columns)
    return sql.xxhash64(*rows.columns, *places)


def _libsvm(spec: Dataset, source: Path) -> tuple[DataFrame, Sharded]:
    from pyspark.errors import PySparkException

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
    return rows, Sharded(contract, {}, "label", task, classes, rows.count(), [], "")


def _parquet(spec: Dataset, source: Path) -> tuple[DataFrame, Sharded]:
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
    known = target, task, classes, folder.rows, findings, schema.serialize().hex().decode()
    return _rows(folder, schema, spec.master), Sharded(
        contract, spec.reference_levels, *known, offsets
    )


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


def _rows(folder: Folder, schema: pa.Schema, master: str) -> DataFrame:
    from pyspark.sql.pandas.types import from_arrow_schema

    pieces, spark = folder.pieces, session(master)

    def read(numbers: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in (x for batch in numbers for x in batch["id"].to_pylist()):
            yield from for_spark(pieces[number].table(schema)).to_batches(2**15)

    tasks = min(len(pieces), 4 * spark.sparkContext.defaultParallelism)
    carried = from_arrow_schema(for_spark(schema.empty_table()).schema)
    return spark.range(len(pieces), numPartitions=tasks).mapInArrow(read, carried)
