"""A model's verdict, in Python and in the workflow alike."""

import math
import warnings
from dataclasses import replace
from importlib import import_module

import numpy as np

from logitlab.arrays import Matrix
from logitlab.core.result import Estimate
from logitlab.core.threads import numerics
from logitlab.inference.wald import Inference
from logitlab.kinds.base import Kind, kind_of
from logitlab.kinds.parameters import Parameters
from logitlab.kinds.training import Training
from logitlab.models.companion import Companions, rows_for
from logitlab.models.model import Model
from logitlab.verify.outcome import ClaimedErrors, Outcome
from logitlab.verify.verdict import Check, worst_of

_QUERIES = 25


def outcome_of(model: Model, training: Training, estimate: Estimate, found: Inference) -> Outcome:
    """What the reference is told."""
    problem, solution, existence = estimate.problem, estimate.solution, estimate.existence
    errors = None
    if found.errors:
        are_repeats = model.kind.member.observations(training).are_repeats
        ancillary = found.ancillary.std_error if found.ancillary else math.nan
        errors = ClaimedErrors(found.errors.kind, are_repeats, found.std_error, ancillary)
    return Outcome(
        solution.stop_reason,
        solution.updates,
        solution.trace,
        problem.whitening.columns,
        problem.moving,
        existence.exists,
        bool(existence.separation and existence.separation.is_complete),
        [finding.message for finding in existence.findings],
        found.is_refuted,
        errors,
    )


def check(
    model: Model, training: Training, outcomes: list[Outcome], rows: Matrix, companions: Companions
) -> Check:
    """A model that has no coefficients to check is checked at some of these `rows`."""
    queries = model.as_terms(
        rows[np.unique(np.linspace(0, rows.shape[0] - 1, _QUERIES).astype(int))]
    )
    import_module("logitlab.verify.judge")  # first, as statsmodels sets warning filters of its own
    with numerics(), warnings.catch_warnings(action="ignore"):  # statsmodels' own are no guide
        own = _checked(model.kind, training, model.parameters, outcomes, queries)
        others = [
            _checked(
                kind_of(x.settings),
                rows_for(training, x.settings, x.positions),
                x.parameters,
                x.outcomes,
                queries,
            )
            for x in companions.all
        ]
    if wrong := next((x.overall for x in others if x.overall.verdict == "mismatch"), None):
        message = f"In a crude or nested fit: {wrong.message}"
        own = replace(own, overall=replace(own.overall, verdict="mismatch", message=message))
    return replace(own, companions=others)


def foresee(models: list[Model], training: Training, outcomes: list[Outcome]) -> None:
    """Let the checks of a path's points share their first pass. `outcomes` are those of any."""
    first, thetas = models[0], np.vstack([model.parameters.theta for model in models])
    if not 1 < len(models) == len(thetas) or first.kind.ancillaries or first.kind.shares_slopes:
        return
    judge, kind = import_module("logitlab.verify.judge"), first.kind
    with numerics(), warnings.catch_warnings(action="ignore"):
        ((response, _),) = kind.responses(training := kind.arranged(training))
        judge.foresee(kind.member.claim(training, response, thetas[:1], outcomes[0]), thetas)


def _checked(
    kind: Kind, training: Training, parameters: Parameters, outcomes: list[Outcome], queries: Matrix
) -> Check:
    verdicts = kind.check(kind.arranged(training), parameters, outcomes, queries)
    return Check(worst_of(verdicts, training.labels), verdicts)
