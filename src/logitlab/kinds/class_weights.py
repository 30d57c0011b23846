"""A weight for each label. Only the loss sees it: no count, scale or metric does."""

from dataclasses import replace

import numpy as np

from logitlab.arrays import Array
from logitlab.config.schema import find_label
from logitlab.config.settings import Settings
from logitlab.core.blocks import label_counts
from logitlab.core.problem import Response
from logitlab.core.rows import Rows
from logitlab.errors import InputError
from logitlab.kinds.training import Training


def class_weighted(training: Training, settings: Settings) -> Response:
    """The training rows' own labels or amounts."""
    blocks, given = training.blocks, settings.class_weight

    def response() -> Response:
        if given is None:
            return Response(blocks, blocks)
        weights = _by_label(training, given)

        def weighted(rows: Rows) -> Rows:
            by_row = weights[rows.y.astype(int)]
            return replace(rows.weighted_by(by_row), class_weight=by_row)

        return Response(blocks, blocks.mapped(weighted), weights.tobytes())

    return training.design(settings.intercept).shared(("response", repr(given)), response)


def _by_label(training: Training, given: str | dict[str, float]) -> Array:
    if not training.classes:
        raise InputError(f"class_weight: {training.target} holds proportions, and not labels.")
    if isinstance(given, str):  # balanced
        counts = label_counts(training.blocks, len(training.classes))
        return counts.sum() / np.count_nonzero(counts) / np.where(counts > 0, counts, np.inf)
    weights = np.full(len(training.classes), np.nan)
    for label in (label for label in given if label not in training.absent_labels):
        if not np.isnan(weights[k := find_label(label, training.labels, "class_weight")]):
            raise InputError(f"class_weight: the label '{training.labels[k]}' is given twice.")
        weights[k] = given[label]
    return np.nan_to_num(weights, nan=1)
