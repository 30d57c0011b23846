"""`engine: spark` on two executors, against the local engine. `make test-spark` runs these."""

import os
import threading
import time

import numpy as np
import pandas as pd
import pytest
from counts_and_ratings import COUNTS, table
from sklearn.datasets import dump_svmlight_file
from support import problem, run_steps

import logitlab
from logitlab.config.experiment import experiment_from
from logitlab.config.settings import Settings
from logitlab.models.fitting import fit_path
from logitlab.pipeline.prepared import prepared

pytest.importorskip("pyspark")

MASTER = "local-cluster[2,1,1024]"
SPARK = {"engine": "spark", "master": MASTER}
BY_ID = {"test": 0.3, "method": "hash", "column": "id"}


def frame_for(loss):
    X, y, keys = problem(loss, n=1500)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    frame.loc[::50, "b"] = np.nan
    more = {"zone": rng.choice(["north", "south", "east"], len(y)), "w": rng.integers(1, 4, len(y))}
    return frame.assign(**more, id=np.arange(len(y)), y=y), keys


def write_parquet(folder, frame, files):
    folder.mkdir()
    for k in range(files):
        frame.iloc[k::files].to_parquet(folder / f"{k}.parquet", index=False)


def assert_same(results, table, columns, tolerance):
    for column in columns:
        local, spark = (results.numbers(table, column, dataset=d) for d in ("local", "spark"))
        assert np.isfinite(local).any()
        np.testing.assert_allclose(spark, local, rtol=tolerance, atol=tolerance, err_msg=column)


@pytest.mark.parametrize(
    ("loss", "models"),
    [
        ("logit", {"m": {"solver": ["newton", "lbfgs", "gd"]}, "ridge": {"l2": 0.1}}),
        (
            "softmax",
            {
                "m": {"kind": "softmax", "solver": "newton"},
                "ovr": {"kind": "one_vs_rest", "solver": "newton"},
            },
        ),
        (
            "gamma",
            {
                "m": {"kind": "glm", "family": "gamma", "solver": "newton"},
                "ols": {"kind": "linear"},
            },
        ),
    ],
)
def test_spark_gives_the_local_tables(tmp_path, loss, models):
    frame, _ = frame_for(loss)
    frame.to_parquet(tmp_path / "all.parquet", index=False)
    write_parquet(tmp_path / "parts", frame, 3)
    keys = {"split": BY_ID, "weight": "w"}
    datasets = {
        "local": {"source": "all.parquet"} | keys,
        "spark": {"source": "parts"} | keys | SPARK,
    }
    results = run_steps(tmp_path, {"datasets": datasets, "models": models})

    assert {row["verdict"] for row in results.rows("verification")} == {"verified"}
    assert_same(results, "coefficients", ["estimate", "std_error"], 1e-8)
    assert_same(results, "data", ["rows_read", "rows_train", "rows_test", "cells_imputed"], 0)
    if loss == "gamma":
        assert_same(results, "regression", ["n", "rmse", "r2", "deviance"], 1e-8)
    else:
        assert_same(results, "precision", ["n", "accuracy", "f1", "log_loss"], 1e-8)
        assert_same(results, "precision", ["auc"], 1e-4)


def test_a_negative_binomial_on_a_few_whole_numbers(tmp_path):
    table(1500).clip(0, 12)[["z", "time", "counts"]].to_parquet(tmp_path / "d.parquet")
    keys = {"source": "d.parquet", "split": {"test": 0}}
    datasets = {"local": keys, "spark": keys | SPARK}
    models = {"m": COUNTS | {"errors": "robust"}}
    results = run_steps(tmp_path, {"datasets": datasets, "models": models})
    assert {row["verdict"] for row in results.rows("verification")} == {"verified"}
    assert_same(results, "coefficients", ["estimate", "std_error"], 1e-7)


def test_libsvm_gives_the_local_coefficients(tmp_path):
    X, y, _ = problem(n=500, d=6)
    dump_svmlight_file(X * (X > 1), 2 * y - 1, str(tmp_path / "d.libsvm"), zero_based=False)
    keys = {"source": "d.libsvm", "split": {"test": 0}}
    config = {
        "datasets": {"local": keys, "spark": keys | SPARK},
        "models": {"m": {"solver": "newton"}},
    }
    assert_same(run_steps(tmp_path, config), "coefficients", ["estimate"], 1e-8)


def test_split_does_not_depend_on_partitioning(tmp_path):
    frame = frame_for("logit")[0][["zone", "w", "y"]]  # few distinct rows, each many times
    # Spark's own hash takes (1, null) and (null, 1) for the same row.
    frame = frame.assign(
        v=frame.w.where(frame.index % 2 == 0), w=frame.w.where(frame.index % 2 == 1)
    )
    frame = frame[["zone", "v", "w", "y"]]
    write_parquet(tmp_path / "two", frame, 2)
    write_parquet(tmp_path / "seven", frame.sample(frac=1, random_state=0), 7)
    datasets = {name: {"source": name} | SPARK for name in ("two", "seven")}
    results = run_steps(tmp_path, {"datasets": datasets, "models": {"m": {"solver": "newton"}}})
    two, seven = (results.numbers("coefficients", "estimate", dataset=d) for d in datasets)
    np.testing.assert_array_equal(two, seven)
    assert results.numbers("data", "rows_test") / len(frame) == pytest.approx(0.4, abs=0.04)


def test_fit_survives_the_loss_of_an_executor(tmp_path, monkeypatch):
    import psutil

    from logitlab.spark import blocks

    frame, _ = frame_for("logit")
    write_parquet(tmp_path / "parts", frame.drop(columns="id"), 2)
    config = {"datasets": {"d": {"source": "parts"} | SPARK}, "models": {"m": {"solver": "newton"}}}
    results = run_steps(tmp_path, config)
    training = prepared(results.folder / "work/datasets/d/splits/0", Settings()).training
    spread, calls, ended = blocks.on_executors, [], []

    def end_an_executor_in_the_fifth_pass(master, function, shards):
        calls.append(1)
        if len(calls) != 5:
            return spread(master, function, shards)
        children = psutil.Process(os.getpid()).children(recursive=True)
        ours = (process for process in children if process.name() == "java")
        executor = next(p for p in ours if "CoarseGrainedExecutorBackend" in " ".join(p.cmdline()))
        ended.append(executor)
        threading.Timer(0.5, executor.kill).start()
        return spread(master, lambda shard: time.sleep(1) or function(shard), shards)

    monkeypatch.setattr(blocks, "on_executors", end_an_executor_in_the_fifth_pass)
    fit = fit_path(training, [Settings(solver="newton")], 0)[0]

    assert not ended[0].is_running()
    saved = logitlab.load(results.folder / "models/d/m/model.json")
    np.testing.assert_array_equal(fit.model.coefficients, saved.coefficients)


def both_engines(tmp_path, frame, **keys):
    """The frame as one local file, against the folder `parts` on Spark."""
    frame.to_parquet(tmp_path / "all.parquet", index=False)
    keys = {"split": BY_ID} | keys
    datasets = {
        "local": {"source": "all.parquet"} | keys,
        "spark": {"source": "parts"} | keys | SPARK,
    }
    results = run_steps(tmp_path, {"datasets": datasets, "models": {"m": {"solver": "newton"}}})
    local, spark = (results.rows("coefficients", dataset=d) for d in datasets)
    assert [(r["term"], r["note"]) for r in spark] == [(r["term"], r["note"]) for r in local]
    assert_same(results, "coefficients", ["estimate"], 1e-7)
    assert_same(results, "data", ["rows_dropped", "rows_train", "cells_imputed"], 0)
    assert_same(results, "precision", ["n", "log_loss"], 1e-8)
    return results


def test_stored_types_mean_what_they_do_locally(tmp_path):
    frame, rng = frame_for("logit")[0], np.random.default_rng(2)
    days = pd.Timestamp("2020-01-01").as_unit("ns") + pd.to_timedelta(frame.id % 700, "D")
    typed = {
        "size": pd.Categorical(rng.choice(["S", "M", "L"], 1500), ["S", "M", "L"]),
        "dose": pd.Categorical(rng.choice([1, 2, 10], 1500)),
        "zip": rng.choice(["0042", "042", "94110"], 1500),
        "flag": rng.random(1500) < 0.5,
        "day": days,
        "month": days.sample(frac=1, random_state=0).dt.to_period("M").array,
        "narrow": np.where(frame.id % 90, rng.normal(size=1500), -999.9).astype("float32"),
        "name": [f"person {i}" for i in frame.id],
        "y": pd.Categorical(np.where(frame.y, "case", "control"), ["control", "case"]),
    }
    frame = frame.drop(columns=["y", "w"]).assign(**typed, w=rng.uniform(0.1, 9, 1500))
    frame.loc[::40, "y"] = None
    write_parquet(tmp_path / "parts", frame, 3)
    results = both_engines(tmp_path, frame, weight="w", missing_values=[-999.9])
    assert results.one("data", dataset="spark")["positive"] == "case"
    terms = {row["term"] for row in results.rows("coefficients", dataset="spark")}
    assert {"size[L]", "dose[10]", "zip[042]", "day", "month"} <= terms and "name" not in terms


@pytest.mark.parametrize("keys", [{"drop": ["home"]}, {"cluster": "home"}])
def test_linearised_intervals_are_the_local_ones(tmp_path, keys):
    frame = frame_for("logit")[0].assign(w=lambda x: x.w / 7, home=lambda x: x.id % 60)
    write_parquet(tmp_path / "parts", frame, 3)
    results = both_engines(tmp_path, frame, weight="w", **keys)
    assert_same(results, "precision", ["accuracy_low", "recall_high", "auc_low"], 1e-4)
    assert_same(results, "calibration", ["observed_low"], 1e-7)
    assert_same(results, "coefficients", ["std_error", "reference_std_error"], 1e-6)


@pytest.mark.parametrize("missing", ["impute", "drop"])
def test_a_partition_column_and_one_that_the_first_file_lacks_are_features(tmp_path, missing):
    frame = frame_for("logit")[0].drop(columns="w")
    frame.loc[frame.zone == "east", "c"] = np.nan
    for zone, rows in frame.groupby("zone"):
        (folder := tmp_path / f"parts/zone={zone}").mkdir(parents=True)
        rows.drop(columns="zone").dropna(axis=1, how="all").to_parquet(folder / "0.parquet")
    (tmp_path / "parts/_SUCCESS").touch()
    results = both_engines(tmp_path, frame, missing=missing)
    assert results.one("data", dataset="spark")["target"] == "y"


def test_exposures_class_weights_and_lassos_give_the_local_tables(tmp_path, monkeypatch):
    for module in ("config.grid", "models.fitting"):  # each pass is a Spark job
        monkeypatch.setattr(f"logitlab.{module}.AUTO_POINTS", 3)
    frame = frame_for("logit")[0].rename(columns={"w": "years"})
    frame.loc[::70, "years"] = None
    frame.to_parquet(tmp_path / "all.parquet", index=False)
    write_parquet(tmp_path / "parts", frame, 2)
    keys = {"split": BY_ID, "exposure": "years"}
    datasets = {
        "local": {"source": "all.parquet"} | keys,
        "spark": {"source": "parts"} | keys | SPARK,
    }
    models = {
        "swept": {"class_weight": ["none", "balanced"]},
        "listed": {"l1": [0.05, 0.005], "class_weight": {1: 3}},
        "path": {"l1": "auto"},
    }
    results = run_steps(tmp_path, {"datasets": datasets, "models": models})
    assert {row["verdict"] for row in results.rows("verification")} == {"verified"}
    assert_same(results, "coefficients", ["estimate", "std_error"], 1e-6)
    assert_same(results, "verification", ["nonzero"], 0)
    assert_same(results, "data", ["rows_dropped", "rows_train"], 0)
    assert_same(results, "precision", ["n", "log_loss"], 1e-6)


@pytest.mark.parametrize("keys", [{"refit": True}, {"l1": "auto", "select": "log_loss"}])
def test_select_and_refit_are_refused_when_the_config_is_read(keys):
    with pytest.raises(logitlab.InputError, match="cannot select or refit"):
        experiment_from({"datasets": {"d": {"source": "parts"} | SPARK}, "models": {"m": keys}})
