"""One block of rows, with what a model says of them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from logitlab.arrays import Array

if TYPE_CHECKING:  # tables load the metrics, and have no need of numba
    from logitlab.models.model import Model


@dataclass
class Predicted:
    model: "Model"
    classes: list[str]  # of the rows; the model may have seen fewer. Empty for amounts.
    scores: Array  # a column per vector
    y: Array
    weights: Array
    baseline: Array  # see `baseline_of`
    is_remote: bool  # its tallies travel to a driver, so must not grow with the rows
    # Not a cached_property, whose lock would make the blocks' threads take turns.
    _evidence: Array | None = field(default=None, init=False)
    _chances: Array | None = field(default=None, init=False)
    _labels: Array | None = field(default=None, init=False)
    _support: Array | None = field(default=None, init=False)

    @property
    def labels(self) -> Array:
        """Each row's position in `classes`."""
        if self._labels is None:
            self._labels = self.y.astype(int)
        return self._labels

    @property
    def support(self) -> Array:
        """The summed weights of each class."""
        if self._support is None:
            self._support = np.bincount(self.labels, self.weights, len(self.classes))
        return self._support

    @property
    def chances(self) -> Array:
        """Of two labels: each row's probability of the positive one."""
        if self._chances is None:
            is_plain = self.has_one_score
            self._chances = self.model.mean(self.scores) if is_plain else np.exp(self.evidence[1])
        return self._chances

    @property
    def log_odds(self) -> Array:
        """Of those chances."""
        if self.has_one_score and self.model.family.ratio == "odds_ratio":
            return self.scores[:, 0]
        return self.evidence[1] - self.evidence[0]

    @property
    def decisions(self) -> Array:
        """Each row's predicted position in `classes`."""
        return self._known[self.model.decide(self.scores)]

    @property
    def errors(self) -> Array:
        """Of amounts: y less its prediction."""
        return self.y - self.model.mean(self.scores)

    @property
    def has_one_score(self) -> bool:
        """Whether a single score decides between all the labels, and rises with the second."""
        return self.scores.shape[1] == 1 and self.classes == self.model.classes

    @property
    def evidence(self) -> Array:
        """A row per class: log probabilities, or scores if the model has none."""
        if self._evidence is None:
            table, scores = np.full((len(self.classes), len(self.y)), -np.inf), self.scores
            if self.model.has_probabilities:
                table[self._known] = self.model.log_probabilities(scores).T
            else:
                table[self._known] = scores.T if scores.shape[1] > 1 else scores.T * [[-1], [1]]
            self._evidence = table
        return self._evidence

    @property
    def _known(self) -> Array:
        return np.array([self.classes.index(label) for label in self.model.classes])
