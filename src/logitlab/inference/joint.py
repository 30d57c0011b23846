"""Wald's test that several coefficients, or combinations of them, are all zero."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from logitlab.arrays import Array
from logitlab.grouping import grouped
from logitlab.inference.coefficient import Coefficient
lazy from logitlab.inference.wald import Inference

_SINGULAR = 1e-6  # a singular value of a covariance's root, as a share of the largest


@dataclass(frozen=True, slots=True)
class TermTest:
    label: str  # of its class, where each class has a problem of its own
    term: str
    df: int
    statistic: float = math.nan
    p_value: float = math.nan
    note: str = ""


def term_tests(
    inference: Inference, rows: list[Coefficient], group_of: Mapping[str, str], label: str
) -> Iterator[TermTest]:
    """One for each group of terms, over all vectors. Aliased terms do not count."""
    if not (inference.errors and inference.covariance):
        return
    tested = (row for row in rows if row.term in group_of and not row.is_aliased)
    for name, members in grouped(tested, lambda row: group_of[row.term]).items():
        if any(math.isnan(row.std_error) for row in members):
            yield TermTest(label, name, len(members), note="a coefficient has no standard error")
            continue
        places = tuple(zip(*(row.place or () for row in members), strict=True))
        root = inference.covariance.root[places]
        statistic = wald_statistic(inference.estimate[places], root, len(members))
        p_value = tail(statistic, len(members), inference.errors.freedom)
        note = "too few rows or clusters for so many coefficients" * math.isnan(statistic)
        note = note or "Wald's test is weak where the profile is skewed" * inference.is_profiled
        yield TermTest(label, name, len(members), statistic, p_value, note)


def wald_statistic(values: Array, root: Array, df: int) -> float:
    """χ² of values with the covariance root·rootᵀ. NaN if the rank of that is below `df`."""
    errors = np.linalg.norm(root, axis=1)
    if len(values) == 1:
        return float((values[0] / errors[0]) ** 2)
    axes, spreads, _ = np.linalg.svd(root / errors[:, None], full_matrices=False)
    if len(spreads) < df or spreads[df - 1] < _SINGULAR * spreads[0]:
        return math.nan
    return float(np.sum(((values / errors) @ axes[:, :df] / spreads[:df]) ** 2))


def tail(statistic: float, df: int, freedom: float) -> float:
    """The p-value of a χ². Where single terms are tested by t, that of χ²/df under F."""
    return float(
        chdtrc(df, statistic) if freedom == math.inf else fdtrc(df, freedom, statistic / df)
    )
