"""How well scores rank positives above negatives: AUC, its interval, and the curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
from logitlab.scoring.metric import Interval, Z
from logitlab.scoring.predicted import Predicted
from logitlab.scoring.scores import Curve
from logitlab.scoring.survey import Influence
lazy from logitlab.models.model import Model

_CURVE_POINTS = 100
_COARSE_BITS = 12
_MOST_EXACT = 30_000  # distinct scores that travel as they are; rounded, there are about as many

Scored = tuple[Array, Array, Array]  # scores, and the weight of positives and of negatives at each


def by_score(pieces: list[Scored]) -> Scored:
    """One entry for each distinct score, highest first."""
    scores, positives, negatives = map(np.concatenate, zip(*pieces, strict=True))
    if ((positives == 1) | (negatives == 1)).all() and (positives + negatives == 1).all():
        # Single rows: with the label in each score's last bit, a plain sort does, which is quicker.
        bits = np.clip(scores, -1e308, 1e308).view(np.int64) & -2 | (positives > 0)
        bits = np.sort(bits.view(float))[::-1].view(np.int64)
        scores, positives = (bits & -2).view(float), (bits & 1).astype(float)
        negatives = 1 - positives
    else:
        order = np.argsort(scores)[::-1]
        scores, positives, negatives = scores[order], positives[order], negatives[order]
    if (is_new := scores[1:] != scores[:-1]).all():
        return scores, positives, negatives
    starts = np.flatnonzero(np.append(True, is_new))
    return scores[starts], np.add.reduceat(positives, starts), np.add.reduceat(negatives, starts)


def coarsened(pieces: list[Scored]) -> list[Scored]:
    """With scores rounded, so that any number of rows makes a short list."""

    def rounded(scores: Array) -> Array:
        fraction, exponent = np.frexp(scores)
        return np.ldexp(np.round(fraction * 2**_COARSE_BITS), exponent - _COARSE_BITS)

    return [by_score([(rounded(scores), *weights) for scores, *weights in pieces])]  # type: ignore[misc]


class Ranking:
    def __init__(self, pieces: list[Scored]) -> None:
        self.scores, self.positives, self.negatives = by_score(pieces)
        self.found, self.false = np.cumsum(self.positives), np.cumsum(self.negatives)

    def area(self) -> float:
        """AUC: the chance that a positive outranks a negative, with ties counting half."""
        beaten = (self.negatives * (self.found - self.positives / 2)).sum()
        return beaten / (self.found[-1] * self.false[-1])

    def interval(self) -> Interval:
        """DeLong's."""
        area, p, n = self.area(), self.found[-1], self.false[-1]
        of_negatives = self.negatives * ((self.found - self.positives / 2) / p - area) ** 2
        of_positives = self.positives * (1 - (self.false - self.negatives / 2) / n - area) ** 2
        error = np.sqrt(of_negatives.sum() / (n * (n - 1)) + of_positives.sum() / (p * (p - 1)))
        return self.within(Z * error)

    def within(self, margin: float) -> Interval:
        """The area give or take a margin, on the logit scale so that it stays within 0 and 1."""
        area = self.area()
        factor = np.exp(margin / (area * (1 - area)))
        low, high = (area / (area + (1 - area) * f) for f in (factor, 1 / factor))
        return low, high

    def influences(self, rows: Predicted) -> list[Influence]:
        """On the area, once for each label, since its variance needs several units of both."""
        slopes, is_positive = self.slopes(rows, 1), rows.y == 1
        return [Influence(slopes, is_positive), Influence(slopes, ~is_positive)]

    def slopes(self, rows: Predicted, label: int) -> Array:
        """The area's derivative in each row's weight, if `label` is the positive one."""
        area, p, n = self.area(), self.found[-1], self.false[-1]
        # The ranking's scores may be rounded, so each row takes the nearest.
        at = np.searchsorted(
            -self.scores[1:] / 2 - self.scores[:-1] / 2, -evidence_for(rows, label)
        )
        above = (self.found[at] - self.positives[at] / 2) / p
        below = 1 - (self.false[at] - self.negatives[at] / 2) / n
        return np.where(rows.y == label, (below - area) / p, (above - area) / n)

    def curve(self, model: Model) -> Curve:
        """Points of the ROC and precision-recall curves, evenly spaced along the former."""
        recall, alarms = self.found / self.found[-1], self.false / self.false[-1]
        if not (self.found[-1] and self.false[-1]):
            return Curve()
        picks = np.searchsorted(recall + alarms, np.linspace(0, 2, _CURVE_POINTS + 1))
        picks = np.unique(np.minimum(picks, len(recall) - 1))
        precision = self.found[picks] / (self.found[picks] + self.false[picks])
        points = alarms[picks], recall[picks], precision, _thresholds(model, self.scores[picks])
        return Curve(*(values.tolist() for values in points))


def _thresholds(model: Model, evidence: Array) -> Array:
    """As probabilities, if it has any. Each is a hair low, so that rounding loses no row."""
    evidence = chances(model, evidence) if model.has_probabilities else evidence
    return evidence - 1e-13 * np.abs(evidence)


def chances(model: Model, evidence: Array) -> Array:
    """The probabilities of the positive label that a ranking's scores stand for."""
    has_one_score = len(model.parameters.theta) == 1
    return model.mean(evidence[:, None]) if has_one_score else np.exp(evidence)


@dataclass
class Ranked:
    """For each class, what ranks its rows above the others. Of two, only for the positive."""

    by_class: list[list[Scored]]
    is_remote: bool
    is_coarse: bool = False

    def __post_init__(self) -> None:
        if self.is_remote and not self.is_coarse:
            self.by_class = [[by_score(pieces)] for pieces in self.by_class]
            self.is_coarse = any(len(whole[0]) > _MOST_EXACT for (whole,) in self.by_class)
        if self.is_coarse:
            self.by_class = list(map(coarsened, self.by_class))

    def __add__(self, other: Ranked) -> Ranked:
        pairs = zip(self.by_class, other.by_class, strict=True)
        is_coarse = self.is_coarse or other.is_coarse
        return Ranked([ours + theirs for ours, theirs in pairs], self.is_remote, is_coarse)

    @property
    def is_binary(self) -> bool:
        return len(self.by_class) == 1

    @cached_property
    def of_positives(self) -> Ranking:
        return Ranking(self.by_class[0])


def evidence_for(rows: Predicted, label: int) -> Array:
    return rows.scores[:, 0] if rows.has_one_score else rows.evidence[label]


def ranked(rows: Predicted) -> Ranked:
    def of_class(k: int) -> list[Scored]:
        positives = rows.weights * (rows.y == k)
        return [(evidence_for(rows, k), positives, rows.weights - positives)]

    count = len(rows.classes)
    return Ranked([of_class(k) for k in (range(count) if count > 2 else [1])], rows.is_remote)
