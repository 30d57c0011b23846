"""One block of rows, with what a model says of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
lazy from logitlab.models.model import Model


@dataclass
class Predicted:
    model: Model
    classes: list[str]  # of the rows; the model may have seen fewer. Empty for amounts.
    scores: Array  # a column per vector
    y: Array
    weights: Array
    baseline: Array  # see `baseline_of`
    is_remote: bool  # its tallies travel to a driver, so must not grow with the rows

    @cached_property
    def labels(self) -> Array:
        """Each row's position in `classes`."""
        return self.y.astype(int)

    @cached_property
    def support(self) -> Array:
        """The summed weights of each class."""
        return np.bincount(self.labels, self.weights, len(self.classes))

    @cached_property
    def chances(self) -> Array:
        """Of two labels: each row's probability of the positive one."""
        return self.model.mean(self.scores) if self.has_one_score else np.exp(self.evidence[1])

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

    @cached_property
    def evidence(self) -> Array:
        """A row per class: log probabilities, or scores if the model has none."""
        table, scores = np.full((len(self.classes), len(self.y)), -np.inf), self.scores
        if self.model.has_probabilities:
            table[self._known] = self.model.log_probabilities(scores).T
        else:
            table[self._known] = scores.T if scores.shape[1] > 1 else scores.T * [[-1], [1]]
        return table

    @property
    def _known(self) -> Array:
        return np.array([self.classes.index(label) for label in self.model.classes])
