"""Firth's objective has several peaks: the fit, the reference and the profile find the highest."""

import numpy as np
import pytest
from numerics.firth_by_hand import (
    OUTLIER_X,
    OUTLIER_Y,
    height,
    highest,
    rugged_table,
    table_with_levels,
)
from scipy import sparse, stats
from support import problem

import logitlab
from logitlab.kinds.base import Kind
from logitlab.kinds.firth import peaks, profile
from logitlab.kinds.firth.climb import climb
from logitlab.kinds.firth.kind import Firth
from logitlab.kinds.firth.problem import FirthProblem

CHI_SQUARED = stats.chi2.ppf(0.95, 1)


def firth(X, y, weights=None, **keys):
    return logitlab.fit(X, y, weights=weights, kind="firth", **keys)


@pytest.fixture
def no_search(monkeypatch):
    """Solvers stay on the first peak that they reach."""
    monkeypatch.setattr(peaks, "_summit", lambda *_: None)


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_every_solver_ends_on_the_higher_peak(solver, layout):
    fit = firth(layout(OUTLIER_X), OUTLIER_Y, solver=solver)
    assert fit.coef == pytest.approx([0.36618], abs=1e-5)
    assert (fit.stop_reason, fit.verify().verdict) == ("converged", "verified")


@pytest.mark.parametrize("outlier", [1e5, 1e7, 999_999_999])
@pytest.mark.parametrize("copies", [1, 4])
def test_outliers_of_any_size_and_number_leave_the_slope_alone(outlier, copies):
    X = np.r_[1:41, [outlier] * copies][:, None] + 1.7e9
    fit = firth(X, np.r_[OUTLIER_Y[:40], [1] * copies])
    assert fit.coef == pytest.approx([0.36618], abs=1e-5)
    assert fit.verify().verdict == "verified"


def test_an_outlier_so_far_that_its_own_peak_is_the_highest():
    X = np.r_[1:41, 1e13][:, None]
    fit = firth(X, OUTLIER_Y)
    assert fit.coef * 1e13 == pytest.approx([np.log(3)], abs=1e-3)
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("solver", ["auto", "newton"])
def test_a_step_to_where_the_information_vanishes(solver):
    X = np.column_stack(
        [
            [11, 18, 32, 4, 20, 24, 39, 10, 34, 5, 13, 37],
            [-3592.1, 0, 0, 0, -3592.1, 0, 0, 0, 0, 0, 0, 0],
            [
                544.08,
                2.218,
                0.00762,
                1.0693,
                0.133,
                544.08,
                544.08,
                1.3186,
                0.2577,
                1.0712,
                0.0354,
                0,
            ],
        ]
    )
    weights = [623, 1196, 1424, 797, 1017, 1285, 1265, 1074, 1545, 714, 876, 1530]
    fit = firth(X, [0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1], weights, solver=solver)
    assert (fit.stop_reason, fit.verify().verdict) == ("converged", "verified")


def test_an_outlier_in_a_table_too_large_for_blind_starts():
    X, y, _ = problem(n=6_000, d=8)
    expected = firth(X, y).coef
    far = np.eye(8)[np.abs(expected).argmax()] * np.sign(expected) * 1e12
    fit = firth(np.vstack([X, far]), np.append(y, 1))
    assert fit.coef == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(24))
def test_no_random_start_finds_a_higher_peak(seed):
    X, y, weights = rugged_table(seed)
    fit = firth(X, y, weights, solver=["auto", "newton", "lbfgs"][seed % 3])
    assert height(fit.model.coefficients[0], X, y, weights)[0] > highest(X, y, weights) - 1e-6


def test_the_reference_verifies_the_highest_peak_and_no_other(no_search, monkeypatch):
    monkeypatch.setattr(Firth, "tests_and_intervals", Kind.tests_and_intervals)  # no profile
    seen = []
    for X, y, weights in [(OUTLIER_X, OUTLIER_Y, np.ones(41)), *map(rugged_table, range(12))]:
        fit = firth(X, y, weights)
        gap = highest(X, y, weights) - height(fit.model.coefficients[0], X, y, weights)[0]
        seen.append(fit.verify().verdict)
        assert seen[-1] == ("mismatch" if gap > 1e-3 else "verified")
    assert seen[0] == "mismatch" and "verified" in seen


def test_a_profile_point_above_the_fit_disproves_it(no_search, monkeypatch):
    monkeypatch.setattr("logitlab.verify.firth.highest_start", lambda _, ours, __: ours)
    monkeypatch.setattr(peaks, "_starts", lambda *_: [])  # only the interval's end leads there
    fit = firth(OUTLIER_X.clip(max=600), OUTLIER_Y)
    assert fit.coef < 0.1
    for row in fit.coefficients[0]:
        assert "higher peak" in row.note
        assert np.isnan([row.std_error, row.p_value, row.ci_low, row.ci_high]).all()
    assert fit.verify().verdict == "mismatch"


@pytest.mark.parametrize("seed", range(8))
def test_intervals_and_p_values_follow_the_highest_peak_of_the_profile(seed):
    X, y, weights = rugged_table(seed)
    result = firth(X, y, weights).inferences[0]
    top = height(result.estimate[0], X, y, weights)[0]

    def ratio(value):
        return 2 * (top - highest(X, y, weights, (1, value)))

    assert result.p_value[0, 1] == pytest.approx(stats.chi2.sf(ratio(0), 1), rel=1e-3)
    for end in result.ci_low[0, 1], result.ci_high[0, 1]:
        assert ratio(end) == pytest.approx(CHI_SQUARED, abs=5e-3)


def test_an_interval_spans_both_peaks_where_the_test_accepts_both():
    X, y = np.r_[1:13, 300.0][:, None], np.array([0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1])
    result, slopes = firth(X, y).inferences[0], np.geomspace(1e-3, 3, 40)
    top = height(result.estimate[0], X, y)[0]
    is_accepted = np.array(
        [2 * (top - highest(X, y, held=(1, slope), starts=3)) < CHI_SQUARED for slope in slopes]
    )
    is_inside = (result.ci_low[0, 1] < slopes) & (slopes < result.ci_high[0, 1])
    assert (is_inside & ~is_accepted).any()  # the valley between the peaks
    assert not (is_accepted & ~is_inside).any()


@pytest.mark.parametrize("weight", [1e3, 1e6, 1e9, 1e12])
def test_under_large_weights_the_profile_is_walds_and_takes_few_passes(weight):
    X, y, _ = problem()
    fit = firth(X, y, np.full(len(y), weight))
    result = fit.inferences[0]
    assert (result.ci_high - result.estimate) / result.std_error == pytest.approx(1.96, abs=0.01)
    assert (result.estimate - result.ci_low) / result.std_error == pytest.approx(1.96, abs=0.01)
    assert fit.estimates[0].problem.passes < 200


@pytest.mark.parametrize("weight", [1e3, 1e6, 1e9])
def test_separated_rows_under_large_weights(weight):
    X, y, weights = np.array([[0.0], [0], [1]]), np.array([0, 1, 1]), np.full(3, weight)
    fit = firth(X, y, weights)
    assert fit.coef == pytest.approx([np.log(2 * weight + 1)], abs=1e-4)
    assert fit.verify().verdict == "verified"
    result = fit.inferences[0]
    top = height(result.estimate[0], X, y, weights)[0]
    for end in result.ci_low[0, 1], result.ci_high[0, 1]:
        ratio = 2 * (top - highest(X, y, weights, (1, end), starts=3))
        assert ratio == pytest.approx(CHI_SQUARED, abs=0.01)
    assert fit.estimates[0].problem.passes < 1_000


def test_a_light_level_among_heavy_rows_stays_at_zero_for_its_test():
    result = firth(*table_with_levels(24)).inferences[0]
    assert stats.chi2.isf(result.p_value[0, 4], 1) == pytest.approx(262.39, abs=0.01)


def test_an_end_just_past_the_point_where_another_peak_takes_over():
    X, y, _ = table_with_levels(28)
    result = firth(X, y).inferences[0]
    assert result.ci_low[0, 2] == pytest.approx(-0.03548, abs=1e-4)
    top = height(result.estimate[0], X, y)[0]
    ratio = 2 * (top - highest(X, y, held=(2, result.ci_low[0, 2])))
    assert ratio == pytest.approx(CHI_SQUARED, abs=5e-3)


@pytest.mark.parametrize("seed", [9, 13, 15, 24, 28, 42, 57, 66, 108, 122])
def test_p_and_the_interval_agree_or_the_note_names_the_valley(seed):
    result = firth(*table_with_levels(seed)).inferences[0]
    assert np.isfinite([result.p_value, result.ci_low, result.ci_high]).all()
    excludes_zero = (result.ci_low > 0) | (result.ci_high < 0)
    is_rejected = result.p_value < 0.05
    assert is_rejected[excludes_zero].all()
    assert (is_rejected & ~excludes_zero).any() == ("two peaks" in result.note)
    X, y, weights = table_with_levels(seed)
    top = height(result.estimate[0], X, y, weights)[0]
    for j in np.flatnonzero(is_rejected & ~excludes_zero):
        assert 2 * (top - highest(X, y, weights, (j, 0))) > CHI_SQUARED


def test_the_note_says_when_an_end_was_not_found(monkeypatch):
    fit = firth(OUTLIER_X, OUTLIER_Y)
    assert "did not find" not in fit.inferences[0].note
    monkeypatch.setattr(profile, "_MOST_REFITS", 1)
    row = firth(OUTLIER_X, OUTLIER_Y).coefficients[0][1]
    assert np.isnan(row.ci_high) and "did not find" in row.note


def test_no_passes_are_spent_on_a_start_without_information():
    objective = firth(OUTLIER_X, OUTLIER_Y).estimates[0].problem
    before = objective.passes
    with np.errstate(all="ignore"):
        (peak,) = climb(objective, np.array([[1e4, 0]]), np.zeros(2), 1e-3)
    assert (peak.height, objective.passes - before) == (-np.inf, 1)


def test_the_log_likelihood_leaves_out_the_penalty():
    fit = firth(OUTLIER_X, OUTLIER_Y)
    scores = fit.intercept + OUTLIER_X @ fit.coef
    expected = -np.logaddexp(0, np.where(OUTLIER_Y, -scores, scores)).sum()
    assert fit.log_likelihood == pytest.approx(expected)


def rare_events_by_level(count, levels, seed):
    random = np.random.default_rng(seed)
    codes, x = (levels * random.random(count) ** 3).astype(int), random.lognormal(size=count)
    indicators = codes[:, None] == np.unique(codes)[1:]
    return np.column_stack([x, indicators]), 1 * (random.logistic(size=count) < x - 4)


def profile_and_passes(X, y):
    fit = firth(X, y)
    found = fit.inferences[0]
    ends = np.array([found.ci_low, found.ci_high]) / found.std_error
    return np.append(ends, np.log(found.p_value)), fit.estimates[0].problem.passes


@pytest.mark.parametrize("seed", [1, 2])
def test_among_many_terms_a_refit_tries_only_the_rows_that_it_moved(seed, monkeypatch):
    table = rare_events_by_level(300, 16, seed)
    found, passes = profile_and_passes(*table)
    monkeypatch.setattr(profile, "_FEW_TERMS", 100)
    of_all_rows, their_passes = profile_and_passes(*table)
    assert found == pytest.approx(of_all_rows, abs=1e-3) and passes < their_passes


def test_a_large_tables_profile_is_as_exact_with_its_looser_steps(monkeypatch):
    X, y = rare_events_by_level(4_000, 45, 0)
    X[:, 0] = np.log(X[:, 0])
    found, _ = profile_and_passes(X, y)
    monkeypatch.setattr(profile, "_TOL_ON_ONE_PEAK", 1e-4)
    monkeypatch.setattr(FirthProblem, "_is_sparse", False)
    assert found == pytest.approx(profile_and_passes(X, y)[0], abs=1e-4)
