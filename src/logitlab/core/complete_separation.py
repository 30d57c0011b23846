"""The fit to give where a plane predicts every row, so that there is no optimum."""

from dataclasses import replace

import numpy as np

from logitlab.core.diagnosis.separation import separates_completely
from logitlab.core.penalty import Penalty, Strength
from logitlab.core.problem import Point, Problem
from logitlab.core.solvers.auto import AUTO
from logitlab.core.solvers.base import Options, Run, Solver
from logitlab.core.solvers.live_rows import live_rows
from logitlab.core.solvers.loop import Solution, minimise

_VANISHING = (1e-8, 1e-11, 1e-14, 1e-17)  # the thinner the margin, the weaker the ridge it needs


def until_separated(solver: Solver) -> Solver:
    """One point that predicts every row proves that there is no optimum to go on to."""

    def has_arrived(run: Run, point: Point, tol: float) -> bool:
        problem = run.problem
        is_near = problem.may_be_infinite and point.value < min(0.01, 100 / problem.blocks.count)
        is_proof = is_near and separates_completely(problem, point.theta)
        return is_proof or solver.has_arrived(run, point, tol)

    return replace(solver, has_arrived=has_arrived)


def widest_margin(problem: Problem, ran: Solution | None) -> Solution:
    """Of the many fits that predict the training rows perfectly, one that no rounding picks."""
    ran = _under_ridge(problem, _VANISHING[0], ran)
    for l2 in _VANISHING[1:]:
        if separates_completely(problem, ran.theta, 1):
            break
        # Rows that have faded fade further, so the others can rule out this ridge.
        if (live := live_rows(problem, ran.theta)) and l2 > _VANISHING[-1]:
            rough = _under_ridge(live.part, l2, ran)
            if live.may_decide(rough.theta):
                ran = rough
                if not separates_completely(live.part, ran.theta, 1):
                    continue
        ran = _under_ridge(problem, l2, ran)
    return ran


def _under_ridge(problem: Problem, l2: float, ran: Solution | None) -> Solution:
    penalty = Penalty(Strength(l2=l2), np.append(0, problem.design.scale))
    held = replace(problem, penalty=penalty, passes=0)
    start = held.at(ran.theta if ran else held.start())  # it may point too far
    while (nearer := held.at(start.theta / 2)).value < start.value:
        start = nearer
    return minimise(held, AUTO, Options(tol=1e-10), start.theta)
