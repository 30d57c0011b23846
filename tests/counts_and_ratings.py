"""Seeded tables of overdispersed counts and of ordered labels."""

import numpy as np
import pandas as pd

COUNTS = {"kind": "glm", "family": "negative_binomial"}
RATINGS = {"kind": "ordinal"}


def table(n=240, seed=5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(50, 10, n), "z": 1.0 * (rng.random(n) < 0.4)})
    score, time = 0.05 * (frame.x - 50) - 0.6 * frame.z, rng.uniform(0.5, 2, n)
    return frame.assign(
        time=time,
        whole=rng.integers(1, 4, n),
        share=rng.uniform(0.2, 3, n),
        site=rng.integers(0, 40, n),
        counts=rng.poisson(time * np.exp(score + 1) * rng.gamma(2, 0.5, n)),
        ratings=np.digitize(2 * score + rng.logistic(size=n), [-1.5, 0, 1]),
    )


def rows_of(fit):
    return {row.term: row for row in fit.coefficients[0]}
