"""One fit, through `logitlab.fit`, as the JSON that later steps read."""

import math
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import logitlab
from logitlab.config.settings import Settings
from logitlab.core.blocks import serial_blas
from logitlab.core.families import FAMILIES
from logitlab.core.trace import Trace
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.wald import log_likelihood
from logitlab.kinds.base import Estimate
from logitlab.kinds.parameters import Neighbourhood, Parameters
from logitlab.kinds.training import Training
from logitlab.models.fit import Fit
from logitlab.models.terms import coefficient_rows
from logitlab.pipeline.prepared import rows_for
from logitlab.records.fit import FitRecord, Traits
from logitlab.verify.outcome import Outcome


def quiet_fit(training: Training, settings: Settings, seed: int) -> Fit:
    """What `logitlab.fit` would warn of becomes a verdict."""
    with warnings.catch_warnings(action="ignore"):
        return logitlab.fit(training, seed=seed, **settings.changed())


def fit_record(folder: Path, settings: Settings, seed: int) -> FitRecord:
    training = rows_for(folder, settings).training
    fit = quiet_fit(training, settings, seed)
    model, s, design = fit.model, settings, training.design(settings.intercept)
    pieces = [
        piece_record(p, r, training) for p, r in zip(fit.pieces, coefficient_rows(fit), strict=True)
    ]
    ratio = FAMILIES[s.loss_name].ratio
    rival = {"one_vs_rest": "the rest", "softmax": "the average class"}.get(s.kind, "")
    for row in (row for p in pieces for row in p["coefficients"] if not row["term"]):
        rival = row["class"]
    solver = s.solver if s.has_solver else ""
    traits = Traits(
        repr(
            (
                s.loss_name,
                s.intercept,
                s.reference_class,
                s.penalty(1),
                s.standardize,
                s.kind == "firth",
            )
        ),
        solver,
        ratio and f"{ratio}_ratio",
        rival,
        s.is_perceptron,
        s.kind in ("logistic", "linear", "glm") and not s.penalty(1),
        solver not in ("", "auto"),
        solver == "newton",
    )
    scale = [math.nan, *design.scale.tolist()]
    numbers = "estimate", "std_error", "p_value", "ci_low", "ci_high"
    coefficients = [
        [
            Coefficient(
                r["class"],
                r["term"],
                r["note"],
                r.get("place"),
                *(r.get(k, math.nan) for k in numbers),
                scale=scale[r["place"][1]] if "place" in r else math.nan,
            )  # type: ignore[misc]
            for r in p["coefficients"]
        ]
        for p in pieces
    ]
    outcomes = [
        Outcome(
            p["stop_reason"],
            p["updates"],
            Trace(**p["trace"]),
            p["columns"],
            p["moving"],
            p["exists"],
            p["separable"],
            p["causes"],
        )
        for p in pieces
    ]
    value = aic = bic = math.nan
    if len(pieces) == 1:
        value, count = pieces[0]["log_likelihood"], pieces[0]["parameters"]
        if count is not None and pieces[0]["exists"]:
            aic, bic = 2 * count - 2 * value, count * math.log(design.n) - 2 * value
    local = Neighbourhood(**asdict(model.local)) if model.local else None
    return FitRecord(
        s,
        traits,
        model.classes,
        Parameters(model.anchor, model.theta, local),
        design.n,
        fit.stop_reason,
        fit.iterations,
        fit.trace,
        fit.findings,
        outcomes,
        coefficients,
        None if local else int(np.count_nonzero(model.theta[:, 1:])),
        value,
        aic,
        bic,
    )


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
