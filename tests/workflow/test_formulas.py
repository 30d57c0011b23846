"""Formulas in the workflow: each model's rows, the cache, and the files that are written."""

import numpy as np
import pandas as pd
import pytest
from support import StepFailed, run_steps

import logitlab
from logitlab.cli import main
from logitlab.config.experiment import experiment_from
from logitlab.data.about import split_folders
from logitlab.data.store import open_split

rng = np.random.default_rng(0)
D = pd.DataFrame(
    {
        "a": rng.uniform(1, 5, 200),
        "b": np.where(rng.random(200) < 0.3, np.nan, rng.normal(size=200)),
        "g": rng.choice([*"pqr"], 200),
        "site": rng.integers(0, 70, 200),
    }
)
D["y"] = 1 * (rng.logistic(size=200) < 2 * np.log(D.a) - 2)
OWN = {"formula": "y ~ log(a)*g"}


def run(folder, models, frame=D, seed=3, **keys):
    folder.mkdir(exist_ok=True)
    frame.to_csv(folder / "d.csv", index=False)
    dataset = {"source": "d.csv", "target": "y", "missing": "drop"} | keys
    return run_steps(folder, {"seed": seed, "datasets": {"d": dataset}, "models": models})


def splits(results, formula=None):
    return [*map(open_split, split_folders(results.folder / "work/datasets/d/splits", formula))]


@pytest.mark.parametrize(
    "rule",
    [
        {"test": 0.3},
        {"folds": 3},
        {"method": "spark1"},
        *({"method": method, "column": "site", "folds": 3} for method in ("group", "time", "hash")),
    ],
)
def test_a_row_lies_on_one_side_for_all_models(tmp_path, rule):
    alone = run(tmp_path / "alone", {"plain": {}}, split=rule)
    both = run(tmp_path / "both", {"plain": {}, "own": OWN}, split=rule)
    assert alone.rows("coefficients") == both.rows("coefficients", model="plain")
    for plain, own in zip(splits(both), splits(both, OWN["formula"]), strict=True):
        for name, part in own.parts.items():
            assert [*D.loc[part.rows].dropna().index] == [*plain.parts[name].rows]
        train, test = D.site[own.train.rows], D.site[own.test.rows]
        assert "column" not in rule or not {*train} & {*test}
        assert train.max() < test.min() if own.ordered else len(train) + len(test) == len(D)
        np.testing.assert_array_equal(own.features.columns["b"].missing, D.b[train.index].isna())


def test_only_models_with_the_same_rows_are_paired(tmp_path):
    models = {"plain": {}, "own": OWN, "line": {"formula": "~ a"}, "b": {"formula": "~ b"}}
    results = run(tmp_path, models, seed=[1, 2])
    pairs = {(row["model"], row["against"]) for row in results.rows("differences")}
    assert pairs == {("plain", "b"), ("own", "line")}
    assert {row["model"] for row in results.rows("diagnostics", kind="dropped")} == {"plain", "b"}
    assert results.rows("diagnostics", kind="other_rows")
    assert results.one("data", params="formula=~ a", seed="1")["rows_train"] == "120"


def test_another_formula_refits_nothing_else(tmp_path):
    run(tmp_path, {"plain": {}, "own": OWN}, drop=["site"])
    results = run(tmp_path, {"plain": {}, "own": OWN, "new": {"formula": "~ site"}}, drop=["site"])
    for model in ("plain", "own"):
        assert "0 to compute" in (results.folder / f"logs/d/{model}/fit.log").read_text()
    assert results.rows("coefficients", model="new", term="site")


def test_a_list_is_saved_and_selected_as_in_python(tmp_path):
    formulas = ["y ~ b", "y ~ ns(a, 2) + offset(a/9)", "y ~ g - 1"]
    chosen = {"formula": formulas, "select": "log_loss", "refit": True}
    frame = D.assign(gone=[1.0] + [np.nan] * 199)  # no model without a formula could be fitted
    results = run(
        tmp_path, {"all": {"formula": formulas}, "best": chosen}, frame, split={"test": 0}
    )
    assert {row["verdict"] for row in results.rows("verification")} == {"verified"}
    with pytest.warns(logitlab.DataWarning):
        fit = logitlab.fit(D, formula=formulas, select="log_loss", missing="drop", seed=3)
    assert results.numbers("selection", "mean") == pytest.approx(
        [trial.mean for trial in fit.selection.trials]
    )
    D[["a"]].to_csv(tmp_path / "new.csv", index=False)
    for model in ("all/formula=2.json", "best"):
        files = results.folder / "models/d" / model, tmp_path / "new.csv", "-o", tmp_path / "p.csv"
        assert not main(["predict", *map(str, files)])
        np.testing.assert_allclose(pd.read_csv(files[-1]).iloc[:, -1], fit.predict_proba(D)[:, 1])


def test_a_test_file_loses_only_its_own_incomplete_rows(tmp_path):
    D[150:].to_csv(tmp_path / "t.csv", index=False)
    results = run(tmp_path, {"plain": {}, "own": OWN}, D[:150], test_source="t.csv")
    assert [*results.numbers("data", "rows_test")] == [D.b[150:].count(), 50]


@pytest.mark.parametrize(
    ("formula", "said"), [("a ~ b", "the target is 'y'"), ("~ sit", "Did you mean 'site'")]
)
def test_a_formula_must_suit_its_dataset(tmp_path, formula, said):
    with pytest.raises(StepFailed, match=said):
        run(tmp_path, {"m": {"formula": formula}}, drop=["site"])
    results = run(tmp_path, {"m": {}, "idle": {"kind": "linear", "formula": formula}})
    assert results.one("verification")["model"] == "m"


@pytest.mark.parametrize(
    ("keys", "model", "said"),
    [
        ({"engine": "spark"}, OWN, "cannot fit a 'formula'"),
        ({"polynomial": [1, 2]}, OWN, "sweep of 'polynomial'"),
        ({}, {"kind": "softmax", "formula": "~ a + offset(b)"}, "no single score"),
    ],
)
def test_what_the_config_refuses(keys, model, said):
    with pytest.raises(logitlab.InputError, match=said):
        experiment_from({"datasets": {"d": {"source": "d.parquet"} | keys}, "models": {"m": model}})
