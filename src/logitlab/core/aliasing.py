"""Which columns the training rows can tell apart, and coordinates in which they are well apart."""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas, solve_triangular

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.core.cholesky import Cholesky, Factorisation
from logitlab.core.design import Design
from logitlab.core.kernels.layouts import stacked
from logitlab.core.penalty import Penalty
from logitlab.core.rows import Rows
from logitlab.core.whitening import Whitening, stack_triangles
from logitlab.limits import MAX_HESSIAN_SIDE

_WELL_APART = 1e-6  # the least eigenvalue of a Gram matrix that needs no closer look
_APART_IF_SPARSE = 2e-9  # it leaves seven digits, and whitening would make the rows dense
_WORTH_SAMPLING = 3e5  # rows × columns²
_PLAIN = 3e-5  # what a Gram matrix can tell from nothing, in a column of size one
_DEPENDENT = 1e-11  # what is left of a column, relative to its size; NIST's Filip has 5e-8


def whitening_for(design: Design, penalty: Penalty) -> Whitening:
    """Dependent columns are left out, unless the penalty decides among them."""
    if not penalty:
        return design.shared("whitening", lambda: _whitening(design, design.informative, penalty))
    columns = design.informative
    if not (is_penalised := penalty.scale > 0)[1:].all():
        columns = design.shared(("apart", is_penalised.tobytes()), lambda: _apart(design, penalty))
    if not penalty.is_sparse:
        return _whitening(design, columns, penalty)
    if not penalty.strength.l2:
        key = "ties", penalty.scale.tobytes()
        columns = design.shared(key, lambda: columns & ~_later_ties(design, penalty.scale))
    return Whitening(design.anchor, design.unit, columns)  # a lasso needs the columns unmixed


def _apart(design: Design, penalty: Penalty) -> Array:
    """The informative columns, less those among the unpenalised that repeat others of them."""
    bare = np.flatnonzero(penalty.scale == 0)
    blocks = design.blocks.mapped(lambda rows: rows.with_columns(bare[1:] - 1))
    columns = design.informative.copy()
    columns[bare] = whitening_for(design.only(bare[1:] - 1, blocks), penalty.only(bare)).columns
    return columns


def _later_ties(design: Design, scale: Array) -> Array:
    """Columns that a lasso sees as an earlier one, or as its negative.

    Any split of their slope is optimal. Giving it all to the first makes the answer independent
    of the start. Equal columns are known by their equal sums under random weights.
    """

    def of_block(block: Block) -> tuple[Array, Array]:
        draws = np.random.default_rng(block.start).standard_normal((2, len(block.y)))
        draws -= design.intercept * draws.mean(axis=1, keepdims=True)
        return draws @ block.matrix, np.square(draws).sum()

    sums, squares = design.blocks.total(of_block, add_each)
    candidates = np.flatnonzero((scale > 0) & design.informative)
    first, second = sums[:, candidates - 1] / scale[candidates]
    noise = 1e-11 * np.sqrt(squares) / (design.unit * scale)[candidates]
    order = np.argsort(np.abs(first), kind="stable")
    marks = np.array([np.abs(first), second * np.sign(first)])[:, order]
    is_new = np.append(True, (np.abs(np.diff(marks)) > noise[order][1:]).any(axis=0))
    is_tied = np.zeros(len(scale), bool)
    is_tied[candidates] = True
    if len(candidates):
        is_tied[np.minimum.reduceat(candidates[order], np.flatnonzero(is_new))] = False
    return is_tied


def _whitening(design: Design, columns: Array, penalty: Penalty) -> Whitening:
    """Leave out the later of dependent columns, and whiten the rest if they are nearly so.

    A penalty makes every coefficient unique, and among more columns than rows no choice is natural,
    so in those cases nothing is left out.
    """
    whitening = Whitening(design.anchor, design.unit, columns, levels=design.levels)
    ridge = penalty.ridge
    floor, packing = (ridge * design.unit**2)[whitening.used], whitening.packing
    if whitening.size > MAX_HESSIAN_SIDE or floor[design.intercept :].min(initial=1) > _WELL_APART:
        return whitening
    if design.is_wide and not ridge.any():
        return whitening

    def of_all_rows() -> tuple[Array, Factorisation]:
        gram = _mean_gram(design, whitening)
        return gram, packing.factorised(gram + packing.diagonal(floor))

    is_small = design.blocks.count * whitening.size**2 < _WORTH_SAMPLING
    if is_small and of_all_rows()[1].least > _WELL_APART:
        return whitening
    # A few rows usually save a pass. They are measured on the scale of all, since what sets the
    # columns apart on them counts for nothing beside a far or heavy row elsewhere.
    few, stands_for = _sample(design)
    sampled = packing.factorised(whitening.gram(few, few.weights) * stands_for / design.n)
    if sampled.flattest > _WELL_APART:
        return whitening
    gram, factor = of_all_rows()
    apart = _APART_IF_SPARSE if design.blocks.sparse else _WELL_APART
    if factor.least > apart:
        return whitening
    # Columns that are independent on some rows are so on all.
    may_repeat = not (
        ridge.any() or sampled.least > _WELL_APART or _are_apart_nearby(whitening, few)
    )
    if may_repeat and (plain := _without_plain_repeats(design, whitening, gram, apart)):
        return plain
    upper = whitening.triangle(design.blocks, lambda block: block.weights)
    upper = stack_triangles(upper / np.sqrt(design.n), np.diag(np.sqrt(floor)))
    columns = whitening.columns.copy()
    if may_repeat:
        rounding = design.resolution * (1 + np.append(0, np.abs(design.anchor)) * design.unit)
        columns[whitening.used] = kept = _independent(upper, rounding[whitening.used])
        upper = stack_triangles(upper[:, kept])
    if Cholesky(upper.T @ upper).least > _WELL_APART:
        return replace(whitening, columns=columns)
    return replace(whitening, columns=columns, whitener=solve_triangular(upper, np.eye(len(upper))))


def _sample(design: Design) -> tuple[Block, int]:
    """A few rows from all over the table, and how many rows each stands for."""
    every = max(design.blocks.count // (3 * int(design.informative.sum()) + 50), 1)
    parts, by_part = design.blocks.total(
        lambda block: ([block.matrix[::every]], [block.weights[::every].copy()]), add_each
    )
    weights = np.concatenate(by_part)
    return Block(Rows(stacked(parts), np.zeros_like(weights), weights)), every


def _are_apart_nearby(whitening: Whitening, few: Block) -> bool:
    """Whether the columns are apart on the nearer half of these rows, which holds no outlier."""
    norms = np.hstack([np.vecdot(Z, Z) for Z in whitening.strips(few, np.ones(len(few.y)))])
    gram = whitening.gram(few, 1.0 * (norms <= np.median(norms)))
    return whitening.packing.factorised(gram).least > _WELL_APART


def _without_plain_repeats(
    design: Design, whitening: Whitening, gram: Array, apart: float
) -> Whitening | None:
    """The usual case, such as nested levels, needs no QR: the Gram matrix points to the repeats.

    It has too few digits to be sure, so what is left of each is then measured on the rows.
    """
    places, recipes = _latest_columns(whitening.packing.flat_directions(gram, _PLAIN**2))
    columns = whitening.columns.copy()
    columns[np.flatnonzero(columns)[places]] = False
    others, steps = replace(whitening, columns=columns), whitening.step(recipes)
    if not places or others.packing.factorised(_mean_gram(design, others)).least <= apart:
        return None
    squares = design.blocks.total(lambda b: b.times(whitening.anchor, steps) ** 2 @ b.weights)
    return others if np.sqrt(squares.max() / design.n) < _DEPENDENT else None


def _latest_columns(null: Array) -> tuple[list[int], Array]:
    """The columns that earlier ones give, each with a null row: by elimination from the right."""
    places, recipes, null = list[int](), [null[:0]], np.array(null, order="F")
    for j in reversed(range(null.shape[1])):
        if (sizes := np.abs(null[:, j])).max(initial=0) > _PLAIN:
            recipe = null[pivot := sizes.argmax()] / null[pivot, j]
            null = blas.dger(-1.0, null[:, j].copy(), recipe, a=null, overwrite_a=True)
            places.append(j)
            recipes.append(recipe)
    return places, np.vstack(recipes)


def _mean_gram(design: Design, whitening: Whitening) -> Array:
    return design.blocks.total(lambda block: whitening.gram(block, block.weights)) / design.n


def _independent(upper: Array, rounding: Array) -> Array:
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
            if left < max(_DEPENDENT, 2 * (rounding[j] + np.abs(recipe) @ rounding[kept])):
                continue
        kept[j], axes[rank], triangle[: rank + 1, rank] = True, rest / left, [*shares, left]
    return kept
