"""Least squares in closed form: the normal equations, QR, and the refined solution of `auto`."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.curvature import Curvature
from logitlab.core.hessian import Factored
from logitlab.core.kernels.exact import exact_sums
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.base import Run, Solver
from logitlab.core.whitening import stack_triangles, triangle_of
from logitlab.errors import InputError
from logitlab.limits import MAX_HESSIAN_SIDE

# Short of these, double precision loses about a digit at most.
_ALIKE, _CANCELLING = 1e-3, 30


def normal_equations(run: Run) -> Iterator[Point]:
    """Solve XᵀX·θ = Xᵀy by Cholesky. Forming XᵀX squares the condition number."""
    plain = _unwhitened(run)
    start = run.start()
    yield start
    gram = Factored(plain, Curvature(plain, start.theta).matrix())
    run.problem.count(run.problem.hessian_passes)
    point = run.look(start.theta - gram.precondition(start.gradient))
    with run.meter.paused():
        if gram.factor.least < 1e-3 and not run.smooth.has_arrived(point, tol=1e-4):
            run.stop_reason = "ill_conditioned"
    yield point


def qr(run: Run) -> Iterator[Point]:
    """Factorise [X y] by Householder reflections, and solve R·θ = Qᵀy."""
    plain = _unwhitened(run)
    whitening, size = plain.whitening, plain.size
    yield run.look(run.origin)

    def strips(block: Block) -> Iterator[Array]:
        roots, first = np.sqrt(block.weights), 0
        target = roots * (block.y - block.offset)
        for strip in whitening.strips(block, roots):
            yield np.column_stack([strip, target[first : (first := first + len(strip))]])

    penalty = whitening.gradient(np.diag(np.sqrt(plain.penalty.ridge * plain.design.n)))
    upper = triangle_of(plain.blocks, strips)
    upper = stack_triangles(upper, np.pad(penalty, ((0, 0), (0, 1))))
    if plain.blocks.count < size and not plain.penalty:  # many exact fits: take the shortest
        solution = np.linalg.lstsq(upper[:, :size], upper[:, size])[0]
    else:
        solution = solve_triangular(upper[:size, :size], upper[:size, size])
    run.problem.count(2 * run.problem.hessian_passes)  # twice the products of XᵀX
    yield run.look(whitening.step(solution[None]))


def refined(run: Run) -> Iterator[Point]:
    """Solve with the Gram matrix, whitened by QR if need be, then again for what remains.

    Where digits are at stake, what remains is computed in twice the precision.
    """
    problem = run.problem
    run.smooth.may_sample = False
    point = run.start()
    yield point
    gram = run.smooth.at(point.theta)
    assert isinstance(gram, Factored)
    point = problem.at(point.theta - gram.precondition(point.gradient))
    yield point
    is_delicate = _loses_digits(gram, point)
    for _ in range(1 + (problem.whitening.whitener is not None or gram.factor.least < 1e-6)):
        gradient = _exact_gradient(problem, point.theta) if is_delicate else point.gradient
        point = problem.at(point.theta - gram.precondition(gradient))
        yield point


def _exact_gradient(problem: Problem, theta: Array) -> Array:
    """In twice the precision."""

    def of_block(block: Block) -> list[Array]:
        rows = block.stored, problem.design.anchor, block.start, block.y - block.offset
        return list(exact_sums(*rows, block.weights, theta[0]))

    sums = np.array([math.fsum(column) for column in np.transpose(problem.blocks.total(of_block))])
    return (sums / problem.design.n + problem.penalty.ridge * theta) * problem.free


def _loses_digits(gram: Factored, point: Point) -> bool:
    """Whether the residuals are small against the terms that make them, or the columns alike."""
    problem = gram.problem
    terms = np.linalg.norm(point.theta / problem.whitening.unit)
    noise = (problem.design.n / problem.precision(point)) ** 0.5
    is_alike = problem.whitening.whitener is not None or gram.factor.least < _ALIKE
    return bool(is_alike or terms > _CANCELLING * noise)


def _unwhitened(run: Run) -> Problem:
    if run.problem.size > MAX_HESSIAN_SIDE:
        raise InputError(
            f"This solver takes up to {MAX_HESSIAN_SIDE:,} terms, not "
            f"{run.problem.size:,}. Use 'solver: auto'."
        )
    return run.problem.unwhitened()


NORMAL = Solver(normal_equations, max_iter=-1, tol=0)
QR = Solver(qr, max_iter=-1, tol=0)
REFINED = Solver(refined, max_iter=-1, tol=0)
