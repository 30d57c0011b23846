"""What `print(fit)` shows."""

import math

import numpy as np
from tabulate import tabulate

from logitlab.core.blocks import serial_blas
from logitlab.core.solvers.stopping import StoppingRule
from logitlab.inference.wald import log_likelihood
from logitlab.kinds.base import Estimate
from logitlab.models.fit import FINISHED, Fit
from logitlab.models.terms import COLUMNS, INFERRED, coefficient_rows
from logitlab.verify.verdict import CLOSE

_MOST_ROWS = 60


def summary(fit: Fit) -> str:
    settings = fit.model.settings
    keys = ", ".join(f"{key}={value}" for key, value in settings.changed().items() if key != "kind")
    lines = [f"{settings.kind}{f' ({keys})' if keys else ''}"]
    if fit.pieces:
        outcome = fit.stop_reason if fit.has_estimate else "no finite estimate; stopped"
        lines[0] += f": {outcome} after {fit.iterations} iterations"
        facts = [f"n = {fit.pieces[0].objective.design.n:.10g}"]
        if settings.is_binary and fit.classes:
            facts.append(f"positive label: {fit.classes[1]}")
        if math.isfinite(likelihood := sum(map(log_likelihood, fit.pieces))):
            facts.append(f"log-likelihood = {likelihood:.6g}")
        lines += [", ".join(facts), "", *_table(fit)]
    findings = [f.message for f in fit.findings if f.kind != "no_errors"]  # the table says that
    return "\n".join([*lines, *findings])


def _table(fit: Fit) -> list[str]:
    rows = [row for piece in coefficient_rows(fit) for row in piece]
    is_smooth = not fit.model.settings.is_perceptron
    if is_smooth and fit.has_estimate and not all(_has_arrived(fit, piece) for piece in fit.pieces):
        note = {"note": "no standard errors: the solver stopped short of the optimum"}
        rows = [
            row | dict.fromkeys(INFERRED, "") | note if "estimate" in row else row for row in rows
        ]
    shown = [{k: v for k, v in row.items() if v == v and v != ""} for row in rows[:_MOST_ROWS]]
    notes = {row.get("note") for row in shown}
    footer = [str(note) for note in notes if note] if len(notes) == 1 else []
    columns = [
        c for c in COLUMNS if any(c in row for row in shown) and not (footer and c == "note")
    ]
    cells = [[_text(row.get(column, "")) for column in columns] for row in shown]
    sides = ["left" if column in ("class", "term", "note") else "right" for column in columns]
    rest = [f"... and {len(rows) - _MOST_ROWS:,} more"] if len(rows) > _MOST_ROWS else []
    return [tabulate(cells, columns, disable_numparse=True, colalign=sides), *rest, *footer]


def _has_arrived(fit: Fit, piece: Estimate) -> bool:
    """Whatever the solver was asked for, errors hold as near as a verdict of `close` needs."""
    if piece.solution.stop_reason in FINISHED and (fit.model.settings.tol or 0) <= CLOSE:
        return True
    with serial_blas(), np.errstate(all="ignore"):
        gauge, point = (
            StoppingRule(piece.objective, False),
            piece.objective.at(piece.solution.theta),
        )
        return gauge.rough_distance(point) <= CLOSE


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.4g}"
