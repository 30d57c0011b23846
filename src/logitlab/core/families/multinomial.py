"""One of several labels, with a score for each."""

import math

import numpy as np

from logitlab.arrays import Array
from logitlab.core.families.base import Counterpart, Family
from logitlab.core.kernels.compiled import exp_nonpositive, inlined
from logitlab.core.kernels.losses import Loss


@inlined
def _softmax(
    slopes: Array, curvatures: Array, y: Array, weights: Array, count: int, _: float
) -> float:
    """Loops run along the rows, to vectorise. `curvatures` gets each class's probability."""
    classes = len(slopes)
    top, rest = curvatures[classes], curvatures[classes + 1]
    for i in range(count):
        top[i], rest[i] = slopes[0, i], 0.0
    for k in range(1, classes):
        for i in range(count):
            top[i] = max(top[i], slopes[k, i])
    for k in range(classes):
        for i in range(count):
            curvatures[k, i] = exp_nonpositive(slopes[k, i] - top[i])
            rest[i] += 0.0 if y[i] == k else curvatures[k, i]
    total = 0.0
    for i in range(count):
        label = int(y[i])
        own, lead = curvatures[label, i], top[i] - slopes[label, i]
        total += weights[i] * (lead + math.log1p(rest[i] + (own - 1)))
        top[i] = 1 / (own + rest[i])
    for k in range(classes):
        for i in range(count):
            curvatures[k, i] *= top[i]
            slopes[k, i] = weights[i] * (-rest[i] * top[i] if y[i] == k else curvatures[k, i])
    return total


@inlined
def _slopes_of_row(scores: Array, y: float) -> None:
    top, total = scores[0], 0.0
    for score in scores:
        top = max(top, score)
    for k in range(len(scores)):
        scores[k] = math.exp(scores[k] - top)
        total += scores[k]
    for k in range(len(scores)):
        scores[k] = scores[k] / total - (y == k)


class Multinomial(Family):
    name = "softmax"
    loss = Loss(_softmax, _slopes_of_row, _softmax)
    counterpart = Counterpart("Binomial", "Logit", "MNLogit")
    takes_labels = True
    safe_step = 0.25
    most_curvature = 0.5
    ratio = "odds_ratio"

    def is_pinned(self, y: Array) -> Array:
        return np.zeros(len(y), bool)
