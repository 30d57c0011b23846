"""Stand-ins for a Hessian that is too large to form, which keep far more than its diagonal.

Each vector gets its own part of the Hessian. Of a sparse table's, the fullest columns form a border
that is kept whole, and the rest is taken as diagonal. That is exact for the levels of one factor,
however many, since no row has two of them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, LocalBlocks
from logitlab.core.cholesky import Cholesky
from logitlab.core.curvature import Curvature
from logitlab.core.packing import Bordered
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
    """A mask over [intercept, slopes]."""

    def fullest() -> Array | None:
        counts = np.bincount(blocks.rows.X.indices, minlength=blocks.width)
        side = min(_WIDEST_BORDER, _MOST_BORDER_VALUES // (blocks.width * len(problem.moving)))
        columns = np.argsort(-counts, kind="stable")[:side]
        is_enough = counts.sum() - counts[columns].sum() <= _MOST_BEYOND_BORDER * blocks.count
        return np.append(True, np.isin(np.arange(blocks.width), columns)) if is_enough else None

    return problem.design.shared(("border", len(problem.moving)), fullest)


def _bordered(problem: Problem, border: Array, weights: Array) -> Solve:
    """As if all other columns were the levels of one factor."""
    whitening = replace(problem.unwhitened().whitening, levels=~border)
    gram = problem.blocks.total(lambda block: whitening.gram(block, block.of(weights)))
    packing = whitening.packing
    assert isinstance(packing, Bordered)
    diagonal = np.arange(whitening.size), packing.slots
    ridge = (problem.penalty.ridge * whitening.unit**2)[whitening.used]
    gram[diagonal] += _DAMPING * gram[diagonal] + ridge
    factor = packing.factorised(gram)

    def solve(gradient: Array) -> Array:
        (seen,) = whitening.gradient(gradient[None])
        return whitening.step(factor.solve(seen)[None])[0]

    return solve
