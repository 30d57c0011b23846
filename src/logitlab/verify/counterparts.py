"""statsmodels' models, for whole fits and for the derivatives of each row's log-likelihood."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from statsmodels.discrete.discrete_model import Logit, MNLogit, Poisson
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.regression.linear_model import WLS

from logitlab.arrays import Array
from logitlab.core.blocks import Block
from logitlab.core.families.base import Counterpart
from logitlab.core.rows import Rows

_DISCRETE = {"Logit": Logit, "Poisson": Poisson, "MNLogit": MNLogit}
_ROW_MODELS: WeakKeyDictionary[Block, tuple[Counterpart, Any]] = WeakKeyDictionary()


def model_name(counterpart: Counterpart) -> str:
    """Of the model that gives each row's derivatives."""
    return (_DISCRETE | {"OrderedModel": OrderedModel}).get(counterpart.model, GLM).__name__


def fit_afresh(counterpart: Counterpart, rows: Rows) -> tuple[str, Array]:
    """statsmodels' own fit to a whitened design: the model's name, and a row per vector."""
    Z, y, weights, offset = rows.X, rows.y, rows.weights, rows.offset
    if counterpart.model == "OLS":
        model = WLS(y if offset is None else y - offset, Z, 1.0 if weights is None else weights)
        return "OLS" if weights is None else "WLS", model.fit(method="qr").params[None]
    is_proportion = counterpart.model == "Logit" and (y % 1).any()
    if weights is not None or is_proportion or counterpart.model not in _DISCRETE:
        model = GLM(y, Z, _family(counterpart), freq_weights=weights, offset=offset)
        return "GLM", model.fit(tol=1e-10).params[None]
    # Its plain Newton overshoots on leverage points, so a trust region brings it near first.
    shifted = {} if offset is None else {"offset": offset}
    model = _DISCRETE[counterpart.model](y, Z, check_rank=False, **shifted)
    quiet = {"disp": False, "skip_hessian": True}
    start = np.zeros(Z.shape[1] * (int(y.max()) if counterpart.model == "MNLogit" else 1))
    near = model.fit(start, "minimize", 200, min_method="trust-exact", gtol=1e-10, **quiet).params
    fitted = model.fit(near.ravel("F"), "newton", 50, tol=1e-10, ridge_factor=0, **quiet)
    return counterpart.model, np.atleast_2d(fitted.params.T)


def row_derivatives(
    counterpart: Counterpart, block: Block, scores: Array, both: bool, expected: bool = False
) -> tuple[Array, Array]:
    """By row and vector: the log-likelihood's slope and, if `both`, minus its curvature.

    For softmax the latter are the probabilities. The scores stand as the one column of a
    statsmodels design, with coefficient 1, so that sparse rows need never be made dense.
    """
    if counterpart.model == "MNLogit":
        # MNLogit adds a class with score 0. Lifting the others makes that one vanish.
        chances = MNLogit.cdf(None, scores - scores.max(axis=1, keepdims=True) + 300)[:, 1:]
        is_own = block.y[:, None] == np.arange(scores.shape[1])
        others = np.vecdot(chances, ~is_own)[:, None]  # 1 − p has no digits left near 1
        return np.where(is_own, others, -chances), chances
    if _ROW_MODELS.get(block, [None])[0] != counterpart:
        column = np.ones((len(scores), 1))
        if counterpart.model in _DISCRETE:
            model = _DISCRETE[counterpart.model](block.y, column, check_rank=False, hasconst=False)
        else:
            model = GLM(block.y, column, _family(counterpart), hasconst=False)
        _ROW_MODELS[block] = counterpart, model
    model, one = _ROW_MODELS[block][1], np.ones(1)
    model.exog[:] = _in_range(counterpart, block.y, scores)
    if counterpart.model == "Logit" and both:  # near 1 a probability has no digits left: mirror it
        turns = np.where(scores > 0, -1, 1)
        model.exog *= turns
        chances = model.predict(one)[:, None]
        labels = np.where(scores > 0, 1 - block.y[:, None], block.y[:, None])
        return turns * (labels - chances), -model.hessian_factor(one)[:, None]
    # The discrete models give the curvature of the log-likelihood, and GLM gives minus that.
    sign, scale = (-1, {}) if counterpart.model in _DISCRETE else (1, {"scale": 1.0})
    slopes = model.score_factor(one, **scale)[:, None]
    if expected and counterpart.model not in _DISCRETE:
        # A row whose mean it has clipped holds less information than it then computes.
        at_end = (block.y == 0) | (isinstance(model.family, families.Binomial) & (block.y == 1))
        is_near = at_end & (np.abs(model.predict(one) - block.y) < 1e-15)
        is_sure = (is_near & (counterpart.family != "Gaussian"))[:, None]
        return slopes * ~is_sure, model.hessian_factor(one, 1.0, observed=False)[:, None] * ~is_sure
    return slopes, sign * model.hessian_factor(one, **scale)[:, None] if both else slopes[:0]


def pearson_residuals(counterpart: Counterpart, y: Array, scores: Array) -> Array:
    family = _family(counterpart)
    means = family.link.inverse(scores[:, 0])
    return (y - means) / np.sqrt(family.variance(means))


def is_clipped(counterpart: Counterpart, y: Array, scores: Array) -> bool:
    """GLM clips a mean near 0 or 1, which falsifies the score of a row that lies far off."""
    family = _family(counterpart)
    mean = family.link.inverse(_in_range(counterpart, y, scores)[:, 0])
    is_high = (mean > 1 - 1e-10) & (y < 1) & isinstance(family, families.Binomial)
    return bool((is_high | (mean < 1e-12) & (y > 0)).any())


def _in_range(counterpart: Counterpart, y: Array, scores: Array) -> Array:
    """A negative binomial's slope levels out on both sides, so a far score may come nearer."""
    if counterpart.family != "NegativeBinomial":
        return scores
    return scores.clip(np.where(y > 0, -27, -np.inf)[:, None], 100)


def _family(counterpart: Counterpart) -> families.Family:
    link = getattr(families.links, counterpart.link)()
    return getattr(families, counterpart.family)(link, *counterpart.ancillary)
