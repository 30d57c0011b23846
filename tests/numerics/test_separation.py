"""Tables that are separated, or nearly so, and long enough for the quick routes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linprog

import logitlab
from logitlab.core.diagnosis.programme import _most_gaining
from logitlab.core.solvers import live_rows
from logitlab.core.solvers.auto import AUTO
from logitlab.core.solvers.loop import minimise


@pytest.mark.filterwarnings("ignore::logitlab.NoEstimateWarning")
@pytest.mark.parametrize("seed", range(12))
def test_the_rows_by_the_boundary_give_the_fit_of_all_rows(seed, monkeypatch):
    rng, n, noise = np.random.default_rng(seed), 12_000, [0, 0, 0.01][seed % 3]
    X = rng.standard_t(3, (n, 5)) * (rng.random((n, 5)) < 0.6)
    scores = X @ rng.normal(size=(5, 3)) + [0, 1, 2] + noise * rng.gumbel(size=(n, 3))
    kind, y = ("softmax", scores.argmax(1)) if seed % 2 else ("logistic", scores[:, 1] > 0)
    X = sparse.csr_array(X) if seed > 5 else X
    fit = logitlab.fit(X, y, kind=kind)
    monkeypatch.setattr(live_rows, "_LEAST_ROWS", n + 1)
    plain = logitlab.fit(X, y, kind=kind)
    assert fit.verify().verdict == ("verified" if noise else "no_estimate")
    assert fit.trace.passes != plain.trace.passes  # they took other routes
    np.testing.assert_allclose(fit.coef, plain.coef, rtol=1e-4)


def skewed_levels(rng, n, levels):
    shares = 1 / np.arange(1, levels + 1) ** 2
    codes = rng.choice(levels, n, p=shares / shares.sum())
    return pd.DataFrame(rng.normal(size=(n, 8))).add_prefix("x").assign(g=codes.astype(str)), codes


@pytest.mark.filterwarnings("ignore::logitlab.NoEstimateWarning", "ignore::logitlab.DataWarning")
@pytest.mark.parametrize("seed", range(8))
def test_complete_separation_is_found_beside_rare_levels(seed):
    X, codes = skewed_levels(rng := np.random.default_rng(seed), 13_000, 60)
    y = X.iloc[:, :8] @ rng.normal(size=8) + rng.normal(size=60)[codes] > 2
    fit = logitlab.fit(X, y, weights=rng.integers(1, 20, len(y)))
    assert fit.findings[-1].message.startswith("Complete separation")
    assert (fit.predict(X) == y).all()


@pytest.mark.parametrize("score", [-300, -2_000])
def test_auto_returns_from_where_a_rare_level_is_far_wrong(score):
    rng, flag = np.random.default_rng(0), np.arange(500) < 4
    X = np.c_[rng.normal(size=500), flag]
    y = np.append([0, 1, 1, 1], rng.logistic(size=496) < X[4:, 0])
    problem = logitlab.fit(X, y).estimates[0].problem
    found = minimise(problem, AUTO, start=np.array([[0, 0, score]], float))
    assert found.stop_reason == "converged"
    np.testing.assert_allclose(found.theta, minimise(problem, AUTO).theta, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_programme_on_a_few_rows_solves_that_on_all(seed):
    rng = np.random.default_rng(seed)
    margins = rng.normal(size=(3_000, 6))
    margins *= np.sign(margins @ rng.normal(size=6))[:, None]
    whole = linprog(-margins.sum(0), -margins, np.zeros(3_000), bounds=(-1, 1)).x
    np.testing.assert_allclose(_most_gaining(margins, rng.normal(size=6)), whole, atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_a_thin_margin_is_predicted_perfectly(seed):
    X = np.random.default_rng(seed).normal(size=(20_000, 4))
    with pytest.warns(logitlab.NoEstimateWarning, match="every training row perfectly"):
        fit = logitlab.fit(X, y := X.sum(axis=1) > 0)
    np.testing.assert_array_equal(fit.predict(X), y)


@pytest.mark.parametrize("keys", [{}, {"l1": 0.1, "unpenalised": ["x1"]}])
def test_a_wide_table_gets_only_advice_that_can_be_taken(keys):
    X = np.random.default_rng(0).normal(size=(40, 90))
    with pytest.warns(logitlab.NoEstimateWarning) as said:
        logitlab.fit(X, X[:, 0] > 0, **keys)
    text = " ".join(str(x.message) for x in said)
    assert "firth" not in text and ("With 'l1'" in text) == (not keys)
