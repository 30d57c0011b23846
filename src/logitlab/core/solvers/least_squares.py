"""Least squares in closed form: the normal equations, QR, and the refined solution of `auto`."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.hessian import Factored
from logitlab.core.kernels.exact import exact_gradient
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.loop import Run
from logitlab.core.whitening import stack_triangles
from logitlab.errors import InputError
from logitlab.limits import MAX_HESSIAN_SIDE

# Short of these, double precision loses about a digit at most.
_ALIKE, _CANCELLING = 1e-3, 30


def normal_equations(run: Run) -> Iterator[Point]:
    """Solve XᵀX·θ = Xᵀy by Cholesky. Forming XᵀX squares the condition number."""
    plain = _unwhitened(run)
    start = run.objective.at(plain.start())
    yield start
    gram = Factored(plain, plain.hessian(start.theta))
    point = run.objective.at(-gram.precondition(start.gradient))
    if gram.factor.least < 1e-3 and not run.stopping.has_arrived(point, tol=1e-4):
        run.stop_reason = "ill_conditioned"
    yield point


def qr(run: Run) -> Iterator[Point]:
    """Factorise [X y] by Householder reflections, and solve R·θ = Qᵀy."""
    plain = _unwhitened(run)
    whitening, size = plain.whitening, plain.size
    yield run.objective.at(plain.start())

    def triangle(block: Block) -> Array:
        roots, upper, first = np.sqrt(block.weights), np.empty((0, size + 1)), 0
        target = roots * block.y
        for strip in whitening.strips(block, roots):
            rows = np.column_stack([strip, target[first : first + len(strip)]])
            upper, first = stack_triangles(upper, rows), first + len(strip)
        return upper

    penalty = whitening.gradient(np.diag(np.sqrt(plain.ridge * plain.design.n)))
    upper = plain.blocks.total(triangle, stack_triangles)
    upper = stack_triangles(upper, np.pad(penalty, ((0, 0), (0, 1))))
    if plain.blocks.count < size and not plain.is_penalised:  # many exact fits: take the shortest
        solution = np.linalg.lstsq(upper[:, :size], upper[:, size])[0]
    else:
        solution = solve_triangular(upper[:size, :size], upper[:size, size])
    yield run.objective.at(whitening.step(solution[None]))


def refined(run: Run) -> Iterator[Point]:
    """Solve with the Gram matrix, whitened by QR if need be, then again for what remains.

    Where digits are at stake, what remains is computed in twice the precision.
    """
    objective = run.objective
    run.stopping.may_sample = False
    point = objective.at(objective.start())
    yield point
    gram = run.stopping.at(point.theta)
    assert isinstance(gram, Factored)
    point = objective.at(point.theta - gram.precondition(point.gradient))
    yield point
    is_delicate = _loses_digits(gram, point)
    for _ in range(1 if objective.whitening.whitener is None else 2):
        gradient = exact_gradient(objective, point.theta) if is_delicate else point.gradient
        point = objective.at(point.theta - gram.precondition(gradient))
        yield point


def _loses_digits(gram: Factored, point: Point) -> bool:
    """Whether the residuals are small against the terms that make them, or the columns alike."""
    objective = gram.objective
    terms = np.linalg.norm(point.theta / objective.whitening.unit)
    noise = (objective.design.n / objective.precision(point)) ** 0.5
    is_alike = objective.whitening.whitener is not None or gram.factor.least < _ALIKE
    return bool(is_alike or terms > _CANCELLING * noise)


def _unwhitened(run: Run) -> Problem:
    if run.objective.size > MAX_HESSIAN_SIDE:
        raise InputError(
            f"solver '{run.settings.solver}' takes up to {MAX_HESSIAN_SIDE:,} terms, not "
            f"{run.objective.size:,}. Use 'solver: auto'."
        )
    return run.objective.unwhitened()
