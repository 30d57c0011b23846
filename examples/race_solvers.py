"""Four solvers for race.yaml. Each yields its start, and then a point per iteration."""

import warnings
from itertools import count

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression


def heavy_ball(problem, momentum=0.9):
    """Gradient descent with Polyak's momentum."""
    w, step = problem.start, 0
    while True:
        yield w
        step = momentum * step - problem.gradient(w) / problem.lipschitz
        w = w + step


def adam(problem, rate=0.1, batch=32, betas=(0.9, 0.999)):
    """An iteration is an epoch. The rate falls from epoch to epoch, or the noise would stay."""
    w, mean, square, updates = problem.start, 0, 0, 0
    for epoch in count(1):
        yield w
        for rows in batches(problem, batch):
            gradient, updates = problem.gradient(w, rows), updates + 1
            mean = betas[0] * mean + (1 - betas[0]) * gradient
            square = betas[1] * square + (1 - betas[1]) * gradient**2
            size = np.sqrt(square / (1 - betas[1] ** updates)) + 1e-8
            w -= rate / epoch**0.5 * mean / (1 - betas[0] ** updates) / size
            problem.count(updates=1)


def saga(problem, rate=1.0, batch=16):
    """It remembers each batch's last gradient, which cancels the noise. It also fits a lasso."""
    w, step, parts = problem.start, rate / problem.lipschitz, batches(problem, batch)
    memory, mean = np.zeros((len(parts), len(w))), np.zeros(len(w))
    while True:
        yield w
        for k in problem.random.integers(len(parts), size=len(parts)):
            share = len(parts[k]) * len(parts) / problem.n  # batches may differ by a row
            change = share * problem.gradient(w, parts[k]) - memory[k]
            w = problem.prox(w - step * (change + mean), step)
            memory[k] += change
            mean += change / len(parts)
        problem.count(updates=len(parts))


def scikit_learn(problem):
    """Its Newton solver, a step at a time: that has no memory which a restart would lose."""
    model = LogisticRegression(
        alpha=problem.n * problem.l2,
        solver="newton-cholesky",
        max_iter=1,
        tol=1e-14,
        warm_start=True,
    )
    yield problem.start
    while True:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(problem.X, problem.y, problem.weights)
        problem.count(passes=2 + len(problem.start) / 4)  # a gradient and a Hessian, as ours count
        yield np.append(model.intercept_, model.coef_)


def batches(problem, size):
    return np.array_split(problem.random.permutation(problem.n), max(problem.n // size, 1))
