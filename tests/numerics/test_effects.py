"""Joint tests, marginal effects, crude fits and nested tests, against statsmodels or by hand."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import sparse, stats

import logitlab
from logitlab.errors import InputError

N = 500
random = np.random.default_rng(3)
ROWS = pd.DataFrame(
    {
        "age": random.uniform(20, 80, N),
        "dose": random.gamma(2, 1, N),
        "smokes": 1.0 * (random.random(N) < 0.4),
        "zone": random.choice([*"abc"], N),
        "site": random.integers(0, 35, N),
        "years": random.uniform(1, 3, N),
    }
)
SCORE = 0.03 * (ROWS.age - 50) + 0.6 * ROWS.smokes * (ROWS.zone == "b") - 0.2 * ROWS.dose
ROWS["ill"] = 1.0 * (random.logistic(size=N) < SCORE)
ROWS["visits"] = random.poisson(np.exp(SCORE) * ROWS.years)
ROWS["cost"] = np.exp(SCORE) * random.gamma(4, 250, N)
ROWS["grade"] = np.digitize(SCORE + random.logistic(size=N), [-1, 0.5])
NUMBERS = ["age", "dose", "smokes"]
TERMS = "age + I(age^2) + log(dose) + zone*smokes"
MODELS = {
    "logit": ("ill", {}),
    "clustered": ("ill", {"cluster": "site"}),
    "cloglog": ("ill", {"kind": "glm", "family": "binomial", "link": "cloglog"}),
    "poisson": ("visits", {"kind": "glm", "family": "poisson", "exposure": "years"}),
    "negative_binomial": ("visits", {"kind": "glm", "family": "negative_binomial"}),
    "gamma": ("cost", {"kind": "glm", "family": "gamma"}),
    "linear": ("cost", {"kind": "linear"}),
    "softmax": ("grade", {"kind": "softmax"}),
    "ordinal": ("grade", {"kind": "ordinal"}),
}


def fitted(name, terms=TERMS, rows=ROWS, **more):
    target, keys = MODELS[name]
    return logitlab.fit(rows, formula=f"{target} ~ {terms}", **keys, **more)


@pytest.mark.parametrize("design", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_effects_are_statsmodels(design):
    theirs = sm.Logit(ROWS.ill, sm.add_constant(ROWS[NUMBERS])).fit(disp=0).get_margeff(dummy=True)
    ours = logitlab.fit(design(ROWS[NUMBERS]), ROWS.ill).effects
    np.testing.assert_allclose(ours.estimate, theirs.margeff, rtol=1e-6)
    np.testing.assert_allclose(ours.std_error, theirs.margeff_se, rtol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_effects_are_mean_changes_of_the_prediction_with_the_delta_methods_errors(name):
    fit = fitted(name, effects=["age", "zone", "smokes"])
    changes = {
        "age": ({"age": ROWS.age - 1e-3}, {"age": ROWS.age + 1e-3}, 2e-3),
        "zone[c]": ({"zone": "a"}, {"zone": "c"}, 1),
        "smokes": ({"smokes": 0.0}, {"smokes": 1.0}, 1),
    }
    root, parameters = fit.inferences[0].covariance.root, fit.model.parameters

    def effect(term, move):
        move = move + np.outer(move[:, 1:] @ parameters.anchor, np.eye(move.shape[1])[0])
        model = replace(fit.model, parameters=replace(parameters, theta=parameters.theta + move))
        predict = model.predict_proba if model.classes else model.predict
        low, high = (
            np.atleast_1d(predict(ROWS.assign(**x)).mean(axis=0)) for x in changes[term][:2]
        )
        return (high - low)[-1] / changes[term][2]

    for term in changes:
        ours = fit.effects.loc[("2", term) if len(fit.classes) > 2 else term]
        moves = 1e-3 * root.transpose(2, 0, 1)
        slopes = [(effect(term, move) - effect(term, -move)) / 2e-3 for move in moves]
        assert ours.estimate == pytest.approx(effect(term, 0 * moves[0]), rel=1e-5)
        assert ours.std_error == pytest.approx(np.linalg.norm(slopes), rel=1e-4)


def test_an_effect_goes_through_polynomials_and_counts_frequencies():
    copies = random.integers(1, 4, N)
    weighted = fitted("logit", weights=copies)
    repeated = fitted("logit", rows=ROWS.loc[ROWS.index.repeat(copies)].reset_index())
    pd.testing.assert_frame_equal(weighted.effects, repeated.effects, rtol=1e-4)


@pytest.mark.parametrize(
    ("terms", "why"),
    [("age + I(age > 50)", "step"), ("age + I(2 * age)", "aliased")],
)
def test_no_effect_is_shown_where_it_is_undefined(terms, why):
    effect = fitted("logit", terms).effects.loc["age"]
    assert np.isnan(effect.estimate) and why in effect.note


def test_an_effect_of_an_unused_column_is_refused():
    with pytest.raises(InputError, match=r"effects: .*'dosis'. Did you mean 'dose'"):
        fitted("logit", effects="dosis")


def test_joint_tests_are_statsmodels():
    theirs = smf.logit("ill ~ age + zone*smokes", ROWS).fit(disp=0).wald_test_terms(scalar=True)
    ours = fitted("logit", "age + zone*smokes").tests
    np.testing.assert_allclose(ours.statistic, theirs.table.statistic[ours.index], rtol=1e-6)
    np.testing.assert_allclose(ours.p_value, theirs.table.pvalue[ours.index], rtol=1e-5)
    assert ours.df.to_dict() == {"age": 1, "zone": 2, "smokes": 1, "zone:smokes": 2}


@pytest.mark.parametrize("name", MODELS)
def test_the_three_tests_of_a_term_agree(name):
    """Its coefficient's, its joint test, and Wald's test against the model without it."""
    fit = fitted(name, "age + dose + zone", against="~ age + dose", errors="robust")
    assert (fit.comparison.method, fit.comparison.df) == ("Wald", fit.tests.df["zone"])
    assert fit.comparison.p_value == pytest.approx(fit.tests.p_value["zone"])
    if name != "softmax":
        assert fit.tests.p_value["age"] == pytest.approx(fit.table.p_value["age"])
        np.testing.assert_allclose(np.diag(fit.covariance)[:3], fit.table.std_error[:3] ** 2)
    assert fit.verify().verdict == "verified"


def test_against_is_the_likelihood_ratio_on_the_larger_models_rows():
    rows = ROWS.assign(dose=ROWS.dose.where(ROWS.index % 7 > 0))
    with pytest.warns(logitlab.DataWarning):
        ours = fitted(
            "logit", "age + dose + zone", rows, against="~ age", missing="drop"
        ).comparison
    small, large = (
        smf.logit(f"ill ~ {x}", rows.dropna()).fit(disp=0) for x in ("age", "age+dose+zone")
    )
    assert (ours.method, ours.n, ours.df) == ("likelihood ratio", large.nobs, 3)
    assert ours.p_value == pytest.approx(stats.chi2.sf(2 * (large.llf - small.llf), 3))


def test_least_squares_gets_the_f_test():
    small, large = (smf.ols(f"cost ~ {x}", ROWS).fit() for x in ("age", "age + zone"))
    ours = fitted("linear", "age + zone", against="~ age").comparison
    assert ours.p_value == pytest.approx(large.compare_f_test(small)[1])


def test_nesting_is_a_matter_of_spans_and_not_of_names():
    curved = fitted("clustered", "poly(age, 3)", against="~ age").comparison
    powers = fitted("clustered", "age + I(age^2) + I(age^3)", against="~ age").comparison
    assert curved.df == 2 and curved.statistic == pytest.approx(powers.statistic, rel=1e-5)
    with pytest.raises(InputError, match="not nested in this model, which lacks log"):
        fitted("logit", "age + dose + zone", against="~ log(dose)")
    assert "the same model" in fitted("logit", "age", against="~ I(2 * age)").comparison.note


@pytest.mark.parametrize("name", ["clustered", "poisson", "ordinal"])
def test_crude_estimates_are_those_of_each_term_alone(name):
    crude = fitted(name, "age + zone*smokes", crude=True).crude
    for terms, term in (("age", "age"), ("zone", "zone[c]"), ("zone*smokes", "zone[b]:smokes")):
        pd.testing.assert_series_equal(crude.loc[term], fitted(name, terms).table.loc[term])


def test_a_wrong_crude_fit_spoils_the_verdict():
    fit = fitted("logit", "age + zone", crude=True)
    assert fit.verify().verdict == "verified"
    fit.companions.crude[0].parameters.theta[0, 1] += 0.01
    assert fit.verify().verdict == "mismatch"


def test_a_crude_fit_has_an_intercept_where_a_factor_stood_in_for_it():
    usual, without = (fitted("logit", f"{x} zone + age", crude=True) for x in ("", "0 +"))
    pd.testing.assert_series_equal(without.crude.loc["age"], usual.crude.loc["age"])
    assert without.verify().verdict == "verified"


def test_a_copy_keeps_its_tables():
    fit = fitted("logit", effects="age")
    copy = pickle.loads(pickle.dumps(fit))
    for name in ("table", "covariance", "tests", "effects"):
        pd.testing.assert_frame_equal(getattr(copy, name), getattr(fit, name))


@pytest.mark.filterwarnings("ignore::logitlab.ConvergenceWarning")
@pytest.mark.parametrize("kind", ["perceptron", "local"])
def test_kinds_without_effects_say_so(kind):
    with pytest.raises(InputError, match="has no marginal effects"):
        print(logitlab.fit(ROWS, formula="ill ~ age", kind=kind).effects)
