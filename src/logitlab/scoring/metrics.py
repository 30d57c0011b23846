"""How well a model predicts some rows. An undefined value is NaN, never 0. Intervals are 95%."""

import math
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Blocks, serial_blas
from logitlab.models.model import Model
from logitlab.scoring.ranking import Ranking, Row, Z
from logitlab.scoring.tally import Tally, tally

_MOST_CLASSES_IN_FULL = 20  # with more, the confusion table leaves out its zeros


def evaluate(
    model: Model, classes: list[str], blocks: Blocks, baseline: Array, is_main: bool = False
) -> dict[str, Any]:
    """`metrics`, and for labels the rows of `per_class` and `confusion`.

    The part that `is_main`, the test part if any, also gets `curves`, `calibration` and an
    interval for AUC.
    """
    with serial_blas(), np.errstate(all="ignore"):
        sums = tally(model, classes, blocks, baseline, is_main)
        if classes:
            return _label_report(sums, classes, baseline, is_main)
        return {"metrics": _value_metrics(sums)}


def without_intervals(report: dict[str, Any], rows: int) -> dict[str, Any]:
    """For sampling weights: the intervals take a weight for a count, and so would be too narrow."""

    def bare(row: Row) -> Row:
        return {key: value for key, value in row.items() if not key.endswith(("_low", "_high"))}

    bins = {"calibration": [*map(bare, report["calibration"])]} if "calibration" in report else {}
    return report | bins | {"metrics": bare(report["metrics"]) | {"n": rows}}


def _value_metrics(sums: Tally) -> Row:
    n = sums["n"]
    mse, baseline = sums["squared"] / n, sums["squared_offset"] / n
    spread = baseline - (sums["offset"] / n) ** 2
    factor = np.exp(Z / 2 * np.sqrt((sums["fourth"] / n / mse**2 - 1) / (n - 1)))  # on a log scale
    return {
        "n": n,
        "mse": mse,
        "rmse": np.sqrt(mse),
        "mae": sums["absolute"] / n,
        "r2": 1 - mse / spread if spread > 1e-13 * baseline else math.nan,
        "deviance": sums["deviance"],
        "rmse_low": np.sqrt(mse) / factor,
        "rmse_high": np.sqrt(mse) * factor,
        "baseline_rmse": np.sqrt(baseline),
    }


def _label_report(sums: Tally, classes: list[str], shares: Array, is_main: bool) -> Row:
    confusion = sums["confusion"].reshape(len(classes), -1)
    hits, support, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    rates = {
        "precision": hits / called,
        "recall": hits / support,
        "f1": 2 * hits / (support + called),
    }
    n, occurs = support.sum(), support > 0
    metrics: Row = {"n": n, "accuracy": hits.sum() / n, **_wilson("accuracy", hits.sum(), n)}
    metrics["baseline_accuracy"] = support[shares.argmax()] / n
    if "loss" in sums:
        metrics["log_loss"] = sums["loss"] / n
        metrics["baseline_log_loss"] = -support[occurs] @ np.log(shares[occurs]) / n
    cells = np.argwhere(confusion >= 0 if len(classes) <= _MOST_CLASSES_IN_FULL else confusion)
    report: Row = {
        "metrics": metrics,
        "per_class": [
            {"class": label, "support": support[k]}
            | {name: rate[k] for name, rate in rates.items()}
            for k, label in enumerate(classes)
        ],
        "confusion": [
            {"actual": classes[a], "predicted": classes[p], "count": confusion[a, p]}
            for a, p in cells
        ],
    }
    if len(classes) > 2:
        rates["auc"] = np.array([Ranking(sums[k]).area() for k in np.flatnonzero(occurs).tolist()])
        metrics |= {name: _mean_of_defined(rate) for name, rate in rates.items()}
        return report
    ranking = Ranking(sums[1])
    metrics |= {name: rate[1] for name, rate in rates.items()} | {"positive": classes[1]}
    metrics |= _wilson("precision", hits[1], called[1]) | _wilson("recall", hits[1], support[1])
    metrics["auc"] = ranking.area()
    if is_main:
        metrics |= ranking.interval()
        report["curves"] = ranking.curve()
        report["calibration"] = [
            {"n": rows, "predicted": expected / rows, "observed": seen / rows}
            | _wilson("observed", seen, rows)
            for rows, expected, seen in np.transpose(sums.get("calibration", []))
            if rows
        ]
    return report


def _mean_of_defined(values: Array) -> float:
    return float(np.nanmean(values)) if np.isfinite(values).any() else math.nan


def _wilson(name: str, hits: float, n: float) -> Row:
    half = Z * np.sqrt(hits * (n - hits) / n + Z**2 / 4)
    low, high = ((hits + Z**2 / 2 + side * half) / (n + Z**2) for side in (-1, 1))
    return {f"{name}_low": np.clip(low, 0, 1), f"{name}_high": np.clip(high, 0, 1)}
