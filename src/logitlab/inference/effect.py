"""What a model says on the scale of its predictions."""

import math
from dataclasses import dataclass, field

from logitlab.inference.coefficient import NOT_CONVERGED


@dataclass(frozen=True, slots=True)
class Effect:
    """An average marginal effect: per unit of a number, or from the reference to a level."""

    label: str  # the class whose probability changes; empty for amounts and for two labels
    term: str
    estimate: float = math.nan
    std_error: float = math.nan
    p_value: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    note: str = ""

    def short_of_optimum(self) -> Effect:
        return Effect(self.label, self.term, self.estimate, note=NOT_CONVERGED)


@dataclass(frozen=True)
class ResponseCurve:
    """The average prediction if every row had each of some values of one column."""

    column: str
    labels: list[str]  # of the predictions, as in `Effect`
    values: list[float] = field(default_factory=list)  # none if it has levels
    levels: list[str] = field(default_factory=list)
    is_date: bool = False
    # By value and prediction:
    mean: list[list[float]] = field(default_factory=list)
    low: list[list[float]] = field(default_factory=list)
    high: list[list[float]] = field(default_factory=list)
