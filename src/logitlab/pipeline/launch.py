"""From Snakemake's command line to the plan, and from a rule to its step."""

import gc
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from logitlab.config.experiment import Experiment, experiment_from
from logitlab.config.reading import read_experiment
from logitlab.errors import InputError
from logitlab.failures import explained
from logitlab.paths import snakefile
from logitlab.pipeline.internals import Internals
from logitlab.pipeline.plan import Plan
from logitlab.urls import hand_over
lazy from logitlab.report.tables.named.document import check_names


def plan_for(config: Mapping[str, Any], snakemake: Internals) -> Plan:
    gc.freeze()  # or the collector walks all of Snakemake's modules while jobs are planned
    snakemake.hide_secrets()
    with plain_exit():
        plan = Plan(_experiment(config, snakemake))
        if plan.experiment.tables:  # only then is NumPy's import worth its time
            check_names(plan.experiment)
    for download in plan.downloads.values():
        hand_over(download.url)
    return plan


@contextmanager
def plain_exit() -> Iterator[None]:
    """Snakemake would show a mistake in the config with a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {explained(error)}")


def _experiment(config: Mapping[str, Any], snakemake: Internals) -> Experiment:
    if config and snakemake.is_module:
        return experiment_from(config)
    # The files are read again, since Snakemake's reading turns the label `no` into False.
    default = Path("config.yaml")
    default = default if default.exists() else snakefile().with_name(default.name)
    return read_experiment(snakemake.config_files or [default], snakemake.config_overrides)


def step(command: str) -> str:
    """The shell command for steps/<name>.py, given as its name and the flags that name its files.

    It runs with Snakemake's own interpreter, since the environment need not be activated. That
    path stays out of the command, so that moving the project changes no rule. The other arguments
    come on standard input, as a flag holds only 128 KiB.
    """
    os.environ["LOGITLAB_PYTHON"] = sys.executable
    # Or glibc hands each freed array back to the system, and the next must fault its pages in anew.
    os.environ.setdefault("MALLOC_TOP_PAD_", str(64 * 2**20))
    python = '"$LOGITLAB_PYTHON" -m logitlab.pipeline.steps'
    return f"{python} {command} --log {{log:q}} <<<{{params.json:q}}"
