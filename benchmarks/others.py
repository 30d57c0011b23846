"""Work that has no objective gap to reach: epochs, local regression, and whole commands."""

import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import yaml
from pyarrow import csv
from sklearn import linear_model

import logitlab
from benchmarks.problems import columns, logistic
from benchmarks.timing import Result, best_time, timed

SWEEP = np.geomspace(1e-5, 1, 200).tolist()

SWEEP_SCRIPT = f"""
import joblib, pandas as pd
from sklearn import linear_model, metrics, model_selection, preprocessing
table = pd.read_csv("data.csv", engine="pyarrow")
y = table.pop("y").to_numpy()
X, held, y, labels = model_selection.train_test_split(
    table.to_numpy(), y, test_size=0.4, stratify=y, random_state=11
)
scaler = preprocessing.StandardScaler().fit(X)
X, held = scaler.transform(X), scaler.transform(held)
def scores(l2, X, y, held, labels):
    model = linear_model.LogisticRegression(alpha=l2 * len(y), tol=1e-5).fit(X, y)
    chances = model.predict_proba(held)[:, 1]
    rates = metrics.precision_recall_fscore_support(labels, chances > 0.5, average="binary")[:3]
    return *rates, metrics.roc_auc_score(labels, chances), metrics.log_loss(labels, chances)
rows = joblib.Parallel(-1)(joblib.delayed(scores)(l2, X, y, held, labels) for l2 in {SWEEP})
pd.DataFrame(rows).to_csv("scores.csv")
"""


def epochs(name, keys, peer):
    """Five shuffled epochs, with everything that each side does around them."""
    problem = logistic(columns(1_000_000, 30, 0.5))
    with warnings.catch_warnings(action="ignore"):
        ours = best_time(lambda: logitlab.fit(problem.X, problem.y, max_iter=5, tol=0, **keys))
        theirs = best_time(lambda: peer(max_iter=5, tol=None).fit(problem.X, problem.y))
    return Result(name, ours, "scikit-learn", theirs)


def local_regression(name):
    from statsmodels.nonparametric.kernel_regression import KernelReg

    X, queries = columns(20_000, 1), columns(2_000, 1, seed=1)
    y = np.sin(3 * X[:, 0]) + columns(20_000, 1, seed=2)[:, 0] / 3

    def ours():
        return logitlab.fit(X, y, kind="local", tau=0.3, standardize=False).predict(queries)

    def theirs():
        return KernelReg(y, X, "c", "ll", [0.3], rng=np.random.default_rng(0)).fit(queries)[0]

    verdict = "equal" if np.allclose(ours(), theirs(), atol=1e-9) else "different"
    return Result(
        name, best_time(ours), "statsmodels KernelReg", best_time(theirs), verdict=verdict
    )


def command(folder, *words, **environment):
    run = [sys.executable, *map(str, words)]
    return lambda: subprocess.run(
        run, cwd=folder, check=True, capture_output=True, env=os.environ | environment
    )


def workflow(folder, *flags, snakefile=None):
    return command(
        folder, "-m", "snakemake", *flags, "--cores", "all", "-s", snakefile or logitlab.snakefile()
    )


def sweep(name):
    problem = logistic(columns(200_000, 50, 0.5))
    with tempfile.TemporaryDirectory() as folder:
        table = {f"x{j}": column for j, column in enumerate(problem.X.round(6).T)} | {
            "y": problem.y
        }
        csv.write_csv(pa.table(table), f"{folder}/data.csv")
        config = {"datasets": {"d": {"source": "data.csv"}}, "models": {"ridge": {"l2": SWEEP}}}
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        ours = best_time(workflow(folder, "tables", "--forceall"), runs=2)
        summary = Path(folder, "results/default/summary.txt").read_text()
        theirs = best_time(command(folder, "-c", SWEEP_SCRIPT))
    verdict = "verified" if "Verdicts: 200 verified" in summary else "not all verified"
    return Result(name, ours, "scikit-learn with joblib", theirs, verdict=verdict)


def default_experiment(name):
    with tempfile.TemporaryDirectory() as folder:
        return Result(name, best_time(workflow(folder, "--forceall"), runs=1), "", np.nan)


def idle_rerun(name):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as empty:
        workflow(folder)()
        Path(empty, "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
        theirs = best_time(
            workflow(empty, "--scheduler", "greedy", snakefile="Snakefile"), budget=3
        )
        return Result(name, best_time(workflow(folder), budget=3), "an empty Snakefile", theirs)


def on_spark(name):
    from benchmarks.spark import against_pyspark_ml

    return against_pyspark_ml(name)


def first_call(name):
    """What compiling adds to the first fit on a machine."""
    code = "import logitlab; logitlab.fit([[0.], [1], [2], [3]], [0, 1, 0, 1])"
    with tempfile.TemporaryDirectory() as folder:
        cold, warm = (
            timed(command(folder, "-c", code, NUMBA_CACHE_DIR=folder))[0] for _ in range(2)
        )
    return Result(name, cold - warm, "", np.nan)


OTHERS = {
    "SGD, 5 epochs of 1,000,000 x 30": partial(
        epochs, keys={"solver": "sgd"}, peer=partial(linear_model.SGDClassifier, "log_loss")
    ),
    "perceptron, 5 epochs of 1,000,000 x 30": partial(
        epochs, keys={"kind": "perceptron"}, peer=linear_model.Perceptron
    ),
    "local regression, 20,000 rows x 2,000 queries": local_regression,
    "workflow: 200-point sweep, 200,000 x 50 CSV": sweep,
    "workflow: rerun with nothing to do": idle_rerun,
    "workflow: the default experiment": default_experiment,
    "Spark, 5,000,000 x 30, from Parquet": on_spark,
    "first call: compiling": first_call,
}
