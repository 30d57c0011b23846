"""What counts as one independent observation, given how the rows came about."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import WeightType
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.families.base import Family


@dataclass(frozen=True)
class Observations:
    count: float
    are_repeats: bool  # a row's weight counts copies of it; else each row is one observation
    are_amounts: bool  # y holds no labels
    are_fractions: bool  # the family counts events, but y is no count, nor a mean of known ones
    is_survey: bool  # the weights are sampling weights
    clusters: int | None

    @classmethod
    def of(
        cls,
        blocks: Blocks,
        family: Family,
        weight_type: WeightType | None,
        are_amounts: bool,
        has_clusters: bool,
    ) -> Self:
        are_repeats, are_fractions = weight_type == "frequency", False
        if are_amounts and family.counts_events:
            fractions, broken_totals = blocks.total(_fractions, add_each)
            # A proportion with its trials, or a rate with its exposure, is one observation.
            are_means = are_repeats and fractions > 0 and (family.takes_labels or not broken_totals)
            are_repeats, are_fractions = are_repeats and not are_means, fractions and not are_means
        count = blocks.total(lambda b: float(b.weights.sum())) if are_repeats else blocks.count
        clusters = len(blocks.total(_clusters, np.union1d)) if has_clusters else None
        is_survey = weight_type == "sampling"
        return cls(count, are_repeats, are_amounts, bool(are_fractions), is_survey, clusters)


def _fractions(block: Block) -> tuple[bool, bool]:
    totals = block.y * block.weights
    return bool((block.y % 1).any()), bool(np.abs(totals - totals.round()).max() > 0.01)


def _clusters(block: Block) -> Array:
    assert block.rows.cluster is not None
    return np.unique(block.of(block.rows.cluster))
