"""A draft as the lines of a dataset entry, and as what `init` prints."""

import json
from collections.abc import Iterator

from logitlab.commands.guess import words
from logitlab.commands.guess.draft import Draft
from logitlab.data.interpret import MANY_LEVELS
from logitlab.errors import listing
from logitlab.report.text import one_line

_MOST_LISTED = 60  # columns
_SCALES = {
    "binary": "two labels",
    "labels": "labels",
    "ratings": "ordered labels",
    "counts": "counts",
    "amounts": "amounts",
}


def quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def dataset_lines(draft: Draft, explain: bool) -> Iterator[str]:
    """Keys in force, then keys on offer as comments."""
    table, survey = draft.table, draft.survey
    others = f"; other candidates: {listing(draft.others)}" * bool(draft.others)
    yield f"target: {quoted(table.target)} # the column to predict{one_line(others)}"
    if draft.scale == "binary":
        share = draft.shares[label := draft.rarer_label]
        yield f"positive: {quoted(label)} # the label to model; this is the rarer, at {share:.1%}"
    elif not explain or draft.scale == "amounts":  # a model of counts or ratings decides for itself
        task = "regression" if draft.scale in ("counts", "amounts") else table.task
        yield f"task: {task} # binary, multiclass or regression"
    if draft.scale == "ratings" and (order := words.in_scale_order(table.classes)):
        yield f"classes: {quoted(order)} # from low to high"
    if draft.spec.weight:
        yield f"weight: {quoted(draft.spec.weight)} # each row stands for so many cases"
        yield "weight_type: frequency"
    if draft.dropped:
        reasons = "; ".join(dict.fromkeys(draft.dropped.values()))
        yield f"drop: {quoted([*draft.dropped])} # {reasons}"
    else:
        yield "# drop: [id] # columns to leave out"
    numbered = [
        name
        for name in table.features.columns
        if (x := survey.profiles.get(name)) and x.is_whole and 2 < len(x.distinct) <= MANY_LEVELS
        if words.says(name, words.ID | words.CLASS) or (x.distinct[0] == 1 and x.distinct[-1] <= 5)
    ]
    yield f"# categorical: {quoted(numbered) if numbered else '[zone]'} # numbers that are levels"
    for name in survey.units[:1]:
        if explain:
            yield f"# cluster: {quoted(name)} # rows that share its value are not independent"
        else:
            yield f"# split: {{method: group, column: {quoted(name)}}} # keeps its rows together"
    for name in survey.sampling_weights[:1] * (not draft.spec.weight):
        yield f"# weight: {quoted(name)} # if these are a survey's weights"
    for name in draft.exposures[:1] * (draft.scale == "counts"):
        yield f"# exposure: {quoted(name)} # to model a rate per unit of it"


def description(draft: Draft) -> Iterator[str]:
    """Each column's reading and role, and the guess at the outcome."""
    table, profiles = draft.table, draft.survey.profiles
    roles = {name: f"dropped: {why}" for name, why in draft.dropped.items()}
    roles |= {table.target: "TARGET", draft.spec.weight or "": "weight"}
    shown = [name for j, name in enumerate(profiles) if j < _MOST_LISTED or name in roles]
    rows = [
        (one_line(x), roles.get(x, "feature" if x in table.features.columns else "left out"))
        for x in shown
    ]
    yield f"{table.rows_read:,} rows, {len(draft.survey.raw.names):,} columns:"
    names, uses = (max((len(row[j]) for row in rows), default=0) for j in (0, 1))
    for name, (text, role) in zip(shown, rows, strict=True):
        yield f"  {text:{min(names, 30)}}  {role:{uses}}  {one_line(profiles[name].reading())}"
    if more := len(draft.survey.raw.names) - len(shown):
        yield f"  and {more:,} more"
    classes = words.in_scale_order(table.classes) or table.classes
    labels = f" ({listing(classes)})" * (draft.scale not in ("counts", "amounts"))
    positive = f" Positive: {draft.rarer_label}." if draft.scale == "binary" else ""
    yield one_line(f"Target '{table.target}': {_SCALES[draft.scale]}{labels}.{positive}")
    if draft.others:
        yield one_line(f"Other candidates, for 'target' or --target: {listing(draft.others)}.")
