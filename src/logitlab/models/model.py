"""A fitted model: all that is needed to predict, and nothing of how it was fitted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.settings import Settings
from logitlab.core.families import FAMILIES
from logitlab.core.kernels import passes
from logitlab.core.kernels.layouts import as_rows, measured_from
from logitlab.data.encoder import Encoder
from logitlab.data.labels import value_of
from logitlab.errors import InputError, listing
from logitlab.kinds.local import Neighbourhood
from logitlab.models.inputs import as_frame, as_matrix, rows_with


@dataclass(frozen=True)
class Model:
    settings: Settings
    terms: list[str]
    classes: list[Any]  # empty when it predicts a number; of two, the positive is second
    anchor: Array
    theta: Array  # a row per vector: the score at `anchor`, then the slopes
    encoder: Encoder | None = None
    local: Neighbourhood | None = None  # local regression keeps its rows in place of theta

    @cached_property
    def coefficients(self) -> Array:
        """A row per vector: the intercept, then the slopes, in original units."""
        return in_original_units(self.theta, self.anchor)

    def design_of(self, X: Any) -> Matrix:
        """Rows as the model's terms. Named columns are matched by name."""
        if (frame := as_frame(X)) is not None:
            from logitlab.data.frame import by_name, frame_design

            if self.encoder:
                return frame_design(frame, self.encoder)
            X = by_name(frame, self.terms)
        X = as_matrix(X)
        for rule in self.encoder.contract.factors if self.encoder else ():
            values = [value_of(level) for level in (rule.reference, *rule.contrasts)]
            if len(values) == 2 and None not in values and values != [0, 1]:
                raise InputError(
                    f"An array does not tell whether '{rule.name}' holds its levels "
                    f"({listing(rule.levels)}) or an indicator. Pass a DataFrame."
                )
        if X.shape[1] != len(self.terms):
            raise InputError(f"X has {X.shape[1]} columns, but the model has {len(self.terms)}.")
        return X

    def scores(self, X: Any) -> Array:
        """Linear scores, with a column per vector."""
        return self.scores_of_design(self.design_of(X))

    def scores_of_design(self, X: Matrix) -> Array:
        anchor, theta = self.anchor, self.theta
        if self.local:
            scores = self.local.predict(self.as_terms(X))[:, None]
        else:
            if self.encoder and X.shape[1] > len(self.terms):  # it flags unseen levels
                theta = np.hstack([theta, (self.encoder.averages @ theta[:, 1:].T).T])
                anchor = np.pad(anchor, (0, X.shape[1] - len(anchor)))
            rows = as_rows(X if isinstance(X, np.ndarray) else measured_from(X, anchor))
            scores = passes.scores(rows, anchor, 0, X.shape[0], np.ascontiguousarray(theta)).T
        if not np.isfinite(scores).all():  # the scores of a diverged fit may just overflow
            is_faulty = np.isnan(scores).any(axis=1) | rows_with(np.isinf, X)
            if is_faulty.any():
                row = f"Row {is_faulty.argmax()} of X (counted from 0)"
                raise InputError(f"{row} holds NaN, a masked cell or an infinite value.")
        return scores

    def as_terms(self, X: Matrix) -> Matrix:
        """A design with its flags of unseen levels spelt out as the averages they stand for."""
        width = len(self.terms)
        if not self.encoder or X.shape[1] == width:
            return X
        return X[:, :width] + X[:, width:] @ self.encoder.averages

    def predict(self, X: Any) -> Array:
        """Labels, or for regression the expected values."""
        scores = self.scores(X)
        return np.array(self.classes)[self.decide(scores)] if self.classes else self.mean(scores)

    def predict_proba(self, X: Any) -> Array:
        """Probabilities, with a column for each of `classes`."""
        if not self.has_probabilities:
            raise InputError(f"This {self.settings.kind} model gives no probabilities of labels.")
        return np.exp(self.log_probabilities(self.scores(X)))

    @property
    def has_probabilities(self) -> bool:
        return bool(self.classes) and not self.settings.is_perceptron

    def mean(self, scores: Array) -> Array:
        with np.errstate(over="ignore", divide="ignore"):
            return FAMILIES[self.settings.loss_name].mean(scores[:, 0])

    def decide(self, scores: Array) -> Array:
        """Each row's predicted position in `classes`."""
        if scores.shape[1] > 1:
            return scores.argmax(axis=1)
        if self.settings.is_perceptron:
            return (scores[:, 0] > 0).astype(int)
        return (self.mean(scores) > self.settings.threshold).astype(int)

    def log_probabilities(self, scores: Array) -> Array:
        if scores.shape[1] == 1:
            return -np.column_stack([self.row_losses(scores, label) for label in (0.0, 1.0)])
        if self.settings.kind == "one_vs_rest":  # each class's own probability, then normalised
            scores = -np.logaddexp(0, -scores)
        scores = scores - scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))

    def least_losses(self, y: Array) -> Array | float:
        def x_log_x(x: Array) -> Array:
            return x * np.log(np.where(x > 0, x, 1))

        if self.settings.loss_name.startswith("poisson"):
            return y - x_log_x(y)
        return -x_log_x(y) - x_log_x(1 - y) if self.settings.is_binary else 0.0

    def row_losses(self, scores: Array, y: Array | float) -> Array:
        """Each row's loss under a single vector."""
        code = FAMILIES[self.settings.loss_name].code
        return passes.row_losses(code, scores[:, 0].copy(), y + np.zeros(len(scores)))


def in_original_units(theta: Array, anchor: Array) -> Array:
    at_zero = theta[:, 0] - (theta[:, 1:].astype(np.longdouble) * anchor).sum(axis=1)
    return np.column_stack([at_zero.astype(float), theta[:, 1:]])
