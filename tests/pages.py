"""One experiment with the cases that a reader of the report meets, and its page."""

import contextlib

import numpy as np
import pandas as pd
from support import Steps, run_steps, write_table

RATES = {"learning_rate": [0.001, 1, 50, 500], "max_iter": 300}
CONFIG = {
    "datasets": {
        "rare": {"source": "rare.csv"},
        "noise": {"source": "noise.csv"},
        "grid": {"source": "rare.csv", "split": {"folds": 3}},
        "ring": {"source": "builtin:synthetic_ring", "polynomial": [1, 2, 6]},
        "picks": {"source": "noise.csv", "split": {"folds": 4}},
        "rates": {"source": "builtin:synthetic_dose"},
        "routes": {"source": "builtin:synthetic_ring", "polynomial": 2},
        "growing": {"source": "rare.csv", "split": {"train": [40, 600]}},
        "houses": {"source": "builtin:synthetic_houses"},
        "prices": {"source": "builtin:synthetic_houses"},
        "wide": {"source": "wide.csv", "split": {"test": 0}},
    },
    "models": {
        "blind": {"formula": "y ~ x4", "datasets": ["rare"]},
        "plain": {"datasets": ["rare", "noise"]},
        "net": {"l1": [0.001, 0.003, 0.01, 0.1], "l2": [0.01, 0.1, 1, 10], "datasets": ["grid"]},
        "curved": {"l2": 0.001, "datasets": ["ring", "growing"]},
        "ridge": {"l2": [0.1, 1, 10], "select": "log_loss", "datasets": ["picks"]},
        "gd": {"solver": "gd", "datasets": ["rates"]} | RATES,
        "newton": {"solver": "newton", "datasets": ["rates"]},
        "routed": {"solver": ["sgd", "gd", "newton", "lbfgs"], "l2": [0.01, 0.1, 1, 10]}
        | {"datasets": ["routes"]},
        "ols": {"kind": "linear", "datasets": ["houses", "prices"]},
        "gamma": {"kind": "glm", "family": "gamma", "datasets": ["prices"]},
        "softmax": {"kind": "softmax", "datasets": ["wide"]},
    },
    "labels": {
        "datasets": {"rare": "Rare events"},
        "models": {"net": r"Net $\ell_1$"},
        "x1": "Age",
    },
    "gap": 0.001,
    "tables": {
        "race": {"cells": ["iterations_to_gap"], "where": {"dataset": "rates"}},
        "mine": {"cells": ["auc"], "rows": ["l1"], "columns": ["l2"], "bold": "best"}
        | {"where": {"dataset": "grid"}, "caption": "My grid"},
    },
    "figures": {"only": ["forest"], "formats": ["png"], "dpi": 50},
}


def run(folder):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 4))
    write_table(folder / "rare.csv", X, 1 * (rng.logistic(size=1500) < X @ [0.6, 0.5, 0, 0] - 3.2))
    write_table(folder / "noise.csv", X[:200], rng.integers(0, 2, 200))
    wide = {"a_long_name_that_has_no_space_to_break_at": X[:, 0], "WAGE": 1e4 * X[:, 1]}
    wide |= {"city": rng.choice(["Oslo", "Rome", "Paris"], 1500)}
    write_table(folder / "wide.csv", pd.DataFrame(wide), rng.choice([*"abcdefghij"], 1500))
    results = run_steps(folder, CONFIG)
    with contextlib.chdir(folder):
        Steps(CONFIG).draw("wide")
    return results


def page_of(folder, **figures):
    """With these keys under `figures`."""
    with contextlib.chdir(folder):
        Steps(CONFIG | {"figures": CONFIG["figures"] | figures}).write_report()
    return folder / "results/default/report.html"
