"""Why a solver stopped short of the optimum, which decides the remedy."""

import numpy as np

from logitlab.config.settings import Settings
from logitlab.core.trace import Trace

_CUT_SHORT = ("max_iter", "max_updates", "stalled")
_ROUNDING = 1e-12  # of the objective
_LEAST_SHARE = 0.1


def cause_of(stop_reason: str, trace: Trace, settings: Settings) -> str:
    """A key of `STOP_ADVICE`: the reason, unless the trace or the solver tells more.

    A short step gains its length times the slope. One that overshoots gains far less, or loses.
    """
    if not settings.line_search and stop_reason in ("diverged", "max_iter"):
        return "undamped" if max(np.diff(trace.objective), default=1) > 0 else stop_reason
    if (solver := settings.solver_listing) and solver.runs_users_code:
        has_risen = stop_reason == "max_iter" and trace.objective[-1] > trace.objective[0]
        return "astray" if has_risen or stop_reason in ("diverged", "stalled") else stop_reason
    rate, middle = settings.learning_rate, max(len(trace.objective) // 2 - 1, 0)
    if stop_reason not in _CUT_SHORT or rate is None or settings.step == "line_search":
        return stop_reason
    slopes = np.array(trace.gradient_norm[middle + 1 :])
    lengths = rate * np.diff(trace.updates[middle:])
    promised = lengths @ (slopes if settings.step == "normalized" else slopes**2)
    gained = trace.objective[middle] - trace.objective[-1] + _ROUNDING * abs(trace.objective[0])
    return "overshot" if gained < _LEAST_SHARE * promised else stop_reason
