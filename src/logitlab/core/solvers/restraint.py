"""Newton's direction, with the moves of rare levels held back.

A row that is wrong by a score of m has e^m times more slope than curvature. If its level has few
other rows, Newton's step would move it by e^m where m is right, and the line search would shorten
every other move with it. Each level's own move is conjugate to all the others, so it can be
shortened alone, and the direction still leads down.
"""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.hessian import Factored
from logitlab.core.packing import BorderedCholesky
from logitlab.core.problem import Point
from logitlab.core.solvers.base import Run

_FREE_MOVE = 1.0  # of a score; beyond it a move grows only with its logarithm
_FREE_SHARE = 0.1  # of the level's coefficient, which is added to that


def restrained_direction(run: Run, point: Point) -> Array:
    direction, hessian = run.smooth.newton_direction(point), run.smooth.hessian
    if not (isinstance(hessian, Factored) and isinstance(hessian.factor, BorderedCholesky)):
        return direction
    if run.problem.family.safe_step is None:
        return direction
    own, heights = (
        hessian.step_by(hessian.factor.own_moves, -point.gradient),
        run.problem.design.heights,
    )
    moves = (own.max(axis=0, initial=0) - own.min(axis=0, initial=0)) * heights
    free = _FREE_MOVE + _FREE_SHARE * np.abs(point.theta).max(axis=0) * heights
    excess = np.maximum(moves / free, 1)
    return direction - own * (1 - (1 + np.log(excess)) / excess)
