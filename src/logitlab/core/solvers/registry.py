"""Every solver by name, with its default limits."""

import math
from dataclasses import replace

from logitlab.config.settings import Settings
from logitlab.core.problem import Problem
from logitlab.core.solvers import least_squares
from logitlab.core.solvers.auto import auto
from logitlab.core.solvers.gd import gradient_descent
from logitlab.core.solvers.lbfgs import lbfgs
from logitlab.core.solvers.loop import Solver
from logitlab.core.solvers.newton import newton
from logitlab.core.solvers.perceptron import makes_no_mistakes, perceptron
from logitlab.core.solvers.sgd import sgd

SOLVERS = {
    "auto": Solver(auto, max_iter=5_000, tol=5e-5, patience=50, polishes=True),
    "newton": Solver(newton, max_iter=200, tol=5e-5, patience=3, polishes=True),
    "lbfgs": Solver(lbfgs, max_iter=10_000, patience=100),
    "gd": Solver(gradient_descent, max_iter=200_000),
    "sgd": Solver(sgd, max_iter=5_000, tol=0.05, patience=1_000),
    "normal": Solver(least_squares.normal_equations, max_iter=-1, tol=0),
    "qr": Solver(least_squares.qr, max_iter=-1, tol=0),
    "refined": Solver(least_squares.refined, max_iter=-1, tol=0),
    "perceptron": Solver(perceptron, 100, patience=math.inf, has_arrived=makes_no_mistakes),
}

_MOST_VALUES_READ = 3e10  # what the default cap lets a slow solver read: about half a minute


def solver_for(settings: Settings, objective: Problem, is_hopeless: bool = False) -> Solver:
    """The solver that `settings` name. With no optimum to reach, its default cap is lower."""
    name: str = "perceptron" if settings.is_perceptron else settings.solver
    has_closed_form = objective.family.name == "gaussian" and objective.can_be_factored
    if name == "auto" and has_closed_form and settings.tol is None:
        name = "refined"
    solver = SOLVERS[name]
    if name not in ("gd", "sgd"):
        return solver
    affordable = int(_MOST_VALUES_READ / (objective.blocks.count * min(objective.size, 1_000)))
    cap = solver.max_iter // 50 if is_hopeless else solver.max_iter
    return replace(solver, max_iter=min(cap, max(affordable // (5 if name == "sgd" else 1), 200)))
