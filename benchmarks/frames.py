"""Fits to DataFrames with text columns: factors, formulas, and tables that are separated."""

from functools import partial

import numpy as np
import pandas as pd

import logitlab
from benchmarks.fits import fastest_peer
from benchmarks.problems import (
    FACTORS,
    columns,
    flights_table,
    log_loss,
    logistic,
    scores_of,
)
from benchmarks.timing import Result, best_time, on_better_threads


def factors(name):
    X, y = FACTORS[name]()
    fit = logitlab.fit(X, y)
    ours = best_time(lambda: logitlab.fit(X, y))
    peer = fastest_peer(name, log_loss(y, fit.predict_proba(X)[:, 1]), ours)
    return Result(name, ours, *peer, verdict=fit.verify().verdict)


def clustered(name):
    from statsmodels.formula.api import logit

    rng, n = np.random.default_rng(0), 1_000_000
    table = pd.DataFrame(columns(n, 5, 0.5), columns=list("abcde"))
    table = table.assign(g=rng.choice(list("uvwxyz"), n), site=rng.integers(5_000, size=n))
    table["y"] = 1 * (rng.logistic(size=n) < table["a"] - table["b"] / 2)
    formula, keys = "y ~ a * g + b + c + d + I(e ** 2)", {"groups": table["site"]}
    ours = partial(logitlab.fit, table, formula=formula, cluster="site")
    peer = on_better_threads(
        lambda: logit(formula, table).fit(disp=False, cov_type="cluster", cov_kwds=keys).bse
    )
    seconds = best_time(lambda: ours().table)
    return Result(name, seconds, "statsmodels", peer, verdict=ours().verify().verdict)


def separated(name, make, **keys):
    X, y = make()
    ours, ridge = (best_time(partial(logitlab.fit, X, y, l2=l2, **keys)) for l2 in (0, 1e-3))
    verdict = logitlab.fit(X, y, **keys).verify().verdict
    return Result(name, ours, "our own ridge fit", ridge, verdict=verdict)


def by_origin():
    table = flights_table()
    return table[["dep_delay", "distance", "carrier", "dest", "tailnum"]], table["origin"]


def skewed_factor(n=20_000, levels=150):
    rng = np.random.default_rng(0)
    codes = (levels * rng.random(n) ** 6).astype(int)
    X = pd.DataFrame(columns(n, 3), columns=list("abc")).assign(g=[f"g{k}" for k in codes])
    effects = 1.5 * rng.normal(size=(levels, 4))[codes] + X[["a"]].to_numpy() * [0, 0.5, 1, -1]
    return X, (effects + rng.gumbel(size=(n, 4))).argmax(axis=1)


def by_a_plane():
    X = columns(200_000, 30, 0.5)
    return X, 1 * (scores_of(X)[:, 0] > 0)


def many_levels(has_leak, n=60_000, levels=1_000):
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, levels + 1)
    codes = rng.choice(levels, n, p=shares / shares.sum())
    X = pd.DataFrame({"g": [f"g{k}" for k in codes], "x": rng.normal(size=n)})
    return X, 1 * (X["x"] > (0.3 if has_leak else rng.logistic(size=n)))


def firth(name):
    rng, n = np.random.default_rng(0), 5_000
    X = pd.DataFrame({"g": [f"g{k}" for k in rng.integers(200, size=n)], "x": rng.normal(size=n)})
    ours = partial(logitlab.fit, X, 1 * (rng.logistic(size=n) < X["x"] - 1), kind="firth")
    return Result(
        name, best_time(lambda: ours().table), "", np.nan, verdict=ours().verify().verdict
    )


def chosen_ridge(name):
    problem = logistic(columns(3_000, 2_000, 0.5))
    ours = partial(logitlab.fit, problem.X, problem.y, l2=[0.001, 0.01, 0.1], select="log_loss")
    return Result(name, best_time(ours), "", np.nan, verdict=ours().verify().verdict)


FRAMES = dict.fromkeys(FACTORS, factors) | {
    "formula with clustered errors, 1,000,000 rows": clustered,
    "separated: softmax of flights' origin": partial(separated, make=by_origin, kind="softmax"),
    "separated: softmax, 150 skewed levels": partial(separated, make=skewed_factor, kind="softmax"),
    "separated: 200,000 x 30, by a plane": partial(separated, make=by_a_plane),
    "separated: by some of 1,000 levels": partial(separated, make=partial(many_levels, False)),
    "separated: by a leak, beside those": partial(separated, make=partial(many_levels, True)),
    "Firth with intervals, 200 levels on 5,000 rows": firth,
    "ridge chosen of three, 3,000 x 2,000": chosen_ridge,
}
