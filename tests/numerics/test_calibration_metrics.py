"""The calibration slope, thresholds, baselines and influences, against other routes to them."""

from functools import reduce
from operator import add

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint
from support import problem

import logitlab
from logitlab.catalogue.metrics import METRICS, metrics_for
from logitlab.config.experiment import experiment_from
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.core.threads import numerics
from logitlab.errors import InputError
from logitlab.scoring.evaluate import baseline_of, evaluate
from logitlab.scoring.predicted import Predicted

SLOPE = METRICS["calibration_slope"].load()
KINDS = [
    {},
    {"l2": 0.3},
    {"kind": "glm", "family": "binomial", "link": "cloglog"},
    {"kind": "softmax", "l2": 0.01},
    {"kind": "ordinal"},
]


def held_out(loss, keys):
    X, y, own = problem(loss, n=400)
    weights = np.random.default_rng(0).integers(1, 5, 200) * 1.0
    fit = logitlab.fit(X[:200], y[:200], **own | keys)
    blocks = LocalBlocks(Rows(X[200:], 1.0 * y[200:], weights))
    baseline = baseline_of(LocalBlocks(Rows(X[:200], 1.0 * y[:200])), fit.classes)
    return fit, X[200:], y[200:], weights, evaluate(fit.model, fit.classes, blocks, baseline, True)


def their_slope(x, y, weights):
    design = sm.add_constant((x - np.median(x)) / x.std())
    found = sm.GLM(y, design, sm.families.Binomial(), freq_weights=weights).fit(tol=1e-12)
    return found.params[1] / x.std()


def our_slope(x, y, weights, blocks=1, is_remote=False):
    model = logitlab.fit([[0.0], [1], [2], [3]], [0, 1, 0, 1]).model
    pieces = zip(*(np.array_split(values, blocks) for values in (x, y, weights)), strict=True)
    rows = (Predicted(model, [0, 1], a[:, None], b, c, None, is_remote) for a, b, c in pieces)
    with numerics():
        return SLOPE.value(reduce(add, map(SLOPE.tally, rows)))


@pytest.mark.parametrize("keys", KINDS)
def test_slope_brier_and_specificity_of_each_kind(keys):
    fit, X, y, weights, scores = held_out("logit", keys)
    chances = fit.predict_proba(X)
    expected = their_slope(np.log(chances[:, 1] / chances[:, 0]), y, weights)
    assert scores.of("calibration_slope").value == pytest.approx(expected, rel=1e-8)
    brier = sk.brier_score_loss(y, chances[:, 1], sample_weight=weights)
    assert scores.of("brier").value == pytest.approx(brier)
    ours, right = scores.of("specificity"), weights @ ((y == 0) & (fit.predict(X) == 0))
    wilson = proportion_confint(right, weights @ (y == 0), method="wilson")
    assert (ours.low, ours.high) == pytest.approx(wilson)


@pytest.mark.parametrize(("middle", "unit"), [(0, 1), (-3, 1e-6), (500, 300), (0, -1)])
@pytest.mark.parametrize(("blocks", "is_remote"), [(1, False), (9, True)])
def test_the_slope_of_many_rows_keeps_five_digits(middle, unit, blocks, is_remote):
    rng = np.random.default_rng(1)
    truth, weights = rng.standard_t(3, 30_000), rng.gamma(2, size=30_000)
    y, x = 1.0 * (rng.random(30_000) < expit(1.5 * truth - 2)), middle + unit * truth
    ours = our_slope(x, y, weights, blocks, is_remote)
    assert ours == pytest.approx(their_slope(x, y, weights), rel=1e-5)


@pytest.mark.parametrize("n", [10, 20_000])
def test_the_slope_is_undefined_without_overlap(n):
    x, ones = np.linspace(-1, 1, n), np.ones(n)
    for scores, y in ((x, x > 0), (x, x < 0), (0.3 * ones, x > 0), (x, ones)):
        assert np.isnan(our_slope(scores, 1.0 * y, ones))


@pytest.mark.parametrize("keys", [*KINDS, {"kind": "perceptron", "max_iter": 3}])
@pytest.mark.filterwarnings("ignore::logitlab.errors.ConvergenceWarning")
def test_each_threshold_gives_its_point_of_the_curve(keys):
    fit, X, y, weights, scores = held_out("logit", keys)
    said = fit.predict_proba(X)[:, 1] if fit.model.has_probabilities else fit.model.scores(X)[:, 0]
    called, curve = said >= np.c_[scores.curve.threshold], scores.curve
    assert len(called) > 50
    assert curve.recall == pytest.approx(called @ (weights * y) / (weights @ y))
    assert curve.precision == pytest.approx(called @ (weights * y) / (called @ weights))


@pytest.mark.parametrize("loss", ["logit", "softmax"])
def test_the_baseline_of_brier_predicts_the_training_shares(loss):
    _, _, y, weights, scores = held_out(loss, {})
    shares = np.bincount(problem(loss, n=400)[1][:200]) / 200
    expected = sk.brier_score_loss(y, np.tile(shares, (200, 1)), sample_weight=weights)
    assert scores.of("brier").baseline == pytest.approx(expected)


@pytest.mark.parametrize("loss", ["logit", "softmax", "poisson"])
def test_an_influence_is_the_derivative_in_a_weight(loss):
    fit, X, y, weights, scores = held_out(loss, {})
    way = np.random.default_rng(0).normal(size=len(y))

    def rows(step):
        given = fit.model.scores(X), 1.0 * y, weights + step * way, y.mean()
        return Predicted(fit.model, fit.classes, *given, False)

    metrics = [METRICS[name].load() for name in metrics_for(scores.target)]
    for metric in (metric for metric in metrics if metric.influence):
        rise = metric.value(metric.tally(rows(1e-4))) - metric.value(metric.tally(rows(-1e-4)))
        slopes = metric.influence(rows(0), metric.tally(rows(0)))
        assert slopes @ way == pytest.approx(rise / 2e-4, rel=1e-4)


@pytest.mark.parametrize(
    "keys",
    [
        {"models": {"m": {"l2": [0.1, 1], "select": "calibration_slope"}}},
        {"figures": {"metric": "calibration_slope"}},
    ],
)
def test_the_slope_ranks_nothing(keys):
    with pytest.raises(InputError, match="calibration_slope cannot rank models: it is best at 1"):
        experiment_from({"datasets": {"d": {"source": "builtin:iris"}}} | keys)
