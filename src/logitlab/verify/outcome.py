"""What the reference is told of one solved problem, besides its coefficients."""

import math
from dataclasses import dataclass

from logitlab.arrays import Array
from logitlab.core.trace import Trace


@dataclass(frozen=True)
class ClaimedErrors:
    kind: str  # classical, robust or clustered
    are_repeats: bool  # a row's weight counts copies of it; else each row is one observation
    values: Array  # shaped like the coefficients, with NaN where none is shown
    ancillary: float = math.nan  # the error of that parameter


@dataclass(frozen=True)
class Outcome:
    stop_reason: str
    updates: int
    trace: Trace
    columns: Array  # a mask over [intercept, slopes]: those that are not aliased
    moving: Array  # a mask over the vectors; a reference class stays at zero
    exists: bool | None  # whether the minimum is finite; None if that is undecided
    is_separable: bool  # some fit predicts every training row perfectly
    causes: list[str]  # why there is no estimate
    is_refuted: bool = False  # its own inference found a better point
    errors: ClaimedErrors | None = None
