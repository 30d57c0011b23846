"""Seeded property tests: changes to the data that must not change the answer."""

import numpy as np
import pytest
from scipy import sparse
from support import LOSSES, problem

import logitlab

pytestmark = [pytest.mark.parametrize("seed", range(3)), pytest.mark.parametrize("loss", LOSSES)]


def answer(X, y, keys, **more):
    """Fitted scores, and the slopes' p-values where there are any."""
    fit = logitlab.fit(X, y, **keys, **more)
    return fit.model.scores, np.nan_to_num(fit.inferences[0].p_value[:, 1:])


@pytest.fixture(params=[0, 0.1], ids=["plain", "ridge"])
def case(request, loss, seed):
    X, y, keys = problem(loss, seed=seed)
    return X, y, keys | {"l2": request.param}, np.random.default_rng(seed)


def assert_same(first, second, X, changed_X=None):
    np.testing.assert_allclose(
        second[0](X if changed_X is None else changed_X), first[0](X), atol=2e-5
    )
    np.testing.assert_allclose(second[1], first[1], atol=2e-5)


def test_rescaling_and_shifting_columns(case):
    X, y, keys, rng = case
    changed = (X + 10.0 ** rng.integers(0, 8, 3)) * 10.0 ** rng.integers(-9, 10, 3)
    assert_same(answer(X, y, keys), answer(changed, y, keys), X, changed)


def test_reordering_rows(case):
    X, y, keys, rng = case
    order = rng.permutation(len(y))
    assert_same(answer(X, y, keys), answer(X[order], y[order], keys), X)


def test_weights_in_place_of_duplicates(case):
    X, y, keys, rng = case
    counts = rng.integers(0, 4, len(y))
    repeated = answer(X.repeat(counts, axis=0), y.repeat(counts), keys)
    assert_same(repeated, answer(X, y, keys, weights=counts), X)


def test_storage_layout(case):
    X, y, keys, _ = case
    X = (X * (X > 0.5)).astype(np.float32)
    for layout in (np.asarray, np.asfortranarray, sparse.csc_array):
        assert_same(
            answer(X.astype(float), y, keys),
            answer(layout(X.astype(float)), y, keys),
            X.astype(float),
        )
    assert_same(answer(X.astype(float), y, keys), answer(X, y, keys), X)


def test_renaming_labels_or_changing_the_unit(case, loss):
    X, y, keys, _ = case
    before = logitlab.fit(X, y, **keys)
    if before.classes:
        names = np.array(["zebra", "moth", "ant"])
        positive = {"positive": "moth"} if len(before.classes) == 2 else {}
        after = logitlab.fit(X, names[y], **keys, **positive)
        np.testing.assert_array_equal(after.predict(X), names[before.predict(X)])
    else:
        keys = keys | {"l2": keys["l2"] * {"poisson": 1e6, "gamma_inverse": 1e12}.get(loss, 1)}
        after = logitlab.fit(X, y * 1e6, **keys)
        np.testing.assert_allclose(after.predict(X) / 1e6, before.predict(X), 1e-4, 1e-5)
