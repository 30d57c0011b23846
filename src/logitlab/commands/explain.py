"""The model entry that `logitlab init --explain` writes."""

from logitlab.commands.guess.draft import Draft
from logitlab.commands.guess.wording import quoted
from logitlab.config.formula.syntax import Name
from logitlab.errors import listing

_MOST_MISSING = 0.5  # of a column that is worth its incomplete rows
_MOST_NAMED = 40
_KINDS = {
    "binary": "logistic # or firth, where a column separates the labels",
    "labels": "softmax # or ordinal, if the labels have an order: list text labels under 'classes'",
    "ratings": "ordinal # or softmax, which ignores the order of the labels",
    "counts": "glm\n    family: poisson # or negative_binomial, for counts that vary more",
    "amounts": "linear # or glm, with 'family: poisson' or negative_binomial, for counts",
}

_TEMPLATE = """
models:
  adjusted:
    kind: {kind}
    formula: {formula}
    # a*b is an interaction, factor(x) has levels, ns(x, df=3) is a curve{left_out}
    crude: true # also fit each term alone
    effects: true # average marginal effects, and a figure of the response
"""


def explaining_models(draft: Draft | None) -> str:
    """A source that has not been read gets a logistic model of all columns."""
    if not draft:
        return _TEMPLATE.format(kind="logistic # or linear", formula='"~ ."', left_out="")
    table, columns = draft.table, draft.table.features.columns
    reasons = {
        name: "mostly missing" for name, x in columns.items() if x.missing.mean() > _MOST_MISSING
    }
    reasons |= {name: "a weight?" for name in draft.survey.sampling_weights if name in columns}
    used = [name for name in columns if name not in reasons]
    terms = " + ".join(map(_name, used)) or "1"
    if len(used) > _MOST_NAMED or table.features.block:
        terms = " - ".join([".", *map(_name, reasons)])
    complete = (~table.features.incomplete(used)).sum()
    print(f"{complete:,} rows have the target and every column of the formula.")
    left_out = listing(f"{quoted(name)} ({why})" for name, why in reasons.items())
    return _TEMPLATE.format(
        kind=_KINDS[draft.scale],
        formula=quoted(f"{Name(table.target)} ~ {terms}"),
        left_out=f"\n    # left out: {left_out}" * bool(reasons),
    )


def _name(column: str) -> str:
    return str(Name(column))
