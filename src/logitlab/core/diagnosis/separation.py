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

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.kernels import passes
from logitlab.core.problem import Problem, block_scores, sum_of_contrasts
from logitlab.core.whitening import stack_triangles

_SUSPECT = 1e-5  # Newton's method leaves a separated row far less probability than this
_TIE = 1e-9  # margins below this, relative to the row's size, are rounding


@dataclass(frozen=True)
class Separation:
    infinite: Array  # a mask over the coefficients, with the intercept in original units
    is_complete: bool = False  # every row is predicted perfectly
    limit: Array | None = None  # a theta whose finite terms are at their limits
    directions: Array | None = None  # orthonormal rows, in the Hessian's coordinates


def find_separation(objective: Problem, theta: Array) -> Separation | None:
    """`theta` is where Newton's method stopped."""
    gain, null = _untouched_directions(objective, theta)
    if not len(null):
        return None
    # Whitening to suit a far outlier can flatten the other rows, and so feign such a direction.
    is_whitened = objective.whitening.whitener is not None
    if is_whitened and not len(_untouched_directions(objective.unwhitened(), theta)[1]):
        return None
    suspects = objective.blocks.total(
        lambda block: [
            a[s] / size[s] for a, size, _, s in _constraints(objective, block, theta, gain, null)
        ]
    )
    margins = np.vstack(suspects)
    margins = margins[np.linalg.norm(margins, axis=1) > _TIE]
    guess = null @ (_in_frame(objective, theta) / gain).ravel()
    separated = _gainable(margins, guess)
    if not separated.any():
        return None
    null = _null_rows(stack_triangles(margins[:0], margins[~separated]), _TIE) @ null
    directions = (null.reshape(len(null), -1, len(gain)) * gain).reshape(len(null), -1)
    infinite = _moved_terms(objective, directions, gain)
    return Separation(infinite, False, theta, np.linalg.qr(directions.T)[0].T)


def separates_completely(objective: Problem, theta: Array) -> bool:
    """Whether theta itself gives every row's own label the better part of the probability."""
    if objective.family.name == "poisson":
        return False

    def of_block(block: Block) -> bool:
        rivals, is_tied = _rival_probabilities(objective, block, theta)
        return not is_tied.any() and bool(rivals.max() < 0.01)

    return objective.blocks.total(of_block, min)


def has_suspects(objective: Problem, theta: Array, below: float) -> bool:
    """Whether any rival has less probability than `below`."""
    return objective.blocks.total(lambda b: bool(_sort(objective, b, theta, below)[1].any()), max)


def _rival_probabilities(objective: Problem, block: Block, theta: Array) -> tuple[Array, Array]:
    """By row and rival, what the fit still gives the rival; and the rows that pull both ways."""
    scores, y = block_scores(block, objective.whitening.anchor, theta), block.y
    slopes = passes.derivatives(objective.family.code, scores, y)[0].T
    if len(theta) > 1:
        return np.maximum(slopes, 0), np.zeros(len(y), bool)
    return np.abs(slopes), y > 0 if objective.family.name == "poisson" else (y > 0) & (y < 1)


def _sort(objective: Problem, block: Block, theta: Array, below: float) -> tuple[Array, Array]:
    """Masks by row and rival: constraints that surely bind, and those that may be gained on."""
    rivals, is_tied = _rival_probabilities(objective, block, theta)
    binding = (rivals * block.weights[:, None] > below) | is_tied[:, None]
    is_rival = block.y[:, None] != np.arange(len(theta)) if len(theta) > 1 else True
    return binding & is_rival, ~binding & is_rival


def _untouched_directions(objective: Problem, theta: Array) -> tuple[Array, Array]:
    """A scale for the columns, and in it the directions that change no binding constraint."""
    whitening, moving = objective.whitening, objective.moving

    def gram_of(block: Block) -> Array:
        binding, y = _sort(objective, block, theta, _SUSPECT)[0], block.y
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
        return sum_of_contrasts(grams, moving, whitening.size)

    gram = objective.blocks.total(gram_of)
    # Scale by the binding rows alone, so that a far outlier does not shrink them to nothing.
    sizes = gram.diagonal().reshape(-1, whitening.size).sum(axis=0)
    is_rescalable = (sizes > 0) & (whitening.whitener is None)
    gain = np.where(is_rescalable, sizes, objective.blocks.count) ** -0.5
    gains = np.tile(gain, moving.sum())
    values, vectors = np.linalg.eigh(gram * gains * gains[:, None])
    near = vectors.T[values < 1e-6]
    if not len(near):
        return gain, near

    def triangle_of(block: Block) -> Array:  # a Gram matrix has half the digits, so look again
        upper = np.empty((0, len(near)))
        for margins, _, binding, _ in _constraints(objective, block, theta, gain, near):
            upper = stack_triangles(upper, margins[binding])
        return upper

    return gain, _null_rows(objective.blocks.total(triangle_of, stack_triangles), _TIE) @ near


def _constraints(
    objective: Problem, block: Block, theta: Array, gain: Array, directions: Array
) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For each strip, by row and rival: a·v for each direction, ‖a‖, and the masks of `_sort`."""
    binding, suspect = _sort(objective, block, theta, _SUSPECT)
    vectors = np.zeros((len(directions), len(theta), len(gain)))
    vectors[:, objective.moving] = directions.reshape(len(directions), -1, len(gain)) * gain
    first = 0
    for strip in objective.whitening.strips(block, np.ones(len(binding))):
        some, first = slice(first, first + len(strip)), first + len(strip)
        scores, y = np.tensordot(strip, vectors.T, 1), block.y[some]
        if len(theta) == 1:
            margins = scores * np.where(y > 0, 1, -1)[:, None, None]
        else:
            margins = scores[np.arange(len(y)), y.astype(int)][:, None] - scores
        size = np.linalg.norm(strip * gain, axis=1)[:, None, None] + 1e-300
        yield margins, np.broadcast_to(size, (*margins.shape[:2], 1)), binding[some], suspect[some]


def _gainable(margins: Array, guess: Array) -> Array:
    """The rows a of `margins` for which some v has a·v > 0, with no row negative."""
    margins = margins / np.linalg.norm(margins, axis=1, keepdims=True)
    if (margins @ guess > _TIE * np.linalg.norm(guess)).all():
        return np.ones(len(margins), bool)
    from scipy.optimize import linprog

    gained = np.zeros(len(margins), bool)
    while not gained.all():
        # Rows once gained on bind no more: a large multiple of that v can always be added.
        rest = np.unique(margins[~gained].round(13), axis=0)
        exact = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
        best = linprog(-rest.sum(0), -rest, np.zeros(len(rest)), bounds=(-1, 1), options=exact).x
        if best is None or not (found := ~gained & (margins @ best > 10 * _TIE)).any():
            break
        gained |= found
    return gained


def _null_rows(upper: Array, tolerance: float) -> Array:
    """An orthonormal basis of the null space, as rows."""
    width = upper.shape[1]
    _, values, rows = np.linalg.svd(np.vstack([upper, np.zeros((width - len(upper), width))]))
    return rows[values <= tolerance * max(values[0], 1)]


def _in_frame(objective: Problem, theta: Array) -> Array:
    whitening = objective.whitening
    scaled = (theta / whitening.unit)[objective.moving][:, whitening.used]
    return scaled if whitening.whitener is None else np.linalg.solve(whitening.whitener, scaled.T).T


def _moved_terms(objective: Problem, directions: Array, gain: Array) -> Array:
    """The coefficients that change along some of the directions."""
    whitening = objective.whitening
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
    infinite = np.zeros_like(objective.free)
    infinite[objective.moving] = moved
    return infinite
