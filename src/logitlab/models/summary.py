"""What `print(fit)` shows."""

import math

lazy from tabulate import tabulate

from logitlab.errors import Finding
from logitlab.inference.coefficient import Coefficient
from logitlab.models.model import Model
from logitlab.models.selection import Selection

_MOST_ROWS = 60
_NUMBERS = ("estimate", "std_error", "p_value", "ci_low", "ci_high")


def summary(
    model: Model,
    progress: str,
    n: float,
    log_likelihood: float,
    rows: list[Coefficient],
    findings: list[Finding],
    selection: Selection | None,
) -> str:
    settings = model.settings
    keys = ", ".join(f"{k}={_key(v)}" for k, v in settings.changed().items() if k != "kind")
    lines = [f"{settings.kind}{f' ({keys})' if keys else ''}{f': {progress}' if progress else ''}"]
    if selection:
        lines.append(selection.sentence)
    if rows:
        facts = [f"n = {n:.10g}", *(f"{x.key}: {x.rule.name}" for x in model.offsets)]
        if settings.task == "binary" and model.classes:
            facts.append(f"positive label: {model.classes[1]}")
        if math.isfinite(log_likelihood):
            facts.append(f"log-likelihood = {log_likelihood:.6g}")
        facts += [f"{kind} errors" for kind in dict.fromkeys(x.errors for x in rows) if kind]
        if settings.l1:
            slopes = model.slopes
            facts.append(f"{(slopes != 0).sum():,} of {slopes.size:,} slopes are not zero")
            rows = rows if len(rows) <= _MOST_ROWS else [x for x in rows if x.estimate != 0]
        lines += [", ".join(facts), "", *_table(rows, model.kind.family.ratio)]
    said = [finding.message for finding in findings if finding.kind != "no_errors"]  # by the table
    return "\n".join([*lines, *said])


def _table(rows: list[Coefficient], ratio: str | None) -> list[str]:
    shown = rows[:_MOST_ROWS]
    columns = {"class": [x.label for x in shown], "term": [x.term for x in shown]}
    columns |= {name: [_number(getattr(x, name)) for x in shown] for name in _NUMBERS}
    columns |= {ratio: [_number(x.ratios[0]) for x in shown]} if ratio else {}
    notes = {x.note for x in shown}
    columns |= {"note": [x.note for x in shown]} if len(notes) > 1 else {}
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    sides = ["left" if name in ("class", "term", "note") else "right" for name in columns]
    rest = [f"... and {len(rows) - _MOST_ROWS:,} more"] if len(rows) > _MOST_ROWS else []
    footer = filter(None, notes) if len(notes) == 1 else ()
    return [tabulate(columns, "keys", disable_numparse=True, colalign=sides), *rest, *footer]


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.4g}"


def _key(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
