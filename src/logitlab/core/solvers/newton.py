"""Newton's method with a line search. A Hessian too large to form is solved with by CG."""

from collections.abc import Iterator

from logitlab.core.lasso.rule import LassoRule
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.solvers.line_search import line_search
from logitlab.core.solvers.proximal import proximal_newton


def newton(run: Run) -> Iterator[Point]:
    point = run.start()
    if isinstance(run.stopping, LassoRule):
        yield from proximal_newton(run.stopping, point)
    run.smooth.may_sample = False
    yield point
    yield from newton_steps(run, point)


def newton_steps(run: Run, point: Point) -> Iterator[Point]:
    while True:
        direction = -run.smooth.at(point.theta).solve(point.gradient, accuracy=0.1)
        point, _ = line_search(run.problem, point, direction)
        yield point


NEWTON = Solver(newton, max_iter=200, tol=5e-5, patience=3, is_quick=True, is_second_order=True)
