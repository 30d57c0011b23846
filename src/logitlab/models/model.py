"""A fitted model: all that is needed to predict, and nothing of how it was fitted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.settings import Settings
from logitlab.core.units import in_original_units
from logitlab.data.encoder import Encoder
from logitlab.data.labels import value_of
from logitlab.data.offsets import Offset
from logitlab.errors import InputError, listing
from logitlab.kinds.parameters import Parameters
from logitlab.models.inputs import as_frame, as_matrix, offset_of, rows_with
from logitlab.models.named_rows import for_formula, with_formula_offset
lazy from logitlab.core.families.base import Family
lazy from logitlab.data.frame import by_name, frame_design
lazy from logitlab.kinds.base import Kind


@dataclass(frozen=True)
class Model:
    settings: Settings
    terms: list[str]
    classes: list[Any]  # empty when it predicts a number; of two, the positive is second
    parameters: Parameters
    encoder: Encoder | None = None
    offsets: tuple[Offset, ...] = ()

    @cached_property
    def kind(self) -> Kind:
        return self.settings.kind_listing.load()(self.settings)

    @cached_property
    def coefficients(self) -> Array:
        """A row per vector: the intercept, then the slopes, in original units."""
        return in_original_units(self.parameters.theta, self.parameters.anchor)

    @property
    def slopes(self) -> Array:
        """A row per vector, or one row if all vectors share it."""
        return self.parameters.theta[: 1 if self.kind.shares_slopes else None, 1:]

    @cached_property
    def family(self) -> Family:
        return self.kind.family.given(self.parameters.ancillary)

    @property
    def has_probabilities(self) -> bool:
        return bool(self.classes) and self.settings.has_probabilities

    def predict(self, X: Any, *, offset: Any = None, exposure: Any = None) -> Array:
        """Labels, or for regression the expected values."""
        scores = self.scores(X, offset=offset, exposure=exposure)
        return np.array(self.classes)[self.decide(scores)] if self.classes else self.mean(scores)

    def predict_proba(self, X: Any, *, offset: Any = None, exposure: Any = None) -> Array:
        """Probabilities, with a column for each of `classes`."""
        if not self.has_probabilities:
            raise InputError(f"This {self.settings.kind} model gives no probabilities of labels.")
        return np.exp(self.log_probabilities(self.scores(X, offset=offset, exposure=exposure)))

    def scores(self, X: Any, *, offset: Any = None, exposure: Any = None) -> Array:
        """Linear scores, with a column per vector. An offset that is not given is a column of X."""
        added = offset_of(X, self.offsets, {"offset": offset, "exposure": exposure})
        added = with_formula_offset(X, self.encoder, added)
        return self.scores_of_design(self.design_of(X), added)

    def design_of(self, X: Any) -> Matrix:
        """Rows as the model's terms. Named columns are matched by name."""
        if (frame := as_frame(for_formula(X, self.encoder))) is not None:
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

    def scores_of_design(self, X: Matrix, offset: Array | None) -> Array:
        parameters = self.parameters
        if parameters.neighbourhood:
            X = self.as_terms(X)
        elif self.encoder and X.shape[1] > len(self.terms):  # it flags unseen levels
            theta, anchor = parameters.theta, parameters.anchor
            theta = np.hstack([theta, (self.encoder.averages @ theta[:, 1:].T).T])
            parameters = Parameters(np.pad(anchor, (0, X.shape[1] - len(anchor))), theta)
        scores = self.kind.scores(parameters, X)
        if not np.isfinite(scores).all():  # the scores of a diverged fit may just overflow
            is_faulty = np.isnan(scores).any(axis=1) | rows_with(np.isinf, X)
            if is_faulty.any():
                row = f"Row {is_faulty.argmax()} of X (counted from 0)"
                raise InputError(f"{row} holds NaN, a masked cell or an infinite value.")
        return scores if offset is None else scores + offset[:, None]

    def as_terms(self, X: Matrix) -> Matrix:
        """A design with its flags of unseen levels spelt out as the averages they stand for."""
        width = len(self.terms)
        if not self.encoder or X.shape[1] == width:
            return X
        return X[:, :width] + X[:, width:] @ self.encoder.averages

    def mean(self, scores: Array) -> Array:
        return self.kind.mean(scores)

    def decide(self, scores: Array) -> Array:
        """Each row's predicted position in `classes`."""
        return self.kind.decide(scores)

    def log_probabilities(self, scores: Array) -> Array:
        return self.kind.log_probabilities(scores)

    def row_losses(self, scores: Array, y: Array | float) -> Array:
        """Under a single vector."""
        return self.family.row_losses(scores[:, 0], y)

    def least_losses(self, y: Array) -> Array | float:
        return self.family.least_losses(y)
