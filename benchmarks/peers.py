"""Each peer as a function (problem, tolerance, threads) -> (coef, intercept), and what it fits."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

MANY = 100_000  # iterations: the tolerance decides when a peer stops


def inverse_strength(
    problem,
):
    return 1 / (problem.l2 * len(problem.y)) if problem.l2 else 1e10


def scikit_learn(solver, problem, tol, threads):
    from sklearn import linear_model

    common = {"solver": solver, "tol": tol, "max_iter": MANY, "fit_intercept": problem.intercept}
    if problem.kind == "poisson":
        model = linear_model.PoissonRegressor(alpha=problem.l2, **common)
    else:
        strength = problem.l2 * len(problem.y) or (1e-10 if solver == "liblinear" else 0)
        model = linear_model.LogisticRegression(alpha=strength, **common)
    model.fit(problem.X, problem.y)
    return model.coef_, model.intercept_


def linear_regression(problem, tol, threads):
    from sklearn.linear_model import LinearRegression

    model = LinearRegression().fit(problem.X, problem.y)
    return model.coef_, model.intercept_


class _Messages(logging.Handler):
    def __init__(self):
        super().__init__()
        self.text = ""

    def emit(self, record):
        self.text += record.getMessage()


def onedal(problem, tol, threads):
    import daal4py
    from sklearnex.linear_model import LogisticRegression

    daal4py.daalinit(threads)
    log, said = logging.getLogger("sklearnex"), _Messages()
    log.handlers, log.propagate = [said], False
    log.setLevel(logging.INFO)
    strength = inverse_strength(problem)
    model = LogisticRegression(C=strength, tol=tol, max_iter=MANY, fit_intercept=problem.intercept)
    model.fit(problem.X, problem.y)
    if "running accelerated version" not in said.text:
        raise NotImplementedError("it fell back to scikit-learn")
    return model.coef_, model.intercept_


def glum(problem, tol, threads):
    from glum import GeneralizedLinearRegressor

    family = "poisson" if problem.kind == "poisson" else "binomial"
    model = GeneralizedLinearRegressor(
        family=family,
        alpha=problem.l2,
        l1_ratio=0,
        gradient_tol=tol,
        fit_intercept=problem.intercept,
    )
    model.fit(problem.X, problem.y)
    return model.coef_, model.intercept_


def snap_ml(dual, problem, tol, threads):
    from snapml import LogisticRegression

    model = LogisticRegression(
        regularizer=problem.l2 * len(problem.y) or 1e-6,
        dual=dual,
        tol=tol,
        max_iter=MANY,
        n_jobs=threads,
        fit_intercept=problem.intercept,
    )
    model.fit(problem.X, problem.y)
    return model.coef_, model.intercept_ if problem.intercept else 0.0


def liblinear(problem, tol, threads):
    from liblinear import liblinearutil
    from scipy.sparse import csr_matrix

    options = f"-q -s 0 -c {inverse_strength(problem)} -e {tol} -B {1 if problem.intercept else -1}"
    model = liblinearutil.train(problem.y, csr_matrix(problem.X), options)
    return model.get_decfun(model.get_labels().index(1))


def statsmodels(problem, tol, threads):
    import statsmodels.api as sm

    if problem.l2:
        raise NotImplementedError("no ridge penalty")
    model = {"logistic": sm.Logit, "poisson": sm.Poisson, "softmax": sm.MNLogit}[problem.kind]
    design = sm.add_constant(problem.X, has_constant="add")
    params = model(problem.y, design, check_rank=False).fit(tol=tol, disp=False).params.T
    params = np.vstack([0 * params[0], params]) if problem.kind == "softmax" else params
    return params[..., 1:], params[..., 0]


ALL, LABELS = ("logistic", "softmax", "poisson"), ("logistic", "softmax")

FAR_BEHIND_IF_LARGE = ("liblinear", "sag", "saga", "dual", "statsmodels")  # and dense

# Likely winners first, so that slower peers can be given up early.
PEERS = {
    "oneDAL lbfgs": (onedal, LABELS),
    "scikit-learn lbfgs": (partial(scikit_learn, "lbfgs"), ALL),
    "scikit-learn newton-cholesky": (partial(scikit_learn, "newton-cholesky"), ALL),
    "scikit-learn newton-cg": (partial(scikit_learn, "newton-cg"), LABELS),
    "Snap ML dual": (partial(snap_ml, True), ("logistic",)),
    "Snap ML primal": (partial(snap_ml, False), ("logistic",)),
    "glum": (glum, ("logistic", "poisson")),
    "liblinear": (liblinear, ("logistic",)),
    "scikit-learn liblinear": (partial(scikit_learn, "liblinear"), ("logistic",)),
    "scikit-learn sag": (partial(scikit_learn, "sag"), LABELS),
    "scikit-learn saga": (partial(scikit_learn, "saga"), LABELS),
    "statsmodels": (statsmodels, ALL),
    "scikit-learn LinearRegression": (linear_regression, ("linear",)),
}


def peers_for(problem):
    kind = "logistic" if problem.kind == "one_vs_rest" else problem.kind
    names = [name for name in problem.only or PEERS if kind in PEERS[name][1]]
    if not isinstance(problem.X, np.ndarray):
        names.sort(key=lambda name: not name.startswith("Snap"))
    elif problem.X.size > 1e6:
        names = [name for name in names if not name.endswith(FAR_BEHIND_IF_LARGE)]
    if problem.X.shape[1] > 10_000:  # their Hessian would not fit in memory
        names = [name for name in names if not name.endswith(("cholesky", "glum", "statsmodels"))]
    fits = {name: PEERS[name][0] for name in names}
    return fits if problem.kind == kind else {n: partial(_per_class, f) for n, f in fits.items()}


def _per_class(fit, problem, tol, threads):
    rest = (replace(problem, y=1 * (problem.y == k), kind="logistic") for k in np.unique(problem.y))
    coef, intercept = zip(*(fit(one, tol, threads) for one in rest), strict=True)
    return np.vstack(coef), np.hstack(intercept)
