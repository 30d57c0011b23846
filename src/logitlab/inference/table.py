"""An estimate's coefficients as rows for people, with inference or the reason for having none."""

import math
from collections.abc import Iterator

import numpy as np

from logitlab.core.diagnosis.culprits import Factor
from logitlab.core.problem import Problem
from logitlab.inference.coefficient import ALIASED, REFERENCE, Coefficient
from logitlab.inference.wald import Inference

_MOST_WITH_ZEROS = 1_000  # coefficients; beyond that a lasso's zeros would be most of the table


def coefficients_of(
    problem: Problem,
    inference: Inference,
    labels: list[str],
    terms: list[str],
    factors: list[Factor],
) -> Iterator[Coefficient]:
    """`labels` name the problem's vectors."""
    references = {x.positions[0] + 1: x.reference for x in factors if x.positions}
    names, scales = ["intercept", *terms], [math.nan, *problem.design.scale.tolist()]
    limit = "limit as other terms go to infinity" if inference.infinite is not None else ""
    note = "; ".join(filter(None, (limit, inference.note)))
    numbers = (
        inference.estimate,
        inference.std_error,
        inference.p_value,
        inference.ci_low,
        inference.ci_high,
    )
    is_thinned = problem.penalty.is_sparse and problem.free.size > _MOST_WITH_ZEROS
    for k, label in enumerate(labels):
        if not problem.moving[k]:
            yield Coefficient(label, "", "reference class")
            continue
        shown = np.flatnonzero((inference.estimate[k] != 0) & problem.free[k] | (not is_thinned))
        rows = np.column_stack([values[k, shown] for values in numbers]).tolist()
        for j, (value, error, p_value, low, high) in zip(shown.tolist(), rows, strict=True):
            if j in references:
                yield Coefficient(label, references[j], REFERENCE)
            if not math.isnan(value):
                kind = inference.errors.kind if inference.errors and not math.isnan(error) else ""
                yield Coefficient(
                    label, names[j], note, (k, j), value, error, p_value, low, high, scales[j], kind
                )
            elif why := _why_none(problem, inference, k, j):
                yield Coefficient(label, names[j], why)


def _why_none(problem: Problem, inference: Inference, k: int, j: int) -> str:
    if not problem.whitening.columns[j]:
        return ALIASED if j else ""
    if inference.infinite is not None and inference.infinite[k, j]:
        return "no finite estimate"
    return "not determined, as others are infinite"
