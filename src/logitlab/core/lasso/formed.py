"""A quadratic model whose Hessian is formed, for a working set of the columns."""

import numpy as np

from logitlab.arrays import Array
from logitlab.core.cholesky import Cholesky
from logitlab.core.curvature import Curvature
from logitlab.core.kernels.coordinates import TIE, descend_on_matrix
from logitlab.core.penalty import Penalty
from logitlab.core.problem import Point, Problem

_DAMPING = 1e-12  # of the diagonal: along dependent columns, a step runs on until one is zero
_MOST_ROUNDS, _SWEEPS = 50, 5


class FormedModel:
    """It holds the loss's Hessian alone, so it can serve the next penalty of a path."""

    def __init__(self, problem: Problem, columns: Array, theta: Array) -> None:
        self.working = problem.moving[:, None] & columns
        self._units = self._picked(problem.design.unit)
        if 2 * columns.sum() < len(columns):  # then copying those columns is the cheaper way
            kept = np.append(True, columns[1:])
            self._hessian = Curvature(part := problem.only(kept), theta[:, kept]).of_loss()
            problem.count(part.passes * part.size / problem.size)
        else:
            used = np.tile(columns[problem.whitening.columns], problem.moving.sum())
            hessian = problem.whitening.packing.unpacked(Curvature(problem, theta).of_loss())
            self._hessian = hessian[np.ix_(used, used)]
        self._level = self._hessian.diagonal().max()
        if problem.is_symmetric:  # no probability and no penalty sees these move together
            vectors, bare = len(theta), np.diag(problem.unpenalised[columns])
            self._hessian += np.kron(np.ones((vectors, vectors)), bare * self._level / vectors)
        self._origin = theta.copy()

    def minimiser(self, point: Point, penalty: Penalty) -> Array:
        units, hessian = self._units, self._hessian.copy()
        diagonal = hessian.diagonal() + self._picked(penalty.ridge) * units**2
        np.fill_diagonal(hessian, diagonal * (1 + _DAMPING) + 1e-200)
        start, slopes = point.theta[self.working] / units, point.gradient[self.working] * units
        step = _lasso_step(hessian, self._picked(penalty.lasso) * units, start, slopes)
        target = point.theta.copy()
        target[self.working] = np.where(step == -start, 0, point.theta[self.working] + step * units)
        return target

    def learn(self, step: Array, change: Array) -> None:
        """The BFGS update, for a step and the change of the loss's gradient that it caused."""
        step, change = step[self.working] / self._units, change[self.working] * self._units
        expected = self._hessian @ step
        if (met := step @ change) > 1e-8 * (foreseen := step @ expected) > 0:
            pair = np.array([change, expected])
            self._hessian += (pair.T / [met, -foreseen]) @ pair

    def drift(self, theta: Array) -> float:
        """About how far the scores have moved since the Hessian was measured."""
        way = (theta - self._origin)[self.working] / self._units
        return float(abs(way @ self._hessian @ way) / self._level) ** 0.5

    def _picked(self, by_column: Array) -> Array:
        return np.broadcast_to(by_column, self.working.shape)[self.working]


def _lasso_step(hessian: Array, kinks: Array, start: Array, slopes: Array) -> Array:
    """Coordinate descent finds the zeros. Once they stay, a linear system gives the rest."""
    step = np.zeros(len(start))
    for _ in range(_MOST_ROUNDS):
        for _ in range(3 + len(step) // (4 * _SWEEPS)):
            signs = np.sign(start + step)
            if descend_on_matrix(hessian, kinks, start, step, slopes, _SWEEPS):
                return step
            if np.count_nonzero(signs != np.sign(start + step)) <= 1:
                break
        while not _settle_on_support(hessian, kinks, start, step, slopes):
            pass
        if (np.abs(slopes) <= kinks * TIE)[(step == -start) & (kinks > 0)].all():
            break
    return step


def _settle_on_support(
    hessian: Array, kinks: Array, start: Array, step: Array, slopes: Array
) -> bool:
    """Go to the minimum with the present signs, or else to where the first coefficient is zero."""
    values = start + step
    if not len(support := np.flatnonzero((values != 0) | (kinks == 0))):
        return True
    rows, values = hessian[support], values[support]
    pull = kinks[support] * np.sign(values)
    move = -Cholesky(rows[:, support]).solve(slopes[support] + pull)
    shares = np.where(pull * move < 0, -values / move, np.inf)
    first = shares.argmin()
    move *= min(shares[first], 1)
    step[support] += move
    slopes += move @ rows
    if is_blocked := shares[first] < 1:
        step[support[first]] = -start[support[first]]
    return not is_blocked
