"""Threads, memory and time for a job, by the size of what it reads and its number of fits."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logitlab.config.experiment import Experiment
from logitlab.data.about import ABOUT_FILE, first_split
from logitlab.pipeline.wildcards import names_in

_BASE_MB = 800  # Python and its libraries
_SPARK_DRIVER_MB = 3_000  # those, and a JVM with Spark's default heap
_MB_PER_THREAD = 4  # of data, times fits
_SMALL_MB = 0.1  # a fit costs about as much on anything smaller
_MOST_THREADS = 32


@dataclass(frozen=True)
class Needs:
    """Each method gives a function that Snakemake calls once the job's inputs exist."""

    experiment: Experiment

    def memory(self, copies: float) -> Callable[..., int]:
        """Megabytes for a job that holds so many copies of its input."""

        def megabytes(wildcards: Any, input: Iterable[str], attempt: int) -> int:
            if self._is_spark(wildcards):  # the rows lie with the executors
                return attempt * _SPARK_DRIVER_MB
            return attempt * int(_BASE_MB + copies * _megabytes(input))

        return megabytes

    def minutes(self, per_fit: float) -> Callable[..., int]:
        """A generous limit: 10 minutes, plus so many for each fit to 100 megabytes."""

        def limit(wildcards: Any, input: Iterable[str], attempt: int) -> int:
            hundreds = max(_megabytes(input), 10) / 100
            return attempt * int(10 + per_fit * self._fit_count(wildcards) * hundreds)

        return limit

    def threads(self, fits: int | None = None, most: int = _MOST_THREADS) -> Callable[..., int]:
        """Small jobs run side by side; large grids and large tables take many cores."""

        def count(wildcards: Any, input: Iterable[str]) -> int:
            if self._is_spark(wildcards):
                return _MOST_THREADS
            work = (fits or self._fit_count(wildcards)) * max(_megabytes(input), _SMALL_MB)
            return min(1 + int(work / _MB_PER_THREAD), most, _MOST_THREADS)

        return count

    def _is_spark(self, wildcards: Any) -> bool:
        datasets = names_in(wildcards)[:1]
        return any(self.experiment.datasets[name].engine == "spark" for name in datasets)

    def _fit_count(self, wildcards: Any) -> int:
        """At most this many fits: of one model on one dataset, on one dataset, or in all."""
        names = names_in(wildcards)
        return sum(
            self.experiment.fit_count(dataset, model)
            for dataset in names[:1] or self.experiment.datasets
            for model in names[1:] or self.experiment.models
        )


def _megabytes(inputs: Iterable[str]) -> float:
    total = 0
    for place in map(Path, inputs):
        if place.parent.name == "cache":
            continue
        if (first_split(place) / ABOUT_FILE).exists():  # one split is open at a time
            place = first_split(place)
        for path in (place, *place.rglob("*")):
            with suppress(OSError):  # it is yet to be made
                total += path.stat().st_size
    return total / 1e6
