"""Which few to show, of too many."""

from collections.abc import Sequence

import numpy as np

from logitlab.inference.coefficient import Coefficient


def strongest(rows: list[Coefficient], most: int) -> list[Coefficient]:
    """The coefficients with the smallest p-values, in their own order.

    Without p-values, those that are largest per standard deviation, so that no unit decides.
    """
    p_values = [row.p_value for row in rows]
    sizes = [-abs(row.estimate * row.scale) for row in rows]
    return [rows[i] for i in sorted(np.lexsort((sizes, p_values))[:most])]


def spaced[Item](items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, evenly spaced from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(i * (len(items) - 1) / (most - 1))] for i in range(most)]
