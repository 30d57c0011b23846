"""The Hessian at a point, ready to solve with: factorised, or known only by its products."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from logitlab.arrays import Array
from logitlab.core.curvature import Curvature
from logitlab.core.design import Scaling
from logitlab.core.problem import Problem


class Factored:
    """A Hessian that has been formed."""

    def __init__(self, problem: Problem, hessian: Array, slack: float = 1.0) -> None:
        self.problem, self.slack = problem, slack
        self.factor = problem.whitening.packing.factorised(hessian)

    def precondition(self, gradient: Array) -> Array:
        """H⁻¹·gradient."""
        return self.step_by(self.factor.solve, gradient)

    def step_by(self, solve: Callable[[Array], Array], gradient: Array) -> Array:
        """The change of theta that `solve` gives, which works in the Hessian's coordinates."""
        whitening, moving = self.problem.whitening, self.problem.moving
        seen = whitening.gradient(gradient)
        if len(seen) == 1:
            return whitening.step(solve(seen[0])[None])
        step = np.zeros_like(seen)
        step[moving] = solve(seen[moving].ravel()).reshape(-1, whitening.size)
        return whitening.step(step)

    def solve(self, gradient: Array, accuracy: float) -> Array:
        return self.precondition(gradient)

    def squared_length(self, gradient: Array, enough: float) -> float:
        """gᵀ·H⁻¹·g."""
        return float(np.vdot(gradient, self.precondition(gradient)))

    @property
    def reach(self) -> float:
        """The most that a score moves in a Newton step of one standard error.

        That is √(zᵀ·H⁻¹·z), and ‖z‖² ≤ columns/weight.
        """
        problem, factor = self.problem, self.factor
        if factor.least < 1e-10:
            return math.inf
        longest = problem.whitening.size / problem.design.lightest
        return math.sqrt(longest * problem.mean_class_weight / factor.flattest)

    def proves_finite(self, distance: float) -> bool:
        """Whether a Newton step of this many standard errors is too short for an infinite estimate.

        By Stiemke's lemma the estimate is finite if the step moves every score by less than one.
        """
        safe_step = self.problem.family.safe_step
        return safe_step is not None and distance * self.reach * self.slack < safe_step


def factored(curvature: Curvature) -> Factored:
    """The Hessian, in coordinates that keep its digits.

    Whitening mixes the columns to suit all rows alike. If a far outlier set that mix and then
    loses its curvature, what the other rows say is left in the last digits: so whiten anew.
    The same befalls plain columns if one row's curvature dwarfs the rest. Steps bear that, but
    standard errors, which take the `expected` Hessian, do not.
    """
    problem, first = curvature.problem, Factored(curvature.problem, curvature.matrix())
    is_plain = problem.whitening.whitener is None and not curvature.expected
    if is_plain or first.factor.least > _TOO_FLAT:
        return first
    whitened = curvature.whitened()
    return Factored(whitened.problem, whitened.matrix(), slack=math.inf)


class Implicit:
    """A Hessian too large to form. Systems are solved by preconditioned conjugate gradients."""

    def __init__(
        self, curvature: Curvature, scaling: Scaling, guide: Callable[[Array], Array] | None
    ) -> None:
        """`scaling` is that of its diagonal, which preconditions unless a `guide` does."""
        self.problem, self.curvature = curvature.problem, curvature
        self.scaling, self.guide = scaling, guide

    def precondition(self, gradient: Array) -> Array:
        """A cheap stand-in for H⁻¹·gradient."""
        step = (self.guide or self.scaling.ascent)(gradient)
        return step - step.mean(axis=0) if self.problem.is_symmetric else step

    def solve(self, gradient: Array, accuracy: float) -> Array:
        """H⁻¹·gradient, until the residual has shrunk by the factor `accuracy`."""
        for step, _, shrunk in self._iterates(gradient):  # noqa: B007
            if shrunk <= accuracy:
                break
        return step

    def squared_length(self, gradient: Array, enough: float) -> float:
        """gᵀ·H⁻¹·g, exactly enough to tell whether it is below `enough`."""
        for step, residual, shrunk in self._iterates(gradient):
            length = float(np.vdot(gradient, step))  # rises towards the answer
            if length + self._most_that_remains(residual) <= enough:
                break
            if shrunk <= (0.3 if length > enough else 1e-3):
                break
        return length

    def proves_finite(self, distance: float) -> bool:
        return False

    def _most_that_remains(self, residual: Array) -> float:
        """rᵀ·H⁻¹·r at most, since a penalty puts a floor under the curvature."""
        if not self.problem.penalty:
            return math.inf
        slopes = residual[:, 1:] - residual[:, :1] * self.scaling.shift
        levels = residual[:, 0] * self.scaling.level
        return float((slopes**2 / self.problem.penalty.ridge[1:]).sum() + levels @ levels)

    def _iterates(self, gradient: Array) -> Iterator[tuple[Array, Array, float]]:
        return conjugate_gradients(self.curvature.times, self.precondition, gradient)


def conjugate_gradients(
    times: Callable[[Array], Array], precondition: Callable[[Array], Array], right: Array
) -> Iterator[tuple[Array, Array, float]]:
    """Each iterate, its residual, and that residual's relative size."""
    step, residual = np.zeros_like(right), right
    direction = precondition(residual)
    size = first = float(np.vdot(residual, direction))
    yield step, residual, 1.0
    for _ in range(_MOST_PRODUCTS):
        product = times(direction)
        along = float(np.vdot(direction, product))
        if not (along > 0 and size > 0):
            return
        step, residual = step + size / along * direction, residual - size / along * product
        eased = precondition(residual)
        size, before = max(float(np.vdot(residual, eased)), 0.0), size
        direction = eased + size / before * direction
        yield step, residual, math.sqrt(size / first)


_MOST_PRODUCTS = 2_000
_TOO_FLAT = 1e-9  # a least eigenvalue that leaves the inverse seven digits
Hessian = Factored | Implicit
