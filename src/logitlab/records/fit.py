"""One fit, and its check."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from logitlab.config.grid import Swept
from logitlab.config.settings import Settings
from logitlab.core.trace import FINISHED, Trace
from logitlab.errors import Finding
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.effect import Effect, ResponseCurve
from logitlab.inference.joint import TermTest
from logitlab.kinds.parameters import Parameters
from logitlab.models.companion import Companion, Companions
from logitlab.models.selection import CoefficientPath
from logitlab.verify.outcome import Outcome
from logitlab.verify.verdict import Check, Verdict


@dataclass(frozen=True)
class Traits:
    """What a reader of the results must know of a model, so that none asks for its kind by name."""

    objective: str  # equal for the fits of one objective on the same rows, whatever their solvers
    solver: str  # empty where the kind has no choice of solver, and its weights estimate nothing
    ratio: str | None  # the column that exp(coefficient) goes in, such as odds_ratio
    rival: str  # what each class's vector is against, such as "the rest"; empty for one vector
    counts_mistakes: bool  # its objective is the share of the training rows that it gets wrong
    is_plain: bool  # its objective is the mean loss of one score, and nothing else
    has_best_dispersion: bool  # or none; else the likelihood is no maximum, and AICs mislead
    is_textbook: bool  # a named method, whose path is worth drawing
    follows_tangents: bool  # Newton's method


@dataclass(frozen=True)
class FitRecord:
    settings: Settings
    traits: Traits
    classes: list[str]
    parameters: Parameters
    n: float
    stop_reason: str
    iterations: int
    trace: Trace  # summed over the problems, with its path in original units
    findings: list[Finding]
    outcomes: list[Outcome]  # by problem, as are the coefficients; one-vs-rest has one per class
    coefficients: list[list[Coefficient]]
    nonzero: int | None  # slopes; None for a model without coefficients
    log_likelihood: float = math.nan
    aic: float = math.nan
    bic: float = math.nan
    dispersion: float = math.nan
    events: float = math.nan  # rows with the positive label, or the sum of the counts
    tests: list[TermTest] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    responses: list[ResponseCurve] = field(default_factory=list)
    companions: Companions = field(default_factory=Companions)


@dataclass(frozen=True)
class PackedFit:
    """As the cache holds it."""

    swept: Swept  # with the values that `auto` has turned out to have
    record: bytes
    path: CoefficientPath | None = None  # of its neighbours, if `select` chose it


class CheckedCoefficient(NamedTuple):
    coefficient: Coefficient
    reference_estimate: float
    reference_std_error: float
    verdict: str


def has_arrived(verdict: Verdict, stop_reason: str) -> bool:
    """Whether errors and tests may be shown, which belong to the optimum."""
    is_trusted = verdict.verdict == "unchecked" and stop_reason in FINISHED
    return is_trusted or verdict.verdict in ("verified", "close", "no_estimate")


def checked_coefficients(fit: FitRecord | Companion, check: Check) -> Iterator[CheckedCoefficient]:
    """Each with the reference's estimate, and with errors only if its problem is at the optimum."""
    for rows, outcome, verdict in zip(
        fit.coefficients, fit.outcomes, check.by_problem, strict=False
    ):
        is_there = has_arrived(verdict, outcome.stop_reason)
        for row in rows:
            theirs = [
                values[row.place[0]][row.place[1]] if values and row.place else math.nan
                for values in (verdict.estimates, verdict.std_errors)
            ]
            value, error = verdict.ancillary if row.role == "ancillary" else theirs
            shown = row if is_there else row.short_of_optimum()
            yield CheckedCoefficient(shown, row.sign * value, error, verdict.verdict)
