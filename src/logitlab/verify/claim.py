"""What a fit says that it has minimised, and where it puts the minimum."""

from collections.abc import Callable
from dataclasses import dataclass

from logitlab.arrays import Array
from logitlab.core.design import Design
from logitlab.core.families.base import Family
from logitlab.core.penalty import Strength
from logitlab.core.problem import Problem, Response
from logitlab.verify.outcome import Outcome


@dataclass(frozen=True)
class Claim:
    design: Design  # of which the reference takes only the rows and the anchor
    response: Response
    family: Family
    strength: Strength
    penalised: Array  # a mask over [intercept, slopes]
    standardize: bool
    theta: Array
    outcome: Outcome
    has_own_tol: bool
    cause: str  # of its stopping where it did
    # Our own objective gives a start, and scores the optimum. It has no say in where that is.
    problem: Callable[[], Problem]
    optimum: Callable[[], Array]  # by our own best solver
