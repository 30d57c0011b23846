"""The metrics' intervals under sampling weights and clusters."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint
from support import run_table

import logitlab
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.scoring.evaluate import baseline_of, evaluate

GRID = np.c_[[-1.0, -1, -1, -1, 1, 1, 1, 1]]
LOGISTIC = logitlab.fit(GRID, np.array([*"00010111"])).model
LINEAR = logitlab.fit(GRID, GRID[:, 0] + np.resize([0.5, -0.5], 8), kind="linear").model
CLASSES, SHARES = ["0", "1"], ("accuracy", "precision", "recall")


def sample(random, n, size=1, weighted=False):
    """Clusters differ in x and in y. Rows with a high x are drawn less often, and weigh more."""
    cluster = np.arange(n) // size
    x, noise = (0.7 * random.normal(size=n)[cluster] + 0.7 * random.normal(size=n) for _ in "ab")
    weights = np.exp(0.3 * x + 0.5 * random.normal(size=n)) if weighted else None
    return x[:, None], x + 1.3 * noise, weights, cluster if size > 1 else None


def scores(x, amount, weights, cluster, model=LOGISTIC, is_survey=True):
    classes = CLASSES if model is LOGISTIC else []
    blocks = LocalBlocks(Rows(x, 1.0 * (amount > 0) if classes else amount, weights, None, cluster))
    design = is_survey and weights is not None, cluster is not None
    return evaluate(model, classes, blocks, baseline_of(blocks, classes), True, *design)


def intervals(*rows, **keys):
    """By name: the value, and the two ends."""
    of_labels, rmse = scores(*rows, **keys), scores(*rows, LINEAR, **keys).of("rmse")
    found = {name: astuple(of_labels.of(name))[:3] for name in (*SHARES, "auc")}
    bands = {k: astuple(band)[2:] for k, band in enumerate(of_labels.calibration)}
    return found | {"rmse": astuple(rmse)[:3]} | {k: bands.get(k, [np.nan] * 3) for k in (2, 5)}


@pytest.mark.parametrize(("size", "weighted"), [(1, True), (12, False), (12, True)])
def test_intervals_cover_the_truth(size, weighted):
    random = np.random.default_rng(size)
    x, amount, weights, _ = sample(random, 500_000, weighted=weighted)
    truth = [value for value, *_ in intervals(x, amount, weights, None, is_survey=False).values()]
    found = np.array(
        [[*intervals(*sample(random, 600, size, weighted)).values()] for _ in range(400)]
    )
    coverage = ((found[..., 1] <= truth) & (truth <= found[..., 2])).mean(axis=0)
    assert (abs(coverage - 0.95) < 0.04).all(), coverage


@pytest.mark.parametrize("size", [1, 6])
def test_the_variance_is_that_of_the_values_derivatives(size):
    x, amount, weights, cluster = sample(np.random.default_rng(0), 90, size, True)
    x = x.round(1)  # with ties
    units, y = np.arange(90) // size, amount > 0
    said = LOGISTIC.decide(LOGISTIC.scores(x)) == 1
    count, found = 90 // size, intervals(x, amount, weights, cluster)

    def error(value):
        moved = [value(weights * (1 + 1e-6 * (units == unit))) for unit in range(count)]
        return np.std(moved, ddof=1) * 1e6 * np.sqrt(count)

    def t(among):
        return stats.t.ppf(0.975, len({*units[among]}) - 1)

    auc = error(lambda w: logit(roc_auc_score(y, x[:, 0], sample_weight=w))) * max(t(y), t(~y))
    assert np.diff(logit(found["auc"][1:])) == pytest.approx(2 * auc, rel=1e-4)
    rmse = error(lambda w: np.log(np.average((amount - x[:, 0]) ** 2, weights=w)) / 2)
    assert np.diff(np.log(found["rmse"][1:])) == pytest.approx(2 * rmse * t(...), rel=1e-4)
    for name, among in zip(SHARES, (units >= 0, said, y), strict=True):
        share, *ends = found[name]
        spread = error(lambda w, among=among: np.average(y == said, weights=w * among))
        n = min(share * (1 - share) / spread**2, among.sum())
        n *= (stats.t.ppf(0.975, among.sum() - 1) / t(among)) ** 2
        assert ends == pytest.approx(proportion_confint(share * n, n, method="wilson"), rel=1e-4)


@pytest.mark.parametrize("size", [1, 7])
def test_neither_the_scale_nor_the_blocks_matter(size, monkeypatch):
    x, amount, weights, cluster = sample(np.random.default_rng(1), 400, size, True)
    whole = [*intervals(x, amount, weights, cluster).values()]
    monkeypatch.setattr("logitlab.core.blocks._VALUES_PER_BLOCK", 1)
    for factor in (1e-9, 1e9):
        parts = [*intervals(x, amount, weights * factor, cluster).values()]
        np.testing.assert_allclose(parts, whole, equal_nan=False)
    monkeypatch.setattr("logitlab.scoring.evaluate.LocalBlocks", type(None))  # ranked as on Spark
    np.testing.assert_allclose([*intervals(x, amount, weights, cluster).values()], whole, atol=1e-4)


def test_frequency_weights_in_clusters_are_repeated_rows():
    x, amount, _, cluster = sample(np.random.default_rng(2), 300, 6)
    counts = np.resize([1, 4, 2, 1, 3], 300)
    weighted = intervals(x, amount, 1.0 * counts, cluster, is_survey=False)
    rows = np.repeat(np.arange(300), counts)
    repeated = intervals(x[rows], amount[rows], None, cluster[rows])
    np.testing.assert_allclose([*weighted.values()], [*repeated.values()], equal_nan=False)


def test_one_cluster_gives_no_interval_and_no_mistake_gives_a_wide_one():
    x, amount, _, cluster = sample(np.random.default_rng(3), 200, 20)
    assert np.isnan([ends for _, *ends in intervals(x, amount, None, 0 * cluster).values()]).all()
    perfect = scores(x, x[:, 0], None, cluster).of("accuracy")
    assert (perfect.low, perfect.high) == pytest.approx(proportion_confint(10, 10, method="wilson"))


def test_copies_of_a_row_in_its_cluster_do_not_narrow_the_workflows_intervals(tmp_path):
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"x": random.normal(size=200), "home": range(200)})
    y = 1 * (random.random(200) < expit(frame.x.to_numpy()))
    once = run_table(tmp_path / "once", frame[["x"]], y, {"m": {}})
    rows = frame.index.repeat(9)
    copied = run_table(tmp_path / "copied", frame.loc[rows], y[rows], {"m": {}}, cluster="home")
    for column in ("accuracy_low", "recall_high", "auc_low"):
        ends = (x.numbers("precision", column) for x in (once, copied))
        np.testing.assert_allclose(*ends, atol=0.003, equal_nan=False)
