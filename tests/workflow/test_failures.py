"""A job asks for the memory that it needs, and says so if it runs out, however it ends."""

import json
import os
import subprocess
import sys

import pytest
from snakemake.iocontainers import Wildcards

from logitlab.cli import main
from logitlab.commands import schema
from logitlab.config.experiment import experiment_from
from logitlab.pipeline.needs import Needs

STEP = """
import json, os, signal, sys, time
from pathlib import Path
from logitlab.pipeline import cache
from logitlab.pipeline.steps import __main__, verdict

cache._WORTH_SHARING, job = 0, os.getpid()

def end_if_a_worker(number):
    return os.kill(os.getpid(), signal.SIGKILL) if number > 1 else number

def run(dataset):
    {body}

verdict.run = run
sys.exit(__main__.main("verdict", ["--log", "job.log"], {{"dataset": "d"}}))
"""


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("raise MemoryError", "out of memory. Free some"),
        ("import numpy; numpy.empty(2**58)", "out of memory (Unable to allocate"),
        (
            "os.kill(os.getpid(), signal.SIGKILL)",
            "ended by SIGKILL, most likely because it ran out",
        ),
        (
            "cache.Cache(Path('c'), '').fill({str(n): (end_if_a_worker, n) for n in range(6)})",
            "a worker process died, most likely because it ran out of memory",
        ),
    ],
)
def test_a_step_says_so(tmp_path, body, words):
    command = [sys.executable, "-c", STEP.format(body=body)]
    env = os.environ | {"OMP_NUM_THREADS": "2"}
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode and line.startswith("Error in dataset d: ") and words in line
    header, *rest = (tmp_path / "job.log").read_text().splitlines()
    assert json.loads(header)["step"] == "verdict" and words in rest[-1]


def test_a_command_says_so(monkeypatch, capsys):
    monkeypatch.setattr(schema, "schema_text", lambda: bytes(2**60))
    assert main(["schema"]) == 2
    assert capsys.readouterr().err.startswith("Error: out of memory. ")


def test_memory_follows_a_download_but_not_the_rows_that_spark_holds(tmp_path):
    with (tmp_path / "d.csv").open("wb") as file:
        file.truncate(2_000_000_000)
    datasets = {"a,b": {"source": "https://example.org/d.csv"}}
    datasets |= {"far": {"source": "rows", "engine": "spark"}}
    memory = Needs(experiment_from({"datasets": datasets})).memory(copies=3)
    fetched, far = (Wildcards(fromdict={"dataset": name}) for name in ("a~b", "far"))
    assert memory(fetched, [tmp_path], attempt=1) == 6_800
    assert memory(far, [tmp_path], attempt=2) == memory(far, [], attempt=2) == 6_000
