"""Metrics over seeds and folds: mean and spread, and paired differences between models."""

import math
import statistics
from collections import Counter, defaultdict
from itertools import combinations

from logitlab.config.sweep import LABEL_METRICS, LOWER_IS_BETTER, VALUE_METRICS
from logitlab.report.tables.rows import Row, Tables

_MOST_FOR_ALL_PAIRS = 12  # settings; more are each compared with the best

Setting = tuple[str, str]  # a model and its swept values
Runs = dict[tuple[int, int | None], Row]  # its scored rows by seed and fold


def add_spread(tables: Tables) -> None:
    for table, metrics in (("precision", LABEL_METRICS), ("regression", VALUE_METRICS)):
        groups: dict[tuple[str, str], dict[Setting, Runs]] = defaultdict(lambda: defaultdict(dict))
        held_out = {(r["dataset"], r["split_params"]) for r in tables[table] if r["part"] == "test"}
        for row in tables[table]:
            group = row["dataset"], row["split_params"]
            if (row["part"] == "test") == (group in held_out):
                groups[group][row["model"], row["setting"]][row["seed"], row["fold"]] = row
        for settings in groups.values():
            if len(next(iter(settings.values()))) > 1:
                tables["summary"] += [
                    r for runs in settings.values() for r in _summary(runs, metrics)
                ]
                for first, second in _pairs(
                    settings, "accuracy" if table == "precision" else "rmse"
                ):
                    tables["differences"] += _differences(first, second, metrics)


def verdict_counts(rows: list[Row]) -> str:
    counts = Counter(row["verdict"] for row in rows)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def _values(runs: Runs, metric: str) -> dict[tuple[int, int | None], float]:
    return {
        key: row[metric] for key, row in runs.items() if math.isfinite(row.get(metric, math.nan))
    }


def _describe(values: list[float], *groups: Runs) -> Row:
    first = next(iter(groups[0].values()))
    return {key: first[key] for key in ("dataset", "model", "part")} | {
        "params": first["setting"],
        "splits": len(values),
        "mean": statistics.fmean(values),
        "sd": statistics.stdev(values) if len(values) > 1 else math.nan,
        "verdicts": verdict_counts([row for runs in groups for row in runs.values()]),
    }


def _summary(runs: Runs, metrics: tuple[str, ...]) -> list[Row]:
    return [
        _describe(values, runs) | {"metric": metric, "min": min(values), "max": max(values)}
        for metric in metrics
        if (values := list(_values(runs, metric).values()))
    ]


def _pairs(settings: dict[Setting, Runs], metric: str) -> list[tuple[Runs, Runs]]:
    if len(settings) <= _MOST_FOR_ALL_PAIRS:
        return list(combinations(settings.values(), 2))
    sign = 1 if metric in LOWER_IS_BETTER else -1
    best = min(
        settings.values(),
        key=lambda runs: (
            sign * statistics.fmean(_values(runs, metric).values() or [sign * math.inf])
        ),
    )
    return [(runs, best) for runs in settings.values() if runs is not best]


def _differences(first: Runs, second: Runs, metrics: tuple[str, ...]) -> list[Row]:
    from scipy.special import stdtrit

    rows, other = [], next(iter(second.values()))
    for metric in metrics:
        ours, theirs = _values(first, metric), _values(second, metric)
        gaps = [ours[key] - theirs[key] for key in ours if key in theirs]
        if len(gaps) < 2:
            continue
        row, sign = _describe(gaps, first, second), -1 if metric in LOWER_IS_BETTER else 1
        # Splits share rows, so they are not independent: Nadeau and Bengio's corrected variance.
        half = row["sd"] * math.sqrt(1 / len(gaps) + other["test_over_train"])
        half *= float(stdtrit(len(gaps) - 1, 0.975))
        rows.append(
            row
            | {"against": other["model"], "against_params": other["setting"], "metric": metric}
            | {"ci_low": row["mean"] - half, "ci_high": row["mean"] + half}
            | {"wins": sum(sign * g > 0 for g in gaps), "losses": sum(sign * g < 0 for g in gaps)}
        )
    return rows
