"""The estimate of alpha: at its boundary, near it, and past a false peak."""

import numpy as np
import pandas as pd
import pytest
from counts_and_ratings import COUNTS, rows_of, table
from scipy import optimize, stats

import logitlab
from logitlab.core.families.negative_binomial import NegativeBinomial
from logitlab.errors import NoEstimateWarning


def test_at_the_boundary_the_fit_is_poissons():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = rng.binomial(8, 1 / (1 + np.exp(-X[:, 0] / 2)))
    fit, poisson = (logitlab.fit(X, y, **COUNTS | x) for x in ({}, {"family": "poisson"}))
    *terms, alpha = fit.coefficients[0]
    assert repr(terms) == repr(poisson.coefficients[0])
    assert fit.log_likelihood == poisson.log_likelihood
    assert alpha.estimate == 0 and np.isnan(alpha.std_error)
    assert [(x.kind, x.terms) for x in fit.findings] == [("boundary", ["alpha"])]
    assert (fit.verify().verdict, fit.verify().reference) == ("verified", "statsmodels Poisson")


@pytest.mark.parametrize("excess", [1e-2, 1e-4, 1e-6])
def test_a_tiny_alpha_keeps_its_digits(excess):
    """These counts have the mean one and the variance 1 + excess."""
    y, weights = (
        np.array([0, 1, 3]),
        np.round(1e8 * np.array([2 + 2 * excess, 3 - 3 * excess, 1 + excess])),
    )
    fit = logitlab.fit(np.ones((3, 1)), y, weights=weights, weight_type="frequency", **COUNTS)

    def score(alpha):  # of the log-likelihood at the mean one, by its series
        return sum(
            (-alpha) ** k * ((1 + 2 ** (k + 1)) * (1 + excess) / 6 - 1 / (k + 2)) for k in range(12)
        )

    assert fit.model.parameters.ancillary[0] == pytest.approx(
        optimize.brentq(score, 0, 0.1, xtol=1e-16), 1e-3
    )
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("alpha", [1e-3, 0.009, 0.011, 2])
def test_derivatives_in_log_alpha(alpha):
    y, means, h = np.array([0.0, 1, 7, 300]), np.array([0.5, 3, 7, 200]), 1e-2
    sizes = 1 / (alpha * np.exp([[-h], [0], [h]]))
    before, here, after = -stats.nbinom.logpmf(y, sizes, sizes / (sizes + means))
    family = NegativeBinomial(alpha)
    found = family.loss_in_log_alpha(np.log(means)[None], y) + family.ways_in_log_alpha(y)
    np.testing.assert_allclose(found[0], (after - before) / (2 * h), 1e-3)
    np.testing.assert_allclose(found[1], (after - 2 * here + before) / h**2, 1e-3, 1e-7)


@pytest.mark.parametrize("n", [240, 3_000])
def test_a_large_count_that_is_fitted_exactly_hides_no_overdispersion(n):
    rows = table(n)
    X, y = np.c_[rows.x, rows.z], rows.counts.to_numpy()
    without = logitlab.fit(X[1:], y[1:], **COUNTS)
    fit = logitlab.fit(np.c_[X, np.arange(n) == 0], np.append(10**6, y[1:]), **COUNTS)
    assert fit.model.parameters.ancillary == pytest.approx(without.model.parameters.ancillary, 0.05)
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("far", [-1e4, 1e4])
def test_a_far_outlier_among_many_large_counts(far):
    rows = table(3_000)
    X, y = np.c_[np.append(far, rows.x[1:])], 1_000 * np.append(5, rows.counts[1:])
    assert logitlab.fit(X, y, **COUNTS).verify().verdict == "verified"


def test_a_level_of_zeros_is_named_and_leaves_alpha_to_the_rest():
    rows = table()
    X = pd.DataFrame({"x": rows.x, "ward": np.where(rows.index < 9, "closed", "busy")})
    y = rows.counts * (rows.index >= 9)
    with pytest.warns(NoEstimateWarning, match=r"every count is zero at ward\[closed\]"):
        found = rows_of(logitlab.fit(X, y, **COUNTS))
    rest = rows_of(logitlab.fit(X[["x"]][9:], y[9:], **COUNTS))
    for term in ("x", "alpha"):
        assert found[term].estimate == pytest.approx(rest[term].estimate, 1e-5)
        assert found[term].std_error == pytest.approx(rest[term].std_error, 1e-5)


@pytest.mark.parametrize("intercept", [True, False])
def test_counts_that_are_all_zero_have_no_estimate(intercept):
    with pytest.warns(NoEstimateWarning):
        fit = logitlab.fit([[-1.0], [1], [2]], [0, 0, 0], intercept=intercept, **COUNTS)
    assert fit.verify().verdict == "no_estimate" and np.isnan(rows_of(fit)["alpha"].estimate)


@pytest.mark.filterwarnings("ignore::logitlab.errors.SelectionWarning")
def test_a_larger_alpha_does_not_win_the_choice_by_deviance():
    rows = table()
    model = logitlab.Regressor(family="negative_binomial", l2=[1e3, 1e-2], select="deviance")
    model.fit(rows[["x", "z"]], rows.counts)
    weak, strong = sorted(model.fit_.selection.trials, key=lambda trial: trial.swept["l2"])
    assert model.fit_.settings.l2 == 1e-2 and weak.mean < 0.85 * strong.mean
