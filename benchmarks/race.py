"""python -m benchmarks.race NAME OPTIMUM LIMIT: prints each peer's seconds on a problem, as JSON.

In logitlab's environment it runs scikit-learn and statsmodels, and in the peers' own the others.
"""

import json
import sys
import warnings
from functools import partial
from importlib import import_module
from importlib.util import find_spec

from benchmarks.peers import peers_for
from benchmarks.problems import FACTORS, PROBLEMS, log_loss
from benchmarks.timing import GAP, TOLERANCES, on_better_threads, peer_time

IS_AT_HOME = bool(find_spec("logitlab"))


def on_arrays(problem, optimum, limit):
    times = {}
    import_module("sklearn.linear_model")  # once, and not again in each peer's process
    for peer, call in peers_for(problem).items():
        if peer.startswith(("scikit-learn", "statsmodels")) != IS_AT_HOME:
            continue
        best = min([limit, *(t for t in times.values() if isinstance(t, float))])
        times[peer] = peer_time(call, problem, optimum, 1.5 * best)
    return times


def on_factors(X, y, optimum):
    from glum import GeneralizedLinearRegressor

    def fit(tol):
        keys = {"family": "binomial", "alpha": 0, "drop_first": True, "gradient_tol": tol}
        return GeneralizedLinearRegressor(**keys).fit(X, y)

    tol = next(x for x in TOLERANCES if log_loss(y, fit(x).predict(X)) / optimum - 1 <= GAP)
    return {"glum": on_better_threads(partial(fit, tol))}


def main(name, optimum, limit):
    warnings.simplefilter("ignore")
    if name in FACTORS:
        return {} if IS_AT_HOME else on_factors(*FACTORS[name](), float(optimum))
    return on_arrays(PROBLEMS[name](), float(optimum), float(limit))


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
