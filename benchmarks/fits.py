"""`logitlab.fit` against the fastest peer on one problem."""

import json
import os
import subprocess
import sys

import logitlab
from benchmarks.timing import GAP, Result, best_time, timed

PEERS_PYTHON = os.environ.get("PEERS_PYTHON", ".venv/peers/bin/python")


def fastest_peer(name, optimum, ours):
    """Its name and seconds."""
    best = "none within this time", 8 * ours + 2
    for python in PEERS_PYTHON, sys.executable:
        words = [python, "-m", "benchmarks.race", name, str(optimum), str(best[1])]
        said = subprocess.run(words, stdout=subprocess.PIPE, check=True, text=True).stdout
        for peer, outcome in json.loads(said.splitlines()[-1]).items():
            print(f"    {peer}: {outcome}", flush=True)
            if isinstance(outcome, float) and outcome < best[1]:
                best = peer, outcome
    return best


def against_peers(name, problem):
    def ours():
        return logitlab.fit(problem.X, problem.y, **problem.keys())

    ours()
    total, fit = timed(ours)
    seconds, optimum = best_time(ours), problem.objective(fit.coef, fit.intercept)
    to_gap = seconds * (1 - _seconds_past_gap(fit) / total)
    return Result(
        name, seconds, *fastest_peer(name, optimum, seconds), to_gap, fit.verify().verdict
    )


def _seconds_past_gap(fit):
    """How long the solvers went on after they were as accurate as the peers have to be."""
    traces = [estimate.solution.trace for estimate in fit.estimates]
    return sum(
        t.seconds[-1]
        - next(
            s
            for s, f in zip(t.seconds, t.objective, strict=True)
            if f - t.objective[-1] <= GAP * abs(f)
        )
        for t in traces
    )
