"""Score a model on some rows, by sums over their blocks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS, metrics_for
from logitlab.core.blocks import Block, Blocks, LocalBlocks, add_each, label_counts
from logitlab.core.threads import numerics
from logitlab.models.model import Model
from logitlab.scoring.calibration import Bands, on_bands
from logitlab.scoring.confusion import cells, confusion, per_class
from logitlab.scoring.metric import Interval, Metric
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.ranking import ranked
from logitlab.scoring.scores import Curve, Score, Scores
from logitlab.scoring.survey import Spread, Units, UnitSums

Tally = Callable[[Predicted], Any]
Predictor = Callable[[Block], Predicted]

_MOST_SCORES = 4_000_000  # that are held at once


def baseline_of(train: Blocks, classes: list[str]) -> Array:
    """What needs no model: each label's share of the training rows, or their mean."""
    if classes:
        counts = label_counts(train, len(classes))
        return counts / counts.sum()
    total, n = train.total(lambda b: np.array([b.weights @ b.y, b.weights.sum()]))
    return total / n


def scores_together(models: Sequence[Model], blocks: Blocks) -> Iterator[Array | None]:
    """Of all rows under each point of a path, from one pass; or None where that would not pay."""
    first, thetas = models[0], [model.parameters.theta for model in models]
    if len(models) == 1 or not isinstance(blocks, LocalBlocks):
        yield from [None] * len(models)
        return
    at_once = max(_MOST_SCORES // (blocks.count * len(thetas[0])), 1)
    for some in (thetas[k : k + at_once] for k in range(0, len(thetas), at_once)):
        all_of = replace(first, parameters=replace(first.parameters, theta=np.vstack(some)))
        by_block = blocks.total(partial(_scores_by_vector, all_of))
        yield from (part.T for part in np.vsplit(np.hstack(by_block), len(some)))


def _scores_by_vector(model: Model, block: Block) -> list[Array]:
    offset = None if block.rows.offset is None else block.offset
    return [model.scores_of_design(block.matrix, offset).T]


def metric_value(
    name: str, model: Model, classes: list[str], blocks: Blocks, scores: Array | None = None
) -> float:
    """One metric, from its own tally alone, to compare fits by.

    A larger α alone would lower a deviance, so all fits are measured as if they had none.
    """
    metric = METRICS[name].load()
    if model.parameters.ancillary:
        model = replace(model, parameters=replace(model.parameters, ancillary=(0.0,)))
    with numerics():
        predict = _predictor(model, classes, blocks, baseline_of(blocks, classes), scores)
        return float(metric.value(_totals([metric.tally], predict, blocks)[metric.tally]))


def evaluate(
    model: Model,
    classes: list[str],
    blocks: Blocks,
    baseline: Array,
    is_main: bool = False,
    is_survey: bool = False,
    has_clusters: bool = False,
    scores: Array | None = None,
) -> Scores:
    """Every metric that applies. The part that `is_main`, the test part if any, gets curves too.

    A survey's weights are sampling weights. With those or with clusters, intervals are linearised.
    """
    names = metrics_for("labels" if classes else "amounts", model.has_probabilities)
    metrics: dict[str, Metric] = {name: METRICS[name].load() for name in names}
    has_curve = is_main and len(classes) == 2
    has_bands = has_curve and model.has_probabilities
    tallies: list[Tally] = [metric.tally for metric in metrics.values()]
    tallies += [confusion if classes else _weight, *[ranked] * has_curve]
    predict = _predictor(model, classes, blocks, baseline, scores)
    with numerics():
        totals = _totals(tallies, predict, blocks)
        weight = totals[confusion].sum(axis=1).sum() if classes else totals[_weight]
        n = float(blocks.count if is_survey else weight)
        bands = Bands.of(totals[ranked].of_positives, model, n) if has_bands else None
        bounded = {name: m for name, m in metrics.items() if is_main or not m.has_slow_interval}
        if is_survey or has_clusters:
            ends, of_bands = _linearised(bounded, totals, bands, predict, blocks, not is_survey)
        else:
            ends = {name: m.interval(totals[m.tally]) for name, m in bounded.items() if m.interval}
            of_bands = None
        scored = {
            name: _score(m, totals[m.tally], baseline, ends.get(name))
            for name, m in metrics.items()
        }
        if not classes:
            return Scores(n, scored)
        return Scores(
            n,
            scored,
            per_class(totals[confusion], classes),
            cells(totals[confusion], classes),
            totals[ranked].of_positives.curve(model) if has_curve else Curve(),
            bands.with_intervals(of_bands) if bands else [],
        )


def _predictor(
    model: Model, classes: list[str], blocks: Blocks, baseline: Array, known: Array | None
) -> Predictor:
    is_remote = not isinstance(blocks, LocalBlocks)

    def predict(block: Block) -> Predicted:
        scores = _scores_by_vector(model, block)[0].T if known is None else block.of(known)
        return Predicted(model, classes, scores, block.y, block.weights, baseline, is_remote)

    return predict


def _totals(tallies: Iterable[Tally], predict: Predictor, blocks: Blocks) -> dict[Tally, Any]:
    distinct = list(dict.fromkeys(tallies))

    def of_block(block: Block) -> tuple:
        rows = predict(block)
        return tuple(tally(rows) for tally in distinct)

    return dict(zip(distinct, blocks.total(of_block, add_each), strict=True))


def _linearised(
    metrics: dict[str, Metric],
    totals: dict[Tally, Any],
    bands: Bands | None,
    predict: Predictor,
    blocks: Blocks,
    are_counts: bool,
) -> tuple[dict[str, Interval], list[Spread]]:
    """The metrics' intervals and the calibration bands' spreads, from a second pass."""
    ways = {name: (m.linearised, totals[m.tally]) for name, m in metrics.items() if m.linearised}
    asked = [(way.influences, total) for way, total in ways.values()]
    asked += [(on_bands, bands)] if bands else []

    def of_block(block: Block) -> tuple[UnitSums, ...]:
        rows, cluster = predict(block), block.rows.cluster
        cluster = None if cluster is None else block.of(cluster)
        units = Units.of(rows.weights, cluster, are_counts)
        return tuple(units.sums(influences(rows, total)) for influences, total in asked)

    spreads = [sums.spreads() for sums in blocks.total(of_block, add_each)]
    found = zip(ways.items(), spreads, strict=False)
    ends = {name: way.interval(total, own) for (name, (way, total)), own in found if own}
    return ends, spreads[-1] if bands else []


def _weight(rows: Predicted) -> float:
    return float(rows.weights.sum())


def _score(metric: Metric, total: Any, baseline: Array, ends: Interval | None) -> Score:
    trivial = metric.baseline(total, baseline) if metric.baseline else math.nan
    return Score(*map(float, (metric.value(total), *(ends or (math.nan, math.nan)), trivial)))
