"""Round ticks for ratios on a log axis, from one end of it to the other."""

import math
from collections.abc import Iterator
from itertools import pairwise

from logitlab.report.figures.lettering import Size, width_of
from logitlab.report.figures.look import power_of_ten

_SPACE = 0.07  # between two labels, in inches


def ratio_ticks(low: float, high: float, room: float, size: Size) -> list[float]:
    """The finest ladder that holds low ≤ 1 ≤ high, and whose labels fit in `room` inches."""
    for ladder in _ladders(low, max(high, low * (1 + 1e-6))):
        first = max(tick for tick in ladder if tick <= low)
        last = min(tick for tick in ladder if tick >= high and tick > first)
        ticks = [tick for tick in ladder if first <= tick <= last]
        per_log = room / math.log(last / first)
        widths = {tick: width_of(ratio_label(tick), size) for tick in ticks}
        gaps = (per_log * math.log(b / a) - (widths[a] + widths[b]) / 2 for a, b in pairwise(ticks))
        if len(ticks) <= 9 and min(gaps) >= _SPACE:
            break
    return ticks


def _ladders(low: float, high: float) -> Iterator[list[float]]:
    """From fine to coarse. Each has 1, and reaches past both ends."""
    for step in (digit * 10.0**power for power in range(-6, 0) for digit in (1, 2, 5)):
        below, above = math.ceil((1 - low) / step), math.ceil((high - 1) / step) + 1
        if below + above <= 9 and below * step < 0.55 and high < 2:
            yield [round(1 + k * step, 6) for k in range(-below - 1, above + 1)]
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
        yield [float(f"{digit}e{power}") for power in range(-9, 10) for digit in digits]
    for stride in (1, 2, 3, 4, 8):
        yield [float(f"1e{stride * k}") for k in range(-9, 10)]


def ratio_label(ratio: float) -> str:
    return f"{ratio:.7g}" if 1e-3 <= ratio <= 1e3 else power_of_ten(ratio)
