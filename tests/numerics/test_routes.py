"""The quick routes for large tables end where the plain ones do."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import logitlab
from logitlab.core import merging, screening
from logitlab.core.kernels.alike import groups_of
from logitlab.core.kernels.layouts import as_stored
from logitlab.core.subsample import subsample_of
from logitlab.kinds.firth import problem as firth
from logitlab.models.checking import foresee
from logitlab.scoring.evaluate import scores_together


def labels(scores, rng):
    return 1 * (rng.logistic(size=len(scores)) < scores)


@pytest.mark.parametrize(
    "keys", [{}, {"l1_ratio": 0.5, "unpenalised": ["x7"]}, {"kind": "linear", "intercept": False}]
)
def test_screening_drops_no_column_that_enters(keys, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(110, 5_000)) + rng.normal(size=(110, 1)) + 3
    y, weights = labels(X[:, :5].sum(axis=1) - 15, rng), rng.integers(1, 4, 110)
    keys = keys | {"l1": np.geomspace(0.3, 0.01, 24), "weights": weights}
    monkeypatch.setattr(screening, "_CANDIDATES", 15)  # so that many points are solved again
    fits = logitlab.path(X, y, **keys)
    for fit in fits[3::10]:
        alone = logitlab.fit(X, y, **keys | {"l1": fit.settings.l1})
        assert fit.verify().verdict == "verified"
        np.testing.assert_allclose(fit.coef, alone.coef, atol=1e-5)


@pytest.mark.parametrize("keys", [{}, {"intercept": False}, {"kind": "softmax"}])
def test_nested_factors_take_few_passes(keys):
    rng, n = np.random.default_rng(0), 20_000
    inner = rng.integers(3_000, size=n)
    codes = np.column_stack([inner + 40, inner % 20, 20 + rng.integers(20, size=n)])
    X = sparse.csr_array((np.ones(3 * n), codes.ravel(), np.arange(0, 3 * n + 1, 3)))
    y = labels(X @ rng.normal(size=X.shape[1]) / 2, rng) + ("kind" in keys) * (inner % 2)
    fit = logitlab.fit(X, y, l2=1e-4, standardize=False, **keys)
    assert fit.verify().verdict == "verified"
    assert fit.trace.passes[-1] < (60 if "kind" in keys else 25)


@pytest.mark.parametrize("count", [2, 3, 4, 9])
@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, np.float32, sparse.csr_array])
def test_a_pass_for_several_points_equals_one_for_each(layout, count):
    rng, n, width = np.random.default_rng(count), 601, 2 * count + 3
    X = rng.normal(size=(n, width)) * (rng.random((n, width)) < 0.5)
    keys = {"weights": rng.integers(1, 4, n), "offset": rng.normal(size=n)}
    problem = logitlab.fit(layout(X), labels(X[:, 0], rng), **keys).estimates[0].problem
    thetas = rng.normal(size=(count, width + 1))
    losses, gradients = zip(*(problem.mean_loss(theta[None]) for theta in thetas), strict=True)
    together = problem.mean_losses(thetas)
    np.testing.assert_allclose(together[0], losses, rtol=1e-12)
    np.testing.assert_allclose(together[1], np.vstack(gradients), atol=1e-12)


def test_a_sample_of_sparse_rows_keeps_the_rare_levels():
    rng, n = np.random.default_rng(0), 60_000
    codes = np.append((40 * rng.random(n - 8) ** 2).astype(int), [40] * 8)
    X = sparse.csr_array(np.c_[np.eye(41)[codes, 1:], rng.normal(size=n)])
    y = np.append(labels(X @ rng.normal(size=41), rng)[:-8], [0, 1] * 4)
    fit = logitlab.fit(X, y)
    drawn = subsample_of(fit.estimates[0].problem).problem.blocks.rows
    assert len(drawn.y) < n / 4 and drawn.X[:, [39]].nnz == 8
    assert fit.trace.head_start and fit.verify().verdict == "verified"


def test_sgd_stops_at_its_tolerance_although_levels_are_rare():
    rng, n = np.random.default_rng(0), 13_000
    X = pd.DataFrame(
        {"g": (100 * rng.random(n) ** 2).astype(int).astype(str), "x": rng.normal(size=n)}
    )
    fit = logitlab.fit(X, labels(X["x"] - 1, rng), solver="sgd", max_iter=400)
    assert fit.stop_reason == "converged" and 5e-3 < fit.verify().distance < 0.1


def test_a_wide_dense_softmax_is_guided_by_each_class():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_500, 260)).cumsum(axis=1) / 10
    y = (X[:, ::26] + rng.gumbel(size=(1_500, 10))).argmax(axis=1)
    fit = logitlab.fit(X, y, kind="softmax", l2=1e-3, standardize=False)
    assert fit.verify().verdict == "verified" and fit.trace.passes[-1] < 80


@pytest.mark.parametrize("l2", [0.1, 1e-5])
def test_a_dear_hessian_is_formed_only_if_needed(l2):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 760)) + 2 * rng.normal(size=(900, 20)) @ rng.normal(size=(20, 760))
    fit = logitlab.fit(X, labels(X[:, 0] / 9, rng), l2=l2)
    assert fit.verify().verdict == "verified"


def test_firth_on_sparse_rows_is_firth_on_dense_ones(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"g": rng.integers(42, size=500).astype(str), "x": rng.normal(size=500)})
    X["g"], y = "g" + X["g"], labels(X["x"].to_numpy() - 2, rng)
    quick = logitlab.fit(X, y, kind="firth")
    assert quick.estimates[0].problem._is_sparse and quick.verify().verdict == "verified"
    found = quick.table.select_dtypes("number")
    monkeypatch.setattr(firth, "_MANY", 100)
    plain = logitlab.fit(X, y, kind="firth").table.select_dtypes("number")
    np.testing.assert_allclose(found, plain, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("keys", [{}, {"kind": "linear"}, {"kind": "softmax"}])
def test_a_path_is_scored_and_checked_as_its_points_alone(keys):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    y = labels(X[:, 0], rng) + bool(keys) * labels(X[:, 1], rng)
    fits = logitlab.path(X, y, l2=[0.3, 0.1, 0.03], **keys)
    models, training, alone = [x.model for x in fits], fits[0].training, [x.verify() for x in fits]
    for model, scores in zip(models, scores_together(models, training.blocks), strict=True):
        np.testing.assert_array_equal(scores, model.scores(X))
    models[1].parameters.theta[0, 1] += 0.1
    foresee(models, training, fits[0].outcomes)
    together = [fit.verify() for fit in fits]
    assert [x.verdict for x in together] == ["verified", "mismatch", "verified"]
    assert together[2].distance == pytest.approx(alone[2].distance, abs=1e-9)


def test_a_linear_ridge_path_over_many_levels_forms_no_hessian():
    rng = np.random.default_rng(0)
    X = sparse.csr_array((np.ones(6_000), rng.integers(1_200, size=6_000), np.arange(6_001)))
    y = X @ rng.normal(size=1_200) + rng.normal(size=6_000)
    for fit in logitlab.path(X, y, kind="linear", l2=[0.1, 0.03, 0.01]):
        assert fit.trace.passes[-1] < 30 and fit.verify().verdict == "verified"


def test_steps_that_only_read_records_do_not_load_numba():
    steps = ", ".join(f"logitlab.pipeline.steps.{x}" for x in ("provenance", "tables", "verdict"))
    code = f"import sys, {steps}; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("layout", [np.ascontiguousarray, sparse.csr_array])
def test_rows_are_grouped_only_with_their_exact_copies(layout):
    rng = np.random.default_rng(0)
    table = rng.choice([0, 1, 1 + 2e-16, 1e12], (3_000, 5))
    X, y, offset = table[:, :3], *table[:, 3:].T.copy()
    arguments = as_stored(layout(X)), np.zeros(3), y, offset
    kinds = len(np.unique(table, axis=0))
    groups, firsts = groups_of(*arguments, kinds)
    assert len(firsts) == kinds and np.array_equal(table[firsts][groups], table)
    assert not len(groups_of(*arguments, kinds - 1)[0])


def survey(n=12_000):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.choice(list("uvwx"), n), "b": rng.integers(5, size=n)})
    scores = table["b"] / 2 - (table["a"] == "v") + rng.logistic(size=n)
    return table, np.digitize(scores, [0, 1.5]), rng


@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "logistic", "class_weight": "balanced"},
        {"kind": "logistic", "l1": 0.01},
        {"kind": "softmax"},
        {"kind": "one_vs_rest", "l2": 0.01},
        {"kind": "ordinal"},
        {"kind": "linear"},
        {"kind": "glm", "family": "poisson"},
    ],
)
def test_merging_copies_changes_no_estimate_or_error(keys, monkeypatch):
    table, y, rng = survey()
    y = y > 0 if keys["kind"] == "logistic" else y
    keys = keys | {"weights": rng.random(len(y)), "cluster": rng.integers(60, size=len(y))}
    if keys["kind"] == "glm":
        keys["offset"] = rng.integers(3, size=len(y)) / 4
    merged = logitlab.fit(table, y, **keys)
    monkeypatch.setattr(merging, "_LEAST_ROWS", np.inf)
    whole = logitlab.fit(table, y, **keys)
    assert merged.verify().verdict == "verified"
    assert merged.trace.passes[-1] < whole.trace.passes[-1]
    pd.testing.assert_frame_equal(merged.table, whole.table, rtol=1e-4, atol=1e-6)


def test_a_level_that_lacks_a_label_is_named_among_merged_rows():
    table, y, _ = survey()
    with pytest.warns(logitlab.NoEstimateWarning, match=r"never occurs at a\[x\]"):
        fit = logitlab.fit(table, (y > 0) & (table["a"] != "x"))
    assert fit.trace.passes[-1] < 2 and fit.verify().verdict == "no_estimate"
