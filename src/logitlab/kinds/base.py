"""Fitting: from a `kind` to its objectives, and from each objective to a solution."""

from dataclasses import dataclass, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.config.schema import find_label
from logitlab.config.settings import Settings
from logitlab.core.blocks import against_rest
from logitlab.core.diagnosis.existence import Existence, evident_existence, existence_after
from logitlab.core.diagnosis.explain import Names
from logitlab.core.diagnosis.rank import whitening_for
from logitlab.core.diagnosis.separation import Separation
from logitlab.core.families import FAMILIES
from logitlab.core.problem import Problem
from logitlab.core.solvers.loop import Run, Solution, minimise
from logitlab.core.solvers.registry import solver_for
from logitlab.core.solvers.stopping import StoppingRule
from logitlab.core.whitening import Whitening
from logitlab.errors import InputError, listing
from logitlab.kinds.firth.peaks import on_highest_peak
from logitlab.kinds.firth.problem import FirthProblem
from logitlab.kinds.training import Training
from logitlab.limits import MAX_COEFFICIENTS, MAX_HESSIAN_SIDE

_PROBE = Settings()
_VANISHING_L2 = 1e-8


@dataclass(frozen=True)
class Estimate:
    """One objective and what became of it. One-vs-rest has a piece for each class."""

    objective: Problem
    solution: Solution
    existence: Existence  # for a perceptron, that of the logistic fit: false if rows separate


def train(training: Training, settings: Settings, seed: int) -> list[Estimate]:
    objective = objective_for(training, settings)
    labels = [str(label) for label in training.classes]
    names = Names(training.terms, labels if settings.kind == "softmax" else [], training.factors)
    if settings.kind != "one_vs_rest":
        return [_fit_piece(training, objective, settings, seed, names)]
    return [
        _fit_piece(
            training,
            objective.on(against_rest(training.blocks, k)),
            settings,
            seed,
            replace(names, subject=label),
        )
        for k, label in enumerate(labels)
    ]


def objective_for(training: Training, settings: Settings) -> Problem:
    design = training.design(settings.intercept)
    l2 = settings.penalty(design.n)
    ridge = np.zeros(len(design.unit))
    ridge[1:] = l2 * design.scale**2 if settings.standardize else l2
    if settings.is_perceptron:  # the textbook rule updates every column
        whitening = Whitening(
            design.anchor, design.unit, np.append(design.intercept, design.scale > 0)
        )
    elif l2:
        whitening = whitening_for(design, ridge)
    else:
        whitening = training.shared(
            ("whitening", design.intercept), lambda: whitening_for(design, ridge)
        )
    moving = _moving_vectors(training, settings, l2)
    if len(training.classes) * len(ridge) > MAX_COEFFICIENTS:
        raise InputError(f"The model would have over {MAX_COEFFICIENTS:,} coefficients.")
    if settings.is_binary and len(training.classes) > 2:
        raise InputError(
            f"'{settings.kind}' needs two labels, but {training.target} has "
            f"{listing(training.classes)}. Use 'kind: softmax' or 'kind: one_vs_rest'."
        )
    if settings.kind == "firth" and (design.is_wide or whitening.size > MAX_HESSIAN_SIDE):
        raise InputError(
            f"'kind: firth' takes no more terms than rows, and at most {MAX_HESSIAN_SIDE:,}; here "
            f"are {whitening.size:,}. Use 'kind: logistic' with 'l2' above 0."
        )
    make = FirthProblem if settings.kind == "firth" else Problem
    return make(design, training.blocks, FAMILIES[settings.loss_name], whitening, ridge, moving)


def _moving_vectors(training: Training, settings: Settings, l2: float) -> Array:
    if settings.kind != "softmax":
        return np.ones(1, bool)
    labels = [str(label) for label in training.classes]
    moving = np.ones(len(labels), bool)
    if settings.reference_class is not None:
        moving[find_label(settings.reference_class, labels, "reference_class")] = False
    elif not l2:
        moving[0] = False
    return moving


def _fit_piece(
    training: Training, objective: Problem, settings: Settings, seed: int, names: Names
) -> Estimate:
    smooth = objective
    if settings.is_perceptron:
        smooth = objective_for(training, Settings(kind="one_vs_rest", intercept=settings.intercept))
        smooth = smooth.on(objective.blocks)
    existence, solution = evident_existence(smooth), None
    is_quick = settings.solver in ("auto", "newton", "lbfgs") and not settings.is_perceptron
    is_unbridled = (settings.tol, settings.max_iter) == (None, None)
    if existence is None and is_quick:  # its own end point usually settles the question
        solution = _solve(objective, settings, seed)
        if solution.proved_finite or (is_unbridled and settings.solver != "lbfgs"):
            existence = existence_after(objective, solution, names)
    existence = existence or _probe(training, smooth, names)
    separation = existence.separation
    if is_quick and is_unbridled and settings.solver == "auto":
        solution = _widest_margin(objective, separation) or solution
    return Estimate(objective, solution or _solve(objective, settings, seed, separation), existence)


def _widest_margin(objective: Problem, separation: Separation | None) -> Solution | None:
    """Of the many fits that predict the training rows perfectly, one that no rounding picks."""
    if not (separation and separation.is_complete) or objective.size > MAX_HESSIAN_SIDE:
        return None
    ridge = np.append(0, _VANISHING_L2 * objective.design.scale**2)
    return _solve(
        replace(objective, ridge=ridge, passes=0), Settings(solver="newton", tol=1e-10), 0
    )


def _probe(training: Training, objective: Problem, names: Names) -> Existence:
    """Decide existence by a fit of its own, since a slow or capped solver cannot tell."""
    key = objective.family.code, objective.free.tobytes(), objective.ridge.tobytes(), names.subject
    return training.shared(
        ("existence", *key),
        lambda: existence_after(
            objective, _solve(objective.on(objective.blocks), _PROBE, 0), names
        ),
    )


def _solve(
    objective: Problem, settings: Settings, seed: int, separation: Separation | None = None
) -> Solution:
    scaling = objective.design.scaling(settings.standardize, objective.whitening.columns)
    stopping = StoppingRule(objective, may_sample=settings.kind != "firth")
    solver = solver_for(settings, objective, is_hopeless=separation is not None)
    if settings.is_perceptron and separation and separation.is_complete:  # it will finish, in time
        solver = replace(solver, max_iter=10 * solver.max_iter)
    elif settings.max_iter == -1 and (separation or settings.is_perceptron):  # it would never end
        settings = settings.model_copy(update={"max_iter": None})
    if isinstance(objective, FirthProblem):
        solver = on_highest_peak(solver, objective)
    return minimise(solver, Run(objective, settings, scaling, stopping, seed))
