"""Firth's objective in plain NumPy, a search for its maximum by brute force, and rugged tables."""

import numpy as np
from scipy import optimize, special

OUTLIER_X = np.r_[1:41, 2000.0][:, None]
OUTLIER_Y = 1 * (np.isin(OUTLIER_X[:, 0], [17, 21, 22, 23]) | (OUTLIER_X[:, 0] >= 25))


def rugged_table(seed):
    """Skewed columns and an outlier, often separated; every other table has weights."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(15, 40), rng.integers(1, 4)
    X = np.column_stack([rng.lognormal(0, 1.5, n), rng.standard_t(2, n), rng.normal(size=n)])[:, :d]
    X[rng.integers(n), rng.integers(d)] = rng.choice([-1, 1]) * 10 ** rng.uniform(1, 3)
    scores = (X - np.median(X, axis=0)) @ rng.normal(size=d) * rng.choice([1, 4, 100])
    return X, 1 * (rng.logistic(size=n) < scores), rng.integers(1, 1 + 5 ** (seed % 2), n)


def table_with_levels(seed):
    """A steep trend, a skewed column and a rare level; some weights are huge beside ones."""
    rng = np.random.default_rng(seed)
    n = rng.choice([15, 30, 60, 150])
    x, z, levels = rng.normal(size=n), rng.lognormal(0, 2, n), rng.choice(3, n, p=[0.6, 0.3, 0.1])
    y, weights = 1 * (rng.logistic(size=n) < x * rng.choice([1, 5, 30])), np.ones(n)
    x[: rng.integers(0, 3)] *= rng.choice([30, 1000])
    if seed % 3 == 0:
        weights = rng.integers(1, 10, n) * 10.0 ** rng.choice([0, 3, 6, 8])
    if seed % 6 == 0:
        weights[::2] = 1
    return np.column_stack([x, z, levels[:, None] == np.unique(levels)[1:]]), y, weights


def height(beta, X, y, weights=1):
    """The penalised log-likelihood, and its gradient."""
    Z = np.column_stack([np.ones(len(X)), X])
    scores = Z @ beta
    chances, rivals = special.expit(scores), special.expit(-scores)
    Q, R = np.linalg.qr(Z * np.sqrt(weights * chances * rivals + 1e-250)[:, None])
    likelihood = np.sum(weights * special.log_expit(np.where(y, scores, -scores)))
    pulls = weights * np.where(y, rivals, -chances) + (Q**2).sum(axis=1) * (0.5 - chances)
    return likelihood + np.log(np.abs(R.diagonal()) + 1e-250).sum(), pulls @ Z


def highest(X, y, weights=1, held=None, starts=20):
    """The greatest height from random starts. `held` is a coefficient's position and its value."""
    rng, place, value = np.random.default_rng(0), *(held or ([], []))

    def depth(rest):
        top, slope = height(np.insert(rest, place, value), X, y, weights)
        return -top, -np.delete(slope, place)

    size = X.shape[1] + (held is None)
    draws = rng.normal(size=(starts, size)) * 10 ** rng.uniform(-3, 1, (starts, size))
    return max(-optimize.minimize(depth, start, jac=True).fun for start in draws)
