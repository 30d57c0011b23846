"""An estimate's coefficients as rows for people, with inference or the reason for having none."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from logitlab.core.diagnosis.culprits import Factor
from logitlab.core.problem import Problem
from logitlab.inference.coefficient import ALIASED, REFERENCE, UNSUPPORTED, Coefficient
from logitlab.inference.wald import Inference

_MOST_WITH_ZEROS = 1_000  # coefficients; beyond that a lasso's zeros would be most of the table


def coefficients_of(
    problem: Problem,
    inference: Inference,
    labels: list[str],
    terms: list[str],
    factors: list[Factor],
    first: int = 0,
) -> Iterator[Coefficient]:
    """`labels` name the problem's vectors. The columns before the `first` are left out."""
    references = {x.positions[0] + 1: x.reference for x in factors if x.positions}
    names, scales = ["intercept", *terms], [math.nan, *problem.design.scale.tolist()]
    is_thinned = problem.penalty.is_sparse and len(labels) * len(names) > _MOST_WITH_ZEROS
    for k, label in enumerate(labels):
        if not problem.moving[k]:
            yield Coefficient(label, "", "reference class")
            continue
        shown = np.flatnonzero((inference.estimate[k] != 0) & problem.free[k] | (not is_thinned))
        shown = shown[shown >= first]
        for j, is_known in zip(
            shown.tolist(), ~np.isnan(inference.estimate[k, shown]), strict=True
        ):
            if j in references:
                yield Coefficient(label, references[j], REFERENCE)
            if is_known:
                yield _row(inference, label, names[j], (k, j), scales[j])
            elif why := _why_none(problem, inference, k, j):
                yield Coefficient(label, names[j], why)
    if inference.ancillary:
        yield inference.ancillary


def cuts_of(problem: Problem, inference: Inference, labels: list[str]) -> Iterator[Coefficient]:
    """Between each two neighbours among ordered labels: minus the intercept of their vector."""
    for k, (below, above) in enumerate(pairwise(labels)):
        term, row = f"cut[{below}|{above}]", _row(inference, "", "", (k, 0), math.nan)
        if math.isnan(row.estimate):
            yield Coefficient("", term, _why_none(problem, inference, k, 0), role="cut")
        else:
            low, high = -row.ci_high, -row.ci_low
            yield replace(
                row, term=term, estimate=-row.estimate, ci_low=low, ci_high=high, role="cut"
            )


def _row(
    inference: Inference, label: str, term: str, place: tuple[int, int], scale: float
) -> Coefficient:
    numbers = inference.estimate, inference.std_error, inference.p_value
    value, error, p_value, low, high = (
        x.item(place) for x in (*numbers, inference.ci_low, inference.ci_high)
    )
    note = UNSUPPORTED if inference.errors and math.isnan(error) else inference.note
    if inference.infinite is not None:
        note = "; ".join(filter(None, ("limit as other terms go to infinity", note)))
    kind = inference.errors.kind if inference.errors and not math.isnan(error) else ""
    return Coefficient(label, term, note, place, value, error, p_value, low, high, scale, kind)


def _why_none(problem: Problem, inference: Inference, k: int, j: int) -> str:
    if not problem.whitening.columns[j]:
        return ALIASED if j else ""
    if inference.infinite is not None and inference.infinite[k, j]:
        return "no finite estimate"
    return "not determined, as others are infinite"
