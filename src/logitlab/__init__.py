"""Logistic regression and its relatives, with a verdict on every fit."""

from logitlab.errors import (
    ConvergenceWarning,
    DataWarning,
    InputError,
    NoEstimateWarning,
    SelectionWarning,
)
from logitlab.paths import snakefile
lazy from logitlab.api import fit, path
lazy from logitlab.estimators import Classifier, Regressor
lazy from logitlab.models.fit import Fit
lazy from logitlab.models.saved import load

__all__ = [
    "Classifier",
    "ConvergenceWarning",
    "DataWarning",
    "Fit",
    "InputError",
    "NoEstimateWarning",
    "Regressor",
    "SelectionWarning",
    "fit",
    "load",
    "path",
    "snakefile",
]
