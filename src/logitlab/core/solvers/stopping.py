"""The stopping rule of every solver: how many standard errors lie between here and the optimum.

That distance is √(n·gᵀ·H⁻¹·g). Unlike a gradient norm it has no units, so it means the same for a
column at 1e-8 as at 1e8. An older Hessian screens each iterate; a fresh one has the last word.
"""

import math
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
from logitlab.core.hessian import Curvature, Factored, Implicit, factored
from logitlab.core.problem import Point, Problem
from logitlab.core.subsample import Subsample, subsample_of

_SINGLE_PRECISION_FLOOR = 2e-6  # an eigenvalue below this is lost in a float32 product
_FLAT_ENOUGH = 2e-5  # of `tol`: stop here even if the estimate cannot be shown to be finite
_SCORES_SETTLED = 500  # times `tol`: an outlier's score may still move, and the errors with it


class StoppingRule:
    def __init__(self, objective: Problem, may_sample: bool = True) -> None:
        self.objective, self.may_sample = objective, may_sample
        self.curvature: Curvature | None = None
        self.proved_finite = False
        self._theta: Array | None = None
        self._correction = 1.0 if objective.can_be_factored else 3.0  # true over rough distance
        self._is_recent = False  # measured after the start, with a penalty to keep it steady

    @cached_property
    def subsample(self) -> Subsample | None:
        return subsample_of(self.objective)

    def at(self, theta: Array) -> Curvature:
        """The curvature at theta."""
        is_constant = self.objective.family.name == "gaussian"
        if self.curvature is None or not (theta is self._theta or is_constant):
            self._is_recent = self.curvature is not None and self.objective.is_penalised
            self.curvature, self._theta = self._measure(theta), theta
        return self.curvature

    def rough_distance(self, point: Point) -> float:
        step = (self.curvature or self.at(point.theta)).precondition(point.gradient)
        return math.sqrt(
            abs(float(np.vdot(point.gradient, step))) * self.objective.precision(point)
        )

    def has_arrived(self, point: Point, tol: float) -> bool:
        if not self.rough_distance(point) * self._correction <= tol:
            return False
        objective, passes = self.objective, self.objective.passes
        curvature, precision = self._fresh(point.theta), objective.precision(point)
        length = curvature.squared_length(point.gradient, tol**2 / precision)
        objective.passes = passes  # checking is not solving
        distance = math.sqrt(abs(length) * precision)
        self._correction = max(distance / max(self.rough_distance(point), 1e-300), 1.0)
        if not (distance <= tol and objective.may_be_infinite):
            return distance <= tol
        # The slope also fades on the way to infinity, or past one far outlier: go on a while.
        self.proved_finite = curvature.proves_finite(distance)
        if isinstance(curvature, Implicit):  # it cannot decide
            return distance <= tol * 1e-2
        is_settled = self.proved_finite and distance * curvature.reach <= tol * _SCORES_SETTLED
        return is_settled or distance <= tol * _FLAT_ENOUGH

    def polished(self, point: Point) -> Array:
        """One Newton step on from a point that has arrived, where that is sure to be a gain."""
        is_finite = self.proved_finite or not self.objective.may_be_infinite
        if not (is_finite and isinstance(self.curvature, Factored)):
            return point.theta
        return point.theta - self.curvature.precondition(point.gradient)

    def _fresh(self, theta: Array) -> Curvature:
        """Conjugate gradients are exact with any preconditioner, so a recent one will do."""
        if isinstance(self.curvature, Implicit) and self._is_recent:
            return Implicit(self.objective, theta, self.curvature.scaling)
        return self.at(theta)

    def _measure(self, theta: Array) -> Curvature:
        objective = self.objective
        if not objective.can_be_factored:
            return Implicit(objective, theta)
        if self.may_sample and (subsample := self.subsample):
            sampled = Factored(
                objective, subsample.objective.hessian(theta, np.float32), subsample.slack
            )
            if sampled.factor.least > _SINGLE_PRECISION_FLOOR:
                return sampled
            self.may_sample = False
        return factored(objective, theta)
