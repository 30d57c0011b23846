"""What the negative binomial and the ordinal model share. Constants are from R on `table()`."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from counts_and_ratings import COUNTS, RATINGS, rows_of, table
from scipy import sparse

import logitlab
from logitlab.errors import InputError
from logitlab.models.checking import check

TABLE = table()
X = TABLE[["x", "z"]].to_numpy()
MODELS = {"counts": COUNTS, "ratings": RATINGS}
each_model = pytest.mark.parametrize("target", MODELS)

# glm.nb with sandwich and vcovCL; clm with sandwiches of numerical scores. By case: the estimates
# where they change, and the errors. R has no robust error for alpha.
R = {
    "counts": {
        "plain": (
            [-2.2394, 0.0616188, -0.370072, 0.4145501],
            [0.3359697, 0.006197158, 0.1251389, 0.08534935],
        ),
        "robust": (None, [0.3326785, 0.00598015, 0.1227686]),
        "clustered": (None, [0.3472277, 0.006399821, 0.1142461]),
        "frequency": (
            [-2.301381, 0.06247683, -0.3710879, 0.4175139],
            [0.2365831, 0.004338403, 0.08858833, 0.05930219],
        ),
        "sampling": (
            [-2.266096, 0.06186325, -0.3153409, 0.442003],
            [0.3664361, 0.006724484, 0.1408423],
        ),
    },
    "ratings": {
        "plain": (
            [3.66304, 5.039997, 5.840974, 0.1027244, -1.576013],
            [0.7404971, 0.7744342, 0.7960399, 0.01518531, 0.268708],
        ),
        "robust": (None, [0.8873852, 0.9282018, 0.9634522, 0.01827508, 0.2754016]),
        "clustered": (None, [0.8151307, 0.9055035, 0.945148, 0.01722085, 0.2464102]),
        "frequency": (
            [3.868562, 5.24329, 6.014577, 0.1052019, -1.490237],
            [0.526765, 0.5513781, 0.5661245, 0.01074735, 0.1893006],
        ),
        "sampling": (
            [4.743222, 6.245169, 6.925755, 0.1257262, -1.705263],
            [0.9380739, 1.002193, 1.019063, 0.02015802, 0.3287635],
        ),
    },
}
CASES = {
    "plain": {},
    "robust": {"errors": "robust"},
    "clustered": {"cluster": TABLE.site},
    "frequency": {"weights": TABLE.whole},
    "sampling": {"weights": TABLE.share},
}


def fitted(target, X=X, **keys):
    return logitlab.fit(X, TABLE[target], **MODELS[target] | keys)


def numbers(fit, name):
    return np.array([getattr(row, name) for row in fit.coefficients[0]])


@each_model
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_estimates_and_errors_are_those_of_r(target, case, layout):
    fit = fitted(target, layout(X), exposure=TABLE.time, **CASES[case])
    estimates, errors = R[target][case]
    np.testing.assert_allclose(numbers(fit, "estimate"), estimates or R[target]["plain"][0], 1e-5)
    np.testing.assert_allclose(numbers(fit, "std_error")[: len(errors)], errors, 1e-4)
    assert np.isfinite(numbers(fit, "std_error")).all() and fit.verify().verdict == "verified"


@each_model
@pytest.mark.parametrize("solver", ["newton", "lbfgs", "gd"])
@pytest.mark.parametrize("l2", [0, 0.1])
def test_the_smooth_solvers_agree(target, solver, l2):
    fit = fitted(target, solver=solver, l2=l2)
    np.testing.assert_allclose(
        numbers(fit, "estimate"), numbers(fitted(target, l2=l2), "estimate"), 1e-4
    )
    assert fit.verify().verdict == "verified"


@each_model
def test_a_solver_that_is_stopped_early_shows_no_errors(target):
    fit = fitted(target, solver="gd", max_iter=1, tol=0)
    assert fit.verify().verdict == "not_converged" and "std_error" not in str(fit)


@each_model
def test_sgd_is_refused(target):
    with pytest.raises(InputError, match="one row at a time"):
        fitted(target, solver="sgd")


@each_model
@pytest.mark.parametrize("unpenalised", [[], ["x2"]])
def test_a_path_starts_where_the_last_slope_is_zero(target, unpenalised):
    keys = MODELS[target] | ({"unpenalised": unpenalised} if unpenalised else {})
    fits = logitlab.path(X, TABLE[target], l1="auto", **keys)
    assert [fits[k].nonzero for k in (0, 1, -1)] == [len(unpenalised), len(unpenalised) + 1, 2]
    for fit in fits[::33]:
        alone = fitted(target, l1=fit.settings.l1, **keys)
        np.testing.assert_allclose(numbers(fit, "estimate"), numbers(alone, "estimate"), 1e-4)
        assert fit.verify().verdict == "verified"


@each_model
def test_a_repeated_and_a_constant_column_are_left_out(target):
    fit = fitted(target, np.c_[np.ones(len(X)), X, X.sum(axis=1)])
    assert [(x.kind, x.terms) for x in fit.findings] == [("aliased", ["x1", "x4"])]
    np.testing.assert_allclose(fit.coef[1:3], fitted(target).coef, 1e-6)
    assert fit.verify().verdict == "verified"


@each_model
@pytest.mark.parametrize("case", ["plain", "clustered"])
def test_a_wrong_number_is_caught(target, case):
    fit = fitted(target, **CASES[case])
    parameters, (outcome,) = fit.model.parameters, fit.outcomes

    def verdict(errors=outcome.errors, **changed):
        model = replace(fit.model, parameters=replace(parameters, **changed))
        return check(
            model, fit.training, [replace(outcome, errors=errors)], X, fit.companions
        ).overall.verdict

    assert verdict() == "verified"
    last_intercept = np.zeros_like(parameters.theta)
    last_intercept[-1, 0] = 0.05
    assert verdict(theta=parameters.theta + last_intercept) == "mismatch"
    for place in np.ndindex(parameters.theta.shape):
        values = outcome.errors.values.copy()
        values[place] *= 1.005
        assert verdict(replace(outcome.errors, values=values)) == "mismatch"
    for alpha in parameters.ancillary:
        assert {verdict(ancillary=(x,)) for x in (0.0, 1.05 * alpha)} == {"mismatch"}
        assert verdict(ancillary=(1.0002 * alpha,)) == "close"
        wrong = replace(outcome.errors, ancillary=1.005 * outcome.errors.ancillary)
        assert verdict(wrong) == "mismatch"


@each_model
def test_the_covariance_belongs_to_the_coefficients(target):
    fit = fitted(target)
    (inference,) = fit.inferences
    np.testing.assert_allclose(inference.estimate, fit.model.coefficients)
    np.testing.assert_allclose(
        fit.model.scores(X), np.c_[np.ones(len(X)), X] @ inference.estimate.T
    )
    for row in (row for row in fit.coefficients[0] if row.place):
        assert row.estimate == row.sign * inference.estimate[row.place]
        assert row.std_error == pytest.approx(np.linalg.norm(inference.covariance.root[row.place]))
    for row in fit.coefficients[0]:
        assert row.ci_low < row.estimate < row.ci_high
        assert np.isnan(row.ratios).all() == row.term.startswith(("cut[", "alpha"))


@each_model
@pytest.mark.parametrize("errors", ["classical", "robust"])
def test_tests_effects_and_crude_fits(target, errors):
    frame = TABLE.rename(columns={"z": "alpha"})
    keys = MODELS[target] | {"errors": errors}
    smaller = logitlab.fit(frame, formula=f"{target} ~ x", **keys)
    formula, against = f"{target} ~ x + alpha", f"{target} ~ x"
    fit = logitlab.fit(frame, formula=formula, crude=True, against=against, **keys)
    gain = 2 * (fit.log_likelihood - smaller.log_likelihood)
    expected = gain if errors == "classical" else fit.tests.statistic["alpha"]
    assert (fit.comparison.df, fit.comparison.statistic) == (1, pytest.approx(expected))
    assert fit.crude.estimate["x"] == pytest.approx(smaller.coef[0])
    predict = fit.predict_proba if fit.classes else fit.predict
    change = (predict(frame.assign(alpha=1)) - predict(frame.assign(alpha=0))).mean(axis=0)
    np.testing.assert_allclose(
        fit.effects.xs("alpha", level=-1).estimate
        if fit.classes
        else fit.effects.estimate["alpha"],
        change,
    )
    # With x near 50, a larger slope needs a larger cut, or a smaller intercept.
    assert np.sign(fit.covariance["x"].iloc[0]) == (1 if fit.classes else -1)
    assert fit.verify().verdict == "verified"


@each_model
def test_saved_and_copied_models_predict_alike(target, tmp_path):
    fit = fitted(target)
    fit.save(tmp_path / "m.json")
    saved, copied = logitlab.load(tmp_path / "m.json"), pickle.dumps(fit)
    assert saved.parameters.ancillary == fit.model.parameters.ancillary and len(copied) < 8_000
    for model in (saved, pickle.loads(copied)):
        np.testing.assert_array_equal(model.predict(X), fit.predict(X))
    assert fit.coef.shape == (2,) and all(term in str(fit) for term in rows_of(fit))


@each_model
def test_many_rows_and_many_sparse_columns_are_verified(target):
    rng, large = np.random.default_rng(0), table(15_000)
    dense = np.c_[large.x, large.z, rng.normal(size=(len(large), 18))]
    assert logitlab.fit(dense, large[target], **MODELS[target]).verify().verdict == "verified"
    wide = sparse.random_array((len(X), 2_600), density=0.04, rng=rng, format="csr")
    assert fitted(target, wide, l2=1).verify().verdict == "verified"


@each_model
@pytest.mark.filterwarnings("ignore::logitlab.errors.NoEstimateWarning")
def test_small_harsh_tables_are_verified_or_have_no_estimate(target):
    verdicts = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        n = rng.choice([8, 15, 40])
        Z = np.c_[rng.lognormal(size=n), rng.random(n) < 0.2, rng.normal(size=n)]
        means = np.exp(Z[:, 2] + rng.choice([-1, 2, 12])) * rng.gamma(
            k := rng.choice([0.3, 1e4]), 1 / k, n
        )
        y = rng.poisson(means) if target == "counts" else np.argsort(np.argsort(means)) * 4 // n
        Z[:, 0] += rng.choice([0, 1.7e9])
        penalty = [{}, {}, {"l1": 0.05}, {"l2": 0.01}][seed % 4]
        verdicts.append(logitlab.fit(Z, y, **MODELS[target], **penalty).verify().verdict)
    assert set(verdicts) <= {"verified", "no_estimate"} and verdicts.count("verified") > 25
