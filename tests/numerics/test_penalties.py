"""Lassos and elastic nets: their optimum, their exact zeros, and a verdict that sees both."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.linear_model import ElasticNet, LogisticRegression
from support import LOSSES, problem

import logitlab
from logitlab import InputError
from logitlab.core.lasso import rule

KINDS = [*LOSSES, "one_vs_rest"]


def table(loss, **sizes):
    X, y, keys = problem("softmax" if loss == "one_vs_rest" else loss, **sizes)
    return X, y, {"kind": loss} if loss == "one_vs_rest" else keys


def standardized(X):
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("loss", KINDS)
def test_each_solver_finds_the_same_verified_zeros(loss, layout):
    X, y, keys = table(loss, d=8)
    middle = logitlab.path(X, y, l1="auto", **keys)[12].settings.l1
    keys |= {"l1": middle, "l1_ratio": 0.7, "unpenalised": ["x2"]}
    routes = {}, {"solver": "newton"}, {"solver": "gd"}, {"solver": "gd", "step": "line_search"}
    first, *others = (logitlab.fit(layout(X), y, **keys, **route) for route in routes)
    assert 0 < first.nonzero < first.coef.size and first.coef[..., 1].all()
    for fit in (first, *others):
        assert (fit.stop_reason, fit.verify().verdict) == ("converged", "verified")
        np.testing.assert_array_equal(fit.coef == 0, first.coef == 0)
        np.testing.assert_allclose(fit.model.coefficients, first.model.coefficients, atol=2e-5)


@pytest.mark.parametrize("ratio", [1, 0.3])
def test_the_penalty_is_on_glmnets_scale(ratio):
    X, y, keys = problem("gaussian", d=10)
    theirs = ElasticNet(0.1 / ratio, l1_ratio=ratio, tol=1e-14).fit(standardized(X), y).coef_
    ours = logitlab.fit(X, y, l1=0.1, l1_ratio=ratio, **keys).coef
    np.testing.assert_allclose(ours * X.std(axis=0, ddof=1), theirs, atol=1e-9)
    np.testing.assert_array_equal(ours == 0, theirs == 0)


def test_a_softmax_has_a_vector_for_each_class_and_intercepts_that_sum_to_zero():
    X, y, keys = problem("softmax", d=6)
    options = {"l1_ratio": 1, "solver": "saga", "tol": 1e-11, "max_iter": 100_000}
    theirs = LogisticRegression(alpha=0.03 * len(y), **options).fit(standardized(X), y)
    fit = logitlab.fit(X, y, l1=0.03, **keys)
    np.testing.assert_allclose(fit.coef * X.std(axis=0, ddof=1), theirs.coef_, atol=1e-6)
    assert fit.intercept.sum() == pytest.approx(0, abs=1e-12) and fit.coef.sum(axis=0).any()


def test_a_softmax_of_two_labels_splits_each_slope_evenly():
    X, y, _ = problem(d=5)
    binary = logitlab.fit(X, y, l1=0.02).coef
    for solver in ("auto", "gd"):
        halves = logitlab.fit(X, y, kind="softmax", l1=0.02, solver=solver).coef
        np.testing.assert_allclose(halves, [-binary / 2, binary / 2], atol=1e-5)


def test_gd_takes_the_textbook_proximal_steps():
    X, y, _ = problem(d=6)
    Z, w = np.column_stack([np.ones(len(y)), standardized(X)]), np.zeros(7)
    for _ in range(4):
        w -= 0.8 * (Z.T @ (special.expit(Z @ w) - y) / len(y) + 0.1 * np.append(0, w[1:]))
        w[1:] = np.sign(w[1:]) * np.maximum(np.abs(w[1:]) - 0.8 * 0.07, 0)
    fit = logitlab.fit(X, y, l1=0.07, l2=0.1, solver="gd", learning_rate=0.8, max_iter=4, tol=0)
    np.testing.assert_allclose(fit.coef * X.std(axis=0, ddof=1), w[1:], atol=1e-13)
    assert 0 < fit.nonzero < 6 and fit.verify().verdict == "not_converged"


def claiming(fit, theta):
    """The fit, as if its solver had claimed to converge at theta."""
    parameters = replace(fit.model.parameters, theta=theta)
    return replace(fit, model=replace(fit.model, parameters=parameters))


@pytest.mark.parametrize(
    ("layout", "n", "d"),
    [(np.asarray, 200, 8), (np.asarray, 60_000, 8), (sparse.csr_array, 900, 700)],
)
def test_a_wrong_support_is_caught(layout, n, d):
    X, y, _ = problem(n=n, d=d)
    l1 = 0.002 if d > 100 else 0.04
    fit = logitlab.fit(layout(X), y, l1=l1)
    assert fit.verify().verdict == "verified"
    sizes = np.abs(fit.coef) * X.std(axis=0)
    kept, dropped = np.flatnonzero(sizes)[np.argsort(sizes[sizes > 0])[-1]], sizes.argmin()

    # The very optimum of the other terms: only the score of the missing one tells.
    others = logitlab.fit(layout(X * (np.arange(d) != kept)), y, l1=l1).model.coefficients
    others[:, 0] += others[:, 1:] @ fit.model.parameters.anchor
    assert claiming(fit, others).verify().verdict == "mismatch"
    for size, verdict in ((0.3, "mismatch"), (1e-8, "close")):
        theta = fit.model.parameters.theta.copy()
        theta[0, 1 + dropped] = size
        assert claiming(fit, theta).verify().verdict == verdict


@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian"])
def test_the_reference_finds_the_optimum_with_no_help_from_our_solver(monkeypatch, loss):
    X, y, keys = problem(loss, n=60, d=80)
    fit = logitlab.fit(X, y, l1=0.03, **keys)
    wrong = claiming(fit, np.roll(fit.model.parameters.theta, 7, axis=1))
    monkeypatch.setattr("logitlab.kinds.base.minimise", lambda *_: wrong.model.parameters)
    verdict = wrong.verify()
    assert verdict.verdict == "mismatch"
    np.testing.assert_allclose(
        np.array(verdict.estimates)[:, 1:], np.atleast_2d(fit.coef), atol=1e-6
    )


def test_equal_columns_go_to_the_first_and_opposed_slopes_on_them_are_caught():
    X, y, _ = problem()
    twins = np.column_stack([X, 5 - 3 * X[:, 0]])
    for solver in ("auto", "newton", "gd"):
        fit = logitlab.fit(twins, y, l1=0.01, solver=solver)
        np.testing.assert_allclose(fit.coef[:3], logitlab.fit(X, y, l1=0.01).coef, atol=1e-5)
        assert fit.coef[3] == 0 and fit.verify().verdict == "verified"
    assert [(x.kind, x.terms) for x in fit.findings] == [("tied", ["x4"])]
    opposed = np.array([3, 0, 0, 1])
    theta = fit.model.parameters.theta + np.append(
        opposed @ fit.model.parameters.anchor - 5, opposed
    )
    np.testing.assert_allclose(claiming(fit, theta).predict_proba(twins), fit.predict_proba(twins))
    assert claiming(fit, theta).verify().verdict == "mismatch"


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian"])
def test_descent_on_the_columns_agrees_with_a_formed_hessian(monkeypatch, loss, layout):
    X, y, keys = problem(loss, n=120, d=150)
    keys |= {"l1": 0.02, "l2": 0.001, "weights": 1 + np.arange(120) % 3}
    formed = logitlab.fit(X, y, **keys)
    monkeypatch.setattr(rule, "MAX_HESSIAN_SIDE", 5)
    monkeypatch.setattr(rule, "_MOST_FORMED_IF_SPARSE", 5)
    by_column = logitlab.fit(layout(X), y, **keys)
    assert by_column.iterations != formed.iterations or (by_column.coef != formed.coef).any()
    np.testing.assert_allclose(by_column.coef, formed.coef, atol=1e-5)


@pytest.mark.parametrize("seed", range(24))
def test_every_point_of_a_path_is_the_optimum_of_an_awkward_table(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([40, 300]), rng.choice([3, 12, 130])
    X, y, keys = table(KINDS[seed % len(KINDS)], n=n, d=d, seed=seed)
    X[:, 0] = [1.7e9 + 1e4 * X[:, 0], X[:, 0] > 2, X[:, 1] + 0.01 * X[:, 0], 7 + 0 * y][seed % 4]
    options = {"weights": rng.integers(1, 4, n), "l1_ratio": 0.5, "standardize": False}
    keys |= {key: value for key, value in options.items() if rng.random() < 0.3}
    X = sparse.csr_array(X) if rng.random() < 0.4 else X
    fits = logitlab.path(X, y, l1="auto", **keys)
    assert {fit.stop_reason for fit in fits} == {"converged"}
    assert fits[0].nonzero == 0 < fits[1].nonzero
    assert {fits[k].verify().verdict for k in (0, 1, 40, 99)} == {"verified"}


@pytest.mark.parametrize("key", ["l1", "l2"])
def test_a_path_is_in_the_order_given_and_agrees_with_single_fits(key):
    X, y, _ = problem(n=30_000, d=30)  # large enough for a sampled Hessian
    values = [0.003, 0.05, 0, 0.01, 0.003, 0.004]
    fits = logitlab.path(X, y, **{key: np.array(values)})
    assert [getattr(fit.settings, key) for fit in fits] == values
    for fit, value in zip(fits, values, strict=True):
        np.testing.assert_allclose(fit.coef, logitlab.fit(X, y, **{key: value}).coef, atol=1e-6)
        assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("keys", [{"solver": "newton"}, {"tol": 0, "max_iter": 1}])
def test_named_and_capped_solvers_start_cold(keys):
    X, y, _ = problem()
    fit = logitlab.path(X, y, l1=[0.02, 0.01], **keys)[1]
    np.testing.assert_array_equal(fit.coef, logitlab.fit(X, y, l1=0.01, **keys).coef)


@pytest.mark.parametrize(("d", "span"), [(5, 1e-3), (300, 1e-2)])
def test_auto_runs_from_the_last_zero_evenly_on_a_log_scale(d, span):
    X, y, _ = problem(d=d)
    top = np.abs(standardized(X).T @ (y - y.mean())).max() / len(y)
    values = [fit.settings.l1 for fit in logitlab.path(X, y, l1="auto")]
    np.testing.assert_allclose(values, np.geomspace(top, top * span, 100), rtol=1e-8)


@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian", "poisson"])
def test_auto_for_a_ridge_spans_nearly_no_fit_to_nearly_no_penalty(loss):
    X, y, keys = problem(loss)
    fits, plain = logitlab.path(X, y, l2="auto", **keys), logitlab.fit(X, y, **keys)
    strongest, weakest, free = (
        np.diff(fit.coef, axis=0) if loss == "softmax" else fit.coef
        for fit in (fits[0], fits[-1], plain)
    )
    assert len(fits) == 100 and np.abs(strongest).max() < 0.01 * np.abs(free).max()
    np.testing.assert_allclose(weakest, free, atol=1e-3 * np.abs(free).max())


def test_threads_change_no_bit_of_a_path(monkeypatch):
    X, y, _ = problem(n=60_000, d=20)
    paths = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        paths.append([fit.coef for fit in logitlab.path(X, y, l1=np.geomspace(0.1, 0.001, 8))])
    np.testing.assert_array_equal(*paths)


def frame_with_a_factor():
    X, y, _ = problem()
    return pd.DataFrame(X, columns=["a", "b", "c"]).assign(site=[*"pqrs"] * 50), y


@pytest.mark.parametrize("penalty", [{"l1": 100}, {"l2": 1e9}])
def test_unpenalised_columns_are_fitted_as_if_alone(penalty):
    frame, y = frame_with_a_factor()
    fit = logitlab.fit(frame, y, unpenalised=["Site", "b"], **penalty)
    alone = logitlab.fit(frame[["b", "site"]], y)
    np.testing.assert_allclose(fit.coef, np.insert(alone.coef, [0, 1], 0), atol=1e-6)
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("kind", ["logistic", "softmax"])
@pytest.mark.parametrize("penalty", [{"l1": 0.01}, {"l2": 0.01}])
def test_unpenalised_columns_can_be_aliased_or_separate(penalty, kind):
    frame, y = frame_with_a_factor()
    frame = frame.assign(twice=2 * frame["a"], rare=(y == 1) * (np.arange(len(y)) < 20))
    fit = logitlab.fit(frame, y, kind=kind, unpenalised=["a", "twice"], **penalty)
    assert [(x.kind, x.terms) for x in fit.findings] == [("aliased", ["twice"])]
    assert fit.verify().verdict == "verified"
    with pytest.warns(logitlab.NoEstimateWarning, match="rare.*out of 'unpenalised'"):
        fit = logitlab.fit(frame, y, kind=kind, unpenalised="rare", **penalty)
    assert fit.verify().verdict == "no_estimate"
    assert {row.term for row in fit.coefficients[0] if "no finite" in row.note} == {"rare[True]"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"l1": 0.1, "solver": "lbfgs"}, "'lbfgs' cannot fit 'l1'.*auto, gd, newton"),
        ({"l1": 0.1, "solver": "sgd"}, "'sgd' cannot fit 'l1'"),
        ({"l1": 0.1, "solver": "qr", "kind": "linear"}, "'qr' cannot fit 'l1'"),
        ({"l1": 0.1, "kind": "firth"}, "l1: this key has no effect"),
        ({"l1": 0.1, "kind": "one_vs_rest", "base": "perceptron"}, "l1: this key has no effect"),
        ({"l1": 0.1, "l2": 0.1, "l1_ratio": 0.5}, "'l2' or 'l1_ratio', not both"),
        ({"l1_ratio": 0.5}, "a model with 'l1' above 0"),
        ({"unpenalised": ["x1"]}, "'l1' or 'l2' above 0"),
        ({"l2": 0.1, "unpenalised": ["x1"], "solver": "sgd"}, "takes no 'unpenalised'"),
        ({"l1": 0.1, "unpenalised": ["x_1"]}, "'x_1' is none of.*Did you mean 'x1'"),
        ({"l1": [0.1, 0.2]}, "need 'select'.*logitlab.path"),
        ({"l1": "auto", "select": "auc", "unpenalised": ["x1", "x2", "x3"]}, "nothing to penalise"),
    ],
)
def test_what_cannot_be_done_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        logitlab.fit(*problem()[:2], **keys)
