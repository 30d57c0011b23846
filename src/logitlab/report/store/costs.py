"""What a fit cost its solver: in all, and until it was within a gap of the optimum."""

import math

from logitlab.config.look import COSTS
from logitlab.report.store.result import Result


def costs_along(fit: Result, cost: str) -> list[float]:
    """At each point of its trace."""
    trace = fit.brief.trace
    if cost in ("passes", "seconds"):
        return getattr(trace, cost)
    return [trace.head_start + x for x in (trace.updates if cost == "updates" else trace.iteration)]


def costs_to(fit: Result, gap: float) -> dict[str, float]:
    """At the first recorded point that is so near. NaN if none is, or there is no optimum."""
    first = next((k for k, left in enumerate(fit.gaps) if left <= gap), None)
    return {
        f"{cost}_to_gap": math.nan if first is None else costs_along(fit, cost)[first]
        for cost in COSTS
    }
