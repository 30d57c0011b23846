"""Offsets, exposures and class weights, from the fit to the saved model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from support import LOSSES, problem

import logitlab
from logitlab import InputError

SINGLE = [loss for loss in LOSSES if loss != "softmax"]


def counts():
    X, _, _ = problem(n=300)
    rng = np.random.default_rng(1)
    years = np.exp(rng.normal(3, 2, 300))
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(Years=years)
    return frame, rng.poisson(years * np.exp(0.2 * X[:, 0] - 3))


@pytest.mark.parametrize("loss", SINGLE)
def test_an_offset_along_a_column_moves_only_its_slope(loss):
    X, y, keys = problem(loss)
    step = 0.01 if "inverse" in loss else 0.3
    plain, offset = logitlab.fit(X, y, **keys), step * X[:, 1] + 5
    expected = plain.model.coefficients - [5, 0, step, 0]
    solvers = ["auto", "newton", "lbfgs", "gd"] + ["normal", "qr"] * (loss == "gaussian")
    for solver in solvers:
        fit = logitlab.fit(sparse.csr_array(X), y, offset=offset, solver=solver, **keys)
        np.testing.assert_allclose(fit.model.coefficients, expected, atol=2e-5)
        assert fit.verify().verdict == "verified"
    np.testing.assert_allclose(fit.inferences[0].std_error, plain.inferences[0].std_error, 1e-4)
    assert fit.log_likelihood == pytest.approx(plain.log_likelihood)
    np.testing.assert_allclose(fit.model.scores(X, offset=offset), plain.model.scores(X), atol=1e-4)


@pytest.mark.parametrize("keys", [{"kind": "firth"}, {"solver": "sgd"}, {"kind": "logistic"}])
def test_firth_sgd_and_the_sampled_route_take_it_too(keys):
    X, y, _ = problem(n=60_000 if keys.get("kind") == "logistic" else 80, d=8)
    plain, fit = logitlab.fit(X, y, **keys), logitlab.fit(X, y, offset=X[:, 0], **keys)
    errors = plain.inferences[0].std_error[0, 1:]
    limit = 0.1 if "solver" in keys else 1e-3
    assert (np.abs(fit.coef + np.eye(8)[0] - plain.coef) < limit * errors).all()
    assert fit.verify().verdict in ("verified", "close" if "solver" in keys else "verified")
    shifted = fit.inferences[0].ci_low[0, 1] + 1
    assert shifted == pytest.approx(plain.inferences[0].ci_low[0, 1], abs=3 * limit * errors[0])


def test_an_exposure_agrees_with_statsmodels_and_is_needed_again(tmp_path):
    frame, y = counts()
    X = sm.add_constant(frame[["a", "b", "c"]])
    theirs = sm.GLM(y, X, sm.families.Poisson(), exposure=frame["Years"]).fit(tol=1e-13)
    fit = logitlab.fit(frame, y, kind="glm", family="poisson", exposure="years")
    np.testing.assert_allclose(fit.model.coefficients[0], theirs.params, rtol=1e-7)
    np.testing.assert_allclose(fit.estimates[0].covariance.matrix, theirs.cov_params(), rtol=1e-5)
    assert fit.log_likelihood == pytest.approx(theirs.llf)

    fit.save(tmp_path / "model.json")
    saved, rest = logitlab.load(tmp_path / "model.json"), frame.drop(columns="Years")
    np.testing.assert_allclose(saved.predict(frame), theirs.fittedvalues, rtol=1e-6)
    np.testing.assert_allclose(saved.predict(rest, exposure=1), theirs.predict(X), rtol=1e-6)
    assert not saved.predict(rest, exposure=0).any()
    for rows in (rest, rest.to_numpy()):
        with pytest.raises(InputError, match="exposure"):
            saved.predict(rows)
    with pytest.raises(InputError, match="offset: the model was fitted without one"):
        saved.predict(frame, offset=frame["a"])
    estimator = logitlab.Regressor(family="poisson", exposure="Years").fit(frame, y)
    np.testing.assert_array_equal(estimator.predict(frame), saved.predict(frame))


def test_a_lasso_with_an_exposure_starts_where_its_last_slope_vanishes():
    frame, y = counts()
    keys = {"kind": "glm", "family": "poisson", "exposure": "Years", "l1": "auto"}
    fits = logitlab.path(frame, y, **keys)
    assert fits[0].intercept == pytest.approx(np.log(y.sum() / frame["Years"].sum()))
    assert (fits[0].nonzero, fits[1].nonzero, fits[50].verify().verdict) == (0, 1, "verified")
    chosen = logitlab.fit(frame, y, select="deviance", **keys)
    assert chosen.coef == pytest.approx([0.2, 0, 0], abs=0.05)


def test_rows_without_exposure_are_dropped_and_impossible_ones_refused():
    frame, y = counts()
    keys, years = {"kind": "glm", "family": "poisson"}, frame.pop("Years").to_numpy().copy()
    expected = logitlab.fit(frame[1:], y[1:], exposure=years[1:], **keys).coef
    years[0] = 0
    with pytest.warns(logitlab.DataWarning, match="1 of 300 rows are dropped"):
        np.testing.assert_array_equal(logitlab.fit(frame, y, exposure=years, **keys).coef, expected)
    for years[0], message in ((-2, "negative, -2"), (np.nan, "missing")):
        with pytest.raises(InputError, match=f"Row 0.*exposure is {message}"):
            logitlab.fit(frame, y, exposure=years, **keys)
    with pytest.raises(InputError, match="'kind: softmax' takes no offset"):
        logitlab.fit(frame, y % 3, kind="softmax", offset=y)


def test_an_offset_that_predicts_every_row_is_no_separation():
    X, y, _ = problem()
    fit = logitlab.fit(X, y, offset=12 * (2 * y - 1))
    assert fit.has_estimate and fit.verify().verdict == "verified"
    with pytest.warns(logitlab.NoEstimateWarning, match="Complete separation"):
        logitlab.fit(X, X[:, 0] > X[:, 1], offset=X[:, 2])


@pytest.mark.parametrize("class_weight", ["balanced", {1: 5}, {0: 1e-3, 1: 1e-4}])
@pytest.mark.parametrize("loss", ["logit", "softmax"])
def test_class_weights_weigh_the_loss_and_neither_n_nor_the_scale(loss, class_weight):
    X, y, keys = problem(loss)
    scale, options = X.std(axis=0, ddof=1), {"solver": "newton-cg", "tol": 1e-14}
    theirs = LogisticRegression(alpha=0.01 * 200, class_weight=class_weight, **options)
    theirs.fit(X / scale, y)
    fit = logitlab.fit(X, y, l2=0.01, class_weight=class_weight, **keys)
    np.testing.assert_allclose(np.atleast_2d(fit.coef * scale), theirs.coef_, atol=1e-6)
    assert fit.verify().verdict == "verified" and "n = 200," in str(fit)
    assert fit.log_likelihood == pytest.approx(np.log(fit.predict_proba(X)[range(200), y]).sum())


@pytest.mark.parametrize("keys", [{}, {"kind": "firth"}, {"kind": "one_vs_rest"}, {"l1": 0.01}])
def test_class_weights_are_row_weights_to_the_estimate(keys):
    X, y, _ = problem()
    fit = logitlab.fit(X, y, class_weight={1: 3}, standardize=False, **keys)
    keys = keys | {"l1": 0.01 * 200 / (1 + 2 * y).sum()} if "l1" in keys else keys
    repeated = logitlab.fit(X, y, weights=1 + 2 * y, standardize=False, **keys)
    np.testing.assert_allclose(fit.coef, repeated.coef, atol=1e-6)
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"class_weight": {2: 1}}, "class_weight: there is no label '2'"),
        ({"class_weight": {"1": 2, "1.0": 3}}, "given twice"),
        ({"class_weight": {1: 0}}, "must be a number above 0"),
        ({"class_weight": "balance"}, "expected balanced, or weights by label"),
        ({"class_weight": "balanced", "kind": "linear"}, "it is for models of labels"),
    ],
)
def test_wrong_class_weights_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        logitlab.fit(*problem()[:2], **keys)


def test_given_values_are_never_taken_from_a_feature_of_the_same_name():
    X, y, _ = problem()
    frame = pd.DataFrame({"a": X[:, 0], "Exposure": 1 + X[:, 1] ** 2})
    fit = logitlab.fit(frame, y, kind="glm", family="poisson", exposure=12 * frame.Exposure)
    assert fit.predict(frame, exposure=12 * frame.Exposure).sum() == pytest.approx(y.sum())
    with pytest.raises(InputError, match="pass exposure="):
        fit.predict(frame)
