"""Stand-ins for a Hessian that is too large to form, which keep far more than its diagonal.

Each vector gets its own part of the Hessian. Of a sparse table's, the fullest columns form a border
that is kept whole, and the rest is taken as diagonal. That is exact for the levels of one factor,
however many, since no row has two of them.
"""

from collections.abc import Callable

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks, add_each
from logitlab.core.curvature import Curvature
from logitlab.core.hessian import Cholesky
from logitlab.core.kernels import passes
from logitlab.core.kernels.layouts import frozen
from logitlab.core.problem import Problem
from logitlab.core.threads import in_threads

Solve = Callable[[Array], Array]

_WIDEST_BORDER, _MOST_BORDER_VALUES = 200, 2_000_000
_MOST_BEYOND_BORDER = 2.5  # values in a usual row
_MOST_DENSE_COLUMNS = 1_200
_ROWS_PER_COLUMN = 3  # that are drawn for a dense part
_DAMPING, _SINGLE_DAMPING = 1e-9, 1e-5  # of the diagonal, against rounding


def by_vector(curvature: Curvature) -> Solve | None:
    """None where the diagonal does about as well for its price."""
    problem = curvature.problem
    if not (problem.penalty and isinstance(blocks := problem.blocks, LocalBlocks)):
        return None

    def weights() -> Array:
        return np.hstack(blocks.total(lambda block: [curvature.own(block)])) / problem.design.n

    is_narrow = problem.whitening.size <= _MOST_DENSE_COLUMNS
    if not blocks.sparse and len(problem.moving) > 1 and is_narrow:
        parts = list(in_threads(lambda own: _sampled(problem, blocks, own), weights()))
    elif blocks.sparse and (border := _border(problem, blocks)) is not None:
        parts = [_bordered(problem, border, own) for own in weights()]
    else:
        return None
    return lambda gradient: np.array([solve(x) for solve, x in zip(parts, gradient, strict=True)])


def _sampled(problem: Problem, blocks: LocalBlocks, weights: Array) -> Solve:
    """From rows drawn by their weights: most lie far from this class, and weigh little."""
    whitening = problem.whitening
    chances = np.minimum(weights * (_ROWS_PER_COLUMN * whitening.size / weights.sum()), 1)
    drawn = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    hessian = whitening.diagonal(problem.penalty.ridge)
    if len(drawn):
        few = Block(blocks.rows.take(drawn))
        hessian += whitening.gram(few, weights[drawn] / chances[drawn], np.float32)
    np.fill_diagonal(hessian, hessian.diagonal() * (1 + _SINGLE_DAMPING))
    root = Cholesky(hessian).inverse_root().astype(np.float32)  # reading it is all that it costs

    def solve(gradient: Array) -> Array:
        seen = whitening.gradient(gradient[None]).astype(np.float32)
        return whitening.step((seen @ root.T @ root).astype(float))[0]

    return solve


def _border(problem: Problem, blocks: LocalBlocks) -> Array | None:
    """Positions in [intercept, slopes], of which the intercept is the first."""

    def fullest() -> Array | None:
        counts = np.bincount(blocks.rows.X.indices, minlength=blocks.width)
        side = min(_WIDEST_BORDER, _MOST_BORDER_VALUES // (blocks.width * len(problem.moving)))
        columns = np.argsort(-counts, kind="stable")[:side]
        is_enough = counts.sum() - counts[columns].sum() <= _MOST_BEYOND_BORDER * blocks.count
        return np.append(0, columns + 1) if is_enough else None

    return problem.design.shared(("border", len(problem.moving)), fullest)


def _bordered(problem: Problem, border: Array, weights: Array) -> Solve:
    """By the Schur complement of the diagonal part."""
    anchor, ridge, is_used = problem.design.anchor, problem.penalty.ridge, problem.whitening.columns
    places = np.full(len(ridge), -1)
    places[border] = np.arange(len(border))

    def of_block(block: Block) -> tuple[Array, Array]:
        own = frozen(block.of(weights))
        return passes.bordered_gram(block.stored_from(anchor), anchor, block.start, own, places)

    edge, diagonal = problem.blocks.total(of_block, add_each)
    edge, border = edge[:, is_used[border]], border[is_used[border]]
    eased = np.where(is_used & (places < 0), 1 / (diagonal + ridge + 1e-300), 0)
    corner, scaled = edge[border], edge * np.sqrt(eased)[:, None]
    floor = np.diag(ridge[border] + _DAMPING * corner.diagonal())
    factor = Cholesky(corner + floor - scaled.T @ scaled)

    def solve(gradient: Array) -> Array:
        inner = factor.solve(gradient[border] - (eased * gradient) @ edge)
        step = eased * (gradient - edge @ inner)
        step[border] = inner
        return step

    return solve
