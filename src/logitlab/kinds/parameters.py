"""What a fit has learnt."""

from dataclasses import dataclass

from logitlab.arrays import Array


@dataclass(frozen=True)
class Neighbourhood:
    """The training rows, which local regression keeps in place of coefficients."""

    X: Array
    y: Array
    weights: Array
    scale: Array  # distance and penalty see X / scale
    columns: Array  # a mask over [intercept, slopes]: the terms of each local fit
    tau: float
    l2: float


@dataclass(frozen=True)
class Parameters:
    anchor: Array
    theta: Array  # a row per vector: the score at `anchor`, then the slopes
    neighbourhood: Neighbourhood | None = None
    ancillary: tuple[float, ...] = ()  # of the distribution, and no part of a score
