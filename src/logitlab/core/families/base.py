"""What every family provides. The defaults are those of a loss with no special structure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from logitlab.arrays import Array
from logitlab.core.kernels import passes
from logitlab.core.kernels.losses import Compiled, Loss


class Counterpart(NamedTuple):
    """The names, in statsmodels, of what a fit is checked against."""

    family: str
    link: str
    model: str = "GLM"
    ancillary: tuple[float, ...] = ()  # what its family takes after the link


class Fitted(Protocol):
    """What a likelihood may ask of a fit."""

    @property
    def n(self) -> float: ...

    @property
    def summed_loss(self) -> float: ...

    @property
    def dispersion(self) -> float: ...

    def total(self, term: Callable[[Array, Array], Array]) -> float:
        """The sum over the rows of term(y, weights)."""


@dataclass(frozen=True)
class Family:
    """Its loss must be convex in the score, since a verdict rests on there being one minimum."""

    name: ClassVar[str]  # as messages call it
    loss: ClassVar[Loss]
    counterpart: ClassVar[Counterpart]
    takes_labels: ClassVar[bool] = False  # y is a label's position; else it is an amount
    has_dispersion: ClassVar[bool] = False
    counts_events: ClassVar[bool] = False  # its mean fixes its variance, if they are independent
    fits_its_variance: ClassVar[bool] = False  # by a parameter of its own, so none is in excess
    is_quadratic: ClassVar[bool] = False
    needs_positive_scores: ClassVar[bool] = False
    # A Newton step that moves no score this far proves that the estimate is finite.
    # None: the estimate is always finite.
    safe_step: ClassVar[float | None] = None
    most_curvature: ClassVar[float | None] = None  # of a row's loss in its scores, if it is bounded
    ratio: ClassVar[str | None] = None  # what exp(coefficient) is called in the tables

    @property
    def compiled(self) -> Compiled:
        return self.loss.strip_address, 0.0

    def given(self, ancillary: tuple[float, ...]) -> Family:
        """With the parameters that a fit has estimated besides the coefficients."""
        return self

    def mean(self, scores: Array) -> Array:
        """The inverse of the link."""
        raise NotImplementedError

    def start(self, mean: Callable[[], float]) -> float:
        """The score at which solvers start, given a way to learn the mean of y."""
        return 0.0

    def impossible(self, y: Array) -> dict[str, Array]:
        """Masks of the values that it cannot have produced, by what is wrong with them."""
        return {}

    def information(self, scores: Array) -> Array | None:
        """The expected curvature, if it is not the observed one."""
        return None

    def deviation(self, means: Array) -> Array | float:
        """The root of the variance function. It is not asked for where y holds labels."""
        return 1.0

    def least_losses(self, y: Array) -> Array | float:
        """The losses of perfect predictions, from which deviance is measured."""
        return 0.0

    def log_likelihood(self, fit: Fitted) -> float:
        """With the constants that statsmodels includes."""
        return -fit.summed_loss

    def is_pinned(self, y: Array) -> Array:
        """Whether a row's loss rises in both directions, so that it cannot be separated."""
        return np.ones(len(y), bool)

    def importance(self, y: Array, mean: float) -> Array | float:
        """A factor with mean one, which favours the rows that carry most curvature."""
        return 1.0

    def row_losses(self, scores: Array, y: Array | float) -> Array:
        """Each row's loss at its one score."""
        scores, y = np.ascontiguousarray(scores), y + np.zeros(len(scores))
        return passes.row_losses(self.compiled, scores, y)

    def derivatives(self, scores: Array, y: Array) -> tuple[Array, Array]:
        """By vector and row: the slopes, and the curvatures (softmax: the probabilities)."""
        return passes.derivatives(self.compiled, scores, y)


def x_log_x(x: Array) -> Array:
    return x * np.log(np.where(x > 0, x, 1))
