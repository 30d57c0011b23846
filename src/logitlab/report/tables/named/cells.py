"""What stands in a cell: statistics over seeds and folds, and whether it is the best."""

import math
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.catalogue.metrics import METRICS
from logitlab.config.tables import INTERVAL, STATISTIC, NamedTable
from logitlab.errors import InputError
from logitlab.inference.coefficient import REFERENCE
from logitlab.report.store.variant import SOUND
from logitlab.report.tables.digits import Digits, is_number
from logitlab.report.tables.named.readings import Reading
from logitlab.report.tables.names import Names
from logitlab.report.tables.rounding import SPLIT_KEYS
from logitlab.report.tables.typeset.block import NOTHING

# Less is better, of a column that is named by one of these words or starts with it.
_EFFORTS = ("iteration", "iterations", "updates", "passes", "seconds")
_COSTS = (
    *_EFFORTS,
    "gap",
    "objective",
    "gradient",
    "mistakes",
    "distance",
    "aic",
    "bic",
    "nonzero",
)


def _sd(values: list[float]) -> float:
    return statistics.stdev(values) if len(values) > 1 else math.nan


_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "sd": _sd,
    "se": lambda values: _sd(values) / math.sqrt(len(values)),
    "median": statistics.median,
    "q1": lambda values: float(np.quantile(values, 0.25)),
    "q3": lambda values: float(np.quantile(values, 0.75)),
    "min": min,
    "max": max,
    "n": len,
}


@dataclass(frozen=True)
class Summary:
    """The readings of one cell."""

    readings: list[Reading]
    spec: NamedTable

    @property
    def first(self) -> Reading:
        return self.readings[0]

    @cached_property
    def values(self) -> list[float]:
        return [x.value for x in self.readings if is_number(x.value) and math.isfinite(x.value)]

    @property
    def splits(self) -> int:
        """Also those for which the source has no row."""
        named = {*self.spec.rows, *self.spec.columns, *self.spec.where}
        is_of_all = "seed" in self.first.row and named.isdisjoint(SPLIT_KEYS)
        return len(self.first.variant.fits if self.first.variant and is_of_all else self.readings)

    @cached_property
    def numbers(self) -> dict[str, float]:
        """By statistic. Where one is undefined, as the sd of one split is, only the first."""
        if not self.values:
            return {}
        found = {name: self._statistic(name) for name in self.spec.statistics}
        return found if all(map(math.isfinite, found.values())) else dict([*found.items()][:1])

    @property
    def lead(self) -> float:
        return next(iter(self.numbers.values()), math.nan)

    def text(self, digits: Digits, names: Names) -> str:
        texts = {
            name: f"{x}" if name == "n" else digits.text(x) for name, x in self.numbers.items()
        }
        if texts.keys() == {*self.spec.statistics}:
            return STATISTIC.sub(lambda word: texts[word[0]], self.spec.summary)
        if texts:
            return next(iter(texts.values())) or NOTHING
        if self.first.row.get("note") == REFERENCE:
            return "Reference"
        cell, dataset = self.first.cell, self.first.key("dataset")
        words = Counter(x.key(cell) for x in self.readings if not is_number(x.value))
        shown = [(names.text(cell, word, dataset), n) for word, n in words.most_common() if word]
        counted = (text if n == len(self.readings) else f"{n} {text}" for text, n in shown)
        return ", ".join(counted) or NOTHING

    def remark(self, names: Names) -> str:
        """What a reader must know before trusting this number."""
        if not self.values:
            return ""
        fits = [fit for x in self.readings for fit in x.fits]
        doubtful = Counter(fit.verdict for fit in fits if fit.verdict not in SOUND)
        sentences = [
            f"Verdict{f' of {n} in {len(fits)} fits' * (n < len(fits))}: {names.labels.word(x)}."
            for x, n in sorted(doubtful.items())
        ]
        if len(self.values) < self.splits:
            sentences.insert(0, f"Only {len(self.values)} of {self.splits} splits have a value.")
        return " ".join(sentences)

    @property
    def competes(self) -> bool:
        """A solver would be quickest by giving up, or by a mean of only the runs that arrived."""
        verdicts = {fit.verdict for x in self.readings for fit in x.fits}
        if self._measure in _EFFORTS and not verdicts <= {*SOUND}:
            return False
        return math.isfinite(self.lead) and len(self.values) == self.splits

    @property
    def _measure(self) -> str:
        """The column's name, or in a table with a row for each metric, that of the metric."""
        is_of_metric = self.first.cell in ("mean", "median")
        return (is_of_metric and self.first.key("metric")) or self.first.cell

    def loss(self, value: float) -> float:
        """Lower wins. NaN if no value of this cell is better than another."""
        if self.spec.bold != "best":
            return {"lowest": value, "highest": -value}.get(self.spec.bold, math.nan)
        if listing := METRICS.get(self._measure):
            return listing.badness(value)
        if self._measure.startswith(_COSTS):
            return value
        return -value if self._measure == "log_likelihood" else math.nan

    def _statistic(self, name: str) -> float:
        if name not in INTERVAL:
            return _STATISTICS[name](self.values)
        if len(self.readings) > 1:
            raise InputError(
                f"summary: '{name}' is an end of one fit's interval, but a cell holds "
                f"{len(self.readings)} splits. Use sd or se, or pick a seed or fold with 'where'."
            )
        row, cell = self.first.row, self.first.cell
        end = row.get(f"ci_{name}" if cell in ("estimate", "mean") else f"{cell}_{name}")
        return math.nan if end is None else end
