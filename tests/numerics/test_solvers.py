"""Every solver reaches the optimum of every objective, and the named ones are the textbook's."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse, special
from support import LOSSES, problem, run_table

import logitlab
from logitlab.core.subsample import subsample_of

pytestmark = pytest.mark.filterwarnings("ignore::logitlab.ConvergenceWarning")


@pytest.mark.parametrize("loss", LOSSES)
def test_each_solver_is_verified(tmp_path, loss):
    X, y, keys = problem(loss)
    solvers = ["auto", "newton", "lbfgs", "gd", "sgd"] + ["normal", "qr"] * (loss == "gaussian")
    grid = keys | {"solver": solvers, "l2": [0, 0.05], "step": ["fixed", "line_search"]}
    for (_, params), verdict in run_table(tmp_path, X, y, {"m": grid}).verdicts().items():
        assert verdict in ("verified", "close" if "sgd" in params else "verified"), params


def test_other_options_are_verified(tmp_path):
    X, y, _ = problem()
    options = {
        "solver": ["auto", "lbfgs"],
        "intercept": [True, False],
        "standardize": [True, False],
    }
    models = {
        "ridge": options | {"weka_ridge": 3, "max_iter": -1},
        "plain": {},
        "rest": {"kind": "one_vs_rest", "solver": "newton"},
        "softmax": {"kind": "softmax", "reference_class": [0, 1]},
    }
    assert set(run_table(tmp_path, X, y, models).verdicts().values()) == {"verified"}


def test_rough_solvers_come_close(tmp_path):
    X, y, _ = problem()
    models = {
        "batches": {"solver": "sgd", "batch_size": [8, 64]},
        "fixed_length": {"solver": "gd", "step": "normalized"},
    }
    assert set(run_table(tmp_path, X, y, models).verdicts().values()) <= {"close", "verified"}


def standardized(X):
    return np.column_stack([np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)])


def textbook_descent(X, y, batch, epochs, rate, l2, normalized=False):
    Z, theta = standardized(X), np.zeros(X.shape[1] + 1)
    for first in list(range(0, len(y), batch)) * epochs:
        rows, labels = Z[first : first + batch], y[first : first + batch]
        gradient = rows.T @ (special.expit(rows @ theta) - labels) / len(rows)
        gradient[1:] += l2 * theta[1:]
        theta -= rate * gradient / (np.linalg.norm(gradient) if normalized else 1)
    return theta[1:] / X.std(axis=0, ddof=1)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("keys", "batch"),
    [
        ({"solver": "gd"}, 200),
        ({"solver": "gd", "step": "normalized"}, 200),
        ({"solver": "sgd", "batch_size": 1}, 1),
        ({"solver": "sgd", "batch_size": 7}, 7),
    ],
)
def test_descent_takes_the_textbook_steps(keys, batch, layout):
    X, y, _ = problem()
    X = X * (X > 1)
    if keys["solver"] == "sgd":
        keys = keys | {"schedule": "constant", "shuffle": False, "average": False}
    fit = logitlab.fit(layout(X), y, learning_rate=0.1, l2=0.3, max_iter=3, tol=0, **keys)
    expected = textbook_descent(X, y, batch, 3, 0.1, 0.3, "step" in keys)
    np.testing.assert_allclose(fit.coef, expected, rtol=1e-10)
    assert fit.trace.iteration == [0, 1, 2, 3]


def test_perceptron_makes_the_textbook_updates_and_pockets_the_best():
    X, y, _ = problem(n=60)
    Z, signs, weights, seen = np.column_stack([np.ones(60), X]), 2 * y - 1, np.zeros(4), []
    for i in list(range(60)) * 5:
        if signs[i] * (Z[i] @ weights) <= 0:
            seen.append(weights := weights + signs[i] * Z[i])
    best = min(seen, key=lambda w: (signs * (Z @ w) <= 0).sum())
    keys = {"kind": "perceptron", "shuffle": False, "standardize": False, "max_iter": 5}
    np.testing.assert_allclose(logitlab.fit(X, y, pocket=False, **keys).coef, weights[1:])
    np.testing.assert_allclose(logitlab.fit(X, y, **keys).coef, best[1:])


def test_perceptron_says_whether_the_rows_can_be_separated(tmp_path):
    X, y, _ = problem()
    models = {"m": {"kind": "perceptron", "max_iter": [1, -1]}}
    results = run_table(tmp_path / "apart", X, 1 * (X[:, 0] > X[:, 1]), models)
    assert "can be separated" in results.one("verification", params="max_iter=1")["message"]
    assert results.one("verification", params="max_iter=-1")["verdict"] == "verified"
    results = run_table(tmp_path / "mixed", X, y, {"m": {"kind": "perceptron"}})
    assert "No line separates" in results.one("verification")["message"]


@pytest.mark.parametrize("solver", ["gd", "sgd"])
def test_divergence_is_a_row_with_a_verdict(tmp_path, solver):
    X, y, keys = problem("gaussian")
    row = run_table(tmp_path, X, y, {"m": keys | {"solver": solver, "learning_rate": 50}}).one(
        "verification"
    )
    assert (row["verdict"], row["stop_reason"]) == ("not_converged", "diverged")


def test_normal_equations_say_when_conditioning_ruins_them(tmp_path):
    x = np.linspace(-9, -3, 80)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.003, 80)
    model = {"kind": "linear", "solver": ["normal", "qr", "auto"]}
    results = run_table(tmp_path, x[:, None], y, {"m": model}, polynomial=10)
    assert "normal equations" in results.one("verification", solver="normal")["message"]
    assert [row["verdict"] for row in results.rows("verification")][1:] == ["verified"] * 2


@pytest.mark.parametrize("loss", ["logit", "softmax", "poisson"])
def test_sampled_route_agrees_with_newton_on_awkward_rows(loss):
    X, y, keys = problem(loss, n=40_000, d=14)
    rng = np.random.default_rng(0)
    X[:, 0] = rng.random(len(y)) < 0.001  # a rare level
    X[:, 1] = rng.standard_t(1.5, len(y))
    order = np.argsort(y, kind="stable")
    quick, exact = (logitlab.fit(X[order], y[order], **keys, solver=s) for s in ("auto", "newton"))
    assert subsample_of(quick.estimates[0].problem) and quick.stop_reason == "converged"
    np.testing.assert_allclose(quick.coef, exact.coef, atol=1e-5)


def test_threads_change_no_bit(monkeypatch):
    X, y, _ = problem(n=100_000, d=20)
    fits = []
    for threads in "123":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        fits.append(logitlab.fit(X, y).coef)
    np.testing.assert_array_equal(fits[1:], fits[:2])


def peak_bytes(call):
    call()  # compiling takes memory too
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_a_dense_fit_adds_under_a_quarter_of_the_data():
    X, y, _ = problem(n=200_000, d=60)
    assert peak_bytes(lambda: logitlab.fit(X, y)) < X.nbytes / 4


def test_a_wide_path_adds_less_than_the_data():
    X = np.random.default_rng(0).normal(size=(500, 20_000))
    l1 = np.geomspace(0.3, 0.05, 100)
    assert peak_bytes(lambda: logitlab.path(X, X[:, 0] > X[:, 1], l1=l1)) < X.nbytes


def test_wide_sparse_fits_are_verified_by_the_bound(tmp_path):
    from sklearn.datasets import dump_svmlight_file
    from support import run_steps

    rng = np.random.default_rng(0)
    X = sparse.random_array((1_500, 3_000), density=0.01, rng=rng, format="csr")
    y = X @ rng.normal(size=3_000) + rng.normal(size=1_500)
    datasets = {}
    for name, labels in {"two": y > 0, "three": np.digitize(y, [-1, 1]), "amount": y}.items():
        dump_svmlight_file(X, 1 * labels, str(tmp_path / f"{name}.svm"), zero_based=False)
        datasets[name] = {"source": f"{name}.svm", "split": {"test": 0}}
    model = {
        "kind": ["logistic", "softmax", "linear"],
        "l2": 0.1,
        "solver": ["auto", "newton", "lbfgs"],
    }
    results = run_steps(
        tmp_path,
        {
            "datasets": datasets,
            "models": {"m": model, "short": {"l2": 0.1, "solver": "gd", "max_iter": 1}},
        },
    )
    assert [row["verdict"] for row in results.rows("verification", model="m")] == ["verified"] * 9
    assert results.one("verification", model="short")["verdict"] == "not_converged"


@pytest.mark.parametrize("keys", [{}, {"l2": 0.1}, {"intercept": False}, {"standardize": False}])
def test_local_regression_is_verified(tmp_path, keys):
    X, y, _ = problem("gaussian", d=2)
    results = run_table(
        tmp_path, X, np.sin(X[:, 0]) + y / 5, {"m": {"kind": "local", "tau": [0.3, 2]} | keys}, 0.3
    )
    assert set(results.verdicts().values()) == {"verified"}


def test_local_regression_with_a_huge_bandwidth_is_least_squares():
    X, y, keys = problem("gaussian")
    local, line = logitlab.fit(X, y, kind="local", tau=1e7), logitlab.fit(X, y, **keys)
    np.testing.assert_allclose(local.predict(X), line.predict(X), atol=1e-9)


@pytest.mark.filterwarnings("ignore::logitlab.NoEstimateWarning")
def test_no_cap_still_ends_where_there_is_no_end_to_reach():
    X, y, _ = problem(n=40)
    assert logitlab.fit(X, y, kind="perceptron", max_iter=-1).stop_reason == "max_iter"
    assert logitlab.fit(X, X[:, 0] > X[:, 1], solver="gd", max_iter=-1).stop_reason == "max_iter"


@pytest.mark.parametrize("reference", [None, 3])
def test_softmax_with_too_many_coefficients_for_one_hessian_is_verified(tmp_path, reference):
    rng = np.random.default_rng(0)
    X, y = problem(n=400, d=130)[0], rng.integers(0, 21, 400)
    model = {"kind": "softmax", "l2": 0.05, "reference_class": reference}
    row = run_table(tmp_path, X, y, {"m": model}, task="multiclass").one("verification")
    assert row["verdict"] == "verified" and row["reference"].endswith("bound")
