"""The slopes along the path on which a chosen point lies."""

from collections.abc import Sequence

import numpy as np

from logitlab.config.grid import GridPoint, path_key
from logitlab.core.trace import FINISHED
from logitlab.models.fit import Fit
from logitlab.models.selection import CoefficientPath

_MOST_SLOPES = 60


def coefficient_path(points: Sequence[GridPoint], fits: Sequence[Fit]) -> CoefficientPath | None:
    """None unless several of the fits reached their optimum."""
    key, sound = path_key(points), [x for x in fits if x.stop_reason in FINISHED and x.has_estimate]
    if key is None or len(sound) < 2:
        return None
    sound.sort(key=lambda fit: getattr(fit.settings, key))
    training, scale = sound[0].training, sound[0].estimates[0].problem.design.scale
    slopes = np.array([fit.model.slopes * scale for fit in sound])
    sizes, named = np.abs(slopes).max(axis=0), {}
    for place in np.argsort(-sizes, None, "stable")[: min(np.count_nonzero(sizes), _MOST_SLOPES)]:
        k, j = divmod(int(place), len(scale))
        label = f"{training.labels[k]}: " if len(sizes) > 1 else ""
        named[label + training.terms[j]] = slopes[:, k, j].tolist()
    values = [getattr(fit.settings, key) for fit in sound]
    return CoefficientPath(key, values, [fit.nonzero or 0 for fit in sound], named)
