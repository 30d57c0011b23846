"""Choose a grid's best point by cross-validation. It never opens the test rows."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS
from logitlab.config.settings import Settings
from logitlab.config.sweep import GridPoint
from logitlab.core.blocks import LocalBlocks
from logitlab.data.weights import scaled
from logitlab.errors import Finding, InputError, listing
from logitlab.files import digest
from logitlab.models.fit import FINISHED
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.fingerprints import code_of
from logitlab.pipeline.prepared import Rows, rows_for
from logitlab.pipeline.recording import quiet_fit
from logitlab.records import selection as stored
from logitlab.scoring.evaluate import metric_value


@dataclass(frozen=True)
class Trial:
    """How one point of the grid did in the inner folds of one split."""

    point: GridPoint
    values: Array  # of the metric, by fold
    unconverged: int  # folds

    @property
    def mean(self) -> float:
        return float(self.values.mean()) if self.values.size else math.nan

    @property
    def is_unfinished(self) -> bool:
        """Whether it was scored short of where it was meant to stop.

        With `tol: 0` that is after `max_iter`, and a perceptron need not stop by itself at all.
        """
        settings = self.point.settings
        return self.unconverged > 0 and not (settings.tol == 0 or settings.is_perceptron)


@dataclass(frozen=True)
class Choice:
    best: Trial
    trials: list[Trial]
    metric: str

    @classmethod
    def among(cls, trials: list[Trial], metric: str) -> "Choice":
        if not (scored := [trial for trial in trials if not math.isnan(trial.mean)]):
            if all(trial.unconverged for trial in trials):
                raise InputError("select: every point diverged. Lower 'learning_rate'.")
            raise InputError(f"select: the training rows are too few to cross-validate {metric}.")
        sign = METRICS[metric].sign
        # Among equals, the first in the list.
        return cls(min(scored, key=lambda t: (t.is_unfinished, sign * t.mean)), trials, metric)

    def selection(self) -> stored.Selection:
        trials = [
            stored.Trial(t.point.params, t.point.swept, t.values.tolist(), t.unconverged, math.nan)
            for t in self.trials
        ]
        best = [t is self.best for t in self.trials].index(True)
        return stored.Selection(self.metric, "best", trials, best, best, self.findings())

    def findings(self) -> list[Finding]:
        unfinished = [trial.point.params for trial in self.trials if trial.is_unfinished]
        if not unfinished:
            return []
        what = (
            "No point converged in all inner folds, so select chose by where the solver stopped."
            if self.best.is_unfinished
            else f"select passed over {listing(unfinished)}: some inner fits did not converge."
        )
        advice = "Raise max_iter or add a penalty; to stop early on purpose, set 'tol: 0'."
        return [Finding("selection", [], f"{what} {advice}")]


def select(
    splits: dict[Path, Any], points: list[GridPoint], metric: str, cache: Cache
) -> dict[Path, Choice]:
    def key(about: dict[str, Any], point: GridPoint) -> str:
        code = code_of("fit"), code_of("select")
        return digest([code, metric, about["train"], about["seed"], point.settings.model_dump()])

    cache.fill(
        {
            key(about, point): (_cross_validate, folder, point.settings, metric)
            for folder, about in splits.items()
            for point in points
        }
    )
    choices = {}
    for folder, about in splits.items():
        folds = [cache.read(key(about, point), Any) for point in points]
        values = np.array([[fold.get(metric, math.nan) for fold in point] for point in folds])
        values = values[:, np.isfinite(values).any(axis=0)]  # a fold may define it for no point
        unconverged = [sum(fold.get("unconverged", 0) for fold in point) for point in folds]
        choices[folder] = Choice.among(list(map(Trial, points, values, unconverged)), metric)
    return choices


def _cross_validate(folder: Path, settings: Settings, metric: str) -> list[dict[str, Any]]:
    """Each inner fold's metrics, unless its fit diverged, and whether that is unconverged.

    A fold with one label to learn has neither.
    """
    rows, scores = rows_for(folder, settings), []
    split, folds = rows.split, rows.split.train.inner_fold
    assert folds is not None
    for fold in np.unique(folds)[split.ordered :]:
        is_training = folds < fold if split.ordered else folds != fold
        learn, held = (_some(rows, mask) for mask in (is_training, folds == fold))
        metrics: dict[str, Any] = {}
        if learn.count and (not rows.classes or np.ptp(learn.y) > 0):
            inner = Rows(split, rows.classes, {"train": learn})
            fit = quiet_fit(inner.training, settings, split.seed)
            if fit.stop_reason != "diverged":
                metrics = {metric: metric_value(metric, fit.model, rows.classes, held)}
            metrics["unconverged"] = fit.stop_reason not in FINISHED or not fit.has_estimate
        scores.append(metrics)
    return scores


def _some(rows: Rows, mask: Array) -> LocalBlocks:
    blocks, chosen = rows.parts["train"], np.flatnonzero(mask)
    assert isinstance(blocks, LocalBlocks)
    weights = None if blocks.weights is None or not len(chosen) else blocks.weights[chosen]
    return LocalBlocks(blocks.X[chosen], blocks.y[chosen], scaled(weights, rows.split.weight_type))
