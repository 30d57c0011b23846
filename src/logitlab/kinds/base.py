"""A generalised linear model. Every other kind overrides what it does differently."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.catalogue.listing import Listing
from logitlab.config.settings import Settings
from logitlab.core.aliasing import whitening_for
from logitlab.core.diagnosis.explain import Names, column_findings, unexamined_findings
from logitlab.core.families.base import Family
from logitlab.core.kernels import passes
from logitlab.core.kernels.layouts import as_stored, measured_from
from logitlab.core.path import solve_path, strongest_lasso
from logitlab.core.penalty import Penalty, Strength
from logitlab.core.problem import Problem, Response
from logitlab.core.result import Estimate
from logitlab.core.solvers.auto import AUTO
from logitlab.core.solvers.base import Options, Solver
from logitlab.core.solvers.loop import minimise
from logitlab.errors import Finding, InputError, listing
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.errors import Errors, errors_for, obstacle_of
from logitlab.inference.observations import Observations
from logitlab.inference.table import coefficients_of
from logitlab.inference.wald import Inference, wald
from logitlab.kinds.class_weights import class_weighted
from logitlab.kinds.options import options_of
from logitlab.kinds.parameters import Parameters
from logitlab.kinds.starts import Given, start_rows
from logitlab.kinds.training import Training
from logitlab.limits import MAX_COEFFICIENTS, MAX_HESSIAN_SIDE
from logitlab.verify.claim import Claim
from logitlab.verify.outcome import Outcome
from logitlab.verify.stopping_short import cause_of
from logitlab.verify.verdict import Verdict
lazy from logitlab.verify.judge import judge_optimum

_MOST_IMPUTED = 0.05


@dataclass(frozen=True)
class Fitted:
    parameters: Parameters
    estimates: list[Estimate]  # one for each response
    findings: list[Finding]


class Kind:
    problem_type: ClassVar[type[Problem]] = Problem
    seeks_optimum: ClassVar[bool] = True  # else its weights estimate nothing
    shares_slopes: ClassVar[bool] = False  # its vectors differ only in their intercepts
    ancillaries: ClassVar[int] = 0  # how many parameters it estimates that are in no score
    rival = ""  # what each class's vector is against, where there are several

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def family(self) -> Family:
        family = self.settings.family_listing
        assert family
        return Listing(family.links[self.settings.link or next(iter(family.links))]).load()()

    @property
    def member(self) -> Kind:
        """What is fitted to each response."""
        return self

    # Fitting

    def arranged(self, training: Training) -> Training:
        """The rows with the labels that its model has, in that model's order."""
        return training

    def fit_path(self, training: Training, strengths: list[Strength], seed: int) -> list[Fitted]:
        member, responses = self.member, self.responses(training)
        options, paths = options_of(self.settings, seed), []
        for k, (response, names) in enumerate(responses):
            problems = [member.problem(training, response, x) for x in strengths]
            if self.settings.start is not None:
                options = replace(options, start=self._start(training, k, len(responses)))
            paths.append(member.solve(problems, names, options))
        return [self._fitted(training, list(estimates)) for estimates in zip(*paths, strict=True)]

    def responses(self, training: Training) -> list[tuple[Response, Names]]:
        """What is predicted, with the names by which a finding speaks of it."""
        if self.settings.task == "binary" and len(training.classes) > 2:
            raise InputError(
                f"'{self.settings.kind}' needs two labels, but {training.target} has "
                f"{listing(training.classes)}. Use 'kind: softmax' or 'kind: one_vs_rest'."
            )
        is_small = len(training.terms) < min(MAX_HESSIAN_SIDE, training.blocks.count)
        firth = "'kind: firth' or " * (self.family.ratio == "odds_ratio" and is_small)
        names = Names(training.terms, [], training.factors, remedy=f"use {firth}'l2' above 0")
        return [(class_weighted(training, self.settings), names)]

    def problem(self, training: Training, response: Response, strength: Strength) -> Problem:
        design = training.design(self.settings.intercept)
        if len(training.classes) * len(design.unit) > MAX_COEFFICIENTS:
            raise InputError(f"The model would have over {MAX_COEFFICIENTS:,} coefficients.")

        def scale() -> Array:
            mask = self.penalised(training)
            return mask * (np.append(0, design.scale) if self.settings.standardize else 1.0)

        key = "scale", self.settings.standardize, *self.settings.unpenalised
        penalty = Penalty(strength, design.shared(key, scale))
        whitening, moving = whitening_for(design, penalty), self.moving(training, bool(penalty))
        return self.problem_type(design, response, self.family, penalty, whitening, moving)

    def path_origin(self, training: Training, response: Response) -> Problem:
        """What decides the values that `l1: auto` and `l2: auto` stand for."""
        return self.problem(training, response, Strength(1, 1))

    def strongest_lasso(self, origin: Problem) -> float:
        """The `l1` from which every penalised slope is zero."""
        return strongest_lasso(origin)

    def penalised(self, training: Training) -> Array:
        """A mask over [intercept, slopes]."""
        mask = np.arange(len(training.terms) + 1) > 0
        for name in self.settings.unpenalised:
            mask[1:][training.positions_of(name, "unpenalised")] = False
        return mask

    def moving(self, training: Training, is_penalised: bool) -> Array:
        """A mask over the score vectors of one problem."""
        return np.ones(1, bool)

    def solve(self, problems: list[Problem], names: Names, options: Options) -> list[Estimate]:
        return solve_path(problems, self.solver, options, names)

    @property
    def solver(self) -> Solver:
        assert self.settings.solver_listing
        return self.settings.solver_listing.load()

    def start_rows(self, training: Training, given: Given) -> Array:
        """The coefficients that `start` gives, as its solver has them."""
        vectors = self.vector_count(training.classes) or 1
        return start_rows(given, training, vectors, self.settings.intercept)

    def _start(self, training: Training, response: int, responses: int) -> Array | str:
        given = self.settings.start
        assert given is not None
        if given == "random":
            return given
        return np.split(self.start_rows(training, given), responses)[response]

    def _fitted(self, training: Training, estimates: list[Estimate]) -> Fitted:
        problem = estimates[0].problem
        thetas = [estimate.solution.theta for estimate in estimates]
        theta = np.vstack(thetas) if thetas[1:] else thetas[0]
        findings = column_findings(problem, training.terms)
        if self.member.seeks_optimum:
            causes = [x for estimate in estimates for x in estimate.existence.findings]
            findings += causes or unexamined_findings(problem)
            if (obstacle := self._obstacle(training)) and not problem.penalty:
                findings.append(Finding("no_errors", [], f"No standard errors: {obstacle}."))
        distinct = {finding.message: finding for finding in findings}
        return Fitted(Parameters(problem.design.anchor, theta), estimates, [*distinct.values()])

    # Inference

    def infer(self, estimate: Estimate, training: Training) -> Inference:
        if obstacle := obstacle_of(estimate.problem) or self._obstacle(training):
            return Inference.without_errors(estimate, f"no standard errors: {obstacle}")
        observations = self.observations(training)
        errors = errors_for(self.settings.errors, estimate, observations)
        return self.tests_and_intervals(estimate, errors, observations)

    def rows_of(
        self, problem: Problem, inference: Inference, labels: list[str], training: Training
    ) -> list[Coefficient]:
        """Those of the coefficient table. `labels` name the problem's vectors."""
        return [*coefficients_of(problem, inference, labels, training.terms, training.factors)]

    def observations(self, training: Training) -> Observations:
        how = training.weight_type, not training.classes, training.cluster is not None
        return training.design(self.settings.intercept).shared(
            ("observations", self.family),
            lambda: Observations.of(training.blocks, self.family, *how),
        )

    def tests_and_intervals(
        self, estimate: Estimate, errors: Errors, observations: Observations
    ) -> Inference:
        return wald(estimate, errors, observations)

    def log_likelihood(self, estimate: Estimate) -> float:
        return estimate.problem.family.log_likelihood(estimate) if self.seeks_optimum else math.nan

    def _obstacle(self, training: Training) -> str:
        """Why these rows give no valid standard errors, if that is so."""
        if training.imputed_share > _MOST_IMPUTED:
            share = f"{training.imputed_share:.1%} of the training rows hold an imputed cell"
            return f"{share}, which biases the estimates. Set 'missing: drop'"
        return ""

    # Checking. statsmodels is slow to import, so the reference loads only here.

    def check(
        self, training: Training, parameters: Parameters, outcomes: list[Outcome], queries: Matrix
    ) -> list[Verdict]:
        """A verdict for each problem. `queries` are rows that the model will be asked about."""
        thetas, responses = np.split(parameters.theta, len(outcomes)), self.responses(training)
        return [
            self.member.judge(self.member.claim(training, response, theta, outcome))
            for (response, _), theta, outcome in zip(responses, thetas, outcomes, strict=True)
        ]

    def claim(
        self, training: Training, response: Response, theta: Array, outcome: Outcome
    ) -> Claim:
        design = training.design(self.settings.intercept)
        strength = Strength(*self.settings.strength(design.n))
        return Claim(
            design,
            response,
            self.family,
            strength,
            self.penalised(training),
            self.settings.standardize,
            theta,
            outcome,
            has_own_tol=self.settings.tol is not None,
            cause=cause_of(outcome.stop_reason, outcome.trace, self.settings),
            problem=lambda: self.problem(training, response, strength),
            optimum=lambda: self.optimum(self.problem(training, response, strength)),
        )

    def optimum(self, problem: Problem) -> Array:
        return minimise(problem, AUTO).theta

    def judge(self, claim: Claim) -> Verdict:
        return judge_optimum(claim)

    # Predicting. Scores have a column for each vector.

    def vector_count(self, classes: list[Any]) -> int | None:
        """None if this kind cannot have these labels."""
        if not classes:
            return (
                1 if self.settings.task == "regression" or self.settings.takes_proportions else None
            )
        return 1 if self.settings.task == "binary" and len(classes) == 2 else None

    def scores(self, parameters: Parameters, X: Matrix) -> Array:
        anchor, theta = parameters.anchor, np.ascontiguousarray(parameters.theta)
        rows = as_stored(X if isinstance(X, np.ndarray) else measured_from(X, anchor))
        return passes.scores(rows, anchor, 0, X.shape[0], theta).T

    def mean(self, scores: Array) -> Array:
        with np.errstate(over="ignore", divide="ignore"):
            return self.family.mean(scores[:, 0])

    def decide(self, scores: Array) -> Array:
        """Each row's predicted position among the labels."""
        return (self.mean(scores) > self.settings.threshold).astype(int)

    def log_probabilities(self, scores: Array) -> Array:
        return -np.column_stack([self.family.row_losses(scores[:, 0], y) for y in (0.0, 1.0)])


def glm(settings: Settings) -> Kind:
    assert settings.family_listing
    return Listing(settings.family_listing.kind).load()(settings)


def kind_of(settings: Settings) -> Kind:
    return settings.kind_listing.load()(settings)
