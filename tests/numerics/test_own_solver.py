"""A solver of the user's own, and a start of their own, in Python."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.base import clone
from support import LOSSES, problem

import logitlab
from logitlab import ConvergenceWarning, InputError


def heavy_ball(problem, momentum=0.5):
    w, step = problem.start, 0
    while True:
        yield w
        step = momentum * step - problem.gradient(w) / problem.lipschitz
        w = w + step


def ista(problem):
    w = problem.start
    while True:
        yield w
        w[:] = problem.prox(w - problem.gradient(w) / problem.lipschitz, 1 / problem.lipschitz)


def newton(problem):
    w = problem.start
    while True:
        yield w
        w -= np.linalg.solve(problem.hessian(w), problem.gradient(w))


def seen(X, y, **keys):
    """The problem that a solver is given."""
    found = []

    def spy(problem):
        found.append(problem)
        yield problem.start + 1e-3

    logitlab.fit(X, y, solver=spy, max_iter=1, tol=0, **keys)
    return found[0]


CASES = [
    *((loss, {"l2": 0.1}) for loss in LOSSES),
    ("softmax", {}),
    ("logit", {"l2": 0.1, "intercept": False}),
    ("logit", {"l2": 0.1, "standardize": False, "unpenalised": ["x2"], "class_weight": "balanced"}),
    ("poisson", {"offset": np.linspace(0, 1, 200), "weights": np.arange(200) % 3 + 1}),
]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("loss", "more"), CASES)
def test_the_parts_of_a_problem_agree(loss, more, layout):
    X, y, keys = problem(loss)
    X = layout(np.c_[X * (X > 0), np.zeros(200)])  # the last is held
    flat = seen(X, y, **keys, **more)
    w = flat.start + 1e-3 * flat.random.standard_normal(len(flat.start))
    gradient, hessian, steps = flat.gradient(w), flat.hessian(w), 1e-6 * np.eye(len(w))
    slopes = [(flat.value(w + h) - flat.value(w - h)) / 2e-6 for h in steps]
    np.testing.assert_allclose(gradient, slopes, atol=1e-7)
    halves = flat.gradient(w, range(100)), flat.gradient(w, np.arange(200) >= 100)
    np.testing.assert_allclose(np.mean(halves, axis=0), gradient, atol=1e-12)
    curvatures = np.array([(flat.gradient(w + h) - flat.gradient(w - h)) / 2e-6 for h in steps])
    sloped = np.flatnonzero(gradient * (np.arange(len(w)) % 5 > 0))
    np.testing.assert_allclose(hessian[sloped], curvatures[sloped], atol=1e-5)
    assert np.linalg.eigvalsh(hessian)[0] > 0
    assert np.linalg.eigvalsh(curvatures)[-1] <= 1.02 * flat.lipschitz


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_it_sees_the_standardised_columns(layout):
    X, y, _ = problem()
    flat, w = seen(layout(X), y, l1=0.1, l2=0.2), np.array([0.3, -0.5, 0.01, 1])
    Z = (X - X.mean(axis=0) * (layout is np.asarray)) / X.std(axis=0, ddof=1)
    np.testing.assert_allclose(flat.X @ np.eye(3), Z)
    scores, ones = w[0] + Z @ w[1:], np.c_[np.ones(200), Z]
    loss = np.mean(np.logaddexp(0, scores) - flat.y * scores)
    assert flat.value(w) == pytest.approx(loss + 0.1 * abs(w[1:]).sum() + 0.1 * w[1:] @ w[1:])
    assert flat.lipschitz == pytest.approx(np.linalg.norm(ones, 2) ** 2 / 800 + 0.2)
    np.testing.assert_allclose(flat.prox(w, 2), [0.3, -0.3, 0, 0.8])
    np.testing.assert_allclose(
        flat.gradient(w, 7), (special.expit(scores[7]) - y[7]) * ones[7] + np.r_[0, 0.2 * w[1:]]
    )


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("loss", "solver", "more"),
    [
        ("logit", heavy_ball, {}),
        ("logit", ista, {"l1": 0.06, "l2": 0.01}),
        ("gaussian", ista, {"l1": 0.5}),
        ("poisson", heavy_ball, {}),
        ("poisson", newton, {"family": "negative_binomial"}),
        ("softmax", newton, {"l2": 0.1}),
        ("softmax", ista, {"l1": 0.05}),
        ("softmax", heavy_ball, {"reference_class": 1}),
        ("softmax", newton, {"kind": "one_vs_rest", "crude": True}),
    ],
)
def test_it_is_verified(loss, solver, more, layout):
    X, y, keys = problem(loss)
    theirs, ours = (logitlab.fit(layout(X), y, solver=x, **keys | more) for x in (solver, "auto"))
    assert (theirs.stop_reason, theirs.verify().verdict) == ("converged", "verified")
    np.testing.assert_allclose(theirs.coef, ours.coef, atol=1e-4)
    np.testing.assert_array_equal(theirs.coef == 0, ours.coef == 0)


def test_it_pays_as_ours_do():
    X, y, _ = problem()

    def passes(solver):
        return logitlab.fit(X, y, solver=solver, max_iter=2, tol=0).trace.passes

    def batches(problem):
        while True:
            yield problem.start - problem.gradient(problem.start, range(50))  # and never the start

    def unseen(problem, passes=0):
        while True:
            problem.count(passes=passes)
            yield problem.start + problem.X[0, 0]

    assert passes(heavy_ball) == passes(ista) == passes("gd") == [0, 1, 2]
    assert passes(newton) == [0, 3, 6] and passes(batches) == [0, 0.25, 0.5]
    assert np.isnan(passes(unseen)[1:]).all() and passes(partial(unseen, passes=5)) == [0, 5, 10]


def yielding(*points):
    return lambda problem: iter(points)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"solver": lambda problem: problem.start}, "must be a generator"),
        ({"solver": yielding()}, "without yielding"),
        ({"solver": yielding(np.zeros(3))}, r"shape \(3,\), but a point is a flat array of 4"),
        ({"solver": yielding((0.0, np.zeros(3)))}, "yielded a tuple"),
        ({"solver": yielding(None)}, "yielded a NoneType"),
        ({"solver": heavy_ball, "options": {"momentun": 1}}, "Did you mean 'momentum'"),
        ({"solver": lambda problem, rate: None}, "missing a required argument: 'rate'"),
        ({"solver": heavy_ball, "options": {"momentum": [0, 1]}}, "need 'select'"),
        ({"solver": heavy_ball, "kind": "firth"}, "no sum over rows"),
        ({"solver": heavy_ball, "kind": "ordinal"}, "cuts must stay in order"),
        ({"solver": heavy_ball, "kind": "perceptron"}, "no effect"),
        ({"solver": "gd", "options": {"momentum": 1}}, "it is for solver: FILE.py:NAME"),
        ({"solver": "mine.py"}, "as in mine.py:heavy_ball"),
        ({"solver": "absent.py:f"}, "cannot read absent.py"),
        ({"start": [1, 2]}, r"takes 4 \(intercept, x1, x2, x3\)"),
        ({"start": {"x9": 1}}, "'x9' is none"),
        ({"start": "randm"}, "expected zero, random"),
        ({"start": [0, 0, 0, np.nan]}, "not nan"),
    ],
)
def test_mistakes_are_named(keys, said):
    with pytest.raises(InputError, match=said):
        logitlab.fit(*problem()[:2], **keys)


@pytest.mark.parametrize(("last", "reason"), [(0.2, "ended"), (np.nan, "diverged")])
def test_a_solver_that_stops_short_keeps_its_last_good_point(last, reason):
    with pytest.warns(ConvergenceWarning):
        fit = logitlab.fit(*problem()[:2], solver=yielding(np.full(4, 0.1), np.full(4, last)))
    assert (fit.stop_reason, fit.verify().verdict) == (reason, "not_converged")
    np.testing.assert_allclose(fit.coef * problem()[0].std(axis=0, ddof=1), np.fmax(last, 0.1))


def test_its_errors_are_its_own(tmp_path):
    with pytest.raises(ZeroDivisionError):
        logitlab.fit(*problem()[:2], solver=lambda problem: (1 / x for x in [0]))
    (file := tmp_path / "mine.py").write_text("def f(problem):\n    yield problem.gradient(1)\n")
    with pytest.raises(InputError, match=r'mine.py", line 2, in f\n.*(\n.*)?\ngradient') as caught:
        logitlab.fit(*problem()[:2], solver=f"{file}:f")
    assert "flat_view" not in str(caught.value)


def test_it_is_selected_among_copied_and_saved_without_its_code(tmp_path):
    X, y, _ = problem()
    solvers = [partial(heavy_ball, momentum=-5), partial(heavy_ball, momentum=0.1)]
    with pytest.warns(logitlab.SelectionWarning, match="passed over solver=python:heavy_ball:"):
        fit = logitlab.fit(X, y, solver=solvers, select="log_loss")
    assert fit.settings.solver == "python:heavy_ball#2" and fit.stop_reason == "converged"
    fit = logitlab.fit(X, y, solver=lambda p, inner: inner(p), options={"inner": ista})
    fit.save(tmp_path / "m.json")
    for copy in (logitlab.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(fit))):
        np.testing.assert_array_equal(copy.predict_proba(X), fit.predict_proba(X))
    estimator = logitlab.Classifier(solver=heavy_ball, options={"momentum": 0.2}, start="random")
    np.testing.assert_allclose(clone(estimator).fit(X, y).coef_[0], fit.coef, atol=1e-4)


@pytest.mark.filterwarnings("ignore::logitlab.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd", "sgd", heavy_ball, None])
def test_every_solver_starts_where_it_is_told(solver):
    X, y, _ = problem()
    keys = {"solver": solver} if solver else {"kind": "perceptron"}
    for start in ([0.5, 0, -1, 0], np.array([0.5, 0, -1, 0]), {"intercept": 0.5, "b": -1}):
        fit = logitlab.fit(pd.DataFrame(X, columns=[*"abc"]), y, start=start, max_iter=0, **keys)
        np.testing.assert_allclose([fit.intercept, *fit.coef], [0.5, 0, -1, 0], atol=1e-12)
    a, b, c = (logitlab.fit(X, y, start="random", max_iter=0, seed=s, **keys) for s in (1, 1, 2))
    assert (a.coef == b.coef).all() and (a.coef != c.coef).all()


@pytest.mark.parametrize(
    ("loss", "more"),
    [
        ("softmax", {}),
        ("softmax", {"l2": 0.1}),
        ("softmax", {"kind": "one_vs_rest"}),
        ("softmax", {"kind": "ordinal"}),
        ("logit", {"kind": "firth"}),
        ("gamma_inverse", {}),
    ],
)
def test_a_start_changes_no_answer(loss, more):
    X, y, keys = problem(loss)
    usual = logitlab.fit(X, y, **keys | more)
    is_ordinal = usual.settings.kind == "ordinal"
    optimum = usual.coef if is_ordinal else usual.model.coefficients
    for start in ("random", optimum):
        fit = logitlab.fit(X, y, start=start, **keys | more)
        assert fit.verify().verdict == "verified"
    assert is_ordinal or fit.iterations == 0


@pytest.mark.parametrize(("rate", "advice"), [(1e6, "check its steps"), (1e-3, "raise it")])
def test_more_iterations_are_advised_only_if_it_descends(rate, advice):
    def descent(problem):
        w = problem.start
        while True:
            yield (w := w - rate * problem.gradient(w))

    with pytest.warns(logitlab.ConvergenceWarning, match=advice):
        logitlab.fit(*problem()[:2], solver=descent, max_iter=20)
