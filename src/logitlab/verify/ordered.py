"""The likelihood of ordered labels, from the probabilities and densities of OrderedModel.

Vector k is the score of the labels above the k-th. A row's label lies between two of them, so its
Hessian in the scores is tridiagonal. Curvatures hold, by row and vector, first the sums of that
matrix's rows, and then minus the entries that join a vector to the next.
"""

from functools import cache, cached_property

import numpy as np
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logitlab.arrays import Array, dense
from logitlab.core.blocks import Block
from logitlab.verify.likelihood import Likelihood, thinned


class OrderedLikelihood(Likelihood):
    has_own_fit = False  # OrderedModel takes no weights, and only differences for derivatives
    shares_slopes = True
    is_softmax = False

    @cached_property
    def places(self) -> Array:
        """The first axis moves only an intercept, and each vector has its own."""
        vectors = len(self.moving)
        places = np.tile(np.arange(self.used.sum()) + vectors - 1, (vectors, 1))
        places[:, 0] = np.arange(vectors)
        return places

    @property
    def size(self) -> int:
        return int(self.free[0].sum()) + len(self.moving) - 1

    def allowed(self, change: Array) -> Array:
        change = change * self.free
        change[:, 1:] = change[:, 1:].mean(axis=0)
        return change

    def slopes(self, block: Block, scores: Array) -> Array:
        return _derivatives(block.y, scores)[0]

    def derivatives(self, block: Block, theta: Array) -> tuple[Array, Array]:
        return _derivatives(block.y, self.scores(block, theta))

    def responses(self, curvatures: Array, moves: Array) -> Array:
        sums, links = np.hsplit(curvatures, [len(self.moving)])
        pulls = np.pad(links * np.diff(moves), ((0, 0), (1, 1)))
        return sums * moves - np.diff(pulls)

    def own(self, curvatures: Array) -> Array:
        """The vectors share their slopes, and so each row's curvature in them."""
        sums = curvatures[:, : len(self.moving)]
        return np.broadcast_to(sums.mean(axis=1, keepdims=True).clip(0), sums.shape)

    def hessian(self, theta: Array, every: int = 1) -> Array:
        vectors = len(self.moving)

        def of_block(block: Block) -> Array:
            block = block if every == 1 else thinned(block, every)
            Z, weighted = self.design(block), block.weights[:, None] * self.curvatures(block, theta)
            sums, links = np.hsplit(weighted, [vectors])
            level, Z, steps = dense(Z[:1])[0, 0], Z[:, 1:], np.diff(np.eye(vectors))
            cuts = np.diag(sums.sum(axis=0)) + steps * links.sum(axis=0) @ steps.T
            cross, shared = level * (Z.T @ sums), dense(Z.T @ (Z * sums.sum(axis=1)[:, None]))
            return np.block([[level**2 * cuts, cross.T], [cross, shared]])

        hessian, ridge = self.blocks.total(of_block), self.ridge_hessian()
        hessian[vectors:, vectors:] += vectors * ridge[1:, 1:]
        return hessian


@cache
def _model() -> OrderedModel:
    """Its distribution is all that is used, so any rows will do."""
    return OrderedModel(np.arange(2), np.arange(2.0)[:, None], distr="logit")


def _derivatives(y: Array, scores: Array) -> tuple[Array, Array]:
    model, rows, labels = _model(), np.arange(len(y)), y.astype(int)
    bounds = np.pad(-scores, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    low, high = bounds[rows, labels], bounds[rows, labels + 1]
    is_far = low + high > 0  # near 1 a probability has no digits left: mirror it
    chance = model.prob(np.where(is_far, -high, low), np.where(is_far, -low, high))
    at_low, at_high = (model.pdf(x) / np.where(chance > 0, chance, np.nan) for x in (low, high))
    slopes, sums, links = np.zeros((3, *bounds.shape))
    slopes[rows, labels], slopes[rows, labels + 1] = at_low, -at_high
    # The density's own slope is the density times 1 − 2·cdf.
    sums[rows, labels] = at_low * (at_low - at_high + 1 - 2 * model.cdf(low))
    sums[rows, labels + 1] = at_high * (at_high - at_low - 1 + 2 * model.cdf(high))
    links[rows, labels] = at_low * at_high
    return slopes[:, 1:-1], np.hstack([sums[:, 1:-1], links[:, 1:-2]])
