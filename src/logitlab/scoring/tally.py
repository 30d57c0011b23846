"""The sums over rows from which every metric follows. Tallies of blocks add up."""

from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, Blocks, LocalBlocks
from logitlab.models.model import Model
from logitlab.scoring.ranking import coarsened

CALIBRATION_BINS = 10

Tally = dict[Any, Any]


def tally(
    model: Model, classes: list[str], blocks: Blocks, baseline: Array, is_main: bool
) -> Tally:
    is_remote = not isinstance(blocks, LocalBlocks)

    def shrunk(sums: Tally) -> Tally:
        """Only a ranking, kept under its class's position, grows with the rows."""
        return sums | {k: coarsened(v) for k, v in sums.items() if is_remote and isinstance(k, int)}

    def of_block(block: Block) -> Tally:
        scores = model.scores_of_design(block.matrix)
        if classes:
            rows = scores, block.y.astype(int), block.weights
            is_calibrated = is_main and model.has_probabilities and len(classes) == 2
            return shrunk(
                _of_labels(model, classes, *rows)
                | (_by_chance(model, *rows) if is_calibrated else {})
            )
        return _of_values(model, scores, block.y, block.weights, baseline)

    return blocks.total(of_block, lambda a, b: shrunk({key: a[key] + b[key] for key in a}))


def _of_values(model: Model, scores: Array, y: Array, weights: Array, usual: Array) -> Tally:
    errors = y - model.mean(scores)
    terms = {
        "n": np.ones(len(y)),
        "absolute": np.abs(errors),
        "squared": errors**2,
        "fourth": (errors**2) ** 2,
        "offset": y - usual,
        "squared_offset": (y - usual) ** 2,
        "deviance": 2 * (model.row_losses(scores, y) - _least_loss(model, y)),
    }
    return {name: weights @ values for name, values in terms.items()}


def _least_loss(model: Model, y: Array) -> Array | float:
    """The loss of a perfect prediction, from which deviance is measured."""

    def x_log_x(x: Array) -> Array:
        return x * np.log(np.where(x > 0, x, 1))

    if model.settings.loss_name.startswith("poisson"):
        return y - x_log_x(y)
    return -x_log_x(y) - x_log_x(1 - y) if model.settings.is_binary else 0.0


def _of_labels(
    model: Model, classes: list[str], scores: Array, labels: Array, weights: Array
) -> Tally:
    count = len(classes)
    known = np.array([classes.index(label) for label in model.classes])  # training may lack some
    sums: Tally = {
        "confusion": np.bincount(labels * count + known[model.decide(scores)], weights, count**2)
    }
    if count == 2 and scores.shape[1] == 1:
        evidence = {1: scores[:, 0]}  # what ranks the rows, for each class
        losses = model.row_losses(scores, labels)
    else:
        table = np.full((count, len(labels)), -np.inf)
        if model.has_probabilities:
            table[known] = model.log_probabilities(scores).T
        else:
            table[known] = scores.T if scores.shape[1] > 1 else scores.T * [[-1], [1]]
        evidence = {k: table[k] for k in (range(count) if count > 2 else [1])}
        losses = -table[labels, np.arange(len(labels))]
    for k, ranks in evidence.items():
        positives = weights * (labels == k)
        sums[k] = [(ranks, positives, weights - positives)]
    if model.has_probabilities:
        sums["loss"] = weights @ losses
    return sums


def _by_chance(model: Model, scores: Array, labels: Array, weights: Array) -> Tally:
    """For each band of predicted probability: the rows, and their expected and actual positives."""
    is_single = scores.shape[1] == 1
    chance = model.mean(scores) if is_single else np.exp(model.log_probabilities(scores)[:, 1])
    bins = np.minimum((chance * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    sums = [np.bincount(bins, weights * values, CALIBRATION_BINS) for values in (1, chance, labels)]
    return {"calibration": np.array(sums)}
