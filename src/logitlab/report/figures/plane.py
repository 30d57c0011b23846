"""Datasets with one or two features: their rows as points, and a model's answers at any point."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logitlab.arrays import Array, Matrix, dense
from logitlab.data.columns import Column, Features
from logitlab.data.contract import LevelRule, NumberRule, Rule
from logitlab.data.store import Split
from logitlab.models.model import Model
from logitlab.records.fit import FitRecord
from logitlab.records.model import model_of
from logitlab.report.store.result import Result

MOST_POINTS = 1_000


@dataclass
class Plane:
    """Coordinates are a numeric feature's values, or the positions of a text feature's levels."""

    split: Split
    record: FitRecord

    @classmethod
    def of(cls, fit: Result) -> Plane:
        return cls(fit.split, fit.listed.open())

    @cached_property
    def model(self) -> Model:
        return model_of(self.record, self.split)

    def with_coefficients(self, coefficients: Array) -> Plane:
        """In original units."""
        learnt = self.record.parameters
        moved = replace(learnt, anchor=np.zeros_like(learnt.anchor), theta=coefficients)
        return Plane(self.split, replace(self.record, parameters=moved))

    @property
    def only_decides(self) -> bool:
        return bool(self.model.classes) and not self.model.has_probabilities

    @property
    def features(self) -> list[Rule]:
        contract = self.split.encoder.contract
        return [*map(NumberRule, contract.sparse_columns), *contract.rules]

    @cached_property
    def sample(self) -> Array:
        """The training rows that are drawn: all, or a fixed random choice."""
        count = len(self.split.train.y)
        return np.sort(np.random.default_rng(0).choice(count, min(count, MOST_POINTS), False))

    @cached_property
    def points(self) -> Array:
        """A row per feature. Levels are jittered, so that their points do not hide each other."""
        X = dense(self.split.train.X[self.sample])
        points: list[Array] = []
        for rule in self.features:
            if levels := _levels(rule):
                indicators, X = X[:, : len(levels) - 1], X[:, len(levels) - 1 :]
                jitter = np.random.default_rng(len(points)).uniform(-0.25, 0.25, len(X))
                points.append(indicators @ np.arange(1, len(levels)) + jitter)
            else:
                points.append(X[:, 0])
                X = X[:, 1:]
        return np.array(points)

    @property
    def y(self) -> Array:
        return self.split.train.y[self.sample]

    def span(self, feature: int, count: int, margin: float = 0.05) -> Array:
        """Evenly spaced coordinates that cover the points."""
        if levels := _levels(self.features[feature]):
            return np.linspace(-0.499, len(levels) - 0.501, count)
        low, high = self.points[feature].min(), self.points[feature].max()
        margin = margin * (high - low) if high > low else 0.5
        return np.linspace(low - margin, high + margin, count)

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """By feature; none for a numeric one."""
        return {rule.name: _levels(rule) for rule in self.features}

    def design(self, *coordinates: Array) -> Matrix:
        if self.split.encoder.contract.sparse_columns:  # these columns are the terms
            return np.column_stack(coordinates)
        columns = {
            rule.name: Column(rule.name, "level", np.rint(x).astype(np.int32), levels)
            if (levels := _levels(rule))
            else Column(rule.name, "number", x)
            for rule, x in zip(self.features, coordinates, strict=True)
        }
        return self.split.encoder.transform(Features(len(coordinates[0]), columns))

    def response(self, X: Matrix) -> Array:
        """A column per curve: the expected value, or for labels a share from 0 to 1."""
        model, scores = self.model, self.model.scores_of_design(X, None)
        if self.only_decides:
            shares = np.eye(len(model.classes))[model.decide(scores)]
        elif model.classes:
            shares = np.exp(model.log_probabilities(scores))
        else:
            low, high = self.split.label_values() if self.split.classes else (0, 1)
            return (model.mean(scores)[:, None] - low) / (high - low)
        classes = self.split.classes
        return shares[:, [model.classes.index(classes[1])]] if len(classes) == 2 else shares

    def leads(self, X: Matrix) -> Array:
        """A column per class of the split, positive where that class is the one predicted."""
        model, scores = self.model, self.model.scores_of_design(X, None)
        if model.kind.shares_slopes:
            scores = np.exp(model.log_probabilities(scores))
        elif scores.shape[1] == 1:
            threshold = model.settings.threshold
            lead = scores if self.only_decides else self.response(X)[:, -1:] - threshold
            scores = np.hstack([0 * lead, lead])
        second, first = np.sort(scores, axis=1)[:, -2:].T[:, :, None]
        leads = np.full((len(scores), len(self.split.classes)), -1.0)
        known = [self.split.classes.index(label) for label in model.classes or self.split.classes]
        leads[:, known] = scores - np.where(scores == first, second, first)
        return leads

    def best_intercepts(self, slopes: Array) -> Array:
        """Of least squares, for each row of slopes."""
        train = self.split.train
        rest = self._amounts - (0 if train.offset is None else train.offset)
        means = np.average(np.column_stack([rest, dense(train.X)]), axis=0, weights=train.weights)
        return means[0] - slopes @ means[1:]

    @property
    def _amounts(self) -> Array:
        """The training rows' y, as the model takes it."""
        y, has_codes = self.split.train.y, self.split.classes and not self.model.classes
        return self.split.label_values()[y.astype(int)] if has_codes else y

    def mean_losses(self, coefficients: Array) -> Array:
        """The training loss at each row of coefficients: the intercept, if any, then slopes."""
        train = self.split.train
        X, y = dense(train.X), self._amounts
        if self.model.settings.intercept:
            X = np.column_stack([np.ones(len(y)), X])
        offset = 0 if train.offset is None else train.offset
        losses = (self.model.row_losses((X @ row + offset)[:, None], y) for row in coefficients)
        return np.array([np.average(loss, weights=train.weights) for loss in losses])

    @cached_property
    def is_wrong(self) -> Array:
        """Of each row that is drawn."""
        return self.leads(self.split.train.X[self.sample]).argmax(axis=1) != self.y


def _levels(rule: Rule) -> tuple[str, ...]:
    """The reference level, then the others in the order of their terms."""
    return (rule.reference, *rule.contrasts) if isinstance(rule, LevelRule) else ()
