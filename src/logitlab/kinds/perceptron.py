"""The perceptron: it seeks no optimum, only weights that make no mistake."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
from logitlab.core.aliasing import whitening_for
from logitlab.core.design import Design
from logitlab.core.diagnosis.existence import probed_existence
from logitlab.core.diagnosis.explain import Names
from logitlab.core.families.base import Family
from logitlab.core.families.binomial import Logit
from logitlab.core.kernels.losses import Derivatives, pointwise
from logitlab.core.penalty import Penalty, Strength
from logitlab.core.problem import Problem, Response
from logitlab.core.result import Estimate
from logitlab.core.solvers.base import Options
from logitlab.core.solvers.loop import minimise
from logitlab.core.solvers.perceptron import PERCEPTRON
from logitlab.core.whitening import Whitening
from logitlab.inference.wald import Inference
from logitlab.kinds.base import Kind
from logitlab.kinds.training import Training
from logitlab.verify.claim import Claim
from logitlab.verify.verdict import Verdict
lazy from logitlab.verify.judge import judge_mistakes


def _mistake(score: float, y: float) -> Derivatives:
    """It counts mistakes, and pushes only on them."""
    sign = 2 * y - 1
    return (1.0, -sign, 0.0) if sign * score <= 0 else (0.0, 0.0, 0.0)


class Mistakes(Family):
    name = "perceptron"
    loss = pointwise(_mistake)
    takes_labels = True


class Perceptron(Kind):
    seeks_optimum = False

    @cached_property
    def family(self) -> Family:
        return Mistakes()

    def problem(self, training: Training, response: Response, strength: Strength) -> Problem:
        """The textbook rule updates every column, aliased or not."""
        design = training.design(self.settings.intercept)
        every = Whitening(design.anchor, design.unit, np.append(design.intercept, design.scale > 0))
        penalty = Penalty(strength, np.append(0, design.scale))
        return Problem(design, response, self.family, penalty, every)

    def solve(self, problems: list[Problem], names: Names, options: Options) -> list[Estimate]:
        """Its `existence` is the logistic fit's, which tells whether the rows can be separated."""
        (problem,), solver = problems, PERCEPTRON
        whitening = whitening_for(problem.design, problem.penalty)
        existence = probed_existence(replace(problem, family=Logit(), whitening=whitening), names)
        if existence.separation and existence.separation.is_complete:  # it will finish, in time
            solver = replace(solver, max_iter=10 * solver.max_iter)
        elif options.max_iter == -1:  # it would never end
            options = replace(options, max_iter=None)
        problem = replace(problem, design=self._exact(problem.design))
        return [Estimate(problem, minimise(problem, solver, options), existence)]

    def infer(self, estimate: Estimate, training: Training) -> Inference:
        weights = replace(estimate, existence=replace(estimate.existence, separation=None))
        return Inference.without_errors(
            weights, "no standard errors: a perceptron has no likelihood"
        )

    def judge(self, claim: Claim) -> Verdict:
        return judge_mistakes(replace(claim, design=self._exact(claim.design)))

    def _exact(self, design: Design) -> Design:
        """On raw columns, as by hand, a row can score exactly 0. An anchor would round that off."""
        return design if self.settings.standardize else design.unanchored

    def decide(self, scores: Array) -> Array:
        return (scores[:, 0] > 0).astype(int)
