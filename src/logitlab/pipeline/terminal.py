"""What a local run shows: a line per job, a step's own error message, and the summary."""

import logging
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from logitlab.pipeline.internals import Internals
from logitlab.pipeline.wildcards import name_of

_COPYING = ("place_", "save_")  # rules too quick and too many to be worth a line


class LinePerJob(logging.Filter):
    """Goes by the events and levels that Snakemake gives its logger plugins."""

    def __init__(self, snakemake: Internals) -> None:
        self.snakemake, self.has_failed = snakemake, False
        self.started: set[tuple[str, ...]] = set()

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "job_info" and not record.rule_name.startswith(_COPYING):
            self.started.add(job := (record.rule_name, *record.wildcards.values()))
            due = {job for job in self.snakemake.due_jobs() if not job[0].startswith(_COPYING)}
            place = f"[{len(self.started)}/{len(self.started | due)}]"
            record.msg, record.event = " ".join([place, *map(name_of, job)]), None
            return True
        # A command that fails has said why. The errors that follow only repeat that it failed.
        self.has_failed |= getattr(record, "exception", None) == "RuleException"
        return record.levelno >= logging.WARNING and not self.has_failed


def print_summary(results: Path) -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack users' letters
    if (results / "summary.txt").exists():
        print("\n" + (results / "summary.txt").read_text(encoding="utf-8"))
    has_report = (results / "report.html").exists()
    print(f"Results are in {results}/{'; start with report.html' * has_report}", flush=True)
