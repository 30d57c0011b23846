"""Firth's estimate: the highest peak of its objective, with profile intervals."""

from dataclasses import replace

import numpy as np

from logitlab.core.diagnosis.explain import Names
from logitlab.core.path import solve_path
from logitlab.core.penalty import Strength
from logitlab.core.problem import Problem, Response
from logitlab.core.result import Estimate
from logitlab.core.solvers.base import Options
from logitlab.errors import InputError
from logitlab.inference.errors import Errors
from logitlab.inference.observations import Observations
from logitlab.inference.wald import LEVEL, Inference, wald
from logitlab.kinds.base import Kind
from logitlab.kinds.firth.peaks import on_highest_peak
from logitlab.kinds.firth.problem import FirthProblem
from logitlab.kinds.firth.profile import LowerPeakError, Profile
from logitlab.kinds.training import Training
from logitlab.limits import MAX_HESSIAN_SIDE
from logitlab.verify.claim import Claim
from logitlab.verify.verdict import Verdict
lazy from logitlab.verify.firth import FirthLikelihood
lazy from logitlab.verify.judge import judge_optimum

_LOWER_PEAK = "no standard errors: the profile found a higher peak, so this is not the estimate"


class Firth(Kind):
    problem_type = FirthProblem

    def problem(self, training: Training, response: Response, strength: Strength) -> Problem:
        problem = super().problem(training, response, strength)
        if problem.design.is_wide or problem.size > MAX_HESSIAN_SIDE:
            raise InputError(
                f"'kind: firth' takes no more terms than rows, and at most {MAX_HESSIAN_SIDE:,}; "
                f"here are {problem.size:,}. Use 'kind: logistic' with 'l2' above 0."
            )
        return problem

    def solve(self, problems: list[Problem], names: Names, options: Options) -> list[Estimate]:
        (problem,) = problems
        assert isinstance(problem, FirthProblem)
        return solve_path(problems, on_highest_peak(self.solver, problem), options, names)

    def tests_and_intervals(
        self, estimate: Estimate, errors: Errors, observations: Observations
    ) -> Inference:
        if errors.kind != "classical":  # near separation, a sandwich is far too small
            why = f"Firth's profile needs independent rows of equal weight, but {errors.reason}"
            return Inference.without_errors(estimate, f"no standard errors: {why}")
        problem, theta = estimate.problem, estimate.solution.theta
        result = wald(estimate, errors, observations)
        assert isinstance(problem, FirthProblem)
        used, terms = problem.whitening.used, np.eye(theta.size)
        terms[0, 1:] = -problem.design.anchor
        try:
            found = Profile(problem, theta, LEVEL).inference(problem.scaled.gradient(terms[used]))
        except LowerPeakError:
            return replace(Inference.without_errors(estimate, _LOWER_PEAK), is_refuted=True)
        p_values, lows, highs = found
        result.p_value[0, used], result.ci_low[0, used], result.ci_high[0, used] = found
        note = "profile penalised likelihood"
        if ((p_values < 1 - LEVEL) & (lows < 0) & (highs > 0)).any():
            note += "; an interval spans two peaks, between which the test rejects zero"
        if np.isnan(found).any():
            note += "; where a p-value or an interval's end is empty, the search did not find it"
        return replace(result, note=note, is_profiled=True)

    def judge(self, claim: Claim) -> Verdict:
        return judge_optimum(claim, FirthLikelihood)
