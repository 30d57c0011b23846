"""Newton's method, by default with a line search. Too large a Hessian is solved with by CG."""

from collections.abc import Iterator

from logitlab.core.lasso.rule import LassoRule
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.line_search import line_search
from logitlab.core.solvers.proximal import proximal_newton


def newton(run: Run) -> Iterator[Point]:
    point = run.start()
    if not run.options.line_search:
        yield from _full_steps(run, point)
    if isinstance(run.stopping, LassoRule):
        yield from proximal_newton(run.stopping, point)
    run.smooth.may_sample = False
    yield point
    yield from newton_steps(run, point)


def _full_steps(run: Run, point: Point) -> Iterator[Point]:
    """As in the textbook: from far off, they may overshoot and never return."""
    if not isinstance(rule := run.stopping, LassoRule):
        rule.may_sample = False
    while True:
        yield point
        run.use_look()
        if isinstance(rule, LassoRule):
            point = run.look(rule.step_from(point).target)
        else:
            point = run.look(point.theta + rule.newton_direction(point))


def newton_steps(run: Run, point: Point) -> Iterator[Point]:
    while True:
        point, _ = line_search(run.problem, point, run.smooth.newton_direction(point))
        yield point


NEWTON = Solver(newton, max_iter=200, tol=5e-5, patience=3, is_quick=True, is_second_order=True)
