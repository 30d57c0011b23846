"""A model of two labels for each class. It predicts as a softmax does, from their scores."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import relabelled
from logitlab.core.diagnosis.explain import Names
from logitlab.core.families.base import Family
from logitlab.core.families.binomial import log_expit
from logitlab.core.problem import Response
from logitlab.kinds.base import Kind, kind_of
from logitlab.kinds.softmax import Softmax
from logitlab.kinds.training import Training


class OneVsRest(Softmax):
    rival = "the rest"

    @cached_property
    def member(self) -> Kind:
        return kind_of(self.settings.model_copy(update={"kind": self.settings.base}))

    @cached_property
    def family(self) -> Family:
        return self.member.family

    def responses(self, training: Training) -> list[tuple[Response, Names]]:
        ((whole, names),) = super().responses(training)

        def against_rest(k: int) -> Response:
            is_own = np.eye(len(training.classes))[k]
            counted = relabelled(whole.counted, is_own)
            is_plain = whole.weighted is whole.counted
            return Response(
                counted, counted if is_plain else relabelled(whole.weighted, is_own), (whole.key, k)
            )

        design, labels = training.design(self.settings.intercept), training.labels
        each = design.shared(
            ("against the rest", whole.key), lambda: [*map(against_rest, range(len(labels)))]
        )
        return [
            (x, replace(names, classes=[], subject=label))
            for x, label in zip(each, labels, strict=True)
        ]

    def log_probabilities(self, scores: Array) -> Array:
        """Each class's own probability, then normalised."""
        return super().log_probabilities(log_expit(scores))
