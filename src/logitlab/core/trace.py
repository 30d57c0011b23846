"""What every solver records as it goes."""

from dataclasses import dataclass, field

from logitlab.arrays import Array


@dataclass
class Trace:
    """One entry per recorded iteration: all of the first hundred, then 3% apart, and the last."""

    iteration: list[int] = field(default_factory=list)
    passes: list[float] = field(default_factory=list)
    objective: list[float] = field(default_factory=list)
    gradient_norm: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    path: list[Array] = field(default_factory=list)  # the coefficients, where they are few
