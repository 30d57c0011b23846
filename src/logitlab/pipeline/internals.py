"""All that we use of Snakemake beyond its documented interface. Each use has a test."""

import logging
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

lazy from snakemake.io import IOFile

from logitlab.urls import HIDDEN, without_secrets


class Internals:
    """Made while the Snakefile is read, since only then is it known whether that is a module."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_module: bool = not workflow.modifier.is_main_snakefile()
        self.config_files = [Path(path) for path in workflow.overwrite_configfiles or []]
        self.config_overrides: dict[str, Any] = workflow.config_settings.config
        self.prefix = Path(workflow.modifier.path_modifier.replace_prefix("results")).parent
        self.is_deleting_all_output = "--delete-all-output" in sys.argv
        self.cores: int = workflow.resource_settings.cores or 1  # `workflow.cores` raises without
        self.has_default_target: bool = workflow.default_target is not None

    def is_touching(self) -> bool:
        """Whether --touch was given. It is known once the jobs are being planned."""
        return bool(self._workflow.touch)

    def hide_secrets(self) -> None:
        """Snakemake logs its command line, and copies the config files into its own report."""
        sys.argv[1:] = [
            HIDDEN if word.startswith("base64//") else without_secrets(word)  # a cluster's --config
            for word in sys.argv[1:]
        ]
        for path in list(self._workflow.configfiles):
            text = Path(path).read_text(encoding="utf-8", errors="replace")
            if without_secrets(text) != text:
                self._workflow.configfiles.remove(path)

    def is_made_by_a_rule(self, path: Path) -> bool:
        return any(rule.is_producer(path.as_posix()) for rule in self._workflow.rules)

    def is_forced(self, rule: Any) -> bool:
        """Of an attribute of `rules`."""
        return rule.rule in self._workflow.dag.forcerules

    def force(self, outputs: Iterable[Path | str]) -> None:
        """Make their jobs due in this run, if they are part of it. Nothing is written."""
        if self._workflow.is_main_process:
            self._workflow.dag.forcefiles.update(Path(path).as_posix() for path in outputs)

    def time_made(self, output: Path) -> float | None:
        """The time stamp that Snakemake recorded when the output's job ended."""
        rule = next(iter(self._workflow.rules))
        record = self._workflow.persistence.metadata(IOFile(output.as_posix(), rule=rule))
        return record and record.endtime

    def due_jobs(self) -> list[tuple[str, ...]]:
        """The unfinished jobs that checkpoints have revealed, each as its rule and wildcards."""
        return [(job.rule.name, *job.wildcards) for job in self._workflow.dag.needrun_jobs()]

    def filter_local_log(self, log_filter: logging.Filter) -> None:
        """Unless jobs run elsewhere, or a flag asks for Snakemake's own log."""
        asked = self._workflow.output_settings
        is_wanted = asked.verbose or asked.printshellcmds or asked.log_handler_settings
        if self._workflow.local_exec and not is_wanted:
            logging.getLogger("snakemake.logging").addFilter(log_filter)

    def cancel_timers(self) -> None:
        """After the last job. Python would wait a second for the scheduler's next alarm."""
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
