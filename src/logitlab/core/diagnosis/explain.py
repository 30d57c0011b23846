"""Why there is no estimate, in the user's words: the column, level or class, and the remedy."""

from dataclasses import dataclass, field, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.core.design import Design
from logitlab.core.diagnosis.culprits import Factor, Ranges
from logitlab.core.diagnosis.separation import Separation
from logitlab.core.problem import Problem
from logitlab.errors import Finding, listing
from logitlab.limits import MAX_HESSIAN_SIDE


@dataclass(frozen=True)
class Names:
    terms: list[str]
    classes: list[str] = field(default_factory=list)  # of the vectors, if there are several
    factors: list[Factor] = field(default_factory=list)
    subject: str = ""  # the class that a one-vs-rest problem is about
    remedy: str = "use 'l2' above 0"  # for an infinite estimate

    def only(self, columns: Array) -> Names:
        """For the slopes in this mask. A factor that loses a level loses its name."""
        places = np.cumsum(columns) - 1
        whole = (factor for factor in self.factors if columns[factor.positions].all())
        factors = [replace(f, positions=places[f.positions].tolist()) for f in whole]
        return replace(self, terms=_chosen(self.terms, columns), factors=factors)


def column_findings(problem: Problem, terms: list[str]) -> list[Finding]:
    """What is to be said of the columns, whatever the labels are."""
    design, found = problem.design, list[Finding]()
    if problem.whitening.columns[1:].all() and not design.is_wide:
        return found
    if tied := _chosen(terms, problem.tied[1:]):
        message = "A lasso cannot tell these from an earlier term, which takes their share"
        found.append(Finding("tied", tied, f"{message}: {listing(tied)}."))
    if design.is_wide:
        return [wide_finding(design), *found]
    left_out, varies = ~(problem.whitening.columns | problem.tied)[1:], design.informative[1:]
    reasons = {
        "constant in the training rows": _chosen(terms, left_out & ~varies),
        "a combination of earlier terms": _chosen(terms, left_out & varies),
    }
    if causes := [f"{listing(names)} ({why})" for why, names in reasons.items() if names]:
        message = f"Left out, as no coefficient can be told for: {'; '.join(causes)}."
        found.append(Finding("aliased", _chosen(terms, left_out), message))
    return found


def unexamined_findings(problem: Problem) -> list[Finding]:
    if problem.whitening.size <= MAX_HESSIAN_SIDE or problem.penalty or problem.design.is_wide:
        return []
    message = (
        f"Over {MAX_HESSIAN_SIDE:,} terms are not examined for aliasing. If some repeat others, "
        "the predictions hold but the coefficients are one choice of many. With 'l2' above 0 they "
        "are unique."
    )
    return [Finding("unexamined", [], message)]


def wide_finding(design: Design) -> Finding:
    message = (
        f"There are more coefficients ({design.informative.sum():,}) than training rows "
        f"({design.blocks.count:,}), so without a penalty the best fit is infinite or not unique. "
        "With 'l1' or 'l2' above 0 it is finite, and with 'l2' also unique."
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


def separation_finding(problem: Problem, separation: Separation, names: Names) -> Finding:
    ranges = Ranges(problem)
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
    message = (
        f"{'Complete' if separation.is_complete else 'Quasi-complete'} separation"
        f"{f' of {listing(classes)}' * bool(classes)}: {'; '.join(causes)}. For finite estimates "
        f"{names.remedy}{', and declare only labels that occur' * bool(empty)}."
    )
    terms = [*empty, *classes, *(leaks or levels + moved)]
    return Finding("separation", list(dict.fromkeys(terms)), message)


def _chosen(names: list[str], mask: Array) -> list[str]:
    return [names[j] for j in np.flatnonzero(mask[: len(names)])]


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
