"""Multinomial logistic regression: a score for each label."""

from functools import cached_property
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.config.schema import find_label
from logitlab.core.diagnosis.explain import Names
from logitlab.core.families.base import Family
from logitlab.core.families.multinomial import Multinomial
from logitlab.core.problem import Response
from logitlab.kinds.base import Kind
from logitlab.kinds.class_weights import class_weighted
from logitlab.kinds.training import Training


class Softmax(Kind):
    rival = "the average class"  # unless one is held at zero

    @cached_property
    def family(self) -> Family:
        return Multinomial()

    def responses(self, training: Training) -> list[tuple[Response, Names]]:
        names = Names(training.terms, training.labels, training.factors)
        return [(class_weighted(training, self.settings), names)]

    def moving(self, training: Training, is_penalised: bool) -> Array:
        moving, reference = np.ones(len(training.classes), bool), self.settings.reference_class
        if reference is not None:
            moving[find_label(reference, training.labels, "reference_class")] = False
        elif not is_penalised:
            moving[0] = False
        return moving

    def vector_count(self, classes: list[Any]) -> int | None:
        return len(classes) if len(classes) > 1 else None

    def decide(self, scores: Array) -> Array:
        return scores.argmax(axis=1)

    def log_probabilities(self, scores: Array) -> Array:
        scores = scores - scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
