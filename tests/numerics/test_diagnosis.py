"""Separation against a plain linear programme, and the causes that are named."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linprog
from support import problem, run_table

import logitlab

pytestmark = pytest.mark.filterwarnings("ignore::logitlab.NoEstimateWarning")


def infinite_by_linear_programme(X, y, loss):
    """A coefficient is infinite if it can move without lowering any row's likelihood."""
    Z, tied = np.column_stack([np.ones(len(y)), X]), None
    if loss == "poisson":
        rows, tied = -Z[y == 0], Z[y > 0]
    else:
        picks = np.eye(y.max() + 1)[:, 1:]
        rows = np.array(
            [np.kron(picks[k] - other, z) for z, k in zip(Z, y, strict=True) for other in picks]
        )
    equal = {} if tied is None else {"A_eq": tied, "b_eq": np.zeros(len(tied))}
    ways = np.vstack([np.eye(rows.shape[1]), -np.eye(rows.shape[1])])
    reach = [-linprog(way, -rows, np.zeros(len(rows)), bounds=(-1, 1), **equal).fun for way in ways]
    return np.reshape(reach, (2, -1)).max(axis=0) > 1e-6


@pytest.mark.parametrize("loss", ["logit", "probit", "softmax", "poisson"])
def test_infinite_terms_are_those_of_the_linear_programme(loss):
    outcomes = set()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        n = rng.integers(12, 40)
        X, y, keys = problem(loss, n=n, d=2, seed=seed)
        X = np.column_stack([X.round(), rng.random((n, 2)) < 0.15])
        y = y // 3 if loss == "poisson" else np.unique(y, return_inverse=True)[1]
        if np.linalg.matrix_rank(X - X.mean(axis=0)) < 4 or y.max() == 0:
            continue
        expected = infinite_by_linear_programme(X, y, loss)
        fit = logitlab.fit(
            X * 10.0 ** rng.integers(-6, 7, 4), y, **keys, solver=["auto", "lbfgs"][seed % 2]
        )
        (estimate,) = fit.estimates
        ours = np.isnan(fit.inferences[0].estimate[estimate.problem.moving]).ravel()
        assert ours.tolist() == expected.tolist(), seed
        assert fit.has_estimate != expected.any()
        outcomes.add(fit.has_estimate)
    assert outcomes == {True, False}


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd", "sgd"])
def test_finite_terms_show_the_fit_to_the_other_rows(tmp_path, solver):
    X, y, _ = problem()
    flag = (y == 1) & (np.arange(len(y)) < 20)
    with_flag = run_table(tmp_path / "a", np.column_stack([X, flag]), y, {"m": {"solver": solver}})
    without = run_table(tmp_path / "b", X[~flag], y[~flag], {"m": {}})
    assert with_flag.one("verification")["verdict"] == "no_estimate"
    for column in ("estimate", "std_error", "odds_ratio"):
        *finite, infinite = with_flag.numbers("coefficients", column)
        np.testing.assert_allclose(finite, without.numbers("coefficients", column), 1e-4)
        assert np.isnan(infinite)


@pytest.mark.parametrize(("pure", "named"), [("north", "zone[north]"), ("east", "zone[east]")])
def test_a_level_with_one_label_is_named_even_if_it_is_the_reference(tmp_path, pure, named):
    X, y, _ = problem()
    zone = np.random.default_rng(0).choice(["east", "north", "south"], len(y))
    results = run_table(
        tmp_path, pd.DataFrame({"x": X[:, 0], "zone": zone}), y * (zone != pure), {"m": {}}
    )
    finding = results.one("diagnostics", kind="separation")
    assert named in finding["terms"].split("; ") and named in finding["message"]


def test_a_text_column_that_gives_the_target_away_is_called_a_leak(tmp_path):
    X, y, _ = problem()
    status = np.array([["open", "new"], ["paid", "closed"]])[y, np.arange(len(y)) % 2]
    results = run_table(tmp_path, pd.DataFrame({"x": X[:, 0], "status": status}), y, {"m": {}})
    finding = results.one("diagnostics", kind="separation")
    assert finding["terms"] == "status" and "leak" in finding["message"]


@pytest.mark.parametrize("kind", ["softmax", "one_vs_rest"])
@pytest.mark.parametrize("apart", ["a", "c"])
def test_the_separated_class_is_named(tmp_path, kind, apart):
    X, y, _ = problem()
    labels = np.where(
        X[:, 0] + X[:, 1] > np.quantile(X[:, 0] + X[:, 1], 0.8), apart, np.array(["b", "d"])[y]
    )
    terms = run_table(tmp_path, X, labels, {"m": {"kind": kind}}).one(
        "diagnostics", kind="separation"
    )["terms"]
    assert set(terms.split("; ")) & set("abcd") == {apart}


@pytest.mark.parametrize("kind", ["softmax", "one_vs_rest"])
@pytest.mark.parametrize("l2", [0, 0.1])
def test_a_declared_class_that_never_occurs_has_no_finite_intercept(tmp_path, kind, l2):
    X, y, _ = problem()
    results = run_table(tmp_path, X, y, {"m": {"kind": kind, "l2": l2}}, classes=[0, 1, 2])
    assert results.one("verification")["verdict"] == "no_estimate"
    assert "2" in results.one("diagnostics", kind="separation")["terms"].split("; ")
    assert results.numbers("precision", "accuracy") > 0.6
    plain = run_table(tmp_path / "plain", X, y, {"m": {"kind": kind, "l2": l2}})
    slope = {"class": 1, "term": "x1"}
    limit, expected = (r.numbers("coefficients", "estimate", **slope) for r in (results, plain))
    assert limit == pytest.approx(expected, abs=1e-4)


def test_a_rare_pure_level_is_found_among_many_rows_and_many_columns():
    X, y, _ = problem(n=50_000, d=12)
    X[:, 5] = (y == 1) & (np.arange(len(y)) % 9_000 < 2)
    assert logitlab.fit(X, y).findings[0].terms == ["x6"]
    levels = sparse.csr_array((np.ones(len(y)), (np.arange(len(y)), np.arange(len(y)) % 2_600)))
    y[7::2_600] = 0
    assert "x7" in logitlab.fit(levels[:, 1:], y).findings[0].terms


@pytest.mark.parametrize("far", [1e4, 1e8, 1e12])
@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs"])
def test_a_far_outlier_on_its_own_side_changes_nothing(far, solver):
    X, y, _ = problem()
    usual = logitlab.fit(X, y)
    outlier = [far * np.sign(usual.coef[0]), 0, 0]
    fit = logitlab.fit(np.vstack([X, outlier]), np.append(y, 1), solver=solver)
    assert fit.has_estimate
    np.testing.assert_allclose(fit.coef, usual.coef, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_later_of_dependent_columns_is_left_out(dtype):
    X, y, _ = problem()
    X = np.column_stack([X[:, 0], np.full(len(y), 0.1), X[:, 1] + 100, X[:, 0] - X[:, 1], X[:, 2]])
    fit = logitlab.fit(X.astype(dtype), y)
    assert [(finding.kind, finding.terms) for finding in fit.findings] == [
        ("aliased", ["x2", "x4"])
    ]
    np.testing.assert_allclose(fit.coef[::2], logitlab.fit(X[:, ::2], y).coef, atol=1e-4)


def test_auto_predicts_alike_on_separable_rows_in_any_order():
    X, _, _ = problem()
    y, fresh = X[:, 0] > X[:, 1], problem(seed=1)[0]
    forward, backward = (logitlab.fit(X[::step], y[::step]) for step in (1, -1))
    np.testing.assert_allclose(
        forward.predict_proba(fresh), backward.predict_proba(fresh), atol=1e-8
    )
