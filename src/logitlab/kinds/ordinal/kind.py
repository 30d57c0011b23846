"""Ordinal regression. Vector k is the log odds of a label above the k-th: x·β − cut_k."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import relabelled
from logitlab.core.diagnosis.explain import Names
from logitlab.core.families.cumulative import Cumulative
from logitlab.core.problem import Problem, Response
from logitlab.core.result import Estimate
from logitlab.core.solvers.base import Options
from logitlab.errors import Finding, InputError, listing
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.table import coefficients_of, cuts_of
from logitlab.inference.wald import Inference
from logitlab.kinds.base import Fitted, Kind
from logitlab.kinds.class_weights import class_weighted
from logitlab.kinds.ordinal.doubled import Doubled, as_vectors
from logitlab.kinds.ordinal.estimate import OrdinalEstimate, OrdinalProblem
from logitlab.kinds.starts import Given, start_rows
from logitlab.kinds.training import Training
from logitlab.verify.claim import Claim
from logitlab.verify.verdict import Verdict
lazy from logitlab.verify.judge import judge_optimum
lazy from logitlab.verify.ordered import OrderedLikelihood


class Ordinal(Kind):
    problem_type = OrdinalProblem
    shares_slopes = True
    rival = "the lower labels"

    @cached_property
    def family(self) -> Cumulative:
        return Cumulative()

    def arranged(self, training: Training) -> Training:
        """In their own order, and without those that no row has: no cut can set them apart."""
        if not training.are_classes_ordered:
            raise InputError(
                f"'kind: ordinal' needs the order of the labels, but {training.target} holds text: "
                f"{listing(training.labels)}. List them under 'classes', from lowest to highest, "
                "or store them as an ordered categorical."
            )
        if not (training.are_classes_declared or training.are_classes_turned):
            return training

        def arranged() -> Training:
            rows = replace(training, are_classes_declared=False, are_classes_turned=False)
            if training.are_classes_turned:
                blocks = relabelled(rows.blocks, np.array([1.0, 0.0]))
                rows = replace(rows, blocks=blocks, classes=rows.classes[::-1])
            return rows.without_absent_labels()

        return training.design(True).shared("in order", arranged)

    def responses(self, training: Training) -> list[tuple[Response, Names]]:
        names = Names(training.terms, [], training.factors)
        return [(class_weighted(training, self.settings), names)]

    def moving(self, training: Training, is_penalised: bool) -> Array:
        return np.ones(len(training.classes) - 1, bool)

    def solve(self, problems: list[Problem], names: Names, options: Options) -> list[Estimate]:
        unnamed = Names([""] * (len(problems[0].moving) + len(names.terms)))
        found = super().solve(list(map(_doubled, problems)), unnamed, options)
        return [OrdinalEstimate.of(*pair, names) for pair in zip(problems, found, strict=True)]

    def start_rows(self, training: Training, given: Given) -> Array:
        """Only the slopes are given. The cuts start as usual, and so in their order."""
        slopes = start_rows(given, training, 1, has_intercept=False)
        return np.hstack([[[0, *[np.nan] * (len(training.classes) - 1)]], slopes[:, 1:]])

    def path_origin(self, training: Training, response: Response) -> Problem:
        return _doubled(super().path_origin(training, response))

    def _fitted(self, training: Training, estimates: list[Estimate]) -> Fitted:
        fitted, absent = super()._fitted(training, estimates), list(training.absent_labels)
        message = f"No training row has the label {listing(absent)}, so it has no cut of its own."
        findings = [Finding("absent_label", absent, message)] * bool(absent)
        return replace(fitted, findings=fitted.findings + findings)

    def rows_of(
        self, problem: Problem, inference: Inference, labels: list[str], training: Training
    ) -> list[Coefficient]:
        slopes = coefficients_of(problem, inference, [""], training.terms, training.factors, 1)
        return [*cuts_of(problem, inference, training.labels), *slopes]

    def optimum(self, problem: Problem) -> Array:
        return as_vectors(super().optimum(_doubled(problem)), len(problem.moving))

    def judge(self, claim: Claim) -> Verdict:
        return judge_optimum(claim, OrderedLikelihood)

    def vector_count(self, classes: list[Any]) -> int | None:
        return len(classes) - 1 if len(classes) > 1 else None

    def decide(self, scores: Array) -> Array:
        return self.log_probabilities(scores).argmax(axis=1)

    def log_probabilities(self, scores: Array) -> Array:
        return self.family.log_probabilities(scores)


def _doubled(problem: Problem) -> Doubled:
    assert isinstance(problem, OrdinalProblem)
    return problem.doubled
