"""Score a model on some rows, in one pass over their blocks."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS, metrics_for
from logitlab.core.blocks import Block, Blocks, LocalBlocks, add_each, label_counts
from logitlab.core.threads import numerics
from logitlab.models.model import Model
from logitlab.scoring.calibration import bands, by_chance
from logitlab.scoring.confusion import cells, confusion, per_class
from logitlab.scoring.metric import Metric
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.ranking import ranked
from logitlab.scoring.scores import Curve, Score, Scores

Tally = Callable[[Predicted], Any]


def baseline_of(train: Blocks, classes: list[str]) -> Array:
    """What needs no model: each label's share of the training rows, or their mean."""
    if classes:
        counts = label_counts(train, len(classes))
        return counts / counts.sum()
    total, n = train.total(lambda b: np.array([b.weights @ b.y, b.weights.sum()]))
    return total / n


def metric_value(name: str, model: Model, classes: list[str], blocks: Blocks) -> float:
    """One metric, from its own tally alone, to compare fits by.

    A larger α alone would lower a deviance, so all fits are measured as if they had none.
    """
    metric = METRICS[name].load()
    if model.parameters.ancillary:
        model = replace(model, parameters=replace(model.parameters, ancillary=(0.0,)))
    with numerics():
        totals = _totals([metric.tally], model, classes, blocks, baseline_of(blocks, classes))
        return float(metric.value(totals[metric.tally]))


def evaluate(
    model: Model, classes: list[str], blocks: Blocks, baseline: Array, is_main: bool = False
) -> Scores:
    """Every metric that applies. The part that `is_main`, the test part if any, gets curves too."""
    names = metrics_for("labels" if classes else "amounts", model.has_probabilities)
    metrics: dict[str, Metric] = {name: METRICS[name].load() for name in names}
    has_curve = is_main and len(classes) == 2
    has_bands = has_curve and model.has_probabilities
    tallies: list[Tally] = [metric.tally for metric in metrics.values()]
    tallies += [confusion if classes else _weight, *[ranked] * has_curve, *[by_chance] * has_bands]
    with numerics():
        totals = _totals(tallies, model, classes, blocks, baseline)
        scored = {
            name: _score(m, totals[m.tally], baseline, is_main) for name, m in metrics.items()
        }
        if not classes:
            return Scores(totals[_weight], scored)
        counts = totals[confusion]
        return Scores(
            float(counts.sum(axis=1).sum()),
            scored,
            per_class(counts, classes),
            cells(counts, classes),
            totals[ranked].of_positives.curve() if has_curve else Curve(),
            bands(totals[by_chance]) if has_bands else [],
        )


def _totals(
    tallies: Iterable[Tally], model: Model, classes: list[str], blocks: Blocks, baseline: Array
) -> dict[Tally, Any]:
    distinct, is_remote = list(dict.fromkeys(tallies)), not isinstance(blocks, LocalBlocks)

    def of_block(block: Block) -> tuple:
        scores = model.scores_of_design(
            block.matrix, None if block.rows.offset is None else block.offset
        )
        rows = Predicted(model, classes, scores, block.y, block.weights, baseline, is_remote)
        return tuple(tally(rows) for tally in distinct)

    return dict(zip(distinct, blocks.total(of_block, add_each), strict=True))


def _weight(rows: Predicted) -> float:
    return float(rows.weights.sum())


def _score(metric: Metric, total: Any, baseline: Array, is_main: bool) -> Score:
    low = high = math.nan
    if metric.interval and (is_main or not metric.has_slow_interval):
        low, high = metric.interval(total)
    trivial = metric.baseline(total, baseline) if metric.baseline else math.nan
    return Score(*map(float, (metric.value(total), low, high, trivial)))
