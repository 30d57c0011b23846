"""Firth's score, and where to look for his estimate: a search from random starts.

det(information) is a sum over all choices of as many rows as there are terms (Cauchy and Binet), so
the objective's exponential is a mixture of logistic likelihoods: in each, the chosen rows gain half
an observation of either label. Every start is the fit of one such choice, and goes on by EM, in
which the leverages say how much each row gains.
"""

from contextlib import suppress

import numpy as np
from scipy.special import expit, log_expit

from logitlab.arrays import Array, dense
from logitlab.core.blocks import Block
from logitlab.core.progress import report
from logitlab.core.rows import Rows
from logitlab.verify.counterparts import row_derivatives
from logitlab.verify.likelihood import Likelihood

_MOST_STARTS = 96
_AFFORDABLE = 4e6  # starts × the work of one step
_TIE = 1e-4  # in the log-likelihood


class FirthLikelihood(Likelihood):
    is_convex = has_own_fit = False

    def start(self, ours: Array, is_finished: bool) -> Array:
        return highest_start(self, ours, is_finished)

    def score(self, theta: Array) -> tuple[Array, float]:
        """Every row gains half its leverage of each label."""
        inverse = np.linalg.inv(self.hessian(theta))

        def of_block(block: Block) -> Array:
            scores, Z = self.scores(block, theta), dense(self.design(block))
            slopes, curvatures = row_derivatives(self.family.counterpart, block, scores, both=True)
            leverage = curvatures * ((Z @ inverse) * Z).sum(axis=1, keepdims=True)
            slopes = slopes + leverage * (0.5 - (block.y[:, None] - slopes))
            return self.columns.summed(block, block.weights[:, None] * slopes)

        return self.blocks.total(of_block) * self.free, 0.0


def highest_start(likelihood: Likelihood, ours: Array, is_finished: bool) -> Array:
    """A point on the highest peak. That above `ours` is taken only if none is higher."""
    columns = likelihood.columns
    parts = likelihood.blocks.total(
        lambda b: [(dense(columns.design(b, likelihood.used)), b.y, b.weights, b.offset)]
    )
    rows = Rows(*map(np.concatenate, zip(*parts, strict=True)))
    gains = _random_gains(rows.X)
    given, starts = (
        (ours * columns.size)[:, likelihood.used],
        np.zeros((len(gains), rows.X.shape[1])),
    )
    if is_finished:  # each fit of a choice is unique, so this only saves steps
        starts[0] = given
    starts = _ascend(rows, starts, gains)[0]
    peaks, heights = _ascend(rows, np.vstack([given, starts]))
    theta = np.zeros_like(ours)
    theta[0, likelihood.used] = peaks[np.argmax(heights >= heights.max() * (1 + 1e-13) - _TIE)]
    return theta / columns.size


def _random_gains(Z: Array) -> Array:
    """By start and row. The first start is nearly the plain fit, and favours no far row."""
    (count, size), random = Z.shape, np.random.default_rng(0)
    starts = int(np.clip(_AFFORDABLE / (count * (100 + size**2)), 1, _MOST_STARTS))
    reach = np.ones(count)
    for column in Z.T:
        if (distances := np.abs(column - np.median(column))).any():
            reach += (distances / np.median(distances[distances > 0])) ** 2
    gains = np.tile(1e-3 / count / reach, (starts, 1))
    chances = np.log1p(reach) / np.log1p(reach).sum()
    for row in gains[1:]:
        row[random.choice(count, random.integers(1, size + 1), p=chances)] = 1
    return gains


def _ascend(rows: Rows, starts: Array, gains: Array | None = None) -> tuple[Array, Array]:
    """Newton's steps from each start, with fixed `gains` or else the leverages; and the heights."""
    places, steps = starts.copy(), np.zeros_like(starts)
    heights, going = np.full(len(starts), -np.inf), np.arange(len(starts))
    for count in range(300):
        report("step {} from {} starts", count + 1, len(going))
        fixed = None if gains is None else gains[going]
        height, step, gain = _step(rows, places[going] + steps[going], fixed)
        is_up = height > heights[going]
        up, down = going[is_up], going[~is_up]
        places[up] += steps[up]
        heights[up], steps[up] = height[is_up], step[is_up]
        steps[down] /= 4
        moves = np.abs(steps[going] @ rows.X.T).max(axis=1)
        is_done = np.where(is_up, (gain < 1e-8) & (moves < 0.1), moves < 1e-4) | ~np.isfinite(moves)
        if not len(going := going[~is_done]):
            break
    return places, heights


def _step(rows: Rows, places: Array, gains: Array | None) -> tuple[Array, Array, Array]:
    """At each place: the height, Newton's step, and twice the rise that it promises."""
    Z, y, weights = rows.X, rows.y, rows.weights
    assert weights is not None
    scores = places @ Z.T + rows.offset
    chances, rivals = expit(scores), expit(-scores)
    log_chances, log_rivals = log_expit(scores), log_expit(-scores)
    variances = np.maximum(chances * rivals, 1e-200)
    heights = (y * log_chances + (1 - y) * log_rivals) @ weights
    if gains is None:
        root = _inverse_root(Z, weights * variances)
        gains = weights * variances * np.square(Z @ root).sum(axis=2)
        heights -= np.log(np.abs(root.diagonal(0, 1, 2))).sum(axis=1)
    else:
        heights += (gains * (log_chances + log_rivals)).sum(axis=1) / 2
    slopes = (weights * (y * rivals - (1 - y) * chances) + gains * (0.5 - chances)) @ Z
    root = _inverse_root(Z, (weights + gains) * variances)
    seen = np.vecmat(slopes, root)
    gain = np.square(seen).sum(axis=1)
    # Where the variances have faded, the step promises more than there is to gain.
    cut = np.minimum((4 + np.abs(heights)) / gain, 1)
    return heights, np.matvec(root, seen) * cut[:, None], gain


def _inverse_root(Z: Array, factors: Array) -> Array:
    """For each row of factors, R⁻¹ with Rᵀ·R = Zᵀ·diag(factors)·Z. QR is slower, and surer."""
    weighted = np.sqrt(factors)[..., None] * Z
    grams = weighted.mT @ weighted
    with suppress(np.linalg.LinAlgError):
        upper = np.linalg.cholesky(grams, upper=True)
        if (upper.diagonal(0, 1, 2) ** 2 > 1e-6 * grams.diagonal(0, 1, 2)).all():
            return np.linalg.inv(upper)
    return np.linalg.inv(np.linalg.qr(weighted, "r") + 1e-120 * np.eye(Z.shape[1]))
