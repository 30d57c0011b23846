"""A solver pays for its own work and for nothing else, and may be counted in updates."""

import time
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse, special
from support import problem

import logitlab
from logitlab.core.curvature import Curvature
from logitlab.pipeline.recording import record_of

pytestmark = pytest.mark.filterwarnings("ignore::logitlab.ConvergenceWarning")

TEXTBOOK = {"shuffle": False, "standardize": False}
PLAIN_SGD = TEXTBOOK | {"solver": "sgd", "schedule": "constant", "learning_rate": 0.01}


@pytest.mark.parametrize(
    ("keys", "passes"),
    [
        ({"solver": "gd"}, [0, 1, 2, 3]),
        ({"solver": "gd", "l1": 0.01}, [0, 1, 2, 3]),
        ({"solver": "sgd"}, [0, 1, 2, 3]),
        ({"kind": "perceptron"}, [0, 1, 2, 3]),
        ({"solver": "newton", "line_search": False}, [0, 3, 6, 9]),  # a Hessian is 1 + 4/4
        ({"solver": "newton"}, [0, 4, 7, 10]),  # a line search evaluates the point that it accepts
        ({"solver": "newton", "tol": 0}, [0, 4, 7, 10]),
    ],
)
def test_passes_follow_the_stated_rule(keys, passes):
    trace = logitlab.fit(*problem()[:2], max_iter=3, **keys).trace
    assert (trace.passes, trace.seconds[0]) == (passes, 0)


@pytest.mark.parametrize("keys", [{"solver": "lbfgs"}, {"solver": "newton", "l1": 0.01}])
def test_being_judged_costs_no_passes(keys):
    judged, left_alone = (
        logitlab.fit(*problem()[:2], max_iter=3, tol=tol, **keys).trace for tol in (1e-9, 0)
    )
    assert judged.passes == left_alone.passes


def test_no_solver_pays_for_a_negative_binomials_alpha():
    X, y, keys = problem("poisson")
    fit = logitlab.fit(X, y, **keys | {"family": "negative_binomial"}, solver="gd", max_iter=3)
    assert fit.trace.passes == [0, 1, 2, 3]


@pytest.mark.parametrize("shape", [(200, 3), (60, 4_000)])  # the wide one is screened
def test_a_point_of_a_path_owes_those_that_led_to_it(shape):
    X = np.random.default_rng(0).normal(size=shape)
    fits = logitlab.path(X, X[:, 0] + X[:, 1] > 0, l1=np.geomspace(0.1, 0.05, 24))
    traces = [fit.trace for fit in fits[:: 2 if shape[1] > 3 else 1]]
    assert traces[0].passes[0] == 0
    for before, trace in pairwise(traces):
        assert trace.passes[0] >= before.passes[-1] and trace.seconds[0] >= before.seconds[-1]
        assert trace.head_start >= before.head_start + before.iteration[-1] > 0


def test_a_samples_optimum_is_not_free():
    X = (random := np.random.default_rng(0)).normal(size=(15_000, 20))
    trace = logitlab.fit(X, X[:, 0] + random.logistic(size=len(X)) > 0).trace
    assert trace.objective[0] < 0.65 and trace.passes[0] > 0 and trace.head_start == 1


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_row_on_the_perceptrons_boundary_is_a_mistake(layout):
    for seed in range(20):
        X = np.random.default_rng(seed).integers(-3, 4, (12, 2)) / 10
        X[0] = 0  # its score is the intercept, a whole number
        fit = logitlab.fit(layout(X), X @ [1, -2] > -0.05, kind="perceptron", **TEXTBOOK)
        assert fit.intercept % 1 == 0 and fit.intercept >= 1
        assert fit.verify().verdict == "verified"


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_fit_that_ran_far_off_is_recorded_without_numpys_warnings():
    X, y, _ = problem()
    fit = logitlab.fit(X, y, solver="newton", line_search=False, start=5, effects=True)
    assert record_of(fit).stop_reason != "converged"


def test_only_a_solver_that_uses_the_hessian_waits_for_it(monkeypatch):
    of_loss = Curvature.of_loss
    monkeypatch.setattr(Curvature, "of_loss", lambda *x: (time.sleep(0.2), of_loss(*x))[1])
    lbfgs, newton = (
        logitlab.fit(*problem()[:2], solver=solver, max_iter=1).trace.seconds[-1]
        for solver in ("lbfgs", "newton")
    )
    assert lbfgs < 0.2 <= newton < 0.4


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_pocket_of_so_many_updates_is_the_textbooks(layout):
    X, y, _ = problem(n=1_200)
    Z, signs, seen, rows = np.c_[np.ones(len(y)), X], 2 * y - 1, [np.zeros(4)], [-1]
    for i in range(len(y)):
        if len(seen) <= 50 and signs[i] * (Z[i] @ seen[-1]) <= 0:
            seen, rows = [*seen, seen[-1] + signs[i] * Z[i]], [*rows, i]
    errors = [(signs * (Z @ w) <= 0).mean() for w in seen]
    fit = logitlab.fit(layout(X), y, kind="perceptron", max_updates=50, **TEXTBOOK)
    assert (fit.stop_reason, fit.updates, fit.trace.row) == ("max_updates", 50, rows)
    assert fit.trace.updates == [*range(51)] and fit.trace.passes[-1] == (rows[-1] + 1) / len(y)
    np.testing.assert_allclose(np.vstack(fit.trace.path), seen, atol=1e-9)
    np.testing.assert_allclose(fit.trace.objective, errors)
    np.testing.assert_allclose(fit.coef, seen[np.argmin(errors)][1:])
    quiet = logitlab.fit(
        layout(X), y, kind="perceptron", max_updates=50, trace="epochs", **TEXTBOOK
    )
    np.testing.assert_allclose(quiet.coef, fit.coef)


def test_sgd_stops_within_an_epoch():
    X, y, _ = problem(n=30)
    Z, weights = np.c_[np.ones(30), X], np.zeros(4)
    for i in np.arange(4_000) % 30:
        weights -= 0.01 * (special.expit(Z[i] @ weights) - y[i]) * Z[i]
    fit = logitlab.fit(X, y, max_updates=4_000, average=False, tol=0, **PLAIN_SGD)
    np.testing.assert_allclose([fit.intercept, *fit.coef], weights)
    assert fit.trace.updates[:1001] == [*range(1001)] and fit.trace.updates[-1] == 4_000
    assert "4000 updates in 134 epochs" in str(fit)


@pytest.mark.parametrize(
    "keys",
    [
        {"solver": "sgd", "batch_size": 7},
        {"kind": "perceptron", "max_iter": 3},
        {"kind": "one_vs_rest", "base": "perceptron", "max_updates": 20},
        {"solver": "sgd", "max_updates": 0},
        {"kind": "linear", "solver": "sgd", "learning_rate": 50},
    ],
)
def test_tracing_by_update_changes_no_answer(keys):
    X, y, _ = problem()
    epochs, updates = (logitlab.fit(X, y, trace=x, **keys) for x in ("epochs", "updates"))
    np.testing.assert_allclose(updates.coef, epochs.coef, atol=1e-12)
    assert updates.updates == epochs.updates == updates.trace.updates[-1]
    assert updates.trace.objective[-1] == pytest.approx(epochs.trace.objective[-1])
    assert (np.diff(updates.trace.updates) > 0).all()


def test_newton_without_a_line_search_can_fail_where_an_estimate_exists():
    X, y, keys = problem("poisson")
    y[X[:, 0].argmax()] = 100_000
    full = logitlab.fit(X, y, solver="newton", line_search=False, **keys)
    damped = logitlab.fit(X, y, solver="newton", **keys)
    assert max(np.diff(full.trace.objective)) > 0 >= max(np.diff(damped.trace.objective)) - 1e-9
    far = logitlab.fit(*problem()[:2], solver="newton", line_search=False, start=5).verify()
    assert far.verdict == "not_converged" and "full steps overshoot" in far.message
    assert full.has_estimate and damped.verify().verdict == "verified"
