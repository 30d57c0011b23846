"""The labels of an ordinal model: their order, their probabilities, and those that are lacking."""

import numpy as np
import pandas as pd
import pytest
from counts_and_ratings import RATINGS, rows_of, table
from scipy.special import expit

import logitlab
from logitlab.errors import InputError, NoEstimateWarning

TABLE = table()
X, Y = TABLE[["x", "z"]], TABLE.ratings.to_numpy()
WORDS = ["poor", "fair", "good", "best"]
TEXT = np.array(WORDS)[Y]


def test_probabilities_follow_from_the_table():
    fit = logitlab.fit(X, TEXT, classes=WORDS, offset=TABLE.time, **RATINGS)
    rows = rows_of(fit)
    assert [*rows] == ["cut[poor|fair]", "cut[fair|good]", "cut[good|best]", "x", "z"]
    cuts = np.array([row.estimate for row in rows.values()][:3])
    below = expit(cuts - (X @ fit.coef + TABLE.time).to_numpy()[:, None])
    chances = fit.predict_proba(X, offset=TABLE.time)
    np.testing.assert_allclose(chances, np.diff(below, prepend=0, append=1))
    assert fit.log_likelihood == pytest.approx(np.log(chances[np.arange(len(Y)), Y]).sum())
    assert (fit.predict(X, offset=TABLE.time) == np.array(WORDS)[chances.argmax(axis=1)]).all()


@pytest.mark.parametrize(
    ("y", "keys", "said"),
    [(TEXT, {}, "under 'classes'"), (Y, {"intercept": False}, "are its intercepts")],
)
def test_what_is_refused(y, keys, said):
    with pytest.raises(InputError, match=said):
        logitlab.fit(X, y, **RATINGS, **keys)


@pytest.mark.parametrize("order", [["no", "yes"], ["yes", "no"], [1, 0]])
def test_two_labels_keep_their_declared_order(order):
    fit = logitlab.fit(X, np.array(order)[1 * (Y > 1)], classes=order, **RATINGS)
    logistic = logitlab.fit(X, Y > 1)
    assert fit.classes == order and fit.verify().verdict == "verified"
    assert rows_of(fit)["cut[{}|{}]".format(*order)].estimate == pytest.approx(-logistic.intercept)
    np.testing.assert_allclose(fit.predict_proba(X), logistic.predict_proba(X), 1e-6)


def test_declared_labels_that_no_row_has_are_left_out():
    fit = logitlab.fit(X, Y * 2, classes=range(-1, 8), class_weight={1: 9, 2: 1}, **RATINGS)
    assert fit.classes == [0, 2, 4, 6] and fit.findings[0].terms == ["-1", "1", "3", "5", "7"]
    np.testing.assert_allclose(fit.coef, logitlab.fit(X, Y, **RATINGS).coef)
    assert fit.verify().verdict == "verified"


@pytest.mark.filterwarnings("ignore::logitlab.errors.SelectionWarning")
def test_a_label_may_be_missing_from_an_inner_fold():
    y = np.append(1.5, Y[1:])
    fit = logitlab.fit(X, y, classes=[0, 1, 1.5, 2, 3], l2=[10, 0.01], select="log_loss", **RATINGS)
    assert fit.settings.l2 == 0.01 and len(fit.classes) == 5


def test_class_weights_weigh_the_loss_and_make_the_errors_robust():
    fit = logitlab.fit(X, Y, class_weight={0: 3}, **RATINGS)
    repeated = logitlab.fit(X, Y, weights=np.where(Y == 0, 3, 1), **RATINGS)
    np.testing.assert_allclose(fit.model.coefficients, repeated.model.coefficients, 1e-6)
    assert rows_of(fit)["x"].errors == "robust" and fit.verify().verdict == "verified"


def test_only_a_level_with_one_outermost_label_separates():
    group = np.where(TABLE.index < 30, np.array(["a", "middle", "a", "top"])[Y], "a")
    with pytest.warns(NoEstimateWarning, match=r"highest label occurs at group\[top\]\. "):
        fit = logitlab.fit(X.assign(group=group), Y, **RATINGS)
    rest = logitlab.fit(X.assign(group=group)[group != "top"], Y[group != "top"], **RATINGS)
    assert rows_of(fit)["group[top]"].note == "no finite estimate"
    for term, row in rows_of(rest).items():
        found = rows_of(fit)[term]
        np.testing.assert_allclose(
            [found.estimate, found.std_error], [row.estimate, row.std_error], 1e-5
        )


def test_a_column_that_orders_the_labels_is_named():
    with pytest.warns(NoEstimateWarning, match="Complete separation: leak alone"):
        fit = logitlab.fit(X.assign(leak=Y + TABLE.time / 4), Y, **RATINGS)
    assert fit.verify().verdict == "no_estimate"


@pytest.mark.parametrize("labels", [WORDS, ["yes", "no"]])
def test_the_classifier_takes_a_stored_order_and_sorts_its_columns(labels):
    y = pd.Series(pd.Categorical.from_codes(Y * len(labels) // 4, labels, ordered=True))
    model, fit = logitlab.Classifier(**RATINGS).fit(X, y), logitlab.fit(X, y, **RATINGS)
    assert model.classes_.tolist() == sorted(labels) and model.coef_.shape == (1, 2)
    np.testing.assert_allclose(model.predict_proba(X), fit.predict_proba(X)[:, np.argsort(labels)])
    decisions = model.decision_function(X)
    chosen = decisions.argmax(axis=1) if decisions.ndim > 1 else 1 * (decisions > 0)
    assert (model.predict(X) == fit.predict(X)).all() and (
        model.classes_[chosen] == fit.predict(X)
    ).all()
