"""A hundred lassos, beside glmnet and adelie. Each peer runs in a process of its own."""

import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

import logitlab
from benchmarks.problems import Problem, columns
from benchmarks.timing import GAP, Result, best_time

HERE = Path(__file__).parent
PEERS = {
    "glmnet": [os.environ.get("RSCRIPT", "Rscript"), HERE / "glmnet.R"],
    "adelie": [os.environ.get("ADELIE_PYTHON", ".venv/adelie/bin/python"), HERE / "adelie_path.py"],
}
TOLERANCES = [10.0**-k for k in range(7, 15)]


def few_effects(X, effects=20):
    """Columns have unit spread, so that no side need standardise. Twenty of them matter."""
    rng = np.random.default_rng(1)
    slopes = np.zeros(X.shape[1])
    slopes[rng.choice(X.shape[1], effects, replace=False)] = rng.normal(size=effects)
    scores = X @ slopes
    return Problem(X, 1 * (rng.logistic(size=X.shape[0]) < 2 * scores / scores.std()))


def sparse_columns(n=20_000, d=50_000, per_row=50):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n, d), density=per_row / d, rng=rng, data_sampler=rng.normal)
    return few_effects(sparse.csr_array(X * np.sqrt(d / per_row)), effects=500)


def objectives(problem, l1, coefficients):
    """`coefficients` has a row for each value: the intercept, then the slopes."""
    return np.array(
        [
            problem.objective(row[1:], row[0]) + value * np.abs(row[1:]).sum()
            for value, row in zip(l1, coefficients, strict=True)
        ]
    )


def write_inputs(folder, problem, l1):
    X = problem.X
    stored = {"X": X.T} if isinstance(X, np.ndarray) else {"X": (X := X.tocsc()).data}
    stored |= {} if isinstance(X, np.ndarray) else {"indices": X.indices, "indptr": X.indptr}
    for name, values in (stored | {"y": problem.y, "l1": l1}).items():
        np.ascontiguousarray(values, float).tofile(Path(folder, name))


def run_peer(peer, folder, tol, folds, limit):
    """Its seconds. It leaves its coefficients in the folder."""
    words = [*PEERS[peer], folder, tol, folds]
    done = subprocess.run(list(map(str, words)), capture_output=True, check=True, timeout=limit)
    return float(done.stdout.split()[-1])


def peer_time(peer, folder, problem, l1, optima, folds, limit):
    """At the loosest tolerance that brings every point within the gap."""
    for tol in TOLERANCES:
        seconds = run_peer(peer, folder, tol, 0, limit)
        found = np.fromfile(Path(folder, "coefficients")).reshape(-1, problem.X.shape[1] + 1)
        if len(found) == len(l1) and (objectives(problem, l1, found) / optima - 1).max() <= GAP:
            return run_peer(peer, folder, tol, folds, 6 * limit) if folds else seconds
    return np.inf


def against_peers(name, make, folds=0):
    problem, keys = make(), {"l1": "auto", "standardize": False}
    fits = logitlab.path(problem.X, problem.y, **keys)
    l1 = np.array([fit.settings.l1 for fit in fits])
    optima = objectives(problem, l1, [np.append(fit.intercept, fit.coef) for fit in fits])
    ours = partial(logitlab.fit, select="log_loss") if folds else logitlab.path
    seconds, times = best_time(lambda: ours(problem.X, problem.y, **keys)), {}
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(folder, problem, l1)
        for peer in ["glmnet"] if folds else ["adelie", "glmnet"]:
            limit = 10 + 3 * min(times.values(), default=20)
            try:
                if shutil.which(PEERS[peer][0]):
                    times[peer] = peer_time(peer, folder, problem, l1, optima, folds, limit)
            except subprocess.TimeoutExpired:
                times[peer] = np.inf
            print(f"    {peer}: {times.get(peer, 'not installed')}", flush=True)
    verdicts = {fit.verify().verdict for fit in fits[::11]}
    peer = min(times, key=times.get, default="")
    return Result(name, seconds, peer, times.get(peer, np.nan), verdict=", ".join(sorted(verdicts)))


def tall():
    return few_effects(columns(200_000, 50, 0.5))


SHAPES = {
    "200,000 x 50": tall,
    "20,000 x 500": lambda: few_effects(columns(20_000, 500, 0.5)),
    "500 x 20,000": lambda: few_effects(columns(500, 20_000, 0.5)),
    "sparse 20,000 x 50,000": sparse_columns,
}
PATHS = {f"lasso path, {name}": partial(against_peers, make=make) for name, make in SHAPES.items()}
PATHS["lasso path, 200,000 x 50, chosen in 5 folds"] = partial(against_peers, make=tall, folds=5)
