"""Firth's objective has several peaks: the fit, the reference and the profile find the highest."""

import numpy as np
import pytest
from numerics.firth_by_hand import OUTLIER_X, OUTLIER_Y, height, highest, rugged_table
from numerics.verdicts import verdict_of
from scipy import sparse, stats
from support import problem

import logitlab
from logitlab.models.inference import infer
from logitlab.models.terms import coefficient_rows
from logitlab.solvers import peaks

CHI_SQUARED = stats.chi2.ppf(0.95, 1)


def firth(X, y, weights=None, **keys):
    return logitlab.fit(X, y, weights=weights, kind="firth", **keys)


def inference_of(fit):
    with np.errstate(all="ignore"):
        return infer(fit.pieces[0])


@pytest.fixture
def no_search(monkeypatch):
    """Solvers stay on the first peak that they reach."""
    monkeypatch.setattr(peaks, "_summit", lambda *_: None)


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_every_solver_ends_on_the_higher_peak(solver, layout):
    fit = firth(layout(OUTLIER_X), OUTLIER_Y, solver=solver)
    assert fit.coef == pytest.approx([0.36618], abs=1e-5)
    assert (fit.stop_reason, verdict_of(fit)) == ("converged", "verified")


@pytest.mark.parametrize("outlier", [1e5, 1e7, 999_999_999])
@pytest.mark.parametrize("copies", [1, 4])
def test_outliers_of_any_size_and_number_leave_the_slope_alone(outlier, copies):
    X = np.r_[1:41, [outlier] * copies][:, None] + 1.7e9
    fit = firth(X, np.r_[OUTLIER_Y[:40], [1] * copies])
    assert fit.coef == pytest.approx([0.36618], abs=1e-5)
    assert verdict_of(fit) == "verified"


def test_an_outlier_so_far_that_its_own_peak_is_the_highest():
    X = np.r_[1:41, 1e13][:, None]
    fit = firth(X, OUTLIER_Y)
    assert fit.coef * 1e13 == pytest.approx([np.log(3)], abs=1e-3)
    assert verdict_of(fit) == "verified"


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
    assert (fit.stop_reason, verdict_of(fit)) == ("converged", "verified")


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
    monkeypatch.setattr("numerics.verdicts.coefficient_rows", lambda _: [[]])
    seen = []
    for X, y, weights in [(OUTLIER_X, OUTLIER_Y, np.ones(41)), *map(rugged_table, range(12))]:
        fit = firth(X, y, weights)
        gap = highest(X, y, weights) - height(fit.model.coefficients[0], X, y, weights)[0]
        seen.append(verdict_of(fit))
        assert seen[-1] == ("mismatch" if gap > 1e-3 else "verified")
    assert seen[0] == "mismatch" and "verified" in seen


def test_a_profile_point_above_the_fit_disproves_it(no_search, monkeypatch):
    monkeypatch.setattr("logitlab.checks.judge.highest_start", lambda _, ours, __: ours)
    monkeypatch.setattr(peaks, "_starts", lambda *_: [])  # only the interval's end leads there
    fit = firth(OUTLIER_X.clip(max=600), OUTLIER_Y)
    assert fit.coef < 0.1
    for row in coefficient_rows(fit)[0]:
        assert "higher peak" in row["note"]
        assert np.isnan([row["std_error"], row["p_value"], row["ci_low"], row["ci_high"]]).all()
    assert verdict_of(fit) == "mismatch"


@pytest.mark.parametrize("seed", range(8))
def test_intervals_and_p_values_follow_the_highest_peak_of_the_profile(seed):
    X, y, weights = rugged_table(seed)
    result = inference_of(firth(X, y, weights))
    top = height(result.estimate[0], X, y, weights)[0]

    def ratio(value):
        return 2 * (top - highest(X, y, weights, (1, value)))

    assert result.p_value[0, 1] == pytest.approx(stats.chi2.sf(ratio(0), 1), rel=1e-3)
    for end in result.ci_low[0, 1], result.ci_high[0, 1]:
        assert ratio(end) == pytest.approx(CHI_SQUARED, abs=5e-3)


def test_an_interval_spans_both_peaks_where_the_test_accepts_both():
    X, y = np.r_[1:13, 300.0][:, None], np.array([0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1])
    result, slopes = inference_of(firth(X, y)), np.geomspace(1e-3, 3, 40)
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
    result = inference_of(fit)
    assert (result.ci_high - result.estimate) / result.std_error == pytest.approx(1.96, abs=0.01)
    assert (result.estimate - result.ci_low) / result.std_error == pytest.approx(1.96, abs=0.01)
    assert fit.pieces[0].objective.passes < 200


@pytest.mark.parametrize("weight", [1e3, 1e6, 1e9])
def test_separated_rows_under_large_weights(weight):
    X, y, weights = np.array([[0.0], [0], [1]]), np.array([0, 1, 1]), np.full(3, weight)
    fit = firth(X, y, weights)
    assert fit.coef == pytest.approx([np.log(2 * weight + 1)], abs=1e-4)
    assert verdict_of(fit) == "verified"
    result = inference_of(fit)
    top = height(result.estimate[0], X, y, weights)[0]
    for end in result.ci_low[0, 1], result.ci_high[0, 1]:
        ratio = 2 * (top - highest(X, y, weights, (1, end), starts=3))
        assert ratio == pytest.approx(CHI_SQUARED, abs=0.01)
    assert fit.pieces[0].objective.passes < 1_000
