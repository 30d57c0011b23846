"""Newton's method with a line search. A Hessian too large to form is solved with by CG."""

from collections.abc import Iterator

from logitlab.core.problem import Point
from logitlab.core.solvers.line_search import line_search
from logitlab.core.solvers.loop import Run


def newton(run: Run) -> Iterator[Point]:
    run.stopping.may_sample = False
    point = run.objective.at(run.objective.start())
    yield point
    yield from newton_steps(run, point)


def newton_steps(run: Run, point: Point) -> Iterator[Point]:
    objective, stopping = run.objective, run.stopping
    while True:
        direction = -stopping.at(point.theta).solve(point.gradient, accuracy=0.1)
        point, _ = line_search(objective, point, direction)
        yield point
