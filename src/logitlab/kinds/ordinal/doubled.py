"""An ordinal problem as one of a single score, which every solver and diagnosis can take.

A row becomes two logistic ones: it lies above the cut below its label, and not above the next.
Each label between two cuts adds one row for their gap. The columns are an indicator for each cut,
and then the design's, measured from its anchor. The indicators stand in for the intercept.
"""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
lazy from scipy.sparse import eye_array

from logitlab.arrays import Array, Matrix, side_by_side
from logitlab.core.blocks import LocalBlocks, label_counts
from logitlab.core.design import Design
from logitlab.core.families.cumulative import GAP, Factors
from logitlab.core.kernels.layouts import measured_from, stacked
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Problem, Response
from logitlab.core.rows import Rows
from logitlab.core.threads import in_threads
from logitlab.core.whitening import STRIP_VALUES, Whitening, stack_triangles

_MOST_DENSE_CUTS = 30  # beside fewer columns than cuts, more are stored as sparse


@dataclass(frozen=True, eq=False)
class _Design(Design):
    most_terms: float  # that the rows can tell apart

    @cached_property
    def is_wide(self) -> bool:
        return bool(np.count_nonzero(self.informative) > self.most_terms)


@dataclass(eq=False, kw_only=True)
class Doubled(Problem):
    levels: Array  # each cut's score, if there are no slopes
    class_weight: float

    def start(self) -> Array:
        theta = np.zeros(self.free.shape)
        theta[0, 1 : 1 + len(self.levels)] = self.levels
        return theta

    @cached_property
    def mean_class_weight(self) -> float:
        return self.class_weight


def doubled(problem: Problem) -> Doubled:
    """Of a problem that has a vector for each cut."""
    cuts, key = len(problem.moving), problem.response.key
    design, levels = problem.design.shared(("doubled", key), lambda: _design_and_levels(problem))
    penalty = Penalty(problem.penalty.strength, np.pad(problem.penalty.scale, (cuts, 0)))
    whitening = Whitening(design.anchor, design.unit, _mask(problem.whitening.columns, cuts))
    if problem.whitening.whitener is not None:
        upper = whitening.triangle(design.blocks, lambda block: block.weights / design.n)
        upper = stack_triangles(upper, np.sqrt(whitening.diagonal(penalty.ridge)))
        whitening = replace(whitening, whitener=solve_triangular(upper, np.eye(len(upper))))
    else:
        whitening = replace(whitening, levels=design.levels)
    response = design.shared("response", lambda: Response(design.blocks, design.blocks))
    weight = problem.mean_class_weight
    return Doubled(
        design, response, Factors(), penalty, whitening, levels=levels, class_weight=weight
    )


def as_vectors(doubled: Array, cuts: int) -> Array:
    """What is known of each doubled column, laid out with a row for each cut."""
    vectors = np.repeat(doubled[:, cuts:], cuts, axis=0)
    vectors[:, 0] = doubled[0, 1 : 1 + cuts]
    return vectors


def _mask(columns: Array, cuts: int) -> Array:
    return np.concatenate([[False], np.ones(cuts, bool), columns[1:]])


def _design_and_levels(problem: Problem) -> tuple[Design, Array]:
    design, blocks, cuts = problem.design, problem.blocks, len(problem.moving)
    assert isinstance(blocks, LocalBlocks)
    counts = label_counts(blocks, cuts + 1)
    levels = np.log(np.cumsum(counts[::-1])[-2::-1] / np.cumsum(counts)[:-1])
    if (offset := blocks.rows.offset) is not None:
        levels -= np.average(offset, weights=blocks.rows.weights)
    own = Design.of(LocalBlocks(_rows(blocks.rows, design.anchor, counts)), intercept=False)
    # The loss is a mean over the original rows, and the penalty sees their spread.
    known: dict[str, Any] = {x.name: getattr(own, x.name) for x in fields(own) if x.init} | {
        "n": design.n,
        "scale": np.append(1 / own.unit[1 : 1 + cuts], design.scale),
        "unit": np.append(1, own.unit[1:] * math.sqrt(design.n / own.n)),
        "informative": _mask(design.informative, cuts),
    }
    return _Design(**known, most_terms=max(blocks.count, design.n) + cuts - 1), levels


def _rows(rows: Rows, anchor: Array, counts: Array) -> Rows:
    cuts, gaps = len(counts) - 1, counts[1:-1]
    sources, is_next = np.nonzero(np.column_stack([rows.y > 0, rows.y < cuts]))
    X = _columns(rows.X, anchor, sources, rows.y.astype(int)[sources] - 1 + is_next, cuts)
    weights = np.ones(len(sources)) if rows.weights is None else rows.weights[sources]
    offset = None if rows.offset is None else np.append(rows.offset[sources], 0 * gaps)
    return Rows(
        X, np.append(1 - is_next, np.full(len(gaps), GAP)), np.append(weights, gaps), offset
    )


def _columns(X: Matrix, anchor: Array, sources: Array, places: Array, cuts: int) -> Matrix:
    """Each of the `sources` with the indicator of the cut at its place, and then the gaps."""
    count, width = len(sources), X.shape[1]
    if not (isinstance(X, np.ndarray) and cuts <= max(_MOST_DENSE_CUTS, width)):
        indicators, shape = eye_array(cuts, format="csr")[places], (cuts - 1, cuts + width)
        gaps = eye_array(*shape) - eye_array(*shape, k=1)
        return stacked([side_by_side([indicators, measured_from(X, anchor)[sources]]), gaps])
    out, height = np.zeros((count + cuts - 1, cuts + width)), STRIP_VALUES // (cuts + width) + 1

    def fill(rows: tuple[int, int]) -> None:
        for first in range(rows[0], rows[1], height):
            some = slice(first, min(first + height, rows[1]))
            np.subtract(X[sources[some]], anchor, out[some, cuts:])
            out[some, :cuts] = places[some, None] == np.arange(cuts)

    list(in_threads(fill, list(pairwise(np.linspace(0, count, 9, dtype=int)))))
    out[count:, :cuts] = -np.diff(np.eye(cuts), axis=0)
    return out
