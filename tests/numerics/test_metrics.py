"""Metrics against scikit-learn, and intervals against their definitions."""

import numpy as np
import pytest
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint
from support import problem

import logitlab
from logitlab.core.blocks import LocalBlocks
from logitlab.pipeline.prepared import baseline_of
from logitlab.scoring.metrics import evaluate


def scored(loss, seed=0, weighted=True, **more):
    X, y, keys = problem(loss, seed=seed)
    X, weights = X.round(), np.random.default_rng(seed).integers(1, 1 + 4**weighted, len(y)) * 1.0
    classes = [] if loss == "gaussian" else [str(k) for k in np.unique(y)]
    fit = logitlab.fit(X, y.astype(str) if classes else y, **keys | more)
    blocks = LocalBlocks(X, 1.0 * y, weights)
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
        "auc": sk.roc_auc_score(
            y, chances[:, 1] if loss == "logit" else chances, multi_class="ovr", **weighted
        ),
        "baseline_accuracy": np.bincount(y, weights).max() / weights.sum(),
    }
    assert {name: report["metrics"][name] for name in expected} == pytest.approx(expected)
    counts = [row["count"] for row in report["confusion"]]
    assert counts == sk.confusion_matrix(y, said, **weighted).ravel().tolist()


def test_value_metrics():
    X, y, weights, fit, report = scored("gaussian")
    theirs = {"mse": sk.mean_squared_error, "mae": sk.mean_absolute_error, "r2": sk.r2_score}
    for name, metric in theirs.items():
        assert report["metrics"][name] == pytest.approx(
            metric(y, fit.predict(X), sample_weight=weights)
        )


def test_intervals_are_wilsons_and_delongs():
    X, y, _, fit, report = scored("logit", weighted=False)
    ours, scores = report["metrics"], fit.model.scores(X)[:, 0]
    wilson = proportion_confint(ours["accuracy"] * len(y), len(y), method="wilson")
    assert (ours["accuracy_low"], ours["accuracy_high"]) == pytest.approx(wilson)
    wins = (np.sign(scores[y == 1][:, None] - scores[y == 0]) + 1) / 2
    error = np.sqrt(sum(wins.mean(axis=a).var(ddof=1) / wins.shape[1 - a] for a in (0, 1)))
    width = np.diff([np.log(end / (1 - end)) for end in (ours["auc_low"], ours["auc_high"])])
    assert width == pytest.approx(2 * 1.959964 * error / (ours["auc"] * (1 - ours["auc"])))


def test_precision_without_a_positive_prediction_is_undefined():
    ours = scored("logit", threshold=0.999999)[-1]["metrics"]
    assert np.isnan(ours["precision"]) and ours["recall"] == 0
