"""Default 95% intervals cover the truth about 95% of the time, where classical ones do not."""

import numpy as np
import pytest
from scipy.special import expit

import logitlab

RUNS, SLOPE = 400, 0.4


def overdispersed_counts(random):
    x = random.normal(size=400)
    y = random.poisson(np.exp(1.5 + SLOPE * x) * random.gamma(2, 0.5, 400))
    return x, y, {"kind": "glm", "family": "poisson"}


def overdispersed_proportions(random):
    x, trials = random.normal(size=200), random.integers(20, 60, 200)
    mean = expit(SLOPE * x)
    y = random.binomial(trials, random.beta(5 * mean, 5 * (1 - mean))) / trials
    return x, y, {"kind": "glm", "family": "binomial", "weights": trials}


def fifty_clusters(random):
    """Half the rows of a cluster share one draw, which leaves each row's own chance as it is."""
    cluster = np.repeat(np.arange(50), 20)
    x = random.normal(size=50)[cluster]
    draws = np.where(random.random(1000) < 0.5, random.random(50)[cluster], random.random(1000))
    return x, draws < expit(SLOPE * x), {"cluster": cluster}


def sampling_weights(random):
    x = random.normal(size=3000)
    y = random.random(3000) < expit(SLOPE * x)
    chance = np.where(y & (x > 0), 0.07, 0.6)
    drawn = random.random(3000) < chance
    return x[drawn], y[drawn], {"weights": 1 / chance[drawn]}


def coverage(study, **more):
    random, hits = np.random.default_rng(1), 0
    for _ in range(RUNS):
        x, y, keys = study(random)
        (found,) = logitlab.fit(x[:, None], y, **keys, **more).inferences
        hits += found.ci_low[0, 1] < SLOPE < found.ci_high[0, 1]
    return hits / RUNS


@pytest.mark.parametrize(
    "study", [overdispersed_counts, overdispersed_proportions, fifty_clusters, sampling_weights]
)
def test_default_intervals_cover_where_classical_ones_do_not(study):
    assert 0.92 <= coverage(study) <= 0.98
    assert coverage(study, errors="classical") < 0.88
