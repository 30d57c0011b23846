"""Local regression against statsmodels' WLS, at a sample of query points."""

import numpy as np
from statsmodels.regression.linear_model import WLS

from logitlab.arrays import Array, dense
from logitlab.config.settings import Settings
from logitlab.core.blocks import LocalBlocks
from logitlab.core.design import Design
from logitlab.core.rows import Rows
from logitlab.verify.columns import Columns
from logitlab.verify.judge import unchecked
from logitlab.verify.likelihood import NoAnswer
from logitlab.verify.verdict import Verdict, by_distance

_LIFT = 600  # weights may all be scaled alike; this keeps distant rows from underflowing


def judge_local(
    design: Design, settings: Settings, used: Array, queries: Array, ours: Array
) -> Verdict:
    try:
        distance = _distance(design, settings, used, queries, ours)
    except (NoAnswer, np.linalg.LinAlgError) as error:
        return unchecked(error)
    return Verdict(*by_distance(distance, "solved"), "statsmodels WLS", distance)


def _distance(
    design: Design, settings: Settings, used: Array, queries: Array, predictions: Array
) -> float:
    """The largest difference in a prediction, in WLS's standard errors."""
    assert isinstance(design.blocks, LocalBlocks)
    train, scale = design.blocks.rows, Columns.of(design).scale ** settings.standardize
    X, floor = dense(train.X), 1e-5 * max(train.y.std(), 1e-4 * np.abs(train.y).max(), 1e-290)
    answers = [_by_wls(settings, used, X, train, query, scale) for query in queries]
    distances = [
        abs(ours - answer[0])
        / np.fmax(answer[1], max(floor, 1e-5 * abs(answer[0] - train.y.mean())))
        for ours, answer in zip(predictions, answers, strict=True)
        if answer
    ]
    if not distances:
        raise NoAnswer("at this 'tau' too few rows carry weight to determine a line")
    return float(np.max(distances))


def _by_wls(
    settings: Settings, used: Array, X: Array, train: Rows, query: Array, scale: Array
) -> tuple[float, float] | None:
    """The prediction and its standard error; None where rounding decides the line."""
    counts = np.ones(len(X)) if train.weights is None else train.weights
    distances = (((X - query) / scale) ** 2).sum(axis=1) / (2 * settings.tau**2)
    weights = counts * np.exp(_LIFT + distances.min() - distances)
    nearest = distances.argmin()
    origin, level = (X[nearest], train.y[nearest]) if settings.intercept else (0, 0)
    design = np.column_stack([np.ones(len(X) + 1), np.vstack([query, X]) - origin])[:, used]
    penalty = np.diag(np.append(0, scale))[used][:, used]  # as rows with target zero
    rows, target = np.vstack([design[1:], penalty]), np.append(train.y - level, 0 * penalty[0])
    weights = np.append(
        weights, np.full(len(penalty), settings.strength(counts.sum())[1] * weights.sum())
    )
    sizes = (np.abs(rows) * np.sqrt(weights)[:, None]).max(axis=0)
    if not sizes.all():
        return None
    fitted = WLS(target, rows / sizes, weights, hasconst=False).fit()
    if not fitted.condition_number < 1e6:
        return None
    at = design[0] / sizes
    error = np.sqrt(at @ fitted.normalized_cov_params @ at * fitted.scale)
    return level + at @ fitted.params, error if np.isfinite(error) else 0.0
