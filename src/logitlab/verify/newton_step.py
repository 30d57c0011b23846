"""Newton's step on a Likelihood: with the Hessian formed, or else by conjugate gradients."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg

from logitlab.arrays import Array
from logitlab.core.blocks import Block, add_each
from logitlab.verify.likelihood import Likelihood, NoAnswer

_FLAT = 1e-11  # of the largest eigenvalue: below this, a lasso's columns count as dependent


@dataclass(frozen=True)
class Step:
    change: Array
    errors: Array | None  # of the coefficients in original units, at dispersion one


def inverse_root(likelihood: Likelihood, theta: Array, every: int = 1) -> tuple[Array, Array]:
    """R with R·Rᵀ = H⁻¹, by vector and axis; and a mask of its columns along which H is flat."""
    inside = np.unique(likelihood.places[likelihood.free[likelihood.moving][:, likelihood.used]])
    hessian = likelihood.hessian(theta, every)[np.ix_(inside, inside)]
    sizes = np.sqrt(hessian.diagonal())
    if not (np.isfinite(hessian).all() and (sizes > 0).all()):
        raise NoAnswer("its Hessian is not finite and positive")
    scaled, is_flat = _root_of(hessian / sizes / sizes[:, None], bool(likelihood.lasso.any()))
    root: Array = np.zeros((likelihood.places.max() + 1, len(inside)))
    root[inside] = scaled / sizes[:, None]
    return root[likelihood.places], is_flat


def _root_of(hessian: Array, has_lasso: bool) -> tuple[Array, Array]:
    """By Cholesky, which is ten times as quick, unless eigenvalues must tell what is flat."""
    upper, failed = lapack.dpotrf(hessian)
    if not failed and lapack.dpocon(upper, np.linalg.norm(hessian, 1))[0] > 10 * _FLAT:
        return lapack.dtrtri(upper)[0], np.zeros(len(upper), bool)
    values, vectors = np.linalg.eigh(hessian)
    if values[0] < 1e-15 * values[-1] and not has_lasso:
        raise NoAnswer("its Hessian is singular to rounding")
    is_flat = values < _FLAT * values[-1] * has_lasso
    values[is_flat] = _FLAT * values[-1]
    return vectors / np.sqrt(values), is_flat


def formed_step(likelihood: Likelihood, theta: Array, score: Array, every: int = 1) -> Step:
    root, is_flat = inverse_root(likelihood, theta, every)
    root = likelihood.changes(root)  # for each coefficient, a row whose square is its variance
    change, errors = np.zeros_like(theta), np.full(theta.shape, np.inf)
    shares = np.tensordot(score[likelihood.moving], root, 2)
    # Along dependent columns only the lasso can have a slope. Where it has none, that is a tie.
    pull = np.tensordot(likelihood.lasso, np.abs(root).sum(axis=0), 1)
    shares[is_flat & (np.abs(shares) < 1e-7 * pull)] = 0
    change[likelihood.moving] = root @ shares
    root[:, 0] -= likelihood.columns.origin @ root[:, 1:]
    errors[likelihood.moving] = np.linalg.norm(root[..., ~is_flat], axis=2)
    return Step(change, np.where(likelihood.free, errors, np.inf))


def iterated_step(likelihood: Likelihood, theta: Array, score: Array) -> Step:
    columns, symmetric = likelihood.columns, likelihood.symmetric
    known: dict[Block, Array] = {}

    def curvatures(block: Block) -> Array:
        if block not in known:
            known[block] = likelihood.curvatures(block, theta)
        return known[block]

    def times(flat: Array) -> Array:
        vector = likelihood.allowed(flat.reshape(theta.shape))

        def of_block(block: Block) -> Array:
            falls = likelihood.responses(curvatures(block), columns.times(block, vector))
            return columns.summed(block, block.weights[:, None] * falls)

        product = likelihood.blocks.total(of_block) + likelihood.ridge * vector
        return likelihood.allowed(product).ravel()

    def moments(block: Block) -> tuple[Array, Array]:
        own = block.weights[:, None] * likelihood.own(curvatures(block))
        squares = block.matrix_from(columns.origin) ** 2
        return columns.summed(block, own), (squares.T @ own).T

    # Precondition by the diagonal of the Hessian of the centred columns.
    sums, squares = likelihood.blocks.total(moments, add_each)
    means = sums[:, 1:] / sums[:, :1] * likelihood.used[0]
    spread = np.hstack([sums[:, :1], np.abs(squares - means * sums[:, 1:])]) + likelihood.ridge
    ease = np.where(likelihood.free & (spread > 0), 1 / spread, 0)

    def eased(flat: Array) -> Array:
        vector = likelihood.allowed(flat.reshape(theta.shape))
        vector[:, 1:] -= vector[:, :1] * means
        vector *= ease
        vector[:, 0] -= (vector[:, 1:] * means).sum(axis=1)
        return likelihood.allowed(vector - symmetric * vector.mean(axis=0)).ravel()

    shape, unit = (theta.size, theta.size), np.sqrt(ease).ravel()
    inverse_unit = np.where(unit > 0, 1 / unit, 0)
    change, failed = cg(
        LinearOperator(shape, lambda v: unit * times(unit * v), dtype=float),
        unit * (score - symmetric * score.mean(axis=0)).ravel(),
        M=LinearOperator(shape, lambda v: inverse_unit * eased(inverse_unit * v), dtype=float),
        rtol=3e-3,
        maxiter=3_000,
    )
    if failed:
        raise NoAnswer("conjugate gradients did not solve its Newton step")
    return Step((unit * change).reshape(theta.shape), None)
