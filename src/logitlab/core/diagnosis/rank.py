"""Which columns the training rows can tell apart, and a whitening in which they are well apart."""

import numpy as np
from scipy.linalg import solve_triangular

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.core.design import Design
from logitlab.core.hessian import Cholesky
from logitlab.core.kernels.layouts import stacked
from logitlab.core.problem import block_scores
from logitlab.core.whitening import Whitening, stack_triangles
from logitlab.limits import MAX_HESSIAN_SIDE

_WELL_APART = 1e-6  # the least eigenvalue of a Gram matrix that needs no closer look
_DEPENDENT = 1e-11  # what is left of a column, relative to its size; NIST's Filip has 5e-8


def whitening_for(design: Design, ridge: Array) -> Whitening:
    """Leave out the later of dependent columns, and whiten the rest if they are nearly so.

    A penalty makes every coefficient unique, and among more columns than rows no choice is natural,
    so in those cases nothing is left out.
    """
    whitening = Whitening(design.anchor, design.unit, design.informative)
    floor = (ridge * design.unit**2)[whitening.used]
    if whitening.size > MAX_HESSIAN_SIDE or floor[design.intercept :].min(initial=1) > _WELL_APART:
        return whitening
    if design.is_wide and not ridge.any():
        return whitening
    # A few rows usually save a pass. They are measured on the scale of all, since what sets the
    # columns apart on them counts for nothing beside a far or heavy row elsewhere.
    few, stands_for = _sample(design)
    sampled = Cholesky(whitening.gram(few, few.weights) * stands_for / design.n)
    if sampled.flattest > _WELL_APART:
        return whitening
    gram = design.blocks.total(lambda block: whitening.gram(block, block.weights)) / design.n
    if (factor := Cholesky(gram + np.diag(floor))).least > _WELL_APART:
        return whitening
    # Columns that are independent on some rows are so on all.
    may_repeat = not (
        ridge.any() or sampled.least > _WELL_APART or _are_apart_nearby(whitening, few)
    )
    if may_repeat and (plain := _without_plain_repeats(design, whitening, gram, factor)):
        return plain
    upper = design.blocks.total(lambda b: whitening.triangle(b, b.weights), stack_triangles)
    upper = stack_triangles(upper / np.sqrt(design.n), np.diag(np.sqrt(floor)))
    columns = whitening.columns.copy()
    if may_repeat:
        rounding = design.resolution * (1 + np.append(0, np.abs(design.anchor)) * design.unit)
        columns[whitening.used] = kept = _independent(upper, rounding[whitening.used])
        upper = stack_triangles(upper[:, kept])
    if Cholesky(upper.T @ upper).least > _WELL_APART:
        return Whitening(design.anchor, design.unit, columns)
    return Whitening(
        design.anchor, design.unit, columns, solve_triangular(upper, np.eye(len(upper)))
    )


def _sample(design: Design) -> tuple[Block, int]:
    """A few rows from all over the table, and how many rows each stands for."""
    every = max(design.blocks.count // (3 * int(design.informative.sum()) + 50), 1)
    parts, by_part = design.blocks.total(
        lambda block: ([block.matrix[::every]], [block.weights[::every].copy()]), add_each
    )
    weights = np.concatenate(by_part)
    return Block(stacked(parts), np.zeros_like(weights), weights, 0, len(weights)), every


def _are_apart_nearby(whitening: Whitening, few: Block) -> bool:
    """Whether the columns are apart on the nearer half of these rows, which holds no outlier."""
    norms = np.hstack([np.vecdot(Z, Z) for Z in whitening.strips(few, np.ones(len(few.y)))])
    return Cholesky(whitening.gram(few, 1.0 * (norms <= np.median(norms)))).least > _WELL_APART


def _without_plain_repeats(
    design: Design, whitening: Whitening, gram: Array, factor: Cholesky
) -> Whitening | None:
    """The usual case, such as nested levels, needs no QR: the Gram matrix points to the repeats.

    It has too few digits to be sure, so what is left of each is then measured on the rows.
    """
    kept = _independent(factor.upper / factor.gain, np.zeros(whitening.size), 3e-5)
    others = Cholesky(gram[kept][:, kept])
    if kept.all() or others.least <= _WELL_APART:
        return None
    recipes = np.eye(whitening.size)[~kept]
    recipes[:, kept] = [-others.solve(row) for row in gram[~kept][:, kept]]
    steps = whitening.step(recipes)
    squares = design.blocks.total(
        lambda b: block_scores(b, whitening.anchor, steps) ** 2 @ b.weights
    )
    if np.sqrt(squares.max() / design.n) >= _DEPENDENT:
        return None
    columns = whitening.columns.copy()
    columns[whitening.used] = kept
    return Whitening(design.anchor, design.unit, columns)


def _independent(upper: Array, rounding: Array, least: float = _DEPENDENT) -> Array:
    """Gram-Schmidt in column order, skipping a column that the earlier ones give to rounding."""
    size = upper.shape[1]
    kept, axes, triangle = (
        np.zeros(size, bool),
        np.zeros((size, len(upper))),
        np.zeros((size, size)),
    )
    for j, column in enumerate(upper.T):
        rank = int(kept.sum())
        shares = axes[:rank] @ column
        rest = column - shares @ axes[:rank]
        rest -= (axes[:rank] @ rest) @ axes[:rank]  # twice is enough
        left = float(np.linalg.norm(rest))
        if left < 1e-4:
            recipe = solve_triangular(triangle[:rank, :rank], shares)
            if left < max(least, 2 * (rounding[j] + np.abs(recipe) @ rounding[kept])):
                continue
        kept[j], axes[rank], triangle[: rank + 1, rank] = True, rest / left, [*shares, left]
    return kept
