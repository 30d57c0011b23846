"""Logistic regression and its relatives, with a verdict on every fit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from logitlab.errors import (
    ConvergenceWarning,
    DataWarning,
    InputError,
    NoEstimateWarning,
    SelectionWarning,
)
from logitlab.paths import snakefile

if TYPE_CHECKING:
    from logitlab.api import fit, path
    from logitlab.estimators import Classifier, Regressor
    from logitlab.models.fit import Fit
    from logitlab.models.saved import load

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

# Imported on first use, so that reading a config does not wait for NumPy and numba.
_HOMES = {
    "fit": "api",
    "path": "api",
    "Fit": "models.fit",
    "load": "models.saved",
    "Classifier": "estimators",
    "Regressor": "estimators",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'logitlab' has no attribute '{name}'")
    globals()[name] = getattr(import_module(f"logitlab.{_HOMES[name]}"), name)
    return globals()[name]
