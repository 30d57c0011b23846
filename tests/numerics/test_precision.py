"""Far offsets, outliers and nearly equal columns, dense and sparse, against exact arithmetic."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy import sparse
from support import LOSSES, problem

import logitlab

LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
CODE = 999_999_999  # as typed for a missing value
precise = np.frompyfunc(Decimal, 1, 1)


def inverse(matrix):
    rows = np.hstack([matrix, precise(np.eye(len(matrix)))])
    for j in range(len(rows)):
        pivot = rows[j] / rows[j, j]
        rows = rows - np.outer(rows[:, j], pivot)
        rows[j] = pivot
    return rows[:, len(rows) :]


def precise_logit(X, y, start):
    """Estimates and errors, by Newton's method in 80 digits."""
    with localcontext(prec=80):
        Z, beta = precise(np.column_stack([np.ones(len(X)), X])), precise(start)
        for _ in range(6):
            chances = 1 / (1 + np.exp(np.clip(-Z @ beta, Decimal(-900), Decimal(900))))
            covariance = inverse(Z.T * (chances * (1 - chances)) @ Z)
            beta = beta + covariance @ (Z.T @ (precise(1.0 * y) - chances))
        return beta.astype(float), np.sqrt(covariance.diagonal().astype(float))


def hard_table(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = 1 * (rng.logistic(size=200) < X @ [1, 0.7, 0.5])
    positive, negative = y.argmax(), y.argmin()
    if "timestamp" in name:
        X[:, 1] = 1.7e9 + 1e5 * X[:, 1]
    if "microseconds" in name:
        X[:, 1] = 1.7e15 + 1e3 * X[:, 1]
    if "a zero" in name:
        X[negative, 1] = 0
    if "twins" in name:
        X[:, 2] = X[:, 1] + 1e-5 * X[:, 2]
    if "code" in name:
        X[negative if "against" in name else positive, : 3 if "row" in name else 1] = CODE
    if "powers" in name:
        X[positive, 0] = 99_999
        X = X[:, :1] ** [1, 2, 3]
    return X, y


@LAYOUTS
@pytest.mark.parametrize(
    "name",
    [
        "timestamp and code",
        "timestamp and code against the trend",
        "timestamp with a zero, and code",
        "microseconds",
        "twins and code",
        "row of codes",
        "row of codes against the trend",
        "powers of an outlier",
    ],
)
def test_estimates_errors_and_verdict(name, layout):
    X, y = hard_table(name)
    fit = logitlab.fit(layout(X), y)
    result = fit.inferences[0]
    estimates, errors = precise_logit(X, y, fit.model.coefficients[0])
    assert (result.estimate[0] - estimates) / errors == pytest.approx(0, abs=1e-5)
    assert result.std_error[0] / errors == pytest.approx(1, abs=2e-4)
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    "more", [{}, {"l2": 0.1}, {"solver": "lbfgs"}, {"solver": "sgd", "max_iter": 9, "tol": 0}]
)
def test_sparse_rows_far_from_zero_fit_and_predict_as_dense_ones(loss, more):
    X, y, keys = problem(loss)
    X = X * (X > [-9, -9, 1]) + [1e13, 1e6, 0]
    layouts = np.asarray, sparse.csr_array
    fits = [logitlab.fit(layout(X), y, **keys, **more) for layout in layouts]
    for fit in fits:
        for layout in layouts:
            scores = fit.model.scores(layout(X))
            np.testing.assert_allclose(scores, fits[0].model.scores(X), atol=1e-5)
    assert fits[1].verify().verdict == fits[0].verify().verdict


def test_sparse_rows_far_from_zero_in_several_blocks_without_a_hessian():
    rng = np.random.default_rng(0)
    words = sparse.random_array((30_000, 2_600), density=0.015, rng=rng)
    times = rng.normal(size=(30_000, 1)).round(2)
    y = 1 * (rng.logistic(size=30_000) < times[:, 0])
    near, far = (logitlab.fit(sparse.hstack([times + t, words]), y, l2=0.1) for t in (0, 1e12))
    assert far.coef == pytest.approx(near.coef, abs=1e-4)
    assert far.verify().verdict == "verified"


@LAYOUTS
@pytest.mark.parametrize("count", [1_999, 2_000, 20_000])
@pytest.mark.parametrize("degree", [3, 5])
def test_least_squares_keeps_its_digits_at_any_row_count(count, degree, layout):
    X = (np.arange(count) % 21.0)[:, None] ** np.arange(1, degree + 1)
    fit = logitlab.fit(layout(X), 1 + X.sum(axis=1), kind="linear")
    assert fit.model.coefficients == pytest.approx(1, abs=1e-13)


@LAYOUTS
def test_weighted_least_squares_of_a_target_far_from_zero(layout):
    X, y, keys = problem("gaussian", n=3_000)
    y, weights = y + 1e9, np.random.default_rng(0).integers(1, 9, len(y))
    with localcontext(prec=80):
        Z = precise(np.column_stack([np.ones(len(X)), X]))
        weighted = Z.T * precise(1.0 * weights)
        expected = (inverse(weighted @ Z) @ weighted @ precise(y)).astype(float)
    fit = logitlab.fit(layout(X), y, weights=weights, **keys)
    assert fit.model.coefficients[0] / expected == pytest.approx(1, abs=1e-14)


def assert_as_with_the_columns_apart(X, y, layout, weights=None, **keys):
    """With x₂ − x₁ for x₂ the model is the same, but the odd row stands out in one column only."""
    apart = np.column_stack([X[:, 0], X[:, 1] - X[:, 0]])
    expected = logitlab.fit(apart, y, weights=weights, **keys | {"solver": "auto"}).inferences[0]
    result = logitlab.fit(layout(X), y, weights=weights, **keys).inferences[0]
    shared = -1, [0, 2]
    errors = expected.std_error[shared]
    assert (result.estimate - expected.estimate)[shared] / errors == pytest.approx(0, abs=1e-3)
    assert result.std_error[shared] / errors == pytest.approx(1, abs=1e-4)


def two_columns(loss, n=500):
    rng, (keys, draw) = np.random.default_rng(1), LOSSES[loss]
    X = rng.normal(size=(n, 2))
    return X, draw(rng, X[:, 0]), keys


@LAYOUTS
@pytest.mark.parametrize("solver", ["auto", "qr", "newton", "lbfgs"])
def test_least_squares_with_a_row_of_codes(solver, layout):
    X, y, keys = two_columns("gaussian")
    X[5] = CODE
    result = logitlab.fit(layout(X), y, **keys, solver=solver).inferences[0]
    assert result.estimate[0, 1] == pytest.approx(0.443818, abs=1e-6)
    assert result.std_error[0, 1] == pytest.approx(0.0393, abs=5e-5)


@LAYOUTS
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("count", "row", "code"),
    [(500, 0, CODE), (500, 5, CODE // 10), (500, 499, -CODE), (15_000, 7, CODE)],
)
def test_a_row_of_codes_anywhere_in_any_family(count, row, code, loss, layout):
    X, y, keys = two_columns(loss, count)
    X[row] = code
    assert_as_with_the_columns_apart(X, y, layout, **keys)


@LAYOUTS
def test_a_row_whose_weight_dwarfs_the_rest(layout):
    X, y, keys = two_columns("gaussian")
    X[5], weights = 3, np.where(np.arange(len(y)) == 5, 1e15, 1)
    assert_as_with_the_columns_apart(X, y, layout, weights, **keys)


@LAYOUTS
def test_a_row_whose_curvature_dwarfs_the_rest(layout):
    X, y, keys = two_columns("gamma_inverse")
    X[5], y[5] = 3, CODE
    assert_as_with_the_columns_apart(X, y, layout, **keys)


@LAYOUTS
@pytest.mark.parametrize("rows", [0, 5, slice(0, None, 25)])
@pytest.mark.parametrize(("dtype", "scale"), [(np.float32, 1), (float, 1e-4)])
def test_rows_of_codes_do_not_make_columns_aliased(dtype, scale, rows, layout):
    X, y, keys = two_columns("gaussian")
    X = (X * scale).astype(dtype)
    X[rows] = CODE
    assert_as_with_the_columns_apart(X, y, layout, **keys)
