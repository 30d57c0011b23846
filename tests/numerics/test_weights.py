"""Frequency weights, sampling weights and imputed rows, and when they leave standard errors."""

import numpy as np
import pandas as pd
import pytest
from support import problem, run_table

import logitlab

X, y, _ = problem()
FRAME = pd.DataFrame(X, columns=list("abc"))
SHARES = np.random.default_rng(0).dirichlet(np.ones(200))

pytestmark = pytest.mark.filterwarnings("ignore::logitlab.DataWarning")


@pytest.mark.parametrize("total", [1e-9, 0.5, 1, 1 + 1e-12, 2, 1e9])
@pytest.mark.parametrize(
    "keys", [{"l2": 0.1}, {"weka_ridge": 5}, {"kind": "firth"}, {"kind": "local"}]
)
def test_sampling_weights_have_no_scale(total, keys):
    def scores(weights):
        return logitlab.fit(X, y, weights=weights, **keys).model.scores(X)

    np.testing.assert_allclose(scores(SHARES * total), scores(SHARES * 200), atol=1e-6)
    np.testing.assert_allclose(scores(np.full(200, total / 201)), scores(None), atol=1e-6)


def test_the_declared_type_overrules_the_guess():
    counts = np.resize([1.0, 2, 3, 6], 200)
    assert "n = 600" in str(logitlab.fit(X, y, weights=counts))
    sampled = str(logitlab.fit(X, y, weights=counts, weight_type="sampling"))
    assert "n = 200" in sampled and "robust errors" in sampled
    halved = str(logitlab.fit(X, y, weights=counts / 2, weight_type="frequency"))
    assert "n = 300" in halved and "classical errors" in halved
    estimator = logitlab.Classifier(weight_type="sampling").fit(X, y, counts)
    assert estimator.summary() == sampled
    with pytest.raises(logitlab.InputError, match="only 1 training rows"):
        logitlab.fit(X, y, weights=SHARES, weight_type="frequency")
    with pytest.raises(logitlab.InputError, match="no weights"):
        logitlab.fit(X, y, weight_type="sampling")


def test_the_workflow_does_not_depend_on_the_scale_of_sampling_weights(tmp_path):
    models = {"plain": {}, "ridge": {"l2": [0.01, 0.1], "select": "log_loss"}}
    small, large = (
        run_table(
            tmp_path / str(total), FRAME.assign(w=SHARES * total), y, models, 0.25, weight="w"
        )
        for total in (1.34, 1e6)
    )
    for table, column in (("coefficients", "estimate"), ("selection", "mean")):
        np.testing.assert_allclose(small.numbers(table, column), large.numbers(table, column))
    errors = [x.numbers("coefficients", "std_error")[:4] for x in (small, large)]
    np.testing.assert_allclose(*errors, equal_nan=False)
    assert set(small.verdicts().values()) == {"verified"}
    assert [row["n"] for row in small.rows("precision", model="plain")] == ["150", "50"]
    assert np.isnan(small.numbers("verification", "aic")).all()
    for table, columns in {
        "precision": ("accuracy", "accuracy_low", "recall_high", "f1", "log_loss", "auc_high"),
        "per_class": ("support",),
        "confusion": ("count",),
        "calibration": ("n", "observed_low"),
    }.items():
        for column in columns:
            ours, theirs = (x.numbers(table, column) for x in (small, large))
            assert np.isfinite(ours).any(), column
            np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_weights_count_in_imputation():
    zone = pd.Series(np.resize(["p", "p", "q", None], 200))
    frame = FRAME.assign(a=FRAME.a.where(FRAME.index % 5 > 0), zone=zone)
    counts = np.where(zone == "q", 5, 1) * (X[:, 0] > 0)
    rows = frame.index.repeat(counts)
    weighted, repeated = (
        logitlab.fit(frame, y, weights=counts),
        logitlab.fit(frame.loc[rows], y[rows]),
    )
    np.testing.assert_allclose(weighted.coef, repeated.coef, atol=1e-6)


@pytest.mark.parametrize(("gaps", "has_errors"), [(10, True), (11, False)])
@pytest.mark.parametrize("kind", ["logistic", "firth", "linear"])
def test_errors_need_rows_that_are_hardly_imputed(tmp_path, kind, gaps, has_errors):
    frame = FRAME.copy()
    frame.iloc[:6, 0], frame.iloc[4:gaps, 1] = np.nan, np.nan
    results = run_table(tmp_path, frame, y, {"m": {"kind": kind}})
    for column in ("std_error", "p_value", "ci_low"):
        assert np.isfinite(results.numbers("coefficients", column)).tolist() == [has_errors] * 4
    assert ("missing: drop" in results.rows("coefficients")[0]["note"]) != has_errors
    assert ("std_error" in str(logitlab.fit(frame, y, kind=kind))) == has_errors
    dropped, complete = logitlab.fit(frame, y, kind=kind, missing="drop"), slice(gaps, None)
    assert str(dropped) == str(logitlab.fit(frame[complete], y[complete], kind=kind))
