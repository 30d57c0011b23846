"""Why there is no estimate, in the user's words: the column, level or class, and the remedy."""

from dataclasses import dataclass

import numpy as np

from logitlab.arrays import Array
from logitlab.core.design import Design
from logitlab.core.diagnosis.culprits import Factor, Ranges
from logitlab.core.diagnosis.separation import Separation
from logitlab.core.problem import Problem
from logitlab.errors import Finding, listing


@dataclass(frozen=True)
class Names:
    terms: list[str]
    classes: list[str]  # of the objective's score vectors; none for a single vector
    factors: list[Factor]
    subject: str = ""  # the class that a one-vs-rest objective is about


def wide_finding(design: Design) -> Finding:
    message = (
        f"There are more terms ({design.informative.sum():,}) than training rows "
        f"({design.blocks.count:,}), so without a penalty the best fit is infinite or not unique. "
        "With 'l2' above 0 it is both finite and unique."
    )
    return Finding("wide", [], message)


def absent_finding(labels: list[str]) -> Finding:
    message = (
        f"No training row has the label {listing(labels)}, so no finite intercept fits it. "
        "Leave it out of 'classes', or set 'intercept: false'."
    )
    if not labels:
        message = "Every training count is zero, so no finite intercept fits them."
    return Finding("separation", labels, message)


def separation_finding(objective: Problem, separation: Separation, names: Names) -> Finding:
    ranges = Ranges(objective)
    moved = _chosen(names.terms, separation.infinite[:, 1:].max(axis=0))
    leaks, levels = _leaks(ranges, names), _lacking_levels(ranges, names)
    classes = [names.subject] if names.subject else _classes_apart(separation, names)
    empty = _chosen(names.classes, ranges.counts == 0) or classes * (not ranges.counts[1])

    causes = [f"no training row has the label {listing(empty)}"] if empty else []
    if leaks:
        alone = f"{'each of ' * (len(leaks) > 1)}{listing(leaks)} alone"
        causes.append(f"{alone} predicts {'it' if classes else 'the target'}, so it may be a leak")
    elif levels and not (empty or separation.is_complete):
        lack = "every count is zero" if ranges.is_count else "some label never occurs"
        causes.append(f"{lack} at {listing(levels)}")
    elif not empty or (separation.is_complete and names.classes):
        rows = "every training row" if separation.is_complete else "some training rows"
        causes.append(f"{listing(moved) or 'the intercept'} can predict {rows} perfectly")
    firth_helps = objective.family.ratio == "odds" and not (names.classes or names.subject)
    remedy = f"""use {"'kind: firth' or " * firth_helps}'l2' above 0"""
    message = (
        f"{'Complete' if separation.is_complete else 'Quasi-complete'} separation"
        f"{f' of {listing(classes)}' * bool(classes)}: {'; '.join(causes)}. For finite estimates "
        f"{remedy}{', and declare only labels that occur' * bool(empty)}."
    )
    terms = [*empty, *classes, *(leaks or levels + moved)]
    return Finding("separation", list(dict.fromkeys(terms)), message)


def _chosen(names: list[str], mask: Array) -> list[str]:
    return [name for name, is_chosen in zip(names, mask, strict=False) if is_chosen]


def _leaks(ranges: Ranges, names: Names) -> list[str]:
    """Columns that decide the label on their own."""
    if ranges.is_count or np.count_nonzero(ranges.counts) < 2:
        return []
    by_levels = [
        f.name for f in names.factors if (ranges.labels_by_level(f).sum(axis=1) <= 1).all()
    ]
    return by_levels or [names.terms[j] for j in ranges.deciding_columns()]


def _lacking_levels(ranges: Ranges, names: Names) -> list[str]:
    """Levels, the reference too, at which some label or every count above zero is absent."""
    lacking = []
    for factor in names.factors:
        occurs = ranges.labels_by_level(factor)
        terms = [factor.reference, *(names.terms[j] for j in factor.positions)]
        lacking += _chosen(terms, ~occurs[:, -1] if ranges.is_count else ~occurs.min(axis=1))
    return lacking


def _classes_apart(separation: Separation, names: Names) -> list[str]:
    """The softmax classes that are separated from others."""
    if not names.classes or separation.is_complete:
        return []
    moves, vectors = separation.infinite.max(axis=1), separation.directions
    if moves.sum() == len(moves) - 1 > 1 and vectors is not None:
        vectors = vectors.reshape(len(vectors), len(moves) - 1, -1)
        if np.allclose(vectors, vectors[:, :1], atol=1e-7):
            moves = ~moves  # all move together: it is the reference class that stands apart
    return _chosen(names.classes, moves)
