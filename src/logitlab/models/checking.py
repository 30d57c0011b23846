"""A model's verdict, in Python and in the workflow alike."""

import warnings
from importlib import import_module

import numpy as np

from logitlab.arrays import Matrix
from logitlab.core.threads import numerics
from logitlab.kinds.training import Training
from logitlab.models.model import Model
from logitlab.verify.outcome import Outcome
from logitlab.verify.verdict import Check, worst_of

_QUERIES = 25


def check(model: Model, training: Training, outcomes: list[Outcome], rows: Matrix) -> Check:
    """A model that has no coefficients to check is checked at some of these `rows`."""
    queries = model.as_terms(
        rows[np.unique(np.linspace(0, rows.shape[0] - 1, _QUERIES).astype(int))]
    )
    import_module(
        "logitlab.verify.judge"
    )  # first, since statsmodels sets warning filters of its own
    with numerics(), warnings.catch_warnings(action="ignore"):  # statsmodels' own are no guide
        verdicts = model.kind.check(
            model.kind.arranged(training), model.parameters, outcomes, queries
        )
    return Check(worst_of(verdicts, training.labels), verdicts)
