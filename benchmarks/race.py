"""python -m benchmarks.race NAME OPTIMUM LIMIT: prints each peer's seconds on a problem, as JSON.

It runs in the peers' environment, which has no logitlab.
"""

import json
import sys
import warnings
from functools import partial

from benchmarks.peers import peers_for
from benchmarks.problems import FACTORS, PROBLEMS, late_arrivals, log_loss
from benchmarks.timing import GAP, TOLERANCES, on_better_threads, peer_time


def on_arrays(problem, optimum, limit):
    times = {}
    for peer, call in peers_for(problem).items():
        best = min((t for t in times.values() if isinstance(t, float)), default=limit)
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
        return on_factors(*late_arrivals(FACTORS[name]), float(optimum))
    return on_arrays(PROBLEMS[name](), float(optimum), float(limit))


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
