"""Averages over splits."""

import math
import statistics
from collections.abc import Iterable
from typing import Any

import numpy as np


def mean_and_sd(values: Iterable[float]) -> tuple[float, float]:
    """Of those that are finite. What is undefined is NaN."""
    finite = list(filter(math.isfinite, values))
    return mean_of(finite), float(np.std(finite, ddof=1)) if len(finite) > 1 else math.nan


def mean_of(values: list[float]) -> float:
    return float(np.mean(values)) if values else math.nan


def geometric_mean(values: list[Any]) -> float:
    return statistics.geometric_mean(values) if 0 < min(values) < max(values) else min(values)
