"""statsmodels' models, for whole fits and for the derivatives of each row's log-likelihood."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from statsmodels.discrete.discrete_model import Logit, MNLogit, Poisson
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import WLS

from logitlab.arrays import Array
from logitlab.core.blocks import Block

_DISCRETE = {"binomial/logit": Logit, "poisson/log": Poisson, "softmax": MNLogit}
_FAMILIES = {
    "gaussian/identity": (families.Gaussian, families.links.Identity),
    "binomial/logit": (families.Binomial, families.links.Logit),
    "binomial/probit": (families.Binomial, families.links.Probit),
    "binomial/cloglog": (families.Binomial, families.links.CLogLog),
    "poisson/log": (families.Poisson, families.links.Log),
    "gamma/log": (families.Gamma, families.links.Log),
    "gamma/inverse": (families.Gamma, families.links.InversePower),
}
_ROW_MODELS: WeakKeyDictionary[Block, tuple[str, Any]] = WeakKeyDictionary()


def model_name(loss: str) -> str:
    return _DISCRETE.get(loss, GLM).__name__


def fit_afresh(loss: str, y: Array, Z: Array, weights: Array | None) -> tuple[str, Array]:
    """statsmodels' own fit to a whitened design: the model's name, and a row per vector."""
    if loss == "gaussian/identity":
        fitted = WLS(y, Z, 1.0 if weights is None else weights).fit(method="qr")
        return "OLS" if weights is None else "WLS", fitted.params[None]
    is_proportion = loss.startswith("binomial") and (y % 1).any()
    if loss != "softmax" and (weights is not None or is_proportion or loss not in _DISCRETE):
        return "GLM", _glm(loss, y, Z, freq_weights=weights).fit(tol=1e-10).params[None]
    # Its plain Newton overshoots on leverage points, so a trust region brings it near first.
    model = _DISCRETE[loss](y, Z, check_rank=False)
    quiet = {"disp": False, "skip_hessian": True}
    start = np.zeros(Z.shape[1] * (int(y.max()) if loss == "softmax" else 1))
    near = model.fit(start, "minimize", 200, min_method="trust-exact", gtol=1e-10, **quiet).params
    fitted = model.fit(near.ravel("F"), "newton", 50, tol=1e-10, ridge_factor=0, **quiet)
    return model_name(loss), np.atleast_2d(fitted.params.T)


def row_derivatives(loss: str, block: Block, scores: Array, both: bool) -> tuple[Array, Array]:
    """By row and vector: the log-likelihood's slope and, if `both`, minus its curvature.

    For softmax the latter are the probabilities. The scores stand as the one column of a
    statsmodels design, with coefficient 1, so that sparse rows need never be made dense.
    """
    if loss == "softmax":
        # MNLogit adds a class with score 0. Lifting the others makes that one vanish.
        chances = MNLogit.cdf(None, scores - scores.max(axis=1, keepdims=True) + 300)[:, 1:]
        return (block.y[:, None] == np.arange(scores.shape[1])) - chances, chances
    if _ROW_MODELS.get(block, [None])[0] != loss:
        column = np.ones((len(scores), 1))
        if loss in _DISCRETE:
            model = _DISCRETE[loss](block.y, column, check_rank=False, hasconst=False)
        else:
            model = _glm(loss, block.y, column, hasconst=False)
        _ROW_MODELS[block] = loss, model
    model, one = _ROW_MODELS[block][1], np.ones(1)
    model.exog[:] = scores
    if loss == "binomial/logit" and both:  # near 1 a probability has no digits left: mirror it
        turns = np.where(scores > 0, -1, 1)
        model.exog *= turns
        chances = model.predict(one)[:, None]
        labels = np.where(scores > 0, 1 - block.y[:, None], block.y[:, None])
        return turns * (labels - chances), -model.hessian_factor(one)[:, None]
    # The discrete models give the curvature of the log-likelihood, and GLM gives minus that.
    sign, scale = (-1, {}) if loss in _DISCRETE else (1, {"scale": 1.0})
    slopes = model.score_factor(one, **scale)[:, None]
    return slopes, sign * model.hessian_factor(one, **scale)[:, None] if both else slopes[:0]


def is_clipped(loss: str, y: Array, scores: Array) -> bool:
    """GLM clips a mean near 0 or 1, which falsifies the score of a row that lies far off."""
    if loss in _DISCRETE or loss.startswith("gaussian"):
        return False
    mean = _FAMILIES[loss][1]().inverse(scores[:, 0])
    is_high = (mean > 1 - 1e-10) & (y < 1) & loss.startswith("binomial")
    return bool((is_high | (mean < 1e-12) & (y > 0)).any())


def _glm(loss: str, y: Array, Z: Array, **options: Any) -> GLM:
    family, link = _FAMILIES[loss]
    return GLM(y, Z, family(link()), **options)
