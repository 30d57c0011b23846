"""What cross-validation found, and what it chose."""

import math
import statistics
from dataclasses import dataclass

from logitlab.config.grid import Swept
from logitlab.errors import Finding


@dataclass(frozen=True)
class FoldScore:
    swept: Swept
    value: float  # of the metric
    is_unconverged: bool
    nonzero: float


@dataclass(frozen=True)
class Trial:
    """How one point of the grid did in the inner folds."""

    params: str  # its swept values as text, such as "l1=0.0123 l1_ratio=0.5"
    swept: Swept
    values: list[float]  # of the metric, by fold
    unconverged: int  # folds
    nonzero: float  # slopes, on average over the folds

    @property
    def mean(self) -> float:
        return sum(self.values) / len(self.values) if self.values else math.nan

    @property
    def sd(self) -> float:
        is_defined = len(self.values) > 1 and math.isfinite(self.mean)
        return statistics.stdev(self.values) if is_defined else math.nan

    @property
    def standard_error(self) -> float:
        return self.sd / math.sqrt(len(self.values) or 1)


@dataclass(frozen=True)
class CoefficientPath:
    """The slopes on all training rows, along the penalty and through the chosen point."""

    key: str  # l1, l2 or weka_ridge
    values: list[float]  # of that key, at each point that converged
    nonzero: list[int]  # by value
    slopes: dict[str, list[float]]  # the largest, by name and value; per standard deviation


@dataclass(frozen=True)
class Selection:
    metric: str
    rule: str  # best, or one_se: the strongest penalty within a standard error of the best
    trials: list[Trial]  # in the grid's order
    best: int  # a position in `trials`, as is the next
    chosen: int
    findings: list[Finding]
    path: CoefficientPath | None = None

    @property
    def sentence(self) -> str:
        trial = self.trials[self.chosen]
        rule = ", by the one-standard-error rule" * (self.rule == "one_se")
        return (
            f"Cross-validation chose {trial.params or 'the only point'}{rule}: {self.metric} "
            f"{trial.mean:.4g} ± {trial.standard_error:.2g} in {len(trial.values)} folds."
        )
