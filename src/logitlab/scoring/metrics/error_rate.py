"""The share of the rows whose label is predicted wrongly."""

from dataclasses import replace

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Interval, Linearised
from logitlab.scoring.metrics.rates import accuracy, of_confusion


def _wrong(counts: Array) -> float:
    """Summed, so that no mistakes give exactly zero."""
    return counts[~np.eye(len(counts), dtype=bool)].sum()


def _mirrored(interval: Interval) -> Interval:
    return 1 - interval[1], 1 - interval[0]


assert accuracy.interval and accuracy.linearised
_plain, _linearised = accuracy.interval, accuracy.linearised

error_rate = replace(
    of_confusion(lambda counts: _wrong(counts) / (_wrong(counts) + counts.trace())),
    interval=lambda counts: _mirrored(_plain(counts)),
    linearised=Linearised(
        _linearised.influences, lambda *tallied: _mirrored(_linearised.interval(*tallied))
    ),
)
