import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import check_estimator
from support import problem

import logitlab

X, y, _ = problem()


@pytest.mark.parametrize(
    "labels", [[0, 1], [-1, 1], [1, 2], ["no", "yes"], ["no", "Yes"], [False, True]]
)
def test_labels_may_be_any_pair(labels):
    fit = logitlab.fit(X, np.array(labels)[y])
    np.testing.assert_array_equal(fit.coef, logitlab.fit(X, y).coef)
    assert fit.classes == labels and set(fit.predict(X)) == set(labels)


def test_shapes():
    assert logitlab.fit(X, y).coef.shape == (3,)
    fit = logitlab.fit(*problem("softmax")[:2], kind="softmax", l2=0.1)
    assert fit.coef.shape == (3, 3) and fit.intercept.sum() == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(fit.predict_proba(X).sum(axis=1), 1)


def test_a_frame_is_matched_by_name():
    frame = pd.DataFrame(X, columns=list("abc")).assign(zone=["north", "south"] * 100)
    fit = logitlab.fit(frame, y)
    np.testing.assert_array_equal(fit.predict_proba(frame.iloc[:, ::-1]), fit.predict_proba(frame))
    assert "zone[south]" in str(fit) and "p_value" in str(fit)
    with pytest.raises(logitlab.InputError, match="'b'"):
        fit.predict(frame.drop(columns="b"))


def test_it_warns_when_there_is_no_estimate_or_the_solver_stops_short():
    with pytest.warns(logitlab.NoEstimateWarning, match="x1 alone predicts"):
        assert "no finite estimate" in str(logitlab.fit(X, X[:, 0] > 1))
    with pytest.warns(logitlab.ConvergenceWarning, match="max_iter"):
        assert "std_error" not in str(logitlab.fit(X, y, solver="gd", max_iter=2))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"X": np.where(X[3, 1] == X, np.inf, X)}, "x2 holds"),
        ({"X": X[:, 0]}, "rows and columns"),
        ({"y": y[1:]}, "200 rows"),
        ({"y": y * 0}, "one class"),
        ({"y": np.arange(200) % 3}, "needs two labels"),
        ({"y": y - 1, "kind": "glm", "family": "poisson"}, "negative value"),
        ({"weights": y - 0.5}, "negative value"),
        ({"solvr": "gd"}, "Did you mean 'solver'"),
        ({"tau": 2}, "no effect"),
        ({"solver": "gd", "batch_size": 1}, "no effect"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(logitlab.InputError, match=words):
        logitlab.fit(**{"X": X, "y": y} | arguments)


@pytest.mark.parametrize("kind", ["logistic", "local"])
def test_a_saved_model_predicts_the_same_bits(tmp_path, kind):
    fit = logitlab.fit(X, y, kind=kind)
    fit.save(tmp_path / "model.json")
    np.testing.assert_array_equal(
        logitlab.load(tmp_path / "model.json").scores(X), fit.model.scores(X)
    )


def test_a_pickled_fit_keeps_its_summary_and_not_the_rows():
    fit = logitlab.fit(*problem(n=5_000)[:2])
    stored = pickle.dumps(fit)
    assert len(stored) < 20_000 and str(pickle.loads(stored)) == str(fit)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [logitlab.Classifier(), logitlab.Regressor()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    outcomes = [check["status"] for check in check_estimator(estimator)]
    assert outcomes.count("passed") > 40 and "failed" not in outcomes


def test_grid_search_over_a_pipeline():
    steps = make_pipeline(PolynomialFeatures(2, include_bias=False), logitlab.Classifier())
    search = GridSearchCV(steps, {"classifier__l2": [0.01, 1e4]}, scoring="neg_log_loss").fit(X, y)
    assert search.best_params_ == {"classifier__l2": 0.01}


def test_gaps_and_unseen_levels_in_a_frame_are_not_passed_over():
    frame = pd.DataFrame({"a": X[:, 0], "zone": ["north", "south"] * 100})
    with pytest.warns(logitlab.DataWarning, match="'a' is missing in 1"):
        fit = logitlab.fit(frame.assign(a=frame["a"].shift()), y)
    with pytest.warns(logitlab.DataWarning, match="west"):
        fit.predict(frame.assign(zone="west"))
