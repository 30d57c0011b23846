"""`class_weight` weighs the loss, and no metric or count."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from support import problem, run_table

X, y, _ = problem(n=300)
y = y * (np.arange(300) % 3 > 0)
MODELS = yaml.safe_load("""
swept: {class_weight: [none, balanced]}
named: {class_weight: {yes: 4}}
""")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_table(tmp_path_factory.mktemp("weights"), X, np.where(y, "yes", "no"), MODELS, 0.3)


@pytest.mark.parametrize(
    ("model", "point", "weights"),
    [("swept", 0, None), ("swept", 1, "balanced"), ("named", 0, {1: 4})],
)
def test_only_the_loss_is_weighted(results, model, point, weights):
    params = results.rows("verification", model=model)[point]["params"]
    parts, where = pd.read_csv(results.folder / "splits/d.csv"), {"model": model, "params": params}
    rows = {part: found["row"].to_numpy() for part, found in parts.groupby("part")}
    theirs = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-12, class_weight=weights)
    theirs.fit(X[rows["train"]], y[rows["train"]])
    estimates = results.numbers("coefficients", "estimate", **where)
    np.testing.assert_allclose(estimates, [*theirs.intercept_, *theirs.coef_[0]], rtol=1e-6)
    assert results.one("verification", **where)["verdict"] == "verified"
    assert (results.folder / "models/d" / model / f"{params or 'model'}.json").exists()
    for part, at in rows.items():
        truth, p = y[at], theirs.predict_proba(X[at])[:, 1]
        expected = {
            "n": len(at),
            "accuracy": metrics.accuracy_score(truth, p > 0.5),
            "log_loss": metrics.log_loss(truth, p),
            "auc": metrics.roc_auc_score(truth, p),
        }
        row = results.one("precision", part=part, **where)
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected)
        counts = results.numbers("confusion", "count", part=part, **where)
        assert counts.tolist() == metrics.confusion_matrix(truth, p > 0.5).ravel().tolist()
