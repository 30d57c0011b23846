"""Average predictions with one column changed, and their errors by the delta method."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import LocalBlocks
from logitlab.core.progress import report, watched
from logitlab.core.rows import Rows
from logitlab.core.threads import in_threads, numerics
from logitlab.errors import InputError
from logitlab.inference.coefficient import UNSUPPORTED
from logitlab.inference.effect import Effect, ResponseCurve
from logitlab.inference.wald import Inference, tested
from logitlab.kinds.training import Training
from logitlab.models.model import Model
from logitlab.models.varied import Varied, varied_columns

_MOST_CURVES, _MOST_CURVE_ROWS, _CURVE_POINTS, _MOST_CURVE_LEVELS = 6, 5_000, 31, 12


@dataclass(frozen=True)
class Margins:
    model: Model
    training: Training
    inferences: list[Inference]

    def effects(self, columns: bool | Sequence[str]) -> list[Effect]:
        with numerics(), watched("marginal effects"):
            return [x for one in varied_columns(self.training, columns) for x in self._effects(one)]

    def curves(self, columns: bool | Sequence[str]) -> list[ResponseCurve]:
        """Numbers first. On a long table, they average over evenly spaced rows."""
        count = len(self._rows.y)
        few = self.training.take(np.arange(0, count, math.ceil(count / _MOST_CURVE_ROWS)))
        with numerics():
            drawn = [
                column
                for column in varied_columns(few, columns)
                if not self._obstacle(column) and len(column.levels) <= _MOST_CURVE_LEVELS
            ]
            drawn.sort(key=lambda column: bool(column.levels))
            found = map(replace(self, training=few)._curve, drawn[:_MOST_CURVES])
            return list(filter(None, found))

    def _effects(self, column: Varied) -> Iterator[Effect]:
        if obstacle := self._obstacle(column):
            yield Effect("", column.name, note=f"no effect is shown: {obstacle}")
        elif column.levels:
            averages = in_threads(partial(self._average, column), column.codes)
            reference = next(averages)
            for term, average in zip(column.terms, averages, strict=True):
                report("{}", term)
                yield from self._tested(column, term, average - reference)
        else:
            low, high = column.around()
            ends = [
                *in_threads(partial(self._average, column, factors=1 / (high - low)), (low, high))
            ]
            yield from self._tested(column, column.name, ends[1] - ends[0])

    def _tested(self, column: Varied, term: str, averages: Array) -> Iterator[Effect]:
        values, errors = averages[:, 0], self._errors(column, averages)
        numbers = np.column_stack([values, errors, *tested(values, errors, self._freedom)])
        note = self.inferences[0].note or "no standard errors: each class is fitted on its own"
        note = (UNSUPPORTED if self._root is not None else note) * bool(np.isnan(errors).any())
        for label, row in zip(self._labels, numbers.tolist(), strict=True):
            yield Effect(label, term, *row, note=note)  # type: ignore[misc]

    def _curve(self, column: Varied) -> ResponseCurve | None:
        grid = column.codes if column.levels else np.linspace(*column.usual_range, _CURVE_POINTS)
        try:
            averages = np.array([self._average(column, value) for value in grid])
        except InputError:  # a term has a pole between the rows' values
            return None
        mean, errors = averages[..., 0], np.array([self._errors(column, x) for x in averages])
        # The band is even on the scale of log odds or logs, so it stays where predictions can lie.
        family = self.model.kind.family
        if family.takes_labels:
            ends = tested(np.log(mean / (1 - mean)), errors / (mean * (1 - mean)), self._freedom)
            low, high = 1 / (1 + np.exp(-np.array(ends[1:])))
        elif family.ratio:
            low, high = np.exp(tested(np.log(mean), errors / mean, self._freedom)[1:])
        else:
            low, high = tested(mean, errors, self._freedom)[1:]
        places = [] if column.levels else list(map(float, grid))
        about = column.name, self._labels, places, column.levels, column.is_date
        return ResponseCurve(*about, mean.tolist(), low.tolist(), high.tolist())

    def _average(self, column: Varied, values: Array | float, factors: Array | float = 1) -> Array:
        """A row per prediction: its weighted mean, then that mean's gradient in theta."""
        rows, (change, added) = self._rows, column.change_to(values)
        slopes = self.model.coefficients[:, 1:][:, column.positions]
        # By column, as sums over a row's few scores are slow otherwise.
        scores = np.asfortranarray(self._scores + change @ slopes.T + np.reshape(added, (-1, 1)))
        weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
        weights = (weights * factors / weights.sum())[:, None]
        parts = [(weights * self._predicted(scores)).sum(axis=0)[:, None]]
        for step in self._steps if self._root is not None else ():
            rise = self._predicted(scores + step) - self._predicted(scores - step)
            rise *= weights / (2 * step.sum())
            gradient = (rows.X.T @ rise).T
            gradient[:, column.positions] += (change.T @ rise).T
            parts += [rise.sum(axis=0)[:, None], gradient]
        return np.hstack(parts)

    def _errors(self, column: Varied, averages: Array) -> Array:
        own = self.inferences[0].std_error[:, 1:][:, column.positions]
        if self._root is None or np.isnan(own).all(axis=0).any():
            return np.full(len(averages), np.nan)
        return np.linalg.norm(averages[:, 1:] @ np.concatenate(self._root), axis=1)

    def _predicted(self, scores: Array) -> Array:
        if scores.shape[1] == 1 and not self.model.kind.shares_slopes:
            return self.model.mean(scores)[:, None]
        return np.exp(self.model.log_probabilities(scores))[:, -len(self._labels) :]

    def _obstacle(self, column: Varied) -> str:
        if any(found.infinite is not None for found in self.inferences):
            return "an estimate is infinite"
        estimates = np.vstack([found.estimate for found in self.inferences])
        if np.isnan(estimates[:, 1:][:, column.positions]).all(axis=0).any():
            return "a term that uses the column is aliased"
        return column.obstacle

    @cached_property
    def _rows(self) -> Rows:
        assert isinstance(self.training.blocks, LocalBlocks)
        return self.training.blocks.rows

    @cached_property
    def _scores(self) -> Array:
        return self.model.scores_of_design(self._rows.X, self._rows.offset)

    @cached_property
    def _labels(self) -> list[str]:
        is_by_label = len(self.training.classes) > 2 or self.model.kind.shares_slopes
        return self.training.labels if is_by_label else [""]

    @cached_property
    def _root(self) -> Array | None:
        covariance = self.inferences[0].covariance
        return covariance.root if covariance and len(self.inferences) == 1 else None

    @property
    def _freedom(self) -> float:
        return errors.freedom if (errors := self.inferences[0].errors) else math.inf

    @cached_property
    def _steps(self) -> Array:
        """A row for each score: a change of it that is small against its error, in any link."""
        assert self._root is not None
        middle = np.append(1, self.model.parameters.anchor)
        size = 0.01 * np.linalg.norm(middle @ self._root, axis=1).max()
        return np.eye(len(self._root)) * max(size, 1e-9 * np.abs(self._scores).max(), 1e-300)
