"""The problems: seeded synthetic ones, and real ones where their files are present."""

import gzip
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, special

FLIGHTS = Path(__file__).parents[2] / "shared/data/large/flights.csv.zip"
FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


@dataclass
class Problem:
    X: object
    y: np.ndarray
    kind: str = "logistic"  # or softmax, one_vs_rest, poisson, linear
    l2: float = 0.0  # on the raw columns, as the peers have it
    intercept: bool = True
    solver: str = "auto"
    only: tuple = field(default=())  # the peers to compare with, if not all

    def keys(self):
        keys = (
            {"kind": "glm", "family": "poisson"} if self.kind == "poisson" else {"kind": self.kind}
        )
        penalty = {"l2": self.l2, "standardize": False} if self.l2 else {}
        return keys | penalty | {"intercept": self.intercept, "solver": self.solver}

    def objective(self, coef, intercept):
        """One yardstick for all, in plain NumPy."""
        coef = np.atleast_2d(coef).astype(float)
        scores = self.X @ coef.T + np.ravel(intercept)
        y = self.y[:, None]
        if self.kind == "softmax":
            losses = special.logsumexp(scores, axis=1) - np.take_along_axis(scores, y, 1)[:, 0]
        elif self.kind == "poisson":
            losses = np.exp(scores) - y * scores + special.xlogy(y, y) - y
        elif self.kind == "linear":
            losses = (scores - y) ** 2 / 2
        else:
            is_own = y == np.arange(len(coef)) if self.kind == "one_vs_rest" else y
            losses = np.logaddexp(0, scores) - is_own * scores
        return losses.sum() / len(y) + self.l2 / 2 * (coef**2).sum()


def columns(n, d, correlation=0.0, seed=0):
    """Each column has this correlation with the one before."""
    X = np.random.default_rng(seed).standard_normal((d, n))
    for j in range(1, d):
        X[j] = correlation * X[j - 1] + np.sqrt(1 - correlation**2) * X[j]
    return np.ascontiguousarray(X.T)


def scores_of(X, vectors=1, size=2.0):
    scores = X @ np.random.default_rng(1).standard_normal((X.shape[1], vectors))
    return size * (scores - scores.mean(axis=0)) / scores.std(axis=0)


def logistic(X, shift=0.0, **more):
    noise = np.random.default_rng(2).logistic(size=X.shape[0])
    return Problem(X, 1 * (noise < scores_of(X)[:, 0] + shift), **more)


def ten_classes(kind):
    X = columns(200_000, 50, 0.5)
    noise = np.random.default_rng(2).gumbel(size=(len(X), 10))
    return Problem(X, (scores_of(X, 10, 1.5) + noise).argmax(axis=1), kind)


def poisson():
    X = columns(1_000_000, 30, 0.5)
    return Problem(
        X, np.random.default_rng(2).poisson(np.exp(scores_of(X, size=0.7)[:, 0])), "poisson"
    )


def linear():
    X = columns(1_000_000, 30, 0.5)
    y = scores_of(X)[:, 0] + np.random.default_rng(2).normal(size=len(X))
    return Problem(X, y, "linear")


def sorted_by_label():
    problem = logistic(columns(500_000, 50, 0.5))
    order = np.argsort(problem.y, kind="stable")
    return Problem(problem.X[order], problem.y[order])


def rare_levels():
    X = columns(500_000, 50, 0.5)
    X[:, 25:] = np.random.default_rng(3).random((len(X), 25)) < np.geomspace(1e-4, 0.1, 25)
    return logistic(X)


def heavy_tails():
    X = np.random.default_rng(0).standard_t(2.5, (500_000, 50))
    return logistic(X)


def wide_sparse():
    """Word-like: 70 values a row, in columns whose frequency falls off as a power."""
    rng, n, d = np.random.default_rng(0), 200_000, 50_000
    indices = (d * rng.random(n * 70) ** 3).astype(np.int32)
    X = sparse.csr_matrix((rng.random(n * 70), indices, np.arange(0, n * 70 + 1, 70)), (n, d))
    X.sum_duplicates()
    return logistic(X, l2=1 / n, intercept=False)  # liblinear would penalise an intercept


@cache
def flights_table():
    return pd.read_csv(FLIGHTS).dropna(subset=["arr_delay"])


def flights(one_hot):
    """Late arrival. Peers get standardised amounts, without which most would not converge."""
    table = flights_table()
    amounts = table[["dep_delay", "distance", "hour"]]
    amounts = ((amounts - amounts.mean()) / amounts.std()).to_numpy()
    levels = table[["month", "carrier", "origin", *(["dest", "tailnum"] * one_hot)]].astype(str)
    y = 1 * (table["arr_delay"] > 15).to_numpy()
    if not one_hot:
        return Problem(
            np.hstack([amounts, pd.get_dummies(levels, drop_first=True).to_numpy(float)]).copy("C"),
            y,
        )
    from sklearn.preprocessing import OneHotEncoder

    X = sparse.csr_matrix(sparse.hstack([amounts, OneHotEncoder().fit_transform(levels)]))
    return Problem(X, y, l2=1 / len(y), intercept=False)


def late_arrivals(jitter):
    table = flights_table()
    X = table[["carrier", "origin", "dest"]].astype("category")
    if jitter is not None:  # delays are whole minutes, so without one most rows still repeat
        X["x"] = (table["dep_delay"] + jitter * columns(len(X), 1)[:, 0]) / 40
    return X, 1 * (table["arr_delay"] > 15).to_numpy()


def even_levels(n=200_000, levels=2_000):
    rng, X = np.random.default_rng(0), pd.DataFrame(columns(n, 2), columns=["a", "b"])
    codes = rng.integers(levels, size=n)
    X["g"] = pd.Categorical.from_codes(codes, [f"g{k:04}" for k in range(levels)])
    return X, 1 * (rng.logistic(size=n) < X["a"].to_numpy() + rng.normal(size=levels)[codes] / 2)


def log_loss(y, chances):
    return -np.log(np.where(y, chances, 1 - chances)).mean()


def fashion(kind, part="train"):
    images, labels = (
        np.frombuffer(gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8)
        for name in ("images-idx3", "labels-idx1")
    )
    y = labels[8:].astype(int)
    return Problem(
        images[16:].reshape(-1, 784) / 255, y if kind == "softmax" else 1 * (y == 6), kind, 1e-3
    )


PROBLEMS = {
    "dense 1,000,000 x 30, correlated": lambda: logistic(columns(1_000_000, 30, 0.9)),
    "dense 500,000 x 100, independent": lambda: logistic(columns(500_000, 100)),
    "dense 100,000 x 400, correlated": lambda: logistic(columns(100_000, 400, 0.9)),
    "dense 500,000 x 50, sorted by label": sorted_by_label,
    "dense 500,000 x 50, rare events": lambda: logistic(columns(500_000, 50, 0.5), -8),
    "dense 500,000 x 50, rare levels": rare_levels,
    "dense 500,000 x 50, heavy tails": heavy_tails,
    "dense 500,000 x 50, float32": lambda: logistic(columns(500_000, 50, 0.5).astype("f4")),
    "dense 500,000 x 50, column-major": lambda: logistic(columns(500_000, 50, 0.5).copy("F")),
    "dense flights, 327,346 x 31": lambda: flights(one_hot=False),
    "dense Fashion-MNIST shirts, 60,000 x 784": lambda: fashion("logistic"),
    "sparse 200,000 x 50,000": wide_sparse,
    "sparse flights, one-hot": lambda: flights(one_hot=True),
    "softmax 200,000 x 50, 10 classes": lambda: ten_classes("softmax"),
    "softmax Fashion-MNIST, 10,000 x 784": lambda: fashion("softmax", "t10k"),
    "one-vs-rest 200,000 x 50, 10 classes": lambda: ten_classes("one_vs_rest"),
    "Poisson 1,000,000 x 30": poisson,
    "least squares 1,000,000 x 30": linear,
    "newton 500,000 x 50": lambda: logistic(
        columns(500_000, 50, 0.5), solver="newton", only=("scikit-learn newton-cholesky",)
    ),
    "lbfgs 500,000 x 50": lambda: logistic(
        columns(500_000, 50, 0.5), solver="lbfgs", only=("scikit-learn lbfgs",)
    ),
    "few columns, 250,000 x 3": lambda: logistic(columns(250_000, 3, 0.5)),
    "small 1,000 x 10": lambda: logistic(columns(1_000, 10, 0.5)),
}
FACTORS = {
    "factors: flights by carrier, origin and dest": partial(late_arrivals, None),
    "factors: the same, with the delay": partial(late_arrivals, 0),
    "factors: the same, with no two rows alike": partial(late_arrivals, 1),
    "factors: 2,000 levels and two numbers, 200,000 rows": even_levels,
}
