"""`logitlab.fit`, through which the workflow, the estimators and users all fit."""

from collections.abc import Sequence
from typing import Any

from logitlab.config.dataset import Dataset
from logitlab.config.schema import validated
from logitlab.config.settings import Settings
from logitlab.errors import ConvergenceWarning, InputError, NoEstimateWarning, warn
from logitlab.kinds.training import Training
from logitlab.models.fit import FINISHED, Fit, fit_training
from logitlab.models.given import DATA_KEYS, Given, training_from
from logitlab.verify.verdict import STOP_ADVICE

_PLAIN = Dataset.model_construct(source="X")


def fit(
    X: Any,
    y: Any = None,
    *,
    weights: Any = None,
    positive: Any = None,
    classes: Sequence[Any] | None = None,
    terms: Sequence[str] | None = None,
    seed: int = 0,
    **keys: Any,
) -> Fit:
    """Fit a model. `keys` are the model keys of config.yaml, such as `kind`, `solver` and `l2`.

    They may also be the dataset keys that say what rows and columns mean, such as `weight_type`,
    `missing` and `categorical`. X is an array, a sparse matrix or a table with named columns.
    `positive` names the label whose probability is modelled, `classes` declares labels that may
    not occur, and `terms` names the columns of an array.
    Warns if no finite estimate exists, or if the solver stops short of it.
    """
    meaning = {key: keys.pop(key) for key in DATA_KEYS if key in keys}
    settings = validated(Settings, keys)
    for key, where in settings.idle_keys(settings.changed()).items():
        raise InputError(f"{key}: this key has no effect here; it is for {where}.")
    if not isinstance(X, Training):
        given = Given(X, y, weights, positive, classes, terms)
        X = training_from(given, _dataset(meaning), settings)
    result = fit_training(X, settings, seed)
    for finding in result.findings:
        if finding.kind in ("separation", "undecided") or (
            finding.kind == "wide" and not result.has_estimate
        ):
            warn(finding.message, NoEstimateWarning)
    is_short = result.stop_reason not in FINISHED and result.has_estimate
    if is_short and not (result.stop_reason == "max_iter" and settings.tol == 0):
        advice = STOP_ADVICE[result.stop_reason]
        if settings.is_perceptron:
            advice = "The perceptron still makes mistakes on the training rows."
        warn(advice, ConvergenceWarning)
    return result


def _dataset(keys: dict[str, Any]) -> Dataset:
    return validated(Dataset, keys | {"source": "X"}) if keys else _PLAIN
