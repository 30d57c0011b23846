"""The stopping rule under a lasso. The step that it measures is also the one that solvers take."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import LocalBlocks
from logitlab.core.kernels.coordinates import TIE
from logitlab.core.lasso.by_column import ColumnModel
from logitlab.core.lasso.formed import FormedModel
from logitlab.core.meter import Meter
from logitlab.core.problem import Point, Problem
from logitlab.core.subsample import Subsample, subsample_of
from logitlab.errors import InputError
from logitlab.limits import MAX_HESSIAN_SIDE

_FEW = 50  # coefficients: so many may always enter at once
_NEAR = 0.9  # of the kink's slope, from which a zero is kept in the working set
_MOST_FORMED_IF_SPARSE = 400  # coefficients; sweeps over sparse columns are cheap
_MOST_DRIFT = 0.3  # of the scores, up to which a Hessian that BFGS keeps up is trusted
_MARGIN = 5  # by which a distance must beat `tol`, unless its Hessian is exact
_MOST_GAIN = 0.1  # the least share of the distance that the last step is taken to leave
_SAMPLED_ROUNDS = 5


class Step(NamedTuple):
    origin: Array
    target: Array
    descent: float  # of the linearised objective; at least stepᵀ·H·step
    distance: float  # in standard errors; infinite while the working set lacks a column


class LassoRule:
    proved_finite = False

    def __init__(self, problem: Problem, neighbour: LassoRule | None = None) -> None:
        self.problem, self.meter = problem, Meter(problem)
        self.may_reuse = False  # whether a sampled or an older Hessian will do
        self.model: FormedModel | ColumnModel | None = neighbour.model if neighbour else None
        self._drawn = neighbour.subsample if neighbour else None
        self._step: Step | None = None
        self._rounds, self._is_exact, self._correction = 0, False, 1.0

    @cached_property
    def subsample(self) -> Subsample | None:
        return None if self._is_constant else subsample_of(self.problem, self._drawn)

    def has_arrived(self, point: Point, tol: float) -> bool:
        rough = self._rough_distance(point)
        if not (self.may_reuse or rough * self._correction <= tol):
            return False
        before = self._step.distance if self._step else math.inf
        distance = self.step_from(point).distance * (1 if self._is_exact else _MARGIN)
        if math.isfinite(distance):
            self._correction = max(distance / max(rough, 1e-300), 1.0)
        # That step is still taken, and should gain about as much as the last one did.
        is_known = self.may_reuse and 0 < before < math.inf
        return distance * (min(max(distance / before, _MOST_GAIN), 1) if is_known else 1) <= tol

    def polished(self, point: Point) -> Array:
        return self.step_from(point).target

    def step_from(self, point: Point) -> Step:
        """The proximal Newton step."""
        if not (self._step and np.array_equal(self._step.origin, point.theta)):
            self._step = self.meter.on_account("step", self._new_step, point)
        self.meter.charge("step")
        return self._step

    def _new_step(self, point: Point) -> Step:
        problem, penalty, before = self.problem, self.problem.penalty, self._step
        pressure = penalty.pressure(point.gradient)
        held = (point.theta != 0) | (problem.free & problem.unpenalised)
        needed = held | (pressure > TIE)
        self._is_exact = self._is_constant
        step = self._solved(point, needed) if self._is_reusable(point, needed) else None
        if step is None or (before and not step.distance < 0.3 * before.distance):
            self._measure(point.theta, self._working_set(held, pressure))
            step = self._solved(point, needed)
        return step

    def learn(self, point: Point, ahead: Point) -> None:
        """Correct the Hessian by what a step has met."""
        model = self.model
        if self.may_reuse and isinstance(model, FormedModel) and not self._is_constant:
            step = ahead.theta - point.theta
            model.learn(step, ahead.gradient - point.gradient - self.problem.penalty.ridge * step)

    @property
    def _is_constant(self) -> bool:
        return self.problem.family.is_quadratic

    def _rough_distance(self, point: Point) -> float:
        """As if the columns were unrelated, and every row had the curvature one."""
        problem = self.problem
        slopes = problem.penalty.subgradient(point.theta, point.gradient) * problem.design.unit
        return math.sqrt(np.vdot(slopes, slopes) * problem.precision(point))

    def _solved(self, point: Point, needed: Array) -> Step:
        assert self.model
        problem = self.problem
        target = self.model.minimiser(point, problem.penalty)
        descent = problem.penalty.descent(point.theta, point.gradient, target)
        distance = math.sqrt(abs(descent) * problem.precision(point))
        is_whole = not (needed & ~self.model.working).any()
        return Step(point.theta.copy(), target, descent, distance if is_whole else math.inf)

    def _is_reusable(self, point: Point, needed: Array) -> bool:
        """Reuse costs more passes, so it pays only where a Hessian takes as long as several."""
        model = self.model
        if not isinstance(model, FormedModel) or (needed & ~model.working).any():
            return False
        if self._is_constant:
            return True
        problem, side = self.problem, int(model.working.sum())
        is_pass_cheap = bool(problem.shared_pass) or side**2 > 20 * point.theta.size
        is_dear = is_pass_cheap and problem.blocks.count * side**2 > 2e6
        return self.may_reuse and is_dear and model.drift(point.theta) < _MOST_DRIFT

    def _working_set(self, held: Array, pressure: Array) -> Array:
        """Those that are not zero, and at most as many more of those that press most to move."""
        problem, working = self.problem, held.copy()
        if problem.size <= 2 * _FEW:
            return problem.free
        near = np.flatnonzero(problem.free & ~held & (pressure >= min(_NEAR, pressure.max())))
        room = max(int(held.sum()), _FEW)
        working.flat[near[np.argsort(-pressure.flat[near], kind="stable")[:room]]] = True
        return working

    def _measure(self, theta: Array, working: Array) -> None:
        problem, self._rounds = self.problem, self._rounds + 1
        columns, blocks = working.max(axis=0), problem.blocks
        side = int(columns.sum() * problem.moving.sum())
        is_local = isinstance(blocks, LocalBlocks)
        most = _MOST_FORMED_IF_SPARSE if blocks.sparse and is_local else MAX_HESSIAN_SIDE
        if side > most and not is_local:
            raise InputError(
                f"On Spark a lasso keeps up to about {most // 2:,} coefficients. Raise 'l1'."
            )
        if side > most:
            self.model, self._is_exact = ColumnModel(problem, working, theta), False
            return
        if problem.size <= min(2 * side, most):  # then it will serve for longer
            columns = problem.whitening.columns
        sample = self.subsample if self.may_reuse and self._rounds <= _SAMPLED_ROUNDS else None
        self.model = FormedModel(sample.problem if sample else problem, columns, theta)
        self._is_exact = sample is None
