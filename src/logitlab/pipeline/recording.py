"""One fit, through `logitlab.fit`, as the JSON that later steps read."""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import logitlab
from logitlab.config.settings import Settings
from logitlab.core.blocks import serial_blas
from logitlab.inference.wald import log_likelihood
from logitlab.kinds.base import Estimate
from logitlab.kinds.training import Training
from logitlab.models.fit import Fit
from logitlab.models.saved import model_to_json
from logitlab.models.terms import coefficient_rows
from logitlab.pipeline.prepared import rows_for


def quiet_fit(training: Training, settings: Settings, seed: int) -> Fit:
    """What `logitlab.fit` would warn of becomes a verdict."""
    with warnings.catch_warnings(action="ignore"):
        return logitlab.fit(training, seed=seed, **settings.changed())


def fit_record(folder: Path, settings: Settings, seed: int) -> dict[str, Any]:
    training = rows_for(folder, settings.loss_name).training
    fit = quiet_fit(training, settings, seed)
    return {
        "model": model_to_json(fit.model),
        "n": training.design(settings.intercept).n,
        "stop_reason": fit.stop_reason,
        "iterations": fit.iterations,
        "trace": vars(fit.trace),
        "findings": [asdict(finding) for finding in fit.findings],
        "pieces": [
            piece_record(piece, rows, training)
            for piece, rows in zip(fit.pieces, coefficient_rows(fit), strict=True)
        ],
    }


def piece_record(
    piece: Estimate, coefficients: list[dict[str, Any]], training: Training
) -> dict[str, Any]:
    objective, solution, existence = piece.objective, piece.solution, piece.existence
    with serial_blas(), np.errstate(all="ignore"):
        likelihood = log_likelihood(piece)
    has_aic = not (objective.is_penalised or training.weight_type == "sampling")
    return {
        "stop_reason": solution.stop_reason,
        "updates": solution.updates,
        "trace": vars(solution.trace),
        "columns": objective.whitening.columns,
        "moving": objective.moving,
        "exists": existence.exists,
        "separable": bool(existence.separation and existence.separation.is_complete),
        "causes": [finding.message for finding in existence.findings],
        "log_likelihood": likelihood,
        "parameters": objective.size if has_aic else None,
        "coefficients": coefficients,
    }
