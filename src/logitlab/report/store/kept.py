"""The terms that a lasso keeps, and over several splits how often."""

import math
from dataclasses import dataclass

from logitlab.grouping import grouped
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant


@dataclass(frozen=True)
class KeptTerm:
    label: str  # of its class, where each class has a vector
    term: str
    times: int
    mean_estimate: float  # over all splits, with zero where it was dropped
    size: float  # the same of |estimate| per standard deviation


def lassos(study: Study) -> list[Variant]:
    """Those that `select` chose, or that are their entry's only setting; final models first."""
    grids = grouped([*study.finals, *study.variants], lambda v: (v.model, v.first.about.params))
    alone = [grid[0] for grid in grids.values() if len(grid) == 1]
    return [variant for variant in alone if any(fit.is_lasso for fit in variant.fits)]


def kept_terms(variant: Variant) -> list[KeptTerm]:
    """The most often kept first, and among equals the largest."""
    slopes = (row for fit in variant.fits for row in fit.slopes() if row.estimate)
    splits = len(variant.fits)
    kept = [
        KeptTerm(
            label,
            term,
            len(rows),
            math.fsum(row.estimate for row in rows) / splits,
            math.fsum(abs(row.estimate) * row.scale for row in rows) / splits,
        )
        for (label, term), rows in grouped(slopes, lambda row: (row.label, row.term)).items()
    ]
    return sorted(kept, key=lambda term: (-term.times, -term.size))
