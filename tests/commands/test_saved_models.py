"""Saved models of every format version open and predict the same; damaged ones are refused."""

import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT, problem, run_table

import logitlab
from logitlab.cli import main

SAVED = ROOT / "tests/data/saved"
MODELS = sorted(path.relative_to(SAVED).as_posix() for path in SAVED.glob("*/*.json"))


@pytest.mark.parametrize("name", MODELS)
def test_every_version_predicts_as_it_did(tmp_path, name):
    model, out = SAVED / name, tmp_path / "out.csv"
    own_rows = model.with_suffix(".rows.csv")
    rows = own_rows if own_rows.exists() else model.with_name("rows.csv")
    assert main(["predict", str(model), str(rows), "-o", str(out)]) == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(out), pd.read_csv(model.with_suffix(".csv")), rtol=1e-12
    )


def rule(saved, place):
    return saved["encoder"]["contract"]["rules"][place]


DAMAGE = {
    "'theta' has shape": lambda saved: saved["theta"].append(saved["theta"][0]),
    "'theta' holds": lambda saved: saved["theta"][0].__setitem__(1, None),
    "'anchor' has shape": lambda saved: saved["anchor"].pop(),
    "cannot have 3 labels": lambda saved: saved["classes"].append("maybe"),
    "distinct labels": lambda saved: saved.update(classes=["no", "no"]),
    "lacks 'terms'": lambda saved: saved.pop("terms"),
    "do not give its terms": lambda saved: rule(saved, 2)["levels"].reverse(),
    "none of its levels": lambda saved: rule(saved, 2).update(reference="west"),
    "add up to one": lambda saved: rule(saved, 2).update(unseen=[1, 1, 1]),
    "fill: Input should be a finite": lambda saved: rule(saved, 0).update(fill=float("nan")),
    "decimal": lambda saved: rule(saved, 0)["notation"].update(decimal=";"),
    "unknown value 'logit'": lambda saved: saved["settings"].update(kind="logit"),
    "version 99: upgrade": lambda saved: saved.update(version=99),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_model_is_refused_when_it_is_opened(tmp_path, message):
    saved = json.loads((SAVED / "2/logistic.json").read_text())
    DAMAGE[message](saved)
    (tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(logitlab.InputError, match=message):
        logitlab.load(tmp_path / "model.json")


@pytest.mark.filterwarnings("ignore::logitlab.DataWarning")
@pytest.mark.parametrize("levels", [4, 250])  # a dense design and a sparse one
@pytest.mark.parametrize("model", [{}, {"kind": "softmax"}])
def test_an_unseen_level_scores_as_the_training_average(levels, model):
    X, y, _ = problem(n=1500)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": X[:, 0], "g": [f"g{k}" for k in rng.integers(levels, size=1500)]})
    weights = rng.integers(1, 5, 1500)
    fit = logitlab.fit(frame, y, weights=weights, l2=0.01, **model).model
    average = np.average(fit.scores(frame.assign(a=1.0)), axis=0, weights=weights)
    np.testing.assert_allclose(fit.scores(pd.DataFrame({"a": [1.0], "g": ["new"]}))[0], average)


@pytest.mark.parametrize("model", [{"l2": 0.1}, {"kind": "local", "l2": 0.1, "tau": 30}])
def test_the_workflow_scores_unseen_levels_of_a_sparse_design(tmp_path, model):
    X, y, _ = problem(n=600)
    frame = pd.DataFrame({"a": X[:, 0], "g": [f"g{k % 210 if k % 4 else k}" for k in range(600)]})
    results = run_table(tmp_path, frame, y, {"m": model}, 0.05, categorical=["g"])
    assert results.one("verification")["verdict"] == "verified"
    assert results.rows("diagnostics", kind="unseen_level")
    path, out = str(results.folder / "models/d/m"), tmp_path / "out.csv"
    assert main(["predict", path, str(tmp_path / "d.csv"), "-o", str(out)]) == 0
    own = pd.read_csv(results.folder / "predictions/d/m.csv")
    np.testing.assert_allclose(pd.read_csv(out).iloc[own.row, -1], own.iloc[:, -1], rtol=1e-12)
