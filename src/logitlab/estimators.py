"""scikit-learn estimators over `logitlab.fit`. Their parameters are the model keys."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from logitlab.api import fit
from logitlab.arrays import Array, Matrix
from logitlab.catalogue.kinds import KINDS
from logitlab.config.schema import unknown_key
from logitlab.errors import InputError
from logitlab.models import inputs

_ARRAYS = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


@dataclass(repr=False, eq=False, kw_only=True)
class _Estimator(BaseEstimator):
    """A parameter left at None takes the default of `logitlab.fit`."""

    kind: str | None = None
    formula: Any = None
    solver: Any = "auto"
    options: dict[str, Any] | None = None
    start: Any = None
    l1: Any = 0.0
    l1_ratio: Any = None
    l2: Any = 0.0
    weka_ridge: float | None = None
    unpenalised: Any = None
    errors: str | None = None
    effects: Any = None
    crude: bool | None = None
    against: str | None = None
    select: str | None = None
    select_rule: str | None = None
    standardize: bool = True
    intercept: bool = True
    link: str | None = None
    family: str | None = None
    max_iter: int | None = None
    max_updates: int | None = None
    trace: str | None = None
    tol: float | None = None
    learning_rate: float | None = None
    step: str | None = None
    line_search: bool | None = None
    batch_size: int | None = None
    schedule: str | None = None
    shuffle: bool | None = None
    average: bool | None = None
    weight_type: str | None = None
    missing: str | None = None
    offset: str | None = None  # a column of a DataFrame, as are the next two
    exposure: str | None = None
    cluster: str | None = None
    seed: int = 0

    def __new__(cls, *_: Any, **keys: Any) -> Self:
        # A subclass's own __init__ may take what it likes.
        if cls.__module__ == __name__ and (fault := unknown_key(keys, cls.__dataclass_fields__)):
            raise TypeError(f"{cls.__name__}: {fault}")
        return super().__new__(cls)

    def set_params(self, **keys: Any) -> Self:
        if fault := unknown_key((key.partition("__")[0] for key in keys), self.get_params()):
            raise InputError(fault)
        return super().set_params(**keys)

    def summary(self) -> str:
        """The coefficient table, with standard errors where they are valid."""
        check_is_fitted(self)
        return str(self.fit_)

    def _fit(self, X: Matrix, y: Array, weights: Any, kind: str, **more: Any) -> None:
        keys = self.get_params() | {"kind": self.kind or kind}
        names = None if hasattr(X, "columns") else getattr(self, "feature_names_in_", None)
        keys["weight_type"] = None if weights is None else self.weight_type
        self.fit_ = fit(X, y, weights=weights, terms=names, **keys, **more)
        self.n_iter_ = max(self.fit_.iterations, 1)

    def _rows(self, X: Any, y: Any, weights: Any, **checks: Any) -> tuple[Matrix, Array]:
        """As scikit-learn checks them, after what its conversion to arrays would lose."""
        inputs.check_indexes(X=X, y=y, sample_weight=weights)
        if np.ma.is_masked(y):
            raise InputError("y has masked values. Leave those rows out.")
        is_named = self.formula or self.offset or self.exposure or self.cluster
        frame = inputs.as_frame(X) if is_named else _typed_frame(X)
        if frame is None:
            checks["ensure_all_finite"] = "allow-nan" if self.missing == "drop" else True
            return validate_data(self, _unmasked(X), y, **_ARRAYS, **checks)
        y = validate_data(self, y=y, **checks)
        return validate_data(self, frame, skip_check_array=True), y

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        if not (self.fit_.model.encoder and inputs.as_frame(X) is not None):
            X = validate_data(self, _unmasked(X), reset=False, **_ARRAYS)
        return self.fit_.model.scores(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _typed_frame(X: Any) -> Any:
    """X if it has categories, text or dates, which `logitlab.fit` encodes; else None."""
    frame = inputs.as_frame(X)
    is_typed = frame is not None and any(dtype.kind not in "fiub" for dtype in frame.dtypes)
    return frame if is_typed else None


def _unmasked(X: Any) -> Any:
    """A mask becomes NaN and dates are refused, where scikit-learn would take both for numbers."""
    is_special = np.ma.is_masked(X) or (isinstance(X, np.ndarray) and X.dtype.kind in "mM")
    return inputs.as_matrix(X) if is_special else X


def _has_probabilities(estimator: Classifier) -> bool:
    names = filter(None, (estimator.kind, estimator.base))
    return all(KINDS[name].has_probabilities for name in names if name in KINDS)


@dataclass(repr=False, eq=False, kw_only=True)
class Classifier(ClassifierMixin, _Estimator):
    """By default logistic regression for two labels, and softmax regression for more."""

    base: str | None = None
    reference_class: Any = None
    class_weight: Any = None
    pocket: bool | None = None
    threshold: float | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        is_ordinal = self.kind in KINDS and KINDS[self.kind].is_ordinal
        order = inputs.stored_order(y) if is_ordinal else None
        X, y = self._rows(X, y, sample_weight)
        check_classification_targets(y)
        labels = np.unique(y)
        positive = labels[1] if len(labels) == 2 else None  # scikit-learn's rule
        kind = "softmax" if len(labels) > 2 else "logistic"
        self._fit(X, y, sample_weight, kind, positive=positive, classes=order)
        if not self.fit_.classes:
            raise InputError(f"kind '{self.kind}' predicts numbers; use logitlab.Regressor.")
        # scikit-learn takes the columns of probabilities to be in sorted order.
        self.classes_, self._order = np.unique(np.array(self.fit_.classes, y.dtype), True)
        self.coef_, self.intercept_ = (
            np.atleast_2d(self.fit_.coef),
            np.atleast_1d(self.fit_.intercept),
        )
        return self

    def decision_function(self, X: Any) -> Array:
        scores = self._scores(X)
        if self.fit_.model.kind.shares_slopes:
            scores = self.fit_.model.log_probabilities(scores)[:, self._order]
        if scores.shape[1] > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return self.classes_[self._order.argsort()][self.fit_.model.decide(scores)]

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Array:
        scores = self._scores(X)
        return np.exp(self.fit_.model.log_probabilities(scores))[:, self._order]


@dataclass(repr=False, eq=False, kw_only=True)
class Regressor(RegressorMixin, _Estimator):
    """By default least squares; also `kind="glm"` and `kind="local"`."""

    tau: float | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = self._rows(X, y, sample_weight, y_numeric=True)
        self._fit(X, y, sample_weight, "glm" if self.family else "linear")
        if self.fit_.estimates:
            self.coef_, self.intercept_ = self.fit_.coef, self.fit_.intercept
        return self

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return self.fit_.model.mean(scores)
