"""A fit's test rows, predicted anew, to compare it with another on a single split."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS
from logitlab.core.blocks import LocalBlocks
from logitlab.core.rows import Rows
from logitlab.core.threads import numerics
from logitlab.data.store import Part
from logitlab.records.model import model_of
from logitlab.report.store.result import Result
from logitlab.scoring.evaluate import baseline_of
from logitlab.scoring.paired import Guessed, influence_of, margin
from logitlab.scoring.predicted import Predicted


@dataclass
class Rescored:
    fit: Result
    metric: str

    def margin_against(self, rival: Result | None) -> float:
        """Half the 95% interval of the difference from a rival, or else from the baseline."""
        split = self.fit.split
        if len(self._test.y) != split.account.rows_test:  # Spark keeps only a sample here
            return np.nan
        with numerics():
            rows = Rescored(rival, self.metric)._rows if rival else Guessed.of(self._rows)
            ours, theirs = self._influence, influence_of(METRICS[self.metric].load(), rows)
            if ours is None or theirs is None:
                return np.nan
            is_survey = split.weight_type == "sampling"
            return margin(ours - theirs, rows.weights, self._test.cluster, is_survey)

    @cached_property
    def _influence(self) -> Array | None:
        return influence_of(METRICS[self.metric].load(), self._rows)

    @property
    def _test(self) -> Part:
        assert self.fit.split.test
        return self.fit.split.test

    @cached_property
    def _rows(self) -> Predicted:
        split, test = self.fit.split, self._test
        model = model_of(self.fit.listed.open(), split)
        classes = split.classes if self.fit.target == "labels" else []

        def target(part: Part) -> Array:
            is_as_stored = classes == split.classes
            return part.y if is_as_stored else np.take(split.label_values(), part.y.astype(int))

        train = Rows(split.train.X, target(split.train), split.train.weights)
        scores = model.scores_of_design(test.X, test.offset)
        weights = np.ones(len(test.y)) if test.weights is None else test.weights
        baseline = baseline_of(LocalBlocks(train), classes)
        return Predicted(model, classes, scores, target(test), weights, baseline, False)
