"""Calibration bands hold equal numbers of rows, whatever the weights, ties and blocks."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy.special import expit

import logitlab
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.scoring.evaluate import baseline_of, evaluate

CLASSES = ["0", "1"]
MODEL = logitlab.fit(np.c_[[-1.0, -1, -1, -1, 1, 1, 1, 1]], np.array([*"00010111"])).model


def rare(n, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(-3, 0.8, n)
    return x, 1.0 * (random.logistic(size=n) < np.log(3) * x)


def bands(x, y, weights=None):
    """Columns: n, predicted, observed, and the interval."""
    blocks = LocalBlocks(Rows(x[:, None], y, weights))
    scores = evaluate(MODEL, CLASSES, blocks, baseline_of(blocks, CLASSES), is_main=True)
    return np.array([astuple(band) for band in scores.calibration])


def test_on_rare_events_the_bands_are_the_deciles():
    x, y = rare(800)
    deciles = np.argsort(x).reshape(10, 80)
    expected = np.full(10, 80), expit(np.log(3) * x)[deciles].mean(axis=1), y[deciles].mean(axis=1)
    np.testing.assert_allclose(bands(x, y)[:, :3].T, expected, rtol=1e-6)


@pytest.mark.parametrize("n", [3, 19, 47, 99, 104, 105, 1234])
def test_counts_differ_by_at_most_one(n):
    counts = bands(*rare(n))[:, 0]
    assert counts.sum() == n and np.ptp(counts) <= 1 and len(counts) == np.clip(n // 10, 2, 10)


@pytest.mark.parametrize("seed", range(12))
def test_ties_stay_together_and_leave_no_sliver(seed):
    x, y = rare(500, seed)
    x = np.clip(x, None, -3.5 + seed / 4).round(seed % 3)
    n, predicted, observed = bands(x, y)[:, :3].T
    assert (
        n.min() >= 25 and (np.diff(predicted) > 0).all() and n @ observed == pytest.approx(y.sum())
    )
    assert {*np.cumsum(n)} <= {*np.cumsum(np.unique(x, return_counts=True)[1])}


def test_frequency_weights_are_repeated_rows():
    (x, y), counts = rare(300), np.resize([1, 9, 2, 30, 3], 300)
    repeated = bands(np.repeat(x, counts), np.repeat(y, counts))
    np.testing.assert_allclose(bands(x, y, 1.0 * counts), repeated)


@pytest.mark.parametrize(("most_exact", "tolerance"), [(30_000, 1e-12), (100, 0.02)])
def test_the_tallies_of_remote_blocks_add_up(monkeypatch, most_exact, tolerance):
    whole = bands(*rare(5000))
    monkeypatch.setattr("logitlab.scoring.ranking._MOST_EXACT", most_exact)
    monkeypatch.setattr("logitlab.scoring.evaluate.LocalBlocks", type(None))  # as on Spark
    in_one = bands(*rare(5000))
    monkeypatch.setattr("logitlab.core.blocks._VALUES_PER_BLOCK", 1)
    np.testing.assert_allclose(bands(*rare(5000)), in_one)
    np.testing.assert_allclose(in_one[:, :2], whole[:, :2], rtol=tolerance)
