"""Whether the likelihood rises for ever along some direction, and which terms that involves.

Each row sets a constraint against each rival label: a direction v must not lower the row's own
score against the rival's, a·v ≥ 0. The estimate is infinite if some v meets all of them and gains
on one. At the end of Newton's method, constraints whose rival still has real probability cannot be
gained on, so v lies in their null space. A linear programme over the rest then decides exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
lazy from scipy.sparse import csr_array

from logitlab.arrays import Array, Matrix, dense, side_by_side
from logitlab.core.blocks import Block
from logitlab.core.curvature import sum_of_contrasts
from logitlab.core.diagnosis.programme import TIE, distinct, gainable
from logitlab.core.kernels.layouts import stacked
from logitlab.core.problem import Problem
from logitlab.core.whitening import STRIP_VALUES, stack_triangles, triangle_of

_SUSPECT = 1e-5  # Newton's method leaves a separated row far less probability than this


@dataclass(frozen=True)
class Separation:
    infinite: Array  # a mask over the coefficients, with the intercept in original units
    is_complete: bool = False  # every row is predicted perfectly
    limit: Array | None = None  # a theta whose finite terms are at their limits
    directions: Array | None = None  # independent rows of length one, in the Hessian's coordinates


def find_separation(problem: Problem, theta: Array) -> Separation | None:
    """`theta` is where Newton's method stopped."""
    gain, null = _untouched_directions(problem, theta)
    if not len(null):
        return None
    # Whitening to suit a far outlier can flatten the other rows, and so feign such a direction.
    is_whitened = problem.whitening.whitener is not None
    if is_whitened and not len(_untouched_directions(problem.unwhitened(), theta)[1]):
        return None

    def of_suspects(block: Block) -> list[Matrix]:
        suspect = _sort(problem, block, theta, _SUSPECT)[1]
        if not len(rows := np.flatnonzero(suspect.any(axis=1))):
            return []
        few = Block(block.rows.take(block.start + rows))
        shares = 1 / (problem.whitening.norms(few, gain) + 1e-300)
        return list(_margins(problem, few, suspect[rows], gain, null, shares))

    if not (strips := problem.blocks.total(of_suspects)):
        return None
    margins = distinct(stacked(strips))
    guess = null @ (_whitened(problem, theta) / gain).ravel()
    separated = gainable(margins, guess)
    if not separated.any():
        return None
    if not separated.all():
        null = _null_rows(stack_triangles(margins[~separated]), TIE) @ null
    directions = (null.reshape(len(null), -1, len(gain)) * gain).reshape(len(null), -1)
    infinite = _moved_terms(problem, directions, gain)
    return Separation(
        infinite, False, theta, directions / np.linalg.norm(directions, axis=1)[:, None]
    )


def separates_completely(problem: Problem, theta: Array, share: float = 0.5) -> bool:
    """Whether theta itself leaves each rival of each row's label under this `share` of a tie's.

    That is without any offset, which could do so with no help from the coefficients.
    """
    if not problem.family.takes_labels:
        return False

    def of_block(block: Block) -> bool:
        rivals, is_tied = _rival_probabilities(
            problem, block, block.times(problem.design.anchor, theta)
        )
        return not is_tied.any() and bool(rivals.max() < share / max(len(theta), 2))

    return problem.blocks.total(of_block, min)


def has_suspects(problem: Problem, theta: Array, below: float) -> bool:
    """Whether any rival has less probability than `below`."""
    return problem.blocks.total(lambda b: bool(_sort(problem, b, theta, below)[1].any()), max)


def _rival_probabilities(problem: Problem, block: Block, scores: Array) -> tuple[Array, Array]:
    """By row and rival, what the fit still gives the rival; and the rows that pull both ways."""
    slopes = problem.family.derivatives(scores, block.y)[0].T
    rivals = np.maximum(slopes, 0) if len(scores) > 1 else np.abs(slopes)
    return rivals, problem.family.is_pinned(block.y)


def _sort(problem: Problem, block: Block, theta: Array, below: float) -> tuple[Array, Array]:
    """Masks by row and rival: constraints that surely bind, and those that may be gained on."""
    rivals, is_tied = _rival_probabilities(problem, block, problem.scores(block, theta))
    binding = (rivals * block.weights[:, None] > below * problem.mean_class_weight) | is_tied[
        :, None
    ]
    is_rival = block.y[:, None] != np.arange(len(theta)) if len(theta) > 1 else True
    return binding & is_rival, ~binding & is_rival


def _untouched_directions(problem: Problem, theta: Array) -> tuple[Array, Array]:
    """A scale for the columns, and in it the directions that change no binding constraint."""
    whitening, moving = problem.whitening, problem.moving

    def gram_of(block: Block) -> Array:
        binding, y = _sort(problem, block, theta, _SUSPECT)[0], block.y
        if len(theta) == 1:
            return whitening.gram(block, 1.0 * binding[:, 0])
        grams = (
            (
                k,
                m,
                whitening.gram(block, 1.0 * (binding[:, k] & (y == m) | binding[:, m] & (y == k))),
            )
            for k, m in combinations(range(len(theta)), 2)
        )
        return sum_of_contrasts(grams, moving)

    gram = problem.blocks.total(gram_of)
    # Scale by the binding rows alone, so that a far outlier does not shrink them to nothing.
    sizes = whitening.packing.diagonal_of(gram).reshape(-1, whitening.size).sum(axis=0)
    is_rescalable = (sizes > 0) & (whitening.whitener is None)
    gain = np.where(is_rescalable, sizes, problem.blocks.count) ** -0.5
    gram = whitening.packing.scaled(gram, np.tile(gain, moving.sum()))
    near = whitening.packing.flat_directions(gram, 1e-6)
    if not len(near):
        return gain, near

    def strips(block: Block, directions: Array) -> Iterator[Array]:
        binding = _sort(problem, block, theta, _SUSPECT)[0]
        ones = np.ones(len(binding))
        return map(dense, _margins(problem, block, binding, gain, directions, ones))

    # A Gram matrix has half the digits: look again. If random mixtures change nothing, none does.
    mixed = np.random.default_rng(0).standard_normal((2, len(near))) @ near
    if problem.blocks.total(lambda b: sum(np.vdot(x, x) for x in strips(b, mixed))) < TIE**2 / 100:
        return gain, near
    return gain, _null_rows(triangle_of(problem.blocks, lambda b: strips(b, near)), TIE) @ near


def _margins(
    problem: Problem, block: Block, chosen: Array, gain: Array, directions: Array, factors: Array
) -> Iterator[Matrix]:
    """In strips, for each row and rival `chosen`: a·v by direction, times the row's factor."""
    vectors = np.zeros((len(problem.moving), len(directions), len(gain)))
    vectors[problem.moving] = (
        directions.reshape(len(directions), -1, len(gain)).swapaxes(0, 1) * gain
    )
    steps = [np.ascontiguousarray(problem.whitening.step(x).T) for x in vectors]
    if problem.blocks.sparse and np.count_nonzero(directions) < directions.size / 8:
        steps = list(map(csr_array, steps))  # most move a single level
    X, width = block.matrix_from(problem.design.anchor), len(vectors) * len(directions)
    height = max(8 * STRIP_VALUES // width, 2 * width)
    for some in (slice(first, first + height) for first in range(0, len(block.y), height)):
        y, (rows, rivals) = block.y[some], chosen[some].nonzero()
        scores = stacked([_times(X[some], x) for x in steps])
        if len(vectors) == 1:
            yield scores[rows] * (np.where(y > 0, 1, -1) * factors[some])[rows, None]
        else:
            margins = scores[y[rows].astype(int) * len(y) + rows] - scores[rivals * len(y) + rows]
            yield margins * factors[some][rows, None]


def _times(X: Matrix, steps: Matrix) -> Matrix:
    """[1, X]·steps."""
    if isinstance(steps, np.ndarray):
        return X @ steps[1:] + steps[0]
    return side_by_side([np.ones((X.shape[0], 1)), X]) @ steps


def _null_rows(upper: Array, tolerance: float) -> Array:
    """An orthonormal basis of the null space, as rows."""
    width = upper.shape[1]
    _, values, rows = np.linalg.svd(np.vstack([upper, np.zeros((width - len(upper), width))]))
    return rows[values <= tolerance * max(values[0], 1)]


def _whitened(problem: Problem, theta: Array) -> Array:
    whitening = problem.whitening
    scaled = (theta / whitening.unit)[problem.moving][:, whitening.used]
    return scaled if whitening.whitener is None else np.linalg.solve(whitening.whitener, scaled.T).T


def _moved_terms(problem: Problem, directions: Array, gain: Array) -> Array:
    """The coefficients that change along some of the directions."""
    whitening = problem.whitening
    steps = whitening.step(directions.reshape(-1, whitening.size)).reshape(
        len(directions), -1, len(whitening.unit)
    )
    yardstick = whitening.unit.copy()
    yardstick[whitening.used] *= gain
    reach = np.linalg.norm(steps / yardstick, axis=0)
    moved = reach > 1e-7 * reach.max()
    steps = steps * moved
    at_zero = steps[..., 0] - steps[..., 1:] @ whitening.anchor
    parts = np.abs(steps[..., 0]) + np.abs(steps[..., 1:]) @ np.abs(whitening.anchor)
    moved[:, 0] = np.linalg.norm(at_zero, axis=0) > 1e-7 * np.linalg.norm(parts, axis=0)
    infinite = np.zeros_like(problem.free)
    infinite[problem.moving] = moved
    return infinite
