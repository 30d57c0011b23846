"""Metrics against scikit-learn, and intervals against their definitions."""

from dataclasses import astuple

import numpy as np
import pytest
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint
from support import problem

import logitlab
from logitlab.catalogue.metrics import metrics_for
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.scoring import ranking
from logitlab.scoring.evaluate import baseline_of, evaluate, metric_value
from logitlab.scoring.metrics.rates import specificity


def scored(loss, seed=0, weighted=True, **more):
    X, y, keys = problem(loss, seed=seed)
    X, weights = X.round(), np.random.default_rng(seed).integers(1, 1 + 4**weighted, len(y)) * 1.0
    classes = [] if loss == "gaussian" else [str(k) for k in np.unique(y)]
    fit = logitlab.fit(X, y.astype(str) if classes else y, **keys | more)
    blocks = LocalBlocks(Rows(X, 1.0 * y, weights))
    return (
        X,
        y,
        weights,
        fit,
        evaluate(fit.model, classes, blocks, baseline_of(blocks, classes), True),
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("loss", "more"),
    [
        ("logit", {}),
        ("logit", {"threshold": 0.3}),
        ("softmax", {}),
        ("softmax", {"kind": "one_vs_rest"}),
    ],
)
def test_label_metrics(loss, more, seed):
    X, y, weights, fit, report = scored(loss, seed, weighted=seed % 2, **more)
    said, chances, weighted = (
        fit.predict(X).astype(int),
        fit.predict_proba(X),
        {"sample_weight": weights},
    )
    average = {"average": "binary" if loss == "logit" else "macro", "zero_division": np.nan}
    rates = sk.precision_recall_fscore_support(y, said, **average, **weighted)
    expected = dict(zip(("precision", "recall", "f1"), rates, strict=False)) | {
        "accuracy": sk.accuracy_score(y, said, **weighted),
        "log_loss": sk.log_loss(y, chances, **weighted),
        "brier": sk.brier_score_loss(y, chances, **weighted),
        "specificity": np.mean(
            [
                sk.recall_score(y != k, said != k, **weighted)
                for k in np.unique(y)[loss == "logit" :]
            ]
        ),
        "auc": sk.roc_auc_score(
            y, chances[:, 1] if loss == "logit" else chances, multi_class="ovr", **weighted
        ),
    }
    assert {name: report.metrics[name].value for name in expected} == pytest.approx(expected)
    assert report.metrics["accuracy"].baseline == np.bincount(y, weights).max() / weights.sum()
    counts = [cell.count for cell in report.confusion]
    assert counts == sk.confusion_matrix(y, said, **weighted).ravel().tolist()


def test_value_metrics():
    X, y, weights, fit, report = scored("gaussian")
    theirs = {"mse": sk.mean_squared_error, "mae": sk.mean_absolute_error, "r2": sk.r2_score}
    for name, metric in theirs.items():
        assert report.metrics[name].value == pytest.approx(
            metric(y, fit.predict(X), sample_weight=weights)
        )


def test_intervals_are_wilsons_and_delongs():
    X, y, _, fit, report = scored("logit", weighted=False)
    accuracy, auc, scores = report.of("accuracy"), report.of("auc"), fit.model.scores(X)[:, 0]
    wilson = proportion_confint(accuracy.value * len(y), len(y), method="wilson")
    assert (accuracy.low, accuracy.high) == pytest.approx(wilson)
    wins = (np.sign(scores[y == 1][:, None] - scores[y == 0]) + 1) / 2
    error = np.sqrt(sum(wins.mean(axis=a).var(ddof=1) / wins.shape[1 - a] for a in (0, 1)))
    width = np.diff([np.log(end / (1 - end)) for end in (auc.low, auc.high)])
    assert width == pytest.approx(2 * 1.959964 * error / (auc.value * (1 - auc.value)))


def test_precision_without_a_positive_prediction_is_undefined():
    ours = scored("logit", threshold=0.999999)[-1].metrics
    assert np.isnan(ours["precision"].value) and ours["recall"].value == 0


@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian"])
def test_one_metric_alone_has_the_value_that_it_has_among_all(loss):
    X, y, weights, fit, report = scored(loss)
    blocks = LocalBlocks(Rows(X, 1.0 * y, weights))
    for name in metrics_for(report.target):
        alone = metric_value(name, fit.model, fit.classes, blocks)
        assert alone == pytest.approx(report.metrics[name].value, rel=1e-12, nan_ok=True)


def test_log_loss_alone_ranks_nothing(monkeypatch):
    X, y, _, fit, _ = scored("logit")
    monkeypatch.setattr(ranking, "Ranked", None)
    arguments = fit.model, fit.classes, LocalBlocks(Rows(X, 1.0 * y))
    assert metric_value("log_loss", *arguments) > 0
    with pytest.raises(TypeError):
        metric_value("auc", *arguments)


@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian"])
def test_the_scores_do_not_depend_on_the_blocks(loss, monkeypatch):
    whole = scored(loss)[-1]
    monkeypatch.setattr("logitlab.core.blocks._VALUES_PER_BLOCK", 1)
    for name, score in scored(loss)[-1].metrics.items():
        assert astuple(score) == pytest.approx(astuple(whole.metrics[name]), nan_ok=True)


def test_a_class_that_never_occurs_does_not_raise_the_specificity():
    counts = np.array([[5.0, 2, 1], [1, 6, 2], [0, 3, 4]])
    with np.errstate(all="ignore"):
        assert specificity.value(np.pad(counts, (0, 4))) == specificity.value(counts) < 0.85
