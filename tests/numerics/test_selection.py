"""`select` in Python: its folds, its two rules, and what it says of the grid's edge."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import log_loss
from support import problem

import logitlab
from logitlab.config.grid import grid_of
from logitlab.data.splits import Splitter
from logitlab.models.selection import Selection, Trial
from logitlab.selection.choice import usual_choice

X, y, _ = problem(n=150, d=25)


def test_the_curve_is_that_of_separate_fits_in_each_fold():
    values, folds = [0.1, 0.03, 0.002], Splitter("stratified", y, 4).inner_folds(np.arange(len(y)))
    losses = [
        [
            log_loss(y[held], logitlab.fit(X[~held], y[~held], l1=l1).predict_proba(X[held]))
            for held in (folds == k for k in range(5))
        ]
        for l1 in values
    ]
    fit = logitlab.fit(X, y, l1=values, select="log_loss", seed=4)
    np.testing.assert_allclose([trial.values for trial in fit.selection.trials], losses, rtol=1e-6)
    assert fit.settings.l1 == values[np.mean(losses, axis=1).argmin()] == 0.03
    np.testing.assert_allclose(fit.coef, logitlab.fit(X, y, l1=0.03).coef, atol=1e-7)


@pytest.mark.parametrize(("key", "metric", "sign"), [("l1", "log_loss", 1), ("l2", "f1", -1)])
def test_one_se_takes_the_strongest_penalty_within_a_standard_error(key, metric, sign):
    fit = logitlab.fit(X, y, **{key: "auto"}, select=metric, select_rule="one_se")
    folds = sign * np.array([trial.values for trial in fit.selection.trials])
    best = (means := folds.mean(axis=1)).argmin()
    strongest = np.flatnonzero(means <= means[best] + folds[best].std(ddof=1) / 5**0.5)[0]
    assert (fit.selection.best, fit.selection.chosen) == (best, strongest) and strongest < best
    assert getattr(fit.settings, key) == fit.selection.trials[strongest].swept[key]
    assert "one-standard-error rule" in str(pickle.loads(pickle.dumps(fit)))


@pytest.mark.parametrize(
    ("values", "said"), [([1e3, 1e2, 10], "smallest l2"), ([1e-6, 1e-3], "largest l2")]
)
def test_a_choice_at_the_edge_is_said(values, said):
    with pytest.warns(logitlab.SelectionWarning, match=f"at the grid's edge, at its {said}"):
        fit = logitlab.fit(X, y, l2=values, select="log_loss")
    assert said in str(fit)


@pytest.mark.filterwarnings("error")
def test_a_choice_inside_or_at_no_penalty_is_no_edge():
    assert logitlab.fit(X, y, l2=[1e-6, 0.1, 1e3], select="log_loss").settings.l2 == 0.1
    assert logitlab.fit(*problem()[:2], l2=[0, 10, 100], select="log_loss").settings.l2 == 0


def test_the_estimators_select_too():
    classifier = logitlab.Classifier(l1="auto", select="log_loss").fit(X, y)
    expected = logitlab.fit(X, y, l1="auto", select="log_loss").coef
    np.testing.assert_array_equal(classifier.coef_[0], expected)
    assert 0 < np.count_nonzero(expected) < len(expected)


@pytest.mark.parametrize(
    ("choices", "usual"),
    [
        ([(7, 0.064), (9, 0.04), (7, 0.057), (8, 0.044), (6, 0.058)], 0.057),
        ([(1, 9), (1, 9), (0, 5)], 9),
    ],
)
def test_a_refit_takes_the_majoritys_choice_or_else_the_median_penalty(choices, usual):
    def chose(position, l1):
        trials = [Trial("", {"l1": l1}, [], 0, 0)] * 10
        return Selection("auc", "best", trials, position, position, [])

    found = usual_choice(grid_of({"l1": "auto"}), [chose(*choice) for choice in choices])
    assert found.trials[found.chosen].swept == {"l1": usual}


def test_deviance_is_compared_per_row():
    by = {
        metric: logitlab.fit(X[:148], X[:148, 0] + y[:148], kind="linear", l2=[0, 1], select=metric)
        for metric in ("deviance", "mse")
    }
    ours, theirs = (fit.selection.trials[1].values for fit in by.values())
    np.testing.assert_allclose(ours, theirs)


def test_folds_that_cannot_be_scored_are_reported():
    with pytest.warns(logitlab.SelectionWarning) as caught:
        logitlab.fit(X, np.arange(150) < 2, l2=[0.1, 1], select="auc")
    assert any("Only 2 of 5 inner folds" in str(warning.message) for warning in caught)


def test_a_grid_without_any_slope_is_told_to_go_lower():
    with pytest.warns(logitlab.SelectionWarning, match="list smaller values"):
        logitlab.fit(X, y, l1=[2, 1], select="log_loss")
