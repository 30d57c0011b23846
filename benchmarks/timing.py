"""Timing a call, and finding the loosest tolerance at which a peer is accurate enough."""

import math
import multiprocessing
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_limits

GAP = 1e-8
TOLERANCES = [10.0 ** (-k / 2) for k in range(4, 25)]


@dataclass
class Result:
    work: str
    ours: float
    peer: str
    theirs: float
    ours_to_gap: float = math.nan
    verdict: str = ""

    @property
    def ratio(self):
        return self.theirs / self.ours


def timed(call):
    began = perf_counter()
    result = call()
    return perf_counter() - began, result


def best_time(call, budget=1.0, runs=3):
    """The least of so many runs, and of more while they fit the budget. A long one is enough."""
    times = [timed(call)[0]]
    while len(times) < (runs if times[0] < 15 / runs else 1) or (
        sum(times) < budget and len(times) < 300
    ):
        times.append(timed(call)[0])
    return min(times)


def on_better_threads(call):
    def on(threads):
        with threadpool_limits(threads):
            return best_time(call)

    return min(map(on, (1, 2)))


def peer_time(fit, problem, optimum, limit):
    """Seconds, or why there are none. A process of its own lets a slow peer be given up."""
    ours, theirs = multiprocessing.Pipe()
    arguments = theirs, fit, problem, optimum, limit
    process = multiprocessing.get_context("fork").Process(target=_search, args=arguments)
    process.start()
    theirs.close()
    best, patience = f"slower than {limit:.2g} s", 20
    with suppress(EOFError):
        while ours.poll(patience):
            patience, outcome = ours.recv()
            best = outcome or best
    process.join(0.2)
    has_failed = process.exitcode not in (None, 0)
    process.kill()
    process.join()
    return "failed" if has_failed else best


def _search(pipe, fit, problem, optimum, limit):
    """Sends (seconds within which the next message must come, the outcome so far)."""
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    times = []

    def is_enough(place, threads=2):
        with threadpool_limits(threads):
            pipe.send((limit + 0.3, min(times, default=None)))
            seconds, answer = timed(lambda: fit(problem, TOLERANCES[place], threads))
        pipe.send((60, None))
        if reached := (problem.objective(*answer) - optimum) / abs(optimum) <= GAP:
            times.append(seconds)
        return reached

    try:
        fit(replace(problem, X=problem.X[:40], y=np.arange(40) % 2), 1.0, 2)  # imports and warms up
    except (ImportError, NotImplementedError) as error:
        return pipe.send((0, f"not run: {error}"))
    except (ValueError, ArithmeticError):
        pass  # too few rows
    place = next((place for place in range(0, len(TOLERANCES), 2) if is_enough(place)), None)
    if place is None:
        return pipe.send((0, "never reached the gap"))
    place -= place > 0 and is_enough(place - 1)
    is_brief = times[0] > min(2, limit / 1.2)  # it is long, or behind the best
    for threads in [1] if is_brief else [2, 1] if times[0] > 0.05 else [2, 1] * 15:
        is_enough(place, threads)
    return pipe.send((0, min(times)))
