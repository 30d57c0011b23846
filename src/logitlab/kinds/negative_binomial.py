"""A negative binomial model. Its α is found first; at that α it is a generalised linear model."""

import math
from copy import copy
from dataclasses import replace

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import Block
from logitlab.core.diagnosis.existence import Existence
from logitlab.core.diagnosis.explain import Names
from logitlab.core.diagnosis.separation import Separation
from logitlab.core.families.negative_binomial import alpha_of
from logitlab.core.overdispersion import Held, with_best_alphas
from logitlab.core.path import strongest_lasso
from logitlab.core.penalty import Strength
from logitlab.core.problem import Problem, Response
from logitlab.core.result import Estimate
from logitlab.core.solvers.base import Options
from logitlab.errors import Finding
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.errors import Errors
from logitlab.inference.observations import Observations
from logitlab.inference.sandwich import meat_of
from logitlab.inference.wald import Inference, tested
from logitlab.kinds.base import Fitted, Kind
from logitlab.kinds.parameters import Parameters
from logitlab.kinds.training import Training
from logitlab.verify.claim import Claim
from logitlab.verify.outcome import Outcome
from logitlab.verify.verdict import Verdict
lazy from logitlab.verify.alpha import judge_alpha

_TERM = "alpha"
_ABOVE_TOLERANCE, _RISE = 1 + 1e-4, 1.05
_VAGUEST = 20.0  # an error of log α beyond which its interval says nothing
_AT_BOUNDARY = (
    f"{_TERM} is 0, its boundary: the counts vary no more than a Poisson model allows, so the fit "
    "is Poisson's."
)


class Overdispersed(Kind):
    ancillaries = 1

    def solve(self, problems: list[Problem], names: Names, options: Options) -> list[Estimate]:
        return list(map(_of_zeros, super().solve(with_best_alphas(problems), names, options)))

    def path_origin(self, training: Training, response: Response) -> Problem:
        problem = super().path_origin(training, response)
        (null,) = with_best_alphas([problem.unpenalised_part()])
        return replace(problem, family=null.family)

    def strongest_lasso(self, origin: Problem) -> float:
        """Where no slope would leave zero at this α, a smaller α with some may still do better."""
        l1 = strongest_lasso(origin) * _ABOVE_TOLERANCE
        while l1 and strongest_lasso(*with_best_alphas([origin.under(Strength(l1))])) > l1:
            l1 *= _RISE
        return l1

    def _fitted(self, training: Training, estimates: list[Estimate]) -> Fitted:
        fitted, alpha = super()._fitted(training, estimates), alpha_of(estimates[0].problem.family)
        is_news = not alpha and _tells_alpha(estimates[0])
        findings = fitted.findings + [Finding("boundary", [_TERM], _AT_BOUNDARY)] * is_news
        return Fitted(replace(fitted.parameters, ancillary=(alpha,)), estimates, findings)

    def infer(self, estimate: Estimate, training: Training) -> Inference:
        inference, alpha = super().infer(estimate, training), alpha_of(estimate.problem.family)
        term = f"{_TERM} (dispersion)" if _TERM in training.terms else _TERM
        row = Coefficient("", term, inference.note, estimate=alpha, role="ancillary")
        if not _tells_alpha(estimate):
            row = replace(row, estimate=math.nan, note="not determined by these rows")
        elif not alpha:
            row = replace(row, note="at its boundary: the fit is Poisson's")
        elif inference.errors:
            row = _with_error(row, estimate, inference.errors, self.observations(training))
        return replace(inference, ancillary=row)

    def check(
        self, training: Training, parameters: Parameters, outcomes: list[Outcome], queries: Matrix
    ) -> list[Verdict]:
        held = copy(self)
        held.family = self.family.given(parameters.ancillary)
        return Kind.check(held, training, parameters, outcomes, queries)

    def judge(self, claim: Claim) -> Verdict:
        return judge_alpha(claim, super().judge(claim))


def _tells_alpha(estimate: Estimate) -> bool:
    problem = estimate.problem
    return bool(problem.response.moments[0] and (problem.penalty or not problem.design.is_wide))


def _of_zeros(estimate: Estimate) -> Estimate:
    """Where no intercept can fall for ever, α can still rise."""
    if estimate.problem.response.moments[0] or not estimate.existence.exists:
        return estimate
    finding = Finding(
        "separation", [_TERM], f"Every training count is zero, so no finite {_TERM} fits them."
    )
    return replace(
        estimate, existence=Existence(False, Separation(estimate.problem.free), [finding])
    )


def _with_error(
    row: Coefficient, estimate: Estimate, errors: Errors, observations: Observations
) -> Coefficient:
    """With the coefficients held, as in R's glm.nb. The interval is that of log α.

    It has no p-value, since Wald's test does not hold at a boundary.
    """
    alpha, held = row.estimate, Held(estimate.problem, estimate.limit)

    def row_gradients(block: Block, factors: Array) -> Array:
        return (factors * held.row_slopes(block, alpha))[:, None]

    spread = curvature = held.derivatives(alpha)[1]
    if errors.kind != "classical":
        spread = meat_of(estimate.problem.blocks, row_gradients, observations).item()
    if not (curvature > 0 and 0 < (error := math.sqrt(spread) / curvature) < _VAGUEST):
        return replace(row, note="no standard error: too near its boundary, 0")
    _, *ends = tested(np.log([alpha]), np.array([error]), errors.freedom)
    low, high = np.exp(ends).ravel().tolist()
    return replace(row, std_error=alpha * error, ci_low=low, ci_high=high, errors=errors.kind)
