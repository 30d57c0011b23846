"""The Spark session of a step, and work spread over shards."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

lazy from pyspark.errors import PySparkRuntimeError
lazy from pyspark.sql import SparkSession

from logitlab.errors import InputError

_NEEDS_JAVA = "'engine: spark' needs Java 17 or later"
_ON_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


@cache
def session(master: str) -> Any:
    """Other settings come from Spark's own spark-defaults.conf."""
    if not find_spec("pyspark"):
        raise InputError("'engine: spark' needs pyspark: install logitlab's extra 'spark'.")
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=f"{home}/bin" if home else None):
        raise InputError(f"{_NEEDS_JAVA}, and none is {'in JAVA_HOME' if home else 'on the PATH'}.")
    os.environ["OMP_NUM_THREADS"] = "1"  # the cores are the executors'
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    if master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
        options |= _ON_LOOPBACK | {"spark.ui.enabled": "false"}
    builder = SparkSession.builder.master(master).appName("logitlab").config(map=dict(options))
    try:
        return builder.getOrCreate()
    except PySparkRuntimeError:
        raise InputError(f"Spark did not start. {_NEEDS_JAVA}; check `java -version`.") from None


def on_executors[T](master: str, function: Callable[[Any], T], shards: Sequence[Any]) -> list[T]:
    """`function` of each shard, in order. Spark repeats a task whose executor is lost."""

    def attempt(shard: Any) -> T | InputError:
        try:
            return function(shard)
        except InputError as error:  # handed back, or it would be retried and buried in a trace
            return error

    context = session(master).sparkContext
    tasks = min(len(shards), context.defaultParallelism)
    results = context.parallelize(shards, tasks).map(attempt).collect()
    for error in (result for result in results if isinstance(result, InputError)):
        raise error
    return results
