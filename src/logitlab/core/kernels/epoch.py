"""The compiled epoch of SGD and the perceptron: an update per batch of rows.

An update must cost no more than its rows' stored values, yet the penalty shrinks every slope and
centring moves every slope. So the slopes are held as  shrink·(raw − drift·shift·gain²),  where
the scalars `shrink` and `drift` carry those two effects until the end of the call.
"""

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import bare_kernel, helper, prefetch
from logitlab.core.kernels.layouts import (
    Stored,
    entry,
    fetch_shuffled,
    locate_shuffled,
    row_dot,
    span,
)
from logitlab.core.kernels.losses import row_slopes

_LOOKAHEAD = 12  # rows: shuffled access is bound by cache misses, so ask for rows early


@helper
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@helper
def _scale(table: Array, factor: float) -> None:
    for k in range(table.shape[0]):
        for j in range(table.shape[1]):
            table[k, j] *= factor


@helper
def _add_scaled(
    rows: Stored, center: Array, i: int, factor: float, gains: Array, out: Array
) -> None:
    first, last = span(rows, i)
    for place in range(first, last):
        j, x = entry(rows, center, i, place)
        out[j] += factor * x * gains[j]


@bare_kernel
def run_rows(
    rows: Stored,
    y: Array,
    weights: Array,
    offset: Array,
    order: Array,
    loss: int,
    center: Array,  # subtracted from dense rows
    shift: Array,  # subtracted, in effect, from sparse rows; empty if there is nothing to subtract
    pull: Array,  # shift·gain²
    gains: Array,  # gain² by column
    level: float,  # 1 with an intercept, else 0
    moving: Array,
    l2: float,
    rate: float,
    most_updates: int,
    intercepts: Array,  # updated in place, as are the slopes, which are in original units
    raw: Array,
    pushes: Array,  # scratch: a row for each row of a batch, a column for each vector and one more
    sums: Array,  # scratch: two rows of zeros, with a column for each vector
) -> tuple[int, int]:
    """Visit the rows in `order`, stopping after `most_updates`. Returns (visited, updates)."""
    batch, vectors, is_shifted = len(pushes), len(raw), len(shift) > 0
    shrink, drift, raw_at_shift, overlaps = 1.0, sums[0], sums[1], pushes[:, vectors]
    pull_at_shift = _dot(shift, pull)
    for k in range(vectors):
        raw_at_shift[k] = _dot(shift, raw[k])
    visited = updates = 0
    while visited < len(order) and updates < most_updates:
        size = min(batch, len(order) - visited)
        for b in range(size):
            i, soon = order[visited + b], order[min(visited + b + _LOOKAHEAD, len(order) - 1)]
            locate_shuffled(rows, order[min(visited + b + 2 * _LOOKAHEAD, len(order) - 1)])
            fetch_shuffled(rows, soon)
            prefetch(y, soon)
            if is_shifted:
                overlaps[b] = row_dot(rows, center, i, pull)
            for k in range(vectors):
                centred = row_dot(rows, center, i, raw[k]) - raw_at_shift[k]
                centred -= drift[k] * (overlaps[b] - pull_at_shift)
                pushes[b, k] = intercepts[k] + shrink * centred
            if len(offset):
                pushes[b, 0] += offset[i]
            row_slopes(loss, pushes[b, :vectors], y[i])
        shrink *= 1 - rate * l2
        if not 1e-9 < abs(shrink) < 1e9:  # fold it in before it is lost to rounding
            _scale(raw, shrink)
            _scale(sums, shrink)
            shrink = 1.0
        moved = False
        for b in range(size):
            i = order[visited + b]
            for k in range(vectors):
                push = -rate / size * pushes[b, k] * (weights[i] if len(weights) else 1.0)
                if push != 0 and moving[k]:
                    moved = True
                    intercepts[k] += push * level
                    _add_scaled(rows, center, i, push / shrink, gains, raw[k])
                    raw_at_shift[k] += push / shrink * overlaps[b]
                    drift[k] += push / shrink
        visited, updates = visited + size, updates + moved
    for k in range(vectors):
        for j in range(raw.shape[1]):
            raw[k, j] = shrink * (raw[k, j] - (drift[k] * pull[j] if is_shifted else 0.0))
    return visited, updates
