"""Fitting the points of a grid in each fold, and scoring them on the rows that it holds out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS
from logitlab.config.grid import GridPoint, path_through
from logitlab.config.sweep import ModelEntry
from logitlab.core.blocks import LocalBlocks
from logitlab.core.progress import watched
from logitlab.core.trace import FINISHED
from logitlab.data.splits import Splitter
from logitlab.errors import InputError
from logitlab.kinds.training import Training
from logitlab.models.fit import Fit
from logitlab.models.fitting import fit_path, resolved
from logitlab.models.given import Taken
from logitlab.models.selection import FoldScore
from logitlab.scoring.evaluate import metric_value, scores_together
from logitlab.selection.choice import choose, scores_by_point
from logitlab.selection.paths import coefficient_path


@dataclass(eq=False)
class Folds:
    training: Training
    numbers: Array  # each row's fold; -1 for one that takes no part
    is_ordered: bool = False  # in time: a fold is predicted from the earlier ones only
    _latest: dict[int, tuple[Training, Training] | None] = field(default_factory=dict)

    def scores(
        self, fold: int, path: Sequence[GridPoint], metric: str, seed: int
    ) -> list[FoldScore]:
        """Of each point of a path. All folds share the values that `auto` has on all rows."""
        points = [resolved(self.training, point) for point in path]
        if fold not in self._latest:  # one copy of the rows at a time
            self._latest.clear()
            self._latest[fold] = self._parts(fold)
        if not (parts := self._latest[fold]):
            return [FoldScore(point.swept, math.nan, False, math.nan) for point in points]
        learn, held = parts
        size = held.blocks.total(lambda b: b.weights.sum()) if METRICS[metric].is_sum else 1

        def score(point: GridPoint, fit: Fit, scores: Array | None) -> FoldScore:
            value = math.nan
            if fit.stop_reason != "diverged":
                value = metric_value(metric, fit.model, held.classes, held.blocks, scores) / size
            is_short = fit.stop_reason not in FINISHED or not fit.has_estimate
            nonzero = math.nan if fit.nonzero is None else fit.nonzero
            return FoldScore(point.swept, value, is_short, nonzero)

        fits = fit_path(learn, [x.settings for x in points], seed)
        return list(
            map(
                score,
                points,
                fits,
                scores_together([x.model for x in fits], held.blocks),
                strict=True,
            )
        )

    def _parts(self, fold: int) -> tuple[Training, Training] | None:
        """The rows to learn from and those held out; None if either is lacking, or a label is."""
        training, numbers = self.training, self.numbers
        assert isinstance(training.blocks, LocalBlocks)
        learn = np.flatnonzero(
            (numbers >= 0) & (numbers < fold if self.is_ordered else numbers != fold)
        )
        held, y = np.flatnonzero(numbers == fold), training.blocks.rows.y
        if not (len(learn) and len(held)) or (training.classes and np.ptp(y[learn]) == 0):
            return None
        return training.take(learn).without_absent_labels(), training.take(held)


def shared_folds(own: Array, rivals: list[Array], folds_of_first: Array) -> Array:
    """The fold of each of a formula's `own` rows. Rivals are compared on the rows that all have."""
    if all(np.array_equal(rows, own) for rows in rivals):
        return folds_of_first
    if not len(common := reduce(np.intersect1d, rivals)):
        raise InputError("select: no training row is complete in the columns of all the formulas.")
    numbers = np.full(len(own), -1)
    numbers[np.searchsorted(own, common)] = folds_of_first[np.searchsorted(rivals[0], common)]
    return numbers


def cross_validated(taken: Mapping[str | None, Taken], entry: ModelEntry, seed: int) -> Fit:
    """The chosen fit, by the folds that the workflow makes of these rows with this seed."""
    points, metric, first = entry.points, str(entry.scope.select), next(iter(taken.values()))
    assert isinstance(first.training.blocks, LocalBlocks)
    y, rivals = first.training.blocks.rows.y, [x.positions for x in taken.values()]
    splitter = Splitter("stratified" if first.training.classes else "random", y, seed)
    numbers = splitter.inner_folds(np.arange(len(y)))
    folds = {
        formula: Folds(x.training, shared_folds(x.positions, rivals, numbers))
        for formula, x in taken.items()
    }

    def score(fold: int, path: list[GridPoint]) -> list[FoldScore]:
        return folds[path[0].settings.design_formula].scores(fold, path, metric, seed)

    with watched("cross-validating"):
        selection = choose(points, scores_by_point(points, score), entry.scope)
    path, place = path_through(points, selection.chosen)
    training = taken[path[0].settings.design_formula].training
    path = [resolved(training, point) for point in path]
    fits = fit_path(training, [point.settings for point in path], seed)
    selection = replace(selection, path=coefficient_path(path, fits))
    return replace(
        fits[place], selection=selection, findings=fits[place].findings + selection.findings
    )
