"""The routes that only large tables take: lanes on a path, leaps, and sparse indicators."""

import threading

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import problem

import logitlab
from logitlab.core.problem import Problem

X, y, _ = problem(n=20_000, d=30)
VALUES = np.geomspace(0.05, 1e-4, 32)


@pytest.mark.parametrize("key", ["l1", "l2"])
@pytest.mark.parametrize("design", [np.asarray, np.asfortranarray, sparse.csr_array])
def test_lanes_give_verified_fits_that_no_thread_count_changes(key, design, monkeypatch):
    keys, paths = {key: VALUES, "offset": X[:, 0] / 9, "weights": 1 + y}, []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        paths.append(logitlab.path(design(X), y, **keys))
    np.testing.assert_array_equal(*([fit.coef for fit in path] for path in paths))
    assert [fit.settings.strength(1)[key == "l2"] for fit in paths[0]] == VALUES.tolist()
    assert {fit.verify().verdict for fit in paths[0][::3]} == {"verified"}


def test_a_failed_pass_ends_every_lane(monkeypatch):
    def fail(*_):
        raise MemoryError

    logitlab.fit(X, y)
    before = threading.active_count()
    monkeypatch.setattr(Problem, "mean_losses", fail)
    with pytest.raises(MemoryError):
        logitlab.path(X, y, l2=VALUES)
    assert threading.active_count() <= before + 2  # the pool of the blocks may have grown


@pytest.mark.parametrize("loss", ["logit", "poisson", "gaussian"])
def test_a_ridge_path_that_keeps_its_hessian_is_verified(loss):
    rows, target, keys = problem(loss, n=1500, d=160)
    fits = logitlab.path(rows, target, l2=np.geomspace(10, 1e-4, 23), **keys)
    assert {fit.verify().verdict for fit in fits} == {"verified"}


def skewed(rows, levels):
    rng = np.random.default_rng(0)
    chances = np.arange(1.0, levels + 1) ** -1.5
    level = rng.choice(levels, rows, p=chances / chances.sum())
    frame = pd.DataFrame({"x": rng.normal(size=rows), "g": [f"g{k:04}" for k in level]})
    return frame, 1 * (rng.logistic(size=rows) < frame.x + rng.normal(size=levels)[level])


@pytest.mark.filterwarnings("ignore::logitlab.NoEstimateWarning")
def test_leaps_reach_the_limit_that_the_other_levels_give():
    frame, labels = skewed(20_000, 150)
    fit = logitlab.fit(frame, labels)
    is_mixed = labels.groupby(frame.g).transform("nunique") == 2
    rest = logitlab.fit(frame[is_mixed], labels[is_mixed])
    assert fit.model.encoder.sparse and not fit.has_estimate and fit.iterations < 25
    finite = fit.table.dropna(subset="estimate")[["estimate", "std_error"]]
    pd.testing.assert_frame_equal(
        finite, rest.table.dropna(subset="estimate")[[*finite]], rtol=1e-6
    )


def test_a_level_without_a_label_is_found_before_a_fit_too_large_for_a_hessian():
    frame, labels = skewed(30_000, 400)
    frame["h"] = [f"h{k}" for k in np.arange(len(frame)) % 2600]
    with pytest.warns(logitlab.NoEstimateWarning, match="some label never occurs"):
        fit = logitlab.fit(frame, labels, categorical="h")
    assert fit.iterations <= 200 and fit.verify().verdict == "no_estimate"
    assert fit.predict_proba(frame)[:, 1].mean() == pytest.approx(labels.mean(), abs=1e-4)
