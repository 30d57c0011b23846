"""Smaller models that are fitted beside one, to its rows: each term alone, or a nested entry."""

import math
from dataclasses import dataclass, replace

import numpy as np

from logitlab.config.settings import Settings
from logitlab.inference.coefficient import Coefficient
from logitlab.kinds.parameters import Parameters
from logitlab.verify.outcome import Outcome
lazy from logitlab.kinds.training import Training


@dataclass(frozen=True)
class Companion:
    """What is needed to show it, and to check it."""

    settings: Settings
    positions: list[int] | None  # of its terms among the model's; None if it has its own formula
    parameters: Parameters
    outcomes: list[Outcome]
    coefficients: list[list[Coefficient]]


@dataclass(frozen=True)
class Comparison:
    """The test of a model against one that is nested in it."""

    against: str
    n: float
    df: int
    method: str
    statistic: float = math.nan
    p_value: float = math.nan
    note: str = ""


@dataclass(frozen=True)
class Companions:
    crude: tuple[Companion, ...] = ()
    nested: Companion | None = None
    comparison: Comparison | None = None

    @property
    def all(self) -> list[Companion]:
        return [*self.crude, *filter(None, [self.nested])]


def rows_for(training: Training, settings: Settings, positions: list[int] | None) -> Training:
    if positions is None:
        return training.under(settings.design_formula)
    blocks = training.blocks.mapped(lambda rows: rows.with_columns(np.array(positions)))
    return replace(
        training, blocks=blocks, terms=[training.terms[j] for j in positions], encoder=None
    )
