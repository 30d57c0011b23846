"""A model's scores on one part of a split. What is undefined is NaN, never 0. Intervals are 95%."""

import math
from dataclasses import dataclass, field

from logitlab.catalogue.metrics import Target


@dataclass(frozen=True, slots=True)
class Score:
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    baseline: float = math.nan  # of predicting the training rows' shares or mean


@dataclass(frozen=True, slots=True)
class ClassScores:
    label: str
    support: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, slots=True)
class Cell:
    """Of the confusion matrix."""

    actual: str
    predicted: str
    count: float


@dataclass(frozen=True, slots=True)
class Curve:
    """Points of the ROC and precision-recall curves, as the threshold falls."""

    false_positive_rate: list[float] = field(default_factory=list)
    recall: list[float] = field(default_factory=list)
    precision: list[float] = field(default_factory=list)
    threshold: list[float] = field(default_factory=list)  # the least that is called positive


@dataclass(frozen=True, slots=True)
class Band:
    """About a tenth of the rows, with neighbouring predicted probabilities."""

    n: float
    predicted: float
    observed: float
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True, slots=True)
class Scores:
    n: float
    metrics: dict[str, Score]
    per_class: list[ClassScores] = field(default_factory=list)  # none for amounts
    confusion: list[Cell] = field(default_factory=list)
    curve: Curve = field(default_factory=Curve)
    calibration: list[Band] = field(default_factory=list)

    @property
    def target(self) -> Target:
        return "labels" if self.per_class else "amounts"

    @property
    def positive(self) -> str | None:
        return self.per_class[1].label if len(self.per_class) == 2 else None

    def of(self, metric: str) -> Score:
        """All NaN if the model has no such metric."""
        return self.metrics.get(metric) or Score()


ScoresByPart = dict[str, Scores]  # "train", then "test" if there is one
