"""Every objective's gradient and Hessian against finite differences, in every layout."""

import math

import numpy as np
import pytest
from scipy import sparse
from support import LOSSES, problem

import logitlab
from logitlab.core.curvature import Curvature
from logitlab.core.families.binomial import Logit, Probit
from logitlab.core.families.gamma import GammaInverse


def objective_near_optimum(loss, layout=np.asarray, **more):
    X, y, keys = problem(loss, n=150)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    (estimate,) = logitlab.fit(layout(X), y, weights=weights, **keys | more).estimates
    nudge = 0.003 * np.random.default_rng(2).normal(size=estimate.solution.theta.shape)
    return estimate.problem, estimate.solution.theta + nudge * estimate.problem.free


def along(function, theta, direction, h=1e-6):
    return (function(theta + h * direction) - function(theta - h * direction)) / (2 * h)


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("loss", LOSSES)
def test_gradient_and_hessian(loss, layout):
    more = {"reference_class": 1} if loss == "softmax" else {}
    objective, theta = objective_near_optimum(loss, layout, l2=0.1, **more)
    whitening, moving = objective.whitening, objective.moving
    seen = np.random.default_rng(3).normal(size=(len(theta), whitening.size)) * moving[:, None]
    direction = whitening.step(seen)

    slope = along(lambda t: objective.at(t).value, theta, direction)
    assert np.vdot(objective.at(theta).gradient, direction) == pytest.approx(slope, rel=1e-5)
    change = along(lambda t: objective.at(t).gradient, theta, direction)
    np.testing.assert_allclose(Curvature(objective, theta).times(direction), change, 1e-5, 1e-7)
    formed = Curvature(objective, theta).matrix() @ seen[moving].ravel()
    np.testing.assert_allclose(formed, whitening.gradient(change)[moving].ravel(), 1e-5, 1e-7)


def test_firth_gradient():
    objective, theta = objective_near_optimum("logit", kind="firth")
    direction = np.random.default_rng(3).normal(size=theta.shape)
    slope = along(lambda t: objective.at(t).value, theta, direction)
    assert np.vdot(objective.at(theta).gradient, direction) == pytest.approx(slope, rel=1e-5)


def test_logistic_loss_is_exact_in_both_tails():
    scores = np.concatenate([np.linspace(-700, 700, 2001), np.linspace(-3, 3, 2001)])
    ours = Logit().row_losses(scores, np.ones(len(scores)))
    np.testing.assert_allclose(ours, np.logaddexp(0, -scores), rtol=2e-15)


def test_probit_loss_is_exact_past_underflow():
    from scipy.special import log_ndtr

    scores = np.linspace(-200, 30, 461)
    ours = Probit().row_losses(scores, np.ones(len(scores)))
    np.testing.assert_allclose(ours, -log_ndtr(scores), rtol=1e-12)
    assert GammaInverse().row_losses(-np.ones(1), np.ones(1)) == math.inf
