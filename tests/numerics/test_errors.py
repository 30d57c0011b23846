"""Robust and clustered errors: their values, when `auto` takes them, and their verdict."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import sparse, stats

import logitlab
from logitlab.errors import DataWarning, InputError

N = 400
random = np.random.default_rng(5)
X = np.column_stack([random.normal(size=(N, 2)), random.random(N) < 0.3])
SCORE = X @ [0.5, -0.3, 0.4]
GROUP = random.integers(0, 40, N)
LABEL = 1.0 * (random.random(N) < 1 / (1 + np.exp(-SCORE)))
COUNT = 1.0 * random.poisson(np.exp(SCORE))
SPREAD = 1.0 * random.poisson(np.exp(1 + SCORE) * random.gamma(1, 1, N))
AMOUNT = np.exp(SCORE) * random.gamma(3, 1 / 3, N)
CLASS = random.integers(0, 3, N)
COPIES = random.integers(1, 5, N)
POISSON = {"kind": "glm", "family": "poisson"}
BINOMIAL = {"kind": "glm", "family": "binomial"}
links, families = sm.families.links, sm.families
MODELS = {
    "logit": (LABEL, {}, families.Binomial()),
    "probit": (LABEL, BINOMIAL | {"link": "probit"}, families.Binomial(links.Probit())),
    "poisson": (COUNT, POISSON, families.Poisson()),
    "gamma": (AMOUNT, {"kind": "glm", "family": "gamma"}, families.Gamma(links.Log())),
}
ALL = {name: model[:2] for name, model in MODELS.items()} | {
    "linear": (AMOUNT, {"kind": "linear"}),
    "softmax": (CLASS, {"kind": "softmax"}),
    "one_vs_rest": (CLASS, {"kind": "one_vs_rest"}),
    "balanced": (LABEL, {"class_weight": "balanced"}),
}


def errors(fit):
    return np.vstack([found.std_error[~np.isnan(found.std_error)] for found in fit.inferences])


def kind(fit):
    return fit.inferences[0].errors.kind


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("cluster", [None, GROUP], ids=["rows", "clusters"])
def test_the_sandwich_is_that_of_the_expected_information(name, cluster):
    y, keys, family = MODELS[name]
    model = sm.GLM(y, sm.add_constant(X), family)
    best = model.fit(tol=1e-12).params
    bread = np.linalg.inv(model.hessian(best, scale=1, observed=False))
    units = np.arange(N) if cluster is None else cluster
    sums = pd.DataFrame(model.score_obs(best, scale=1)).groupby(units).sum().to_numpy()
    expected = bread @ sums.T @ sums @ bread * len(sums) / (len(sums) - 1)
    fit = logitlab.fit(X, y, errors="robust", cluster=cluster, **keys)
    np.testing.assert_allclose(fit.inferences[0].covariance.matrix, expected, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("cluster", [None, GROUP], ids=["rows", "clusters"])
def test_least_squares_has_statas_factors_and_degrees_of_freedom(cluster):
    how = {"cov_type": "cluster", "cov_kwds": {"groups": cluster}}
    how = {"cov_type": "HC1"} if cluster is None else how
    theirs = sm.OLS(AMOUNT, sm.add_constant(X)).fit(use_t=True, **how)
    (ours,) = logitlab.fit(X, AMOUNT, kind="linear", errors="robust", cluster=cluster).inferences
    np.testing.assert_allclose(ours.std_error[0], theirs.bse)
    np.testing.assert_allclose(ours.p_value[0], theirs.pvalues)
    np.testing.assert_allclose(ours.ci_low[0], theirs.conf_int()[:, 0])


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("cluster", [None, GROUP], ids=["rows", "clusters"])
def test_frequencies_are_repeated_rows_dense_or_sparse(name, cluster):
    y, keys = ALL[name]
    rows = np.repeat(np.arange(N), COPIES)
    groups = None if cluster is None else cluster[rows]
    repeated = logitlab.fit(X[rows], y[rows], errors="robust", cluster=groups, **keys)
    for design in (X, sparse.csr_array(X)):
        fit = logitlab.fit(design, y, weights=COPIES, errors="robust", cluster=cluster, **keys)
        np.testing.assert_allclose(errors(fit), errors(repeated), rtol=1e-6)
        assert fit.verify().verdict == "verified"


def test_clusters_may_span_blocks():
    rows = np.tile(np.arange(N), 1000)
    fit = logitlab.fit(X[rows], LABEL[rows], cluster=GROUP[rows])
    np.testing.assert_allclose(errors(fit), errors(logitlab.fit(X, LABEL, cluster=GROUP)), 1e-5)
    assert fit.verify().verdict == "verified"


TRIALS = random.integers(5, 30, N)
SHARE = random.binomial(TRIALS, 1 / (1 + np.exp(-SCORE))) / TRIALS
WILD_SHARE = random.binomial(TRIALS, 1 / (1 + np.exp(-SCORE - random.normal(size=N)))) / TRIALS


@pytest.mark.parametrize(
    ("y", "keys", "expected"),
    [
        (LABEL, {}, "classical"),
        (LABEL, {"weights": COPIES}, "classical"),
        (LABEL, {"weights": COPIES + 0.5}, "robust"),
        (LABEL, {"class_weight": "balanced"}, "robust"),
        (LABEL, {"cluster": GROUP}, "clustered"),
        (LABEL, {"cluster": GROUP, "errors": "classical"}, "classical"),
        (COUNT, POISSON, "classical"),
        (SPREAD, POISSON, "robust"),
        (AMOUNT / 100, POISSON, "robust"),
        (SHARE, BINOMIAL | {"weights": TRIALS}, "classical"),
        (WILD_SHARE, BINOMIAL | {"weights": TRIALS}, "robust"),
        (SHARE, BINOMIAL, "robust"),
        (SPREAD, {"kind": "linear"}, "classical"),
    ],
)
def test_auto_takes_the_errors_that_hold(y, keys, expected):
    fit = logitlab.fit(X, y, **keys)
    assert kind(fit) == expected and f"{expected} errors" in str(fit)
    assert fit.verify().verdict == "verified"


def test_a_proportion_is_one_observation_and_so_is_a_rate():
    grouped = logitlab.fit(X, WILD_SHARE, weights=TRIALS, **BINOMIAL)
    alone = logitlab.fit(X, WILD_SHARE, weights=TRIALS, cluster=np.arange(N), **BINOMIAL)
    np.testing.assert_allclose(errors(grouped), errors(alone))
    rate = logitlab.fit(X, SPREAD / TRIALS, weights=TRIALS, **POISSON)
    count = logitlab.fit(X, SPREAD, exposure=TRIALS, **POISSON)
    np.testing.assert_allclose(errors(rate), errors(count), rtol=1e-6)
    assert rate.dispersion == pytest.approx(count.dispersion)


@pytest.mark.parametrize("keys", [{}, {"errors": "robust"}, {"cluster": GROUP}])
def test_wrong_errors_are_never_verified(keys):
    fit = logitlab.fit(X, LABEL, **keys)
    (outcome,) = fit.outcomes
    wrong = replace(outcome.errors, values=outcome.errors.values * [1, 1, 1.002, 1])
    fit.outcomes = [replace(outcome, errors=wrong)]
    verdict = fit.verify()
    assert verdict.verdict == "mismatch" and "standard errors differ" in verdict.message


def test_few_clusters_are_reported_and_tested_by_t():
    fit = logitlab.fit(X, LABEL, cluster=GROUP % 6)
    (found,) = fit.inferences
    assert "only 6 clusters" in str(fit)
    ratios = np.abs(found.estimate / found.std_error)
    np.testing.assert_allclose(found.p_value, 2 * stats.t.sf(ratios, 5))
    assert "too few rows or clusters" in str(logitlab.fit(X, LABEL, cluster=GROUP * 0))


def test_a_term_that_fits_its_clusters_exactly_has_no_error():
    fit = logitlab.fit(np.eye(4)[GROUP % 4, 1:], AMOUNT, kind="linear", cluster=GROUP % 4)
    assert np.isnan(fit.inferences[0].std_error).all()


@pytest.mark.parametrize("name", ["logit", "linear", "softmax"])
def test_a_term_of_one_cluster_has_no_error_and_no_test(name):
    y, keys = ALL[name]
    rows = pd.DataFrame({"x": X[:, 0], "treated": 1.0 * (GROUP % 20 == 3)})
    fit = logitlab.fit(rows, y, cluster=GROUP % 20, against="~ x", **keys)
    errors = fit.table.std_error.groupby("term").max()
    assert errors.isna().to_dict() == {"intercept": False, "x": False, "treated": True} | (
        {"": True} if name == "softmax" else {}
    )
    assert np.isnan([fit.tests.p_value["treated"], fit.comparison.p_value]).all()
    assert fit.effects.std_error.groupby("term").max().isna().to_dict() == {
        "x": False,
        "treated": True,
    }
    assert "one or two clusters" in str(fit) and fit.verify().verdict == "verified"


def test_a_cluster_column_is_no_feature():
    frame = pd.DataFrame(X, columns=[*"abc"]).assign(school=[f"s{k}" for k in GROUP])
    fit = logitlab.fit(frame, LABEL, cluster="school")
    np.testing.assert_allclose(errors(fit), errors(logitlab.fit(X, LABEL, cluster=GROUP)))
    assert fit.predict(frame[[*"abc"]]).shape == (N,)
    with pytest.raises(InputError, match="cluster is missing in row 0"):
        logitlab.fit(X, LABEL, cluster=np.append(np.nan, GROUP[1:]))


def test_firth_has_no_errors_where_its_profile_does_not_hold():
    assert "the rows come in clusters" in str(logitlab.fit(X, LABEL, kind="firth", cluster=GROUP))
    with pytest.raises(InputError, match="no robust errors"):
        logitlab.fit(X, LABEL, kind="firth", errors="robust")


def test_whole_weights_in_the_hundreds_are_questioned():
    with pytest.warns(DataWarning, match="400 rows count as"):
        logitlab.fit(X, LABEL, weights=COPIES * 100)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "keys", [{"kind": "softmax"}, {"kind": "glm", "family": "negative_binomial"}], ids=str
)
def test_a_far_row_does_not_spoil_the_references_errors(keys, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(300, 3))
    y = np.digitize(rows @ rng.normal(size=3) + rng.logistic(size=300), [-1, 1]) ** 2
    rows[0, :2] = 999_999_999
    assert logitlab.fit(rows, y, errors="robust", **keys).verify().verdict != "mismatch"


@pytest.mark.filterwarnings("ignore::logitlab.DataWarning")
@pytest.mark.parametrize("keys", [{}, {"errors": "robust"}, {"solver": "qr"}])
@pytest.mark.parametrize("slope", [2, 0.1])
def test_an_exact_fit_has_no_p_values(keys, slope):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(4, size=(500, 2)) * 1.0, columns=["a", "b"])
    fit = logitlab.fit(X, y := 1 + slope * X["a"], kind="linear", **keys)
    assert fit.table[["p_value", "ci_low"]].isna().all(axis=None) and "exactly" in str(fit)
    assert fit.table["std_error"].max() < 1e-14 and fit.verify().verdict == "verified"
    assert fit.tests["p_value"].isna().all()
    noisy = logitlab.fit(X, y + 1e-12 * rng.normal(size=500), kind="linear", **keys)
    assert noisy.table["p_value"].iloc[2] > 0.01
