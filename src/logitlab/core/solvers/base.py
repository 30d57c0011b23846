"""What a solver is, and what it is given: a problem, its options and a start."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from logitlab.arrays import Array
from logitlab.core.design import Scaling
from logitlab.core.lasso.rule import LassoRule
from logitlab.core.meter import Meter
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.recorder import Recorder
from logitlab.core.solvers.stopping import StoppingRule

Rule = StoppingRule | LassoRule


def stopping_rule(problem: Problem, neighbour: Rule | None = None) -> Rule:
    """It takes over what it can from the rule of the same problem under another penalty."""
    if problem.penalty.is_sparse:
        return LassoRule(problem, neighbour if isinstance(neighbour, LassoRule) else None)
    return StoppingRule(problem, neighbour if isinstance(neighbour, StoppingRule) else None)


@dataclass(frozen=True)
class Options:
    """Each is the model key of the same name. None leaves the choice to the solver."""

    tol: float | None = None
    max_iter: int | None = None
    max_updates: int | None = None
    trace: str | None = None
    standardize: bool = True
    learning_rate: float | None = None
    step: str = "fixed"
    line_search: bool = True
    batch_size: int = 1
    schedule: str = "decay"
    shuffle: bool = True
    average: bool = True
    pocket: bool = True
    seed: int = 0
    start: Array | str | None = None  # as `chosen_start` takes it
    generator: Callable[[Any], Iterator[Any]] | None = None  # the user's own, with its `options`

    @property
    def has_limits(self) -> bool:
        """Whether the user has a say in the route, so that it may end short of the optimum."""
        is_steered = self.start is not None or not self.line_search
        return is_steered or self.tol is not None or self.max_iter is not None

    @property
    def is_traced_by_update(self) -> bool:
        return self.trace == "updates" if self.trace else self.max_updates is not None


@dataclass
class Run:
    problem: Problem
    options: Options
    stopping: Rule
    warm_start: Array | None = None  # from the neighbours on a path, or from the user
    updates: int | None = None  # counted by solvers that update more than once an iteration
    best: Point | None = None  # the answer, if it is not the last point
    stop_reason: str = "solved"  # why the points ran out, if they do

    @property
    def origin(self) -> Array:
        return self.problem.start() if self.warm_start is None else self.warm_start

    def start(self) -> Point:
        return self.problem.at(self.origin)

    def look(self, theta: Array) -> Point:
        """Evaluate a point for free, to have it judged. To learn from it, call `use_look`."""
        with self.meter.paused():
            return self.meter.on_account("point", self.problem.at, theta)

    def use_look(self) -> None:
        self.meter.charge("point")

    @property
    def meter(self) -> Meter:
        return self.stopping.meter

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder(self.scaling, self.problem.penalty, self.options.is_traced_by_update)

    @property
    def smooth(self) -> StoppingRule:
        """The rule of a problem without a lasso, whose Hessians a solver may use."""
        assert isinstance(self.stopping, StoppingRule)
        return self.stopping

    @cached_property
    def scaling(self) -> Scaling:
        """The coordinates that a textbook solver sees."""
        columns = self.problem.whitening.columns
        return self.problem.design.scaling(self.options.standardize, columns)


def _is_near_optimum(run: Run, point: Point, tol: float) -> bool:
    return run.stopping.has_arrived(point, tol)


@dataclass(frozen=True)
class Solver:
    points: Callable[[Run], Iterator[Point]]  # the start, then a point per iteration
    max_iter: int = 10_000
    tol: float = 1e-5
    patience: float = 100  # iterations without a new low in value or gradient before giving up
    has_arrived: Callable[[Run, Point, float], bool] = _is_near_optimum
    # How many passes' time an iteration takes, for a solver that needs so many iterations that its
    # default cap must be lower on large tables.
    slowness: float = 0
    is_quick: bool = False  # it is worth running before it is known whether a minimum exists
    is_second_order: bool = False  # it ends so near the optimum that a last Newton step is a gain
    takes_any_route: bool = False  # it owes no textbook its path, so it may start from neighbours
    closed_form: Solver | None = None  # what takes its place for least squares
