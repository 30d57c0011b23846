"""Paired differences between settings that were scored on the same seeds and folds."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from logitlab.catalogue.metrics import METRICS, Target
from logitlab.grouping import grouped
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.scoring.survey import t_quantile

_MOST_FOR_ALL_PAIRS = 12  # settings; more are each compared with the best


@dataclass(frozen=True)
class Difference:
    """One variant's metric minus its rival's."""

    variant: Variant
    rival: Variant
    metric: str
    splits: int
    mean: float
    sd: float
    ci_low: float
    ci_high: float
    wins: int
    losses: int


def repeated(study: Study, target: Target) -> list[list[Variant]]:
    """The variants that have several splits, grouped by the splits and rows that they share."""
    variants = (v for v in study.variants if v.target == target and len(v.fits) > 1)
    return list(grouped(variants, _rows_of).values())


def _rows_of(variant: Variant) -> tuple[str, ...]:
    """Under `missing: drop`, models with other columns may have other rows."""
    rows = tuple(x for fit in variant.fits for x in fit.about.rows)
    return rows or (variant.first.about.params,)


def differences_of(study: Study, target: Target, metrics: list[str]) -> Iterator[Difference]:
    for variants in repeated(study, target):
        for variant, rival in _pairs(study, variants):
            yield from filter(None, (_difference(variant, rival, metric) for metric in metrics))


def _pairs(study: Study, variants: list[Variant]) -> list[tuple[Variant, Variant]]:
    if len(variants) <= _MOST_FOR_ALL_PAIRS:
        return list(combinations(variants, 2))
    best = study.best(variants)
    return [(variant, best) for variant in variants if variant is not best]


def _by_split(variant: Variant, metric: str) -> dict[tuple[int, int | None], float]:
    values = {(f.listed.seed, f.listed.fold): f.judged.of(metric).value for f in variant.fits}
    return {split: value for split, value in values.items() if math.isfinite(value)}


def margin_over_splits(gaps: list[float], variant: Variant) -> float:
    """Half the 95% interval of the mean of differences on a variant's splits."""
    if len(gaps) < 2:
        return math.nan
    # Splits share rows, so they are not independent: Nadeau and Bengio's corrected variance.
    rows = variant.first.about.account
    share = 1 / len(gaps) + rows.rows_test / rows.rows_train
    return t_quantile(len(gaps) - 1) * statistics.stdev(gaps) * math.sqrt(share)


def _difference(variant: Variant, rival: Variant, metric: str) -> Difference | None:
    ours, theirs = _by_split(variant, metric), _by_split(rival, metric)
    gaps = [ours[split] - theirs[split] for split in ours if split in theirs]
    if len(gaps) < 2:
        return None
    mean, sd, half = statistics.fmean(gaps), statistics.stdev(gaps), margin_over_splits(gaps, rival)
    badness = METRICS[metric].badness
    pairs = [(badness(ours[split]), badness(theirs[split])) for split in ours if split in theirs]
    wins, losses = sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)
    return Difference(
        variant, rival, metric, len(gaps), mean, sd, mean - half, mean + half, wins, losses
    )
