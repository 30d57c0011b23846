"""A fit's coefficients as rows for people, with inference or the reason for having none."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from logitlab.core.blocks import serial_blas
from logitlab.inference.wald import Inference, infer
from logitlab.kinds.base import Estimate
from logitlab.models.fit import Fit

INFERRED = ("std_error", "p_value", "ci_low", "ci_high")
COLUMNS = ("class", "term", "estimate", *INFERRED, "odds_ratio", "rate_ratio", "note")

Row = dict[str, Any]


def coefficient_rows(fit: Fit) -> list[list[Row]]:
    """The rows of each piece."""
    model = fit.model
    labels = iter([str(label) for label in model.classes] if len(model.theta) > 1 else [""])
    with serial_blas(), np.errstate(all="ignore"):
        inferred = [(piece, infer(piece, fit.obstacle)) for piece in fit.pieces]
    return [
        [
            {"class": label} | row
            for k, label in zip(range(len(piece.objective.moving)), labels, strict=False)
            for row in _vector_rows(fit, piece, inference, k)
        ]
        for piece, inference in inferred
    ]


def _vector_rows(fit: Fit, piece: Estimate, inference: Inference, k: int) -> Iterator[Row]:
    objective, model = piece.objective, fit.model
    if not objective.moving[k]:
        yield {"term": "", "note": "reference class"}
        return
    separation = None if model.settings.is_perceptron else piece.existence.separation
    references = {
        factor.positions[0] + 1: factor.reference for factor in fit.factors if factor.positions
    }
    numbers = {name: getattr(inference, name)[k].tolist() for name in ("estimate", *INFERRED)}
    ratio = {"odds": "odds_ratio", None: None}.get(objective.family.ratio, "rate_ratio")
    for j, term in enumerate(["intercept", *model.terms]):
        if j in references:
            yield {"term": references[j], "note": "reference level"}
        if not objective.whitening.columns[j]:
            if j:
                yield {"term": term, "note": "aliased: constant, or a combination of earlier terms"}
        elif math.isnan(numbers["estimate"][j]):
            is_infinite = separation is not None and separation.infinite[k, j]
            why = "no finite estimate" if is_infinite else "not determined, as others are infinite"
            yield {"term": term, "note": why}
        else:
            row = {name: values[j] for name, values in numbers.items()}
            if ratio and abs(row["estimate"]) < 700:
                row[ratio] = math.exp(row["estimate"])
            limit = "limit as other terms go to infinity" if separation else ""
            note = "; ".join(filter(None, (limit, inference.note)))
            yield {"term": term, **row, "note": note, "place": (k, j)}
