"""The model entry that `logitlab init --explain` writes."""

import json

from logitlab.config.dataset import COUNTS
from logitlab.config.formula.syntax import Name
from logitlab.data.labels import is_number
from logitlab.data.table import Table
from logitlab.errors import listing

_MOST_MISSING = 0.5  # of a column that is worth its incomplete rows
_MOST_NAMED = 40
_MOST_GRADES = 5  # more whole numbers from zero on are taken for counts

_TEMPLATE = """
models:
  adjusted:
    kind: {kind}
    formula: {formula}
    # a*b is an interaction, factor(x) has levels, ns(x, df=3) is a curve{left_out}
    crude: true # also fit each term alone
    effects: true # average marginal effects, and a figure of the response
"""


def explaining_models(table: Table | None) -> str:
    """A source that has not been read gets a logistic model of all columns."""
    if not table:
        return _TEMPLATE.format(kind="logistic # or linear", formula='"~ ."', left_out="")
    columns = table.features.columns
    ids = {name for x in table.findings if x.kind == "identifier" for name in x.terms}
    reasons = {
        name: "mostly missing" for name, x in columns.items() if x.missing.mean() > _MOST_MISSING
    }
    reasons |= {name: "an id" for name in columns if name in ids}
    used = [name for name in columns if name not in reasons]
    terms = " + ".join(map(_name, used)) or "1"
    if len(used) > _MOST_NAMED or table.features.block:
        terms = " - ".join([".", *map(_name, reasons)])
    complete = (~table.features.incomplete(used)).sum()
    print(f"{complete:,} rows have the target and every column of the formula.")
    left_out = listing(
        f"{json.dumps(name, ensure_ascii=False)} ({why})" for name, why in reasons.items()
    )
    return _TEMPLATE.format(
        kind=_kind(table),
        formula=json.dumps(f"{Name(table.target)} ~ {terms}", ensure_ascii=False),
        left_out=f"\n    # left out: {left_out}" * bool(reasons),
    )


def _kind(table: Table) -> str:
    counts = "glm, with 'family: poisson' or negative_binomial, for counts"
    if table.task == "binary":
        return "logistic # or firth, where a column separates the labels"
    if table.task == "regression":
        return f"linear # or {counts}"
    if (
        table.suited_task == COUNTS
        and table.classes[0] == "0"
        and len(table.classes) > _MOST_GRADES
    ):
        return "glm # the target looks like a count; ordinal is for ratings\n    family: poisson"
    if all(map(is_number, table.classes)):
        return f"softmax # or ordinal for ratings; or {counts}"
    return "softmax # or ordinal, if the labels have an order: list them under 'classes'"


def _name(column: str) -> str:
    return str(Name(column))
