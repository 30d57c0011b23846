"""`logitlab.fit` against the fastest peer on one problem."""

import logitlab
from benchmarks.peers import peers_for
from benchmarks.timing import GAP, Result, best_time, peer_time, timed


def against_peers(name, problem):
    def ours():
        return logitlab.fit(problem.X, problem.y, **problem.keys())

    ours()
    total, fit = timed(ours)
    seconds, optimum = best_time(ours), problem.objective(fit.coef, fit.intercept)
    times = {}
    for peer, call in peers_for(problem).items():
        best = min((t for t in times.values() if isinstance(t, float)), default=8 * seconds + 2)
        times[peer] = peer_time(call, problem, optimum, 1.5 * best)
        print(f"    {peer}: {times[peer]}", flush=True)
    finished = {peer: t for peer, t in times.items() if isinstance(t, float)}
    peer = min(finished, key=finished.get, default="none within this time")
    to_gap = seconds * (1 - _seconds_past_gap(fit) / total)
    return Result(name, seconds, peer, finished.get(peer, 1.5 * best), to_gap, fit.verify().verdict)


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
