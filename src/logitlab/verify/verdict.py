"""The verdict on a fit. The first that applies wins, and one-vs-rest takes its worst class."""

import math
from dataclasses import dataclass, field

VERIFIED, CLOSE = 1e-4, 0.1  # in standard errors
WORST_FIRST = ("mismatch", "no_estimate", "not_converged", "unchecked", "close", "verified")

STOP_ADVICE = {
    "converged": "The solver stopped at the given 'tol': lower it.",
    "max_iter": "The solver reached 'max_iter' first: raise it, or use 'solver: auto'.",
    "max_updates": "The solver reached 'max_updates' first: raise it, or use 'solver: auto'.",
    "overshot": "The steps are too long to settle: lower 'learning_rate', or use 'solver: auto'.",
    "stalled": "The solver stalled: lower any 'learning_rate', or use 'solver: auto'.",
    "diverged": "The solver diverged: lower 'learning_rate'.",
    "undamped": "Newton's full steps overshoot: set 'line_search: true', or a nearer 'start'.",
    "astray": "The solver diverged or stalled: check its steps, or shorten them in 'options'.",
    "ended": "The solver ran out of points first: let it go on yielding.",
    "ill_conditioned": "Ill-conditioned columns ruin the normal equations: use 'solver: qr'.",
}


@dataclass(frozen=True)
class Verdict:
    verdict: str
    message: str = ""
    reference: str = ""
    distance: float = math.nan
    passes_to_close: float = math.nan  # after which the solver was first within CLOSE
    optimum: float = math.nan  # the objective at the reference's coefficients
    estimates: list[list[float]] | None = None  # those coefficients, in original units
    std_errors: list[list[float]] | None = None  # the reference's, of the kind that the fit shows
    ancillary: tuple[float, float] = math.nan, math.nan  # its estimate of that, and its error
    remedy: str = ""  # the end of the message, which all fits with the same cause share

    def __str__(self) -> str:
        return f"{self.verdict}: {self.message}" if self.message else self.verdict


@dataclass(frozen=True)
class Check:
    overall: Verdict
    by_problem: list[Verdict]
    companions: list[Check] = field(default_factory=list)  # the crude fits, then a nested one


def by_distance(distance: float, stop_reason: str, has_own_tol: bool = False) -> tuple[str, str]:
    """The verdict and message for a fit whose reference has answered."""
    if distance <= VERIFIED:
        return "verified", ""
    far = f"{distance:.2g} standard errors from the optimum"
    if distance <= CLOSE:
        advice = f" {STOP_ADVICE[stop_reason]}" if stop_reason == "ill_conditioned" else ""
        return "close", f"{far}: too little to matter statistically.{advice}"
    if stop_reason == "solved" or (stop_reason == "converged" and not has_own_tol):
        return mismatch(f"The solver claimed convergence {far}")
    return "not_converged", f"{far}. {STOP_ADVICE[stop_reason]}"


def mismatch(fault: str) -> tuple[str, str]:
    return "mismatch", f"{fault}. That is a bug: please report it."


def of_perceptron(mistakes: float, is_separable: bool) -> Verdict:
    if not mistakes:
        return Verdict("verified", "", "training mistakes")
    outlook = (
        "The training rows can be separated, so more 'max_iter' or 'max_updates' would end them."
        if is_separable
        else "No line separates the training rows, so no perceptron can end them."
    )
    message = f"{mistakes:g} training mistakes. {outlook}"
    return Verdict("not_converged", message, "training mistakes", remedy=outlook)


def worst_of(verdicts: list[Verdict], labels: list[str]) -> Verdict:
    """One verdict for the classes of a one-vs-rest fit."""
    if len(verdicts) == 1:
        return verdicts[0]
    worst = min((v.verdict for v in verdicts), key=WORST_FIRST.index)
    messages = [
        v.message if worst == "no_estimate" else f"{label}: {v.message}"
        for label, v in zip(labels, verdicts, strict=True)
        if v.verdict == worst and v.message
    ]
    rest = [f"{len(messages) - 2} more classes alike."] if len(messages) > 2 else []
    distances = [v.distance for v in verdicts]
    return Verdict(
        worst,
        " ".join(messages[:2] + rest),
        next((v.reference for v in verdicts if v.reference), ""),
        math.nan if any(map(math.isnan, distances)) else max(distances),
        sum(v.passes_to_close for v in verdicts),
        sum(v.optimum for v in verdicts),
        remedy=next(v.remedy for v in verdicts if v.verdict == worst),
    )
