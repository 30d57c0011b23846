"""A Hessian without the zeros among a factor's levels gives all that the whole one does."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import logitlab
from logitlab.core import design
from logitlab.core.blocks import LocalBlocks
from logitlab.core.design import Design
from logitlab.core.packing import Bordered, Whole
from logitlab.core.rows import Rows
from logitlab.core.threads import numerics

pytestmark = pytest.mark.filterwarnings(
    "ignore::logitlab.NoEstimateWarning", "ignore::logitlab.DataWarning"
)


def whole_and_packed(seed, rows):
    """A Gram matrix of one to three vectors, with 12 levels among 4 other columns."""
    rng, vectors = np.random.default_rng(seed), seed % 3 + 1
    is_border = rng.permutation(16) < 4
    Z = rng.normal(size=(rows, vectors, 16)) * rng.lognormal(size=16)
    Z[:, :, ~is_border] *= np.eye(12)[rng.integers(12, size=rows), None]
    whole = (flat := Z.reshape(rows, -1)).T @ flat
    parts = whole.reshape(vectors, 16, vectors, 16)
    own = np.einsum("kjmj,j->kjm", parts, 1.0 * ~is_border)[..., None]
    packed = np.concatenate([parts[..., is_border], own], axis=3).reshape(len(whole), -1)
    return whole, packed, Bordered(is_border)


@pytest.mark.parametrize("seed", range(9))
def test_a_packed_matrix_is_solved_and_inverted(seed):
    whole, packed, packing = whole_and_packed(seed, 300)
    np.testing.assert_allclose(packing.unpacked(packed), whole)
    factor, vector = packing.factorised(packed), np.sin(np.arange(len(whole)))
    np.testing.assert_allclose(whole @ factor.solve(vector), vector, atol=1e-10)
    root = factor.inverse_root()
    np.testing.assert_allclose(root @ whole @ root.T, np.eye(len(whole)), atol=1e-10)
    least = np.linalg.eigvalsh(whole * factor.gain * factor.gain[:, None])[0]
    assert least / len(whole) < factor.least < 1.5 * least


@pytest.mark.parametrize("seed", range(9))
def test_a_packed_matrix_has_the_null_space_of_the_whole(seed):
    whole, packed, packing = whole_and_packed(seed, 11 * (seed % 3 + 1))
    ours, theirs = packing.flat_directions(packed, 1e-9), Whole().flat_directions(whole, 1e-9)
    with numerics():
        assert len(ours) == len(theirs) >= 5 and packing.factorised(packed).least < 1e-14
    np.testing.assert_allclose(ours.T @ ours, theirs.T @ theirs, atol=1e-6)


@pytest.mark.parametrize("is_sorted", [True, False])
def test_the_levels_are_the_longest_run_of_which_no_row_has_two(is_sorted):
    rng, n = np.random.default_rng(0), 5_000
    codes = [rng.integers(3, size=n), rng.integers(3, 203, n), rng.integers(203, 343, n)]
    places = np.column_stack(codes if is_sorted else codes[::-1]).ravel()
    X = sparse.csr_array((np.ones(3 * n), places, np.arange(0, 3 * n + 1, 3)))
    levels = Design.of(LocalBlocks(Rows(X, np.zeros(n))), True).levels
    assert list(np.flatnonzero(levels)) == list(range(4, 204)) if is_sorted else levels is None


def table(seed, skew, n=12_000, levels=212):
    rng = np.random.default_rng(seed)
    codes = (levels * rng.random(n) ** skew).astype(int)
    X = pd.DataFrame({"x": rng.normal(size=n), "g": [f"g{k:03}" for k in codes]})
    X["h"], X["year"] = rng.choice(list("uvw"), n), 2_000 + rng.normal(size=n)
    scores = X["x"].to_numpy() + rng.normal(size=levels)[codes] * skew / 3
    return X, scores + rng.logistic(size=n)


TARGETS = {
    "logistic": lambda scores: scores > 0,
    "softmax": lambda scores: np.digitize(scores, [-1, 1]),
    "ordinal": lambda scores: np.digitize(scores, [-1, 1]),
    "linear": lambda scores: scores,
    "glm": lambda scores: np.floor(np.maximum(scores, 0)),
}


@pytest.mark.parametrize("skew", [1, 6])  # at 6, rare levels lack labels
@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "logistic"},
        {"kind": "logistic", "solver": "newton", "errors": "robust"},
        {"kind": "logistic", "formula": "y ~ 0 + g + x + h"},
        {"kind": "logistic", "formula": "y ~ 0 + g"},
        {"kind": "softmax", "formula": "y ~ 0 + g:x", "l2": 0.01},
        {"kind": "softmax"},
        {"kind": "softmax", "l2": 1e-6},
        {"kind": "ordinal"},
        {"kind": "linear"},
        {"kind": "glm", "family": "poisson"},
    ],
)
def test_packing_changes_no_estimate_error_or_finding(keys, skew, monkeypatch):
    X, scores = table(skew, skew)
    y = TARGETS[keys["kind"]](scores)
    given = [X.assign(y=y)] if "formula" in keys else [X, y]
    packed = logitlab.fit(*given, **keys)
    assert isinstance(packed.estimates[0].problem.whitening.packing, Bordered)
    monkeypatch.setattr(design, "_MANY_LEVELS", np.inf)
    whole = logitlab.fit(*given, **keys)
    assert packed.verify().verdict == whole.verify().verdict in ("verified", "no_estimate")
    assert packed.findings == whole.findings
    pd.testing.assert_frame_equal(packed.table, whole.table, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("order", ["x r g", "g x r"])
def test_of_nested_factors_the_later_terms_are_left_out(order):
    X, scores = table(0, 1)
    X = X.assign(r="r" + (X["g"].str[1:].astype(int) // 53).astype(str))[order.split()]
    fit = logitlab.fit(X, scores > 0)
    (left_out,) = (x.terms for x in fit.findings if x.kind == "aliased")
    last_levels = ["g[g105]", "g[g158]", "g[g211]"]
    assert left_out == (last_levels if order == "x r g" else ["r[r1]", "r[r2]", "r[r3]"])
    assert fit.verify().verdict == "verified"


@pytest.mark.parametrize("kind", ["logistic", "softmax", "ordinal", "linear"])
@pytest.mark.parametrize("keys", [{"l1": 1e-4}, {"l1": 0.01, "unpenalised": ["g"]}])
def test_a_lasso_takes_a_large_factor(kind, keys):
    X, scores = table(0, 1)
    assert logitlab.fit(X, TARGETS[kind](scores), kind=kind, **keys).verify().verdict == "verified"


def test_a_run_of_empty_columns_may_pass_for_the_levels():
    rng = np.random.default_rng(0)
    X = sparse.random_array((3_000, 140), density=0.05, rng=rng, format="csr")
    y = X.sum(axis=1) - 3 > rng.logistic(size=3_000)
    padded = logitlab.fit(sparse.hstack([X, sparse.csr_array((3_000, 200))], "csr"), y)
    assert padded.verify().verdict == "verified"
    np.testing.assert_allclose(padded.coef[:140], logitlab.fit(X, y).coef, atol=1e-6)


def test_rare_levels_do_not_hold_back_the_other_terms():
    X, scores = table(0, 8, levels=400)
    fit = logitlab.fit(X, np.digitize(scores, [-1, 0, 1]), kind="softmax")
    assert fit.stop_reason == "converged" and fit.iterations <= 16
