"""The stopping rule of every solver: how many standard errors lie between here and the optimum.

That distance is √(n·gᵀ·H⁻¹·g). Unlike a gradient norm it has no units, so it means the same for a
column at 1e-8 as at 1e8. An older Hessian screens each iterate; a fresh one has the last word.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.curvature import Curvature
from logitlab.core.hessian import Factored, Hessian, Implicit, factored
from logitlab.core.meter import Meter
from logitlab.core.preconditioner import Solve, by_vector
from logitlab.core.problem import Point, Problem
from logitlab.core.subsample import Subsample, subsample_of

_SINGLE_PRECISION_FLOOR = 2e-6  # an eigenvalue below this is lost in a float32 product
_FLAT_ENOUGH = 2e-5  # of `tol`: stop here even if the estimate cannot be shown to be finite
_SINGULAR = 1e-14
_SCORES_SETTLED = 500  # times `tol`: an outlier's score may still move, and the errors with it
_WORTH_KEEPING = 6  # a Hessian's cost in passes
_MOST_MOVE = 0.5  # of a score, since the Hessian was formed


class _Measured(NamedTuple):
    theta: Array
    hessian: Array  # of the loss alone, so that it serves any penalty


class StoppingRule:
    def __init__(self, problem: Problem, neighbour: StoppingRule | None = None) -> None:
        """`neighbour` is the rule of the same problem under another penalty."""
        self.problem, self.may_sample = problem, problem.is_sum_over_rows
        self.meter = Meter(problem)
        self.may_form = problem.can_be_factored
        self.hessian: Hessian | None = None
        self.proved_finite = False
        self.is_known_finite = False  # from another solver's fit
        # What a solver has built to precondition a Hessian that is too large to form.
        self.guide: Solve | None = neighbour.guide if neighbour else None
        self._theta = b""  # at which that Hessian was measured
        self._correction = 1.0 if problem.can_be_factored else 3.0  # true over rough distance
        self._is_recent = False  # measured after the start, with a penalty to keep it steady
        # The neighbour's last Hessian is near enough to precondition the first steps.
        self.inherited: Hessian | None = neighbour.hessian if neighbour else None
        self._drawn = neighbour.subsample if neighbour else None
        self._is_on_path = neighbour is not None
        self._of_loss: _Measured | None = neighbour._of_loss if neighbour else None

    @cached_property
    def subsample(self) -> Subsample | None:
        return subsample_of(self.problem, self._drawn)

    def at(self, theta: Array) -> Hessian:
        is_known = self.problem.family.is_quadratic or theta.tobytes() == self._theta
        if self.hessian is None or not is_known:
            self._is_recent = self.hessian is not None and bool(self.problem.penalty)
            self.hessian = self.meter.on_account("hessian", self._measure, theta)
            self._theta = theta.tobytes()
        self.meter.charge("hessian")
        return self.hessian

    def newton_direction(self, point: Point) -> Array:
        return -self.at(point.theta).solve(point.gradient, accuracy=0.1)

    def set_forming(self, may_form: bool) -> None:
        """Whether the Hessian is to be formed from now on."""
        self.may_form, self._correction = may_form, 1.0 if may_form else 3.0
        self.hessian = self.inherited = None

    def renew_guide(self, theta: Array) -> None:
        self.guide, self._theta = by_vector(Curvature(self.problem, theta)), b""

    def rough_distance(self, point: Point) -> float:
        step = (self.hessian or self.inherited or self.at(point.theta)).precondition(point.gradient)
        return math.sqrt(abs(float(np.vdot(point.gradient, step))) * self.problem.precision(point))

    def has_arrived(self, point: Point, tol: float) -> bool:
        if not self.rough_distance(point) * self._correction <= tol:
            return False
        problem = self.problem
        hessian, precision = self._fresh(point.theta), problem.precision(point)
        length = hessian.squared_length(point.gradient, tol**2 / precision)
        distance = math.sqrt(abs(length) * precision)
        if isinstance(hessian, Implicit):
            self._correction = max(distance / max(self.rough_distance(point), 1e-300), 1.0)
        if not (distance <= tol and problem.may_be_infinite):
            return distance <= tol
        # The slope also fades on the way to infinity, or past one far outlier: go on a while.
        self.proved_finite = hessian.proves_finite(distance)
        if isinstance(hessian, Implicit):  # it cannot decide
            return distance <= tol * 1e-2
        is_settled = self.proved_finite and distance * hessian.reach <= tol * _SCORES_SETTLED
        if self.is_known_finite and not is_settled:  # `reach` is a loose bound, so measure
            move = self._largest_move(hessian.precondition(point.gradient)) * hessian.slack
            is_settled = move < min(problem.family.safe_step or 0, tol * _SCORES_SETTLED)
        is_singular = hessian.factor.least < _SINGULAR  # further steps would follow rounding
        return is_settled or distance <= tol * (0.1 if is_singular else _FLAT_ENOUGH)

    def polished(self, point: Point) -> Array:
        """One Newton step on from a point that has arrived, where that is sure to be a gain."""
        is_finite = self.proved_finite or not self.problem.may_be_infinite
        if not (is_finite and isinstance(self.hessian, Factored)):
            return point.theta
        return point.theta - self.hessian.precondition(point.gradient)

    def _fresh(self, theta: Array) -> Hessian:
        """Conjugate gradients are exact with any preconditioner, so a recent one will do."""
        if isinstance(self.hessian, Implicit) and self._is_recent:
            return Implicit(Curvature(self.problem, theta), self.hessian.scaling, self.guide)
        return self.at(theta)

    def _measure(self, theta: Array) -> Hessian:
        problem = self.problem
        if not self.may_form:
            curvature = Curvature(problem, theta)
            return Implicit(curvature, curvature.diagonal(), self.guide)
        if self.may_sample and (sample := self.subsample):
            matrix = Curvature(sample.problem, theta).matrix(np.float32)
            sampled = Factored(problem, matrix, sample.slack)
            if sampled.factor.least > _SINGLE_PRECISION_FLOOR:
                return sampled
            self.may_sample = False
        curvature = Curvature(problem, theta)
        if not (self._is_on_path and problem.whitening.whitener is None):
            return factored(curvature)
        if not (self._of_loss and self._still_holds(self._of_loss, theta)):
            self._of_loss = _Measured(theta.copy(), curvature.of_loss())
        return Factored(problem, curvature.with_penalty(self._of_loss.hessian.copy()))

    def _still_holds(self, measured: _Measured, theta: Array) -> bool:
        """A row's curvature changes by about the factor exp(its score's move), at most."""
        problem, way = self.problem, theta - measured.theta
        if problem.family.is_quadratic:
            return True
        if problem.family.needs_positive_scores or problem.hessian_cost < _WORTH_KEEPING:
            return False
        return self._largest_move(way) <= _MOST_MOVE

    def _largest_move(self, step: Array) -> float:
        """Of any row's score."""
        anchor = self.problem.design.anchor
        return self.problem.blocks.total(lambda b: float(np.abs(b.times(anchor, step)).max()), max)
