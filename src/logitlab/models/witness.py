"""A fit does not copy the caller's rows. This tells whether they have been edited since."""

from typing import NamedTuple, Self

import numpy as np

from logitlab.core.problem import Point, Problem
from logitlab.core.result import Estimate
from logitlab.core.threads import numerics


class Witness(NamedTuple):
    problem: Problem
    point: Point  # it comes out the same to the last bit, while the rows do

    @classmethod
    def of(cls, estimate: Estimate, is_alone: bool) -> Self:
        """A solver's last point saves a pass, unless it was a shared one or of another problem."""
        problem, last = estimate.problem, estimate.solution.last
        is_own = is_alone and estimate.existence.exists and not estimate.solution.is_of_merged_rows
        return cls(problem, last if is_own else problem.at(last.theta))

    def holds(self) -> bool:
        with numerics():
            again = self.problem.at(self.point.theta)
        now, then = (np.append(x.gradient, x.value) for x in (again, self.point))
        return np.array_equal(now, then, equal_nan=True)
