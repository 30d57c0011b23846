"""A start that the user has asked for."""

import math

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Problem
from logitlab.errors import InputError


def chosen_start(problem: Problem, start: Array | str, seed: int) -> Array:
    """A random one, or coefficients in original units, where NaN leaves one at its usual start."""
    trial = problem.on(problem.blocks)  # its passes are not the solver's
    if isinstance(start, str):
        return centred(problem, _random(problem, trial, seed))
    theta = np.where(np.isnan(start), problem.start(), start) * problem.whitening.columns
    theta -= theta[~problem.moving].sum(axis=0)  # a reference class stays at zero
    theta[:, 0] += theta[:, 1:] @ problem.design.anchor
    if not math.isfinite(trial.at(theta).value):
        raise InputError("start: the loss is infinite there, so no solver could leave it.")
    return centred(problem, theta)


def centred(problem: Problem, theta: Array) -> Array:
    """Of the shifts of a softmax's vectors that nothing notices, that which sums to zero."""
    return theta - theta.mean(axis=0) * problem.unpenalised if problem.is_symmetric else theta


def _random(problem: Problem, trial: Problem, seed: int) -> Array:
    """It moves the scores by about one, or by less if they would leave the loss's range."""
    draws = np.random.default_rng([seed, 1]).standard_normal(problem.free.shape) * problem.free
    scaling = problem.design.scaling(True, problem.whitening.columns)
    step = scaling.step(draws / math.sqrt(problem.whitening.size))
    while step.any() and not math.isfinite(trial.at(problem.start() + step).value):
        step /= 2
    return problem.start() + step
