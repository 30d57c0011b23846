import numpy as np
import pandas as pd
import pytest
from support import StepFailed, problem, run_table

X, y, _ = problem()


def fit_log(results):
    return (results.folder / "logs/d/m/fit.log").read_text()


def test_a_grown_grid_fits_only_its_new_points_and_changes_no_old_one(tmp_path):
    first = run_table(tmp_path, X, y, {"m": {"solver": "sgd", "l2": [0.1, 1]}}, 0.3)
    before = first.rows("coefficients", params="l2=1")
    grown = run_table(
        tmp_path, X, y, {"m": {"solver": "sgd", "l2": [0.5, 0.1, 1]}}, 0.3, seed=[3, 11]
    )
    assert "4 to compute, 2 already done" in fit_log(grown)
    alone = run_table(tmp_path / "alone", X, y, {"m": {"solver": "sgd", "l2": [1]}}, 0.3)
    assert (
        before == grown.rows("coefficients", params="l2=1", seed=11) == alone.rows("coefficients")
    )


def test_dataset_keys_sweep_too(tmp_path):
    results = run_table(
        tmp_path, X, y, {"m": {"l2": [0.1]}}, {"test": [0.2, 0.5]}, polynomial=[1, 2]
    )
    assert len(results.rows("coefficients", params="polynomial=2 test=0.5 l2=0.1")) == 10
    assert results.numbers("data", "rows_test").tolist() == [40, 100, 40, 100]


def test_folds_give_spread_and_paired_differences(tmp_path):
    results = run_table(tmp_path, X, y, {"m": {}, "flat": {"l2": 100}}, {"folds": 5})
    ours, flat = (
        results.numbers("precision", "log_loss", part="test", model=m) for m in ("m", "flat")
    )
    row = results.one("summary", model="m", metric="log_loss")
    assert [float(row[key]) for key in ("splits", "mean", "sd")] == pytest.approx(
        [5, ours.mean(), ours.std(ddof=1)]
    )
    row = results.one("differences", metric="log_loss")
    half = 2.776445 * (ours - flat).std(ddof=1) * np.sqrt(1 / 5 + 1 / 4)
    assert float(row["ci_high"]) == pytest.approx((ours - flat).mean() + half, rel=1e-2)
    assert int(row["wins"]) == (ours < flat).sum()


def test_test_rows_cannot_change_what_select_chooses(tmp_path):
    wide, labels, _ = problem(n=120, d=15)
    model = {"m": {"l2": [1e-4, 0.1, 100], "select": "log_loss"}}
    first = run_table(tmp_path / "a", wide, labels, model, {"test": 0.4, "method": "random"})
    held = pd.read_csv(first.folder / "splits/d.csv").query("part == 'test'")["row"]
    wide[held], labels[held] = wide[held] * 7 + 1, 1 - labels[held]
    second = run_table(tmp_path / "b", wide, labels, model, {"test": 0.4, "method": "random"})

    assert first.one("verification")["params"] == "l2=0.1"
    assert first.rows("selection") == second.rows("selection")
    assert first.rows("coefficients") == second.rows("coefficients")
    assert first.one("precision", part="test") != second.one("precision", part="test")


def test_a_class_missing_from_the_training_rows_is_scored_as_missed(tmp_path):
    labels = np.where(np.arange(len(y)) >= 197, "late", np.array(["a", "b"])[y])
    frame = pd.DataFrame({"x": X[:, 0], "day": np.arange(len(y))})
    rule = {"test": 0.3, "method": "time", "column": "day"}
    results = run_table(tmp_path, frame, labels, {"m": {"kind": "softmax"}}, rule)
    assert results.one("verification")["verdict"] == "verified"
    row = results.one("per_class", part="test", **{"class": "late"})
    assert (row["support"], row["recall"], row["precision"]) == ("3", "0", "")


def test_select_passes_over_points_that_did_not_converge_and_says_so(tmp_path):
    wide, labels, _ = problem(n=120, d=30)  # stopping early scores best here
    keys = {"solver": "gd", "l2": 0.002, "max_iter": [5, 100_000], "select": "log_loss"}
    models = {"m": keys, "early": keys | {"max_iter": [5, 500], "tol": 0}}
    models |= {"none": keys | {"max_iter": [2, 5]}}
    models |= {"mistakes": {"kind": "perceptron", "max_iter": [1, 3], "select": "accuracy"}}
    results = run_table(tmp_path, wide, labels, models)

    short, whole = results.rows("selection", model="m")
    assert float(short["mean"]) < float(whole["mean"])
    assert [(r["unconverged"], r["chosen"]) for r in (short, whole)] == [
        ("5", "false"),
        ("0", "true"),
    ]
    assert results.one("selection", model="early", chosen="true")["params"] == "max_iter=5"
    said = {row["model"]: row["message"] for row in results.rows("diagnostics", kind="selection")}
    assert said.keys() == {"m", "none"}
    assert "passed over max_iter=5:" in said["m"] and "No point converged" in said["none"]
    assert "passed over" in (results.folder / "summary.txt").read_text()


def test_select_says_when_every_point_diverged(tmp_path):
    model = {"solver": "gd", "learning_rate": [1e8, 1e9], "l2": 1, "select": "log_loss"}
    with pytest.raises(StepFailed, match="every point diverged"):
        run_table(tmp_path, *problem()[:2], {"m": model})
