"""Our Spark engine beside pyspark.ml, on one session and the same Parquet folder."""

import os
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import VectorAssembler

from benchmarks.problems import columns, logistic
from benchmarks.timing import GAP, TOLERANCES, Result, timed
from logitlab.config.dataset import Dataset
from logitlab.config.settings import Settings
from logitlab.models.fitting import fit_path
from logitlab.pipeline.prepared import opened, prepared
from logitlab.spark.load import write_shards
from logitlab.spark.session import session
from logitlab.spark.split import write_splits


def against_pyspark_ml(name):
    """Each side's time includes putting the rows in its own form: shards, or cached vectors."""
    os.environ["PYSPARK_SUBMIT_ARGS"] = "--driver-memory 8g pyspark-shell"
    problem = logistic(columns(5_000_000, 30, 0.5))
    table = pa.table({f"x{j}": column for j, column in enumerate(problem.X.T)} | {"y": problem.y})
    with tempfile.TemporaryDirectory() as scratch:
        source, shards, splits = (Path(scratch, part) for part in ("source", "shards", "splits"))
        pq.write_to_dataset(table, source, max_rows_per_file=625_000, row_group_size=125_000)
        spec = Dataset(source=str(source), engine="spark", split={"test": 0})
        spark = session(spec.master)

        spark.range(2).count()  # the first job's start-up is neither side's

        def prepare_ours():
            write_shards(spec, source, shards)
            write_splits(shards, spec, [0], splits, Path(scratch, "index.csv"))

        def ours():
            opened.cache_clear()
            settings = Settings(solver="newton")
            return fit_path(prepared(splits / "0", settings).training, [settings], 0)[0]

        preparing, (seconds, fit) = timed(prepare_ours)[0], timed(ours)
        optimum = problem.objective(fit.coef, fit.intercept)

        assembler = VectorAssembler(inputCols=table.column_names[:-1], outputCol="features")
        vectors = (
            assembler.transform(spark.read.parquet(str(source))).select("features", "y").cache()
        )
        cached = timed(vectors.count)[0]
        for tol in TOLERANCES[6::2]:
            peer = LogisticRegression(labelCol="y", tol=tol, maxIter=1_000)
            theirs, model = timed(partial(peer.fit, vectors))
            if (
                problem.objective(model.coefficients.toArray(), model.intercept) / optimum - 1
                <= GAP
            ):
                break
        print(f"    preparing the rows: ours {preparing:.1f} s, pyspark.ml {cached:.1f} s")
    return Result(name, preparing + seconds, "pyspark.ml", cached + theirs, verdict=fit.stop_reason)
