"""One dataset's results as figures and the report see them, and the choice of what to show."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.config.settings import Settings
from logitlab.config.sweep import LOWER_IS_BETTER
from logitlab.data.store import Split, open_split
from logitlab.files import read_json
from logitlab.grouping import Item, grouped
from logitlab.report.figures.stored import Row, StoredTable
from logitlab.report.text import exact

SOUND = ("verified", "close")
_TRUSTED = (*SOUND, "unchecked", "no_estimate")  # verdicts whose finite estimates can be shown


@dataclass(eq=False)
class Result:
    """One fit."""

    study: "Study"
    model: str
    listed: dict[str, Any]  # as the fit step listed it

    @cached_property
    def _key(self) -> tuple[str, ...]:
        return (self.model, *(exact(self.listed[key]) for key in ("params", "seed", "fold")))

    def rows(self, table: str, part: str | None = None) -> list[Row]:
        rows = self.study.table(table).rows(self._key)
        return [row for row in rows if part is None or row["part"] == part]

    def column(self, table: str, name: str) -> list[Any]:
        return self.study.table(table).column(self._key, name)

    def columns(self, table: str, *names: str) -> Array:
        return np.array([self.column(table, name) for name in names], float)

    @cached_property
    def scores(self) -> dict[str, Row]:
        """By part, with the training part first."""
        return {row["part"]: row for row in self.rows("precision") or self.rows("regression")}

    @cached_property
    def check(self) -> Row:
        return self.rows("verification")[0]

    @cached_property
    def record(self) -> Row:
        return read_json(Path(self.listed["record"]))

    @cached_property
    def split(self) -> Split:
        """Of a dataset in Spark, this holds only a sample of the rows."""
        return open_split(Path(self.listed["split"]))

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_construct(**self.record["model"]["settings"])


@dataclass(eq=False)
class Variant:
    """A model at one point of its grid, with its fit on each split."""

    model: str
    setting: str
    fits: list[Result]

    @property
    def first(self) -> Result:
        return self.fits[0]

    @property
    def label(self) -> str:
        return f"{self.model} {self.setting}".strip()

    @cached_property
    def swept(self) -> dict[str, str]:
        return dict(re.findall(r"(\w+)=(.*?)(?= \w+=|$)", self.setting))

    def label_without(self, *keys: str) -> str:
        return " ".join([self.model, *(f"{k}={v}" for k, v in self.swept.items() if k not in keys)])

    def neighbours(self, among: list["Variant"], *keys: str) -> list["Variant"]:
        """Those that differ from this one in nothing but these keys."""
        rest = self.label_without(*keys)
        return [other for other in among if other.label_without(*keys) == rest]

    @property
    def is_sound(self) -> bool:
        return set(self.verdicts) <= set(SOUND)

    @property
    def has_estimates(self) -> bool:
        """Whether the first fit's coefficients estimate something; a perceptron's do not."""
        return bool(self.first.check["solver"]) and self.first.check["verdict"] in _TRUSTED

    @property
    def part(self) -> str:
        """The rows that it is judged on."""
        return list(self.first.scores)[-1]

    @property
    def verdicts(self) -> Counter[str]:
        return Counter(fit.check["verdict"] for fit in self.fits)

    @property
    def verdict(self) -> str:
        counts = self.verdicts.most_common()
        return counts[0][0] if len(counts) == 1 else ", ".join(f"{n} {v}" for v, n in counts)

    def values(self, metric: str, part: str | None = None) -> list[float]:
        """On each split where it is defined."""
        rows = [fit.scores.get(part or self.part, {}) for fit in self.fits]
        return [row[metric] for row in rows if math.isfinite(row.get(metric, math.nan))]

    def mean(self, metric: str) -> float:
        return self.mean_and_sd(metric)[0]

    def mean_and_sd(self, metric: str, part: str | None = None) -> tuple[float, float]:
        """Over the splits. What is undefined is NaN."""
        values = np.array(self.values(metric, part) or [math.nan])
        return float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else math.nan


@dataclass(eq=False)
class Study:
    tables: Path  # their folder
    dataset: str
    models: list[str]  # those of the whole experiment: a model's place fixes its colour
    fitted: dict[str, list[Row]]  # those of this dataset, each with its fits as listed
    wanted_metric: str | None = None
    _tables: dict[str, StoredTable] = field(default_factory=dict)

    def table(self, name: str) -> StoredTable:
        if name not in self._tables:
            self._tables[name] = StoredTable(self.tables / f"{name}.csv", self.dataset)
        return self._tables[name]

    @cached_property
    def about(self) -> Row:
        """The first split, as split.json describes it."""
        return read_json(Path(self.variants[0].first.listed["split"], "split.json"))

    @cached_property
    def variants(self) -> list[Variant]:
        return [
            Variant(model, setting, [Result(self, model, fit) for fit in fits])
            for model, listed in self.fitted.items()
            for setting, fits in grouped(listed, lambda fit: fit["setting"]).items()
        ]

    @property
    def positive(self) -> str:
        """The positive label in words, or nothing if there is none."""
        classes, target = self.about["classes"], self.about["target"]
        return f"positive: {target} = {classes[1]}" if len(classes) == 2 else ""

    def metric(self, variants: list[Variant]) -> str:
        """What to compare these variants by."""
        names = filter(None, (self.wanted_metric, "accuracy"))
        return next((name for name in names if any(v.values(name) for v in variants)), "rmse")

    def best(self, variants: list[Variant], metric: str | None = None) -> Variant:
        name = metric or self.metric(variants)
        sign = 1 if name in LOWER_IS_BETTER else -1
        return min(variants, key=lambda v: sign * v.mean(name) if v.values(name) else math.inf)

    def lines_along(self, key: str) -> list[list[Variant]]:
        """For each model that sweeps `key`, the line of variants through its best one."""
        lines = [
            sorted(self.best(grid).neighbours(grid, key), key=lambda v: in_order(v.swept[key]))
            for grid in by_model(v for v in self.variants if key in v.swept).values()
        ]
        return [line for line in lines if len(line) > 1]

    def distinct_estimates(self) -> tuple[list[Variant], str]:
        """One variant for each objective that was solved: its other solvers would repeat it."""

        def objective(variant: Variant) -> tuple:
            fit, settings = variant.first, variant.first.settings
            penalty = settings.penalty(1), settings.standardize, settings.kind == "firth"
            shape = settings.loss_name, settings.intercept, settings.reference_class
            return fit.listed["split"], *shape, *penalty

        shown, note = self.choose(lambda variant: variant.has_estimates)
        shown.sort(key=lambda variant: _TRUSTED.index(variant.first.check["verdict"]))
        distinct = [
            min(same, key=lambda variant: variant.first.check["distance"])
            for same in grouped(shown, objective).values()
        ]
        repeats = " Of solvers with one objective, the most exact is shown."
        return distinct, repeats * (len(distinct) < len(shown)) + note

    def choose(
        self, applies: Callable[[Variant], Any], most: int = 8, all_splits: bool = False
    ) -> tuple[list[Variant], str]:
        """At most so many of the variants that a figure is about, and a sentence on the choice."""
        shown, note = [variant for variant in self.variants if applies(variant)], ""
        if len(shown) > most and len(models := by_model(shown)) < len(shown):
            by = " or ".join(sorted({self.metric(variants) for variants in models.values()}))
            note += f" Of {len(shown):,} settings, each model's best by {by} is shown."
            shown = [self.best(variants) for variants in models.values()]
        if len(shown) > most:
            note += f" Only the first {most} of {len(shown)} models are shown."
        return shown[:most], note + ("" if all_splits else split_note(shown))


def by_model(variants: Iterable[Variant]) -> dict[str, list[Variant]]:
    return grouped(variants, lambda variant: variant.model)


def split_note(variants: list[Variant]) -> str:
    splits = max((len(variant.fits) for variant in variants), default=1)
    return f" This is the first of {splits} splits." if splits > 1 else ""


def parts_of(variants: list[Variant]) -> str:
    names = {"train": "training", "test": "test"}
    return " or ".join(sorted({names[variant.part] for variant in variants})) + " rows"


def in_order(text: str) -> float:
    """A swept value as a number. Words come last, and keep their order."""
    try:
        return float(text)
    except ValueError:
        return math.inf


def term_name(label: str, term: str) -> str:
    """With its class, where each class has a vector."""
    return f"{label}: {term}" if label else term


def strongest(rows: list[Row], most: int) -> list[Row]:
    """The coefficients with the smallest p-values, or else the largest, in their own order."""
    p_values, sizes = ([row[key] for row in rows] for key in ("p_value", "estimate"))
    return [rows[i] for i in sorted(np.lexsort((-np.abs(sizes), p_values))[:most])]


def spaced(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, evenly spaced from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(i * (len(items) - 1) / (most - 1))] for i in range(most)]
