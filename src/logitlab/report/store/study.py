"""One dataset's results, and the choice of which to show."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from logitlab.catalogue.metrics import METRICS, Target, headline_metric
from logitlab.config.labels import Labels
from logitlab.data.about import About
from logitlab.grouping import grouped
from logitlab.records.entry import Entry, by_dataset
from logitlab.records.storage import read_record
from logitlab.report.store.result import Result
from logitlab.report.store.variant import (
    TRUSTED,
    Variant,
    by_model,
    in_order,
    split_note,
    variants_of,
)
from logitlab.scoring.scores import ScoresByPart
from logitlab.verify.verdict import Check

_MOST_FINALS = 4  # of one model


@dataclass(eq=False)
class Study:
    dataset: str
    fits: list[Result]  # all, model by model
    wanted_metric: str | None = None
    gaps: Sequence[float] = ()  # to the optimum, at which the solvers' costs are read
    # Of paired differences on one split. They need the rows predicted anew, so steps hand them on.
    margins: dict[str, float] = field(default_factory=dict)

    @property
    def labels(self) -> Labels:
        return self.fits[0].labels

    @property
    def name(self) -> str:
        """The dataset's display name."""
        return self.labels.dataset(self.dataset)

    def class_name(self, label: str) -> str:
        return self.labels.level(self.about.target, label)

    @cached_property
    def variants(self) -> list[Variant]:
        """What can be compared: all but the final models."""
        return variants_of(fit for fit in self.fits if not fit.listed.is_final)

    @cached_property
    def finals(self) -> list[Variant]:
        """The refits on all rows."""
        return variants_of(fit for fit in self.fits if fit.listed.is_final)

    @cached_property
    def leading_finals(self) -> list[Variant]:
        """Of a model that refits a long sweep, only the refit of its best setting."""
        shown, variants = [], by_model(self.variants)
        for model, finals in by_model(self.finals).items():
            if len(finals) > _MOST_FINALS:
                best = self.best(variants[model]).position.items()
                finals = [final for final in finals if final.position.items() <= best] or finals
            shown += finals
        return shown

    @cached_property
    def by_split(self) -> list[list[Result]]:
        return list(grouped(self.fits, lambda fit: fit.listed.split).values())

    @cached_property
    def by_round(self) -> list[list[Result]]:
        """The fits of each seed and fold, whatever their formulas."""
        rounds = grouped(
            self.fits, lambda fit: (fit.about.params, fit.listed.seed, fit.listed.fold)
        )
        return list(rounds.values())

    @cached_property
    def about(self) -> About:
        """The first split; if there is one, that without a formula."""
        return min((v.first.about for v in self.variants), key=lambda x: x.formula is not None)

    @property
    def positive(self) -> str:
        """The positive label in words, or nothing if there is none."""
        classes, target = self.about.classes, self.about.target
        if len(classes) != 2:
            return ""
        return f"positive: {self.labels.column(target)} = {self.class_name(classes[1])}"

    def metric(self, variants: list[Variant]) -> str:
        """What to compare these variants by: the wanted metric, unless none of them has it."""
        target: Target = "labels" if any(v.target == "labels" for v in variants) else "amounts"
        for name in (self.wanted_metric, headline_metric(target, len(self.about.classes) == 2)):
            if name and any(variant.values(name) for variant in variants):
                return name
        return headline_metric(target)

    def ranked(self, variants: list[Variant], metric: str | None = None) -> list[Variant]:
        """The best first, and the sound before all others. Equals keep their order.

        Routes to one solution differ by luck alone, so the most exact leads them and is ranked.
        """
        name = metric or self.metric(variants)

        def inexactness(variant: Variant) -> float:
            close = (fit for fit in variant.fits if fit.verdict == "close")
            return max((fit.check.overall.distance for fit in close), default=0)

        def standing(routes: list[Variant]) -> tuple[bool, bool, float]:
            if math.isnan(mean := routes[0].mean(name)):
                return True, True, math.inf
            return False, not routes[0].is_sound, METRICS[name].badness(mean)

        solutions = grouped(variants, lambda variant: variant.solution).values()
        return [*chain(*sorted((sorted(x, key=inexactness) for x in solutions), key=standing))]

    def best(self, variants: list[Variant], metric: str | None = None) -> Variant:
        return self.ranked(variants, metric)[0]

    def lines_along(self, key: str) -> list[list[Variant]]:
        """For each model that sweeps `key`, the line of variants through its best one."""
        lines = [
            sorted(self.best(grid).neighbours(grid, key), key=lambda v: in_order(v.swept[key]))
            for grid in by_model(v for v in self.variants if key in v.swept).values()
        ]
        return [line for line in lines if len(line) > 1]

    def distinct_estimates(self) -> tuple[list[Variant], str]:
        """One variant for each objective that was solved: its other solvers would repeat it."""
        shown, note = self.choose(lambda variant: variant.has_estimates)
        shown.sort(key=lambda variant: TRUSTED.index(variant.first.verdict))
        alike = grouped(shown, lambda variant: variant.first.answer)
        distinct = [
            min(same, key=lambda variant: variant.first.check.overall.distance)
            for same in alike.values()
        ]
        repeats = " Of solvers with one objective, the most exact is shown."
        return distinct, repeats * (len(distinct) < len(shown)) + note

    def for_handing_in(self) -> tuple[list[Variant], str]:
        """The distinct estimates in the config's order, with each refit in its model's place."""
        finals = by_model(final for final in self.leading_finals if final.has_estimates)
        shown, note = self.distinct_estimates()
        shown = [*(x for x in shown if x.model not in finals), *chain(*finals.values())]
        return sorted(shown, key=lambda variant: variant.first.place), note

    def choose(
        self, applies: Callable[[Variant], Any], most: int = 8, all_splits: bool = False
    ) -> tuple[list[Variant], str]:
        """At most so many of the variants that a figure is about, and a sentence on the choice."""
        shown, note = [variant for variant in self.variants if applies(variant)], ""
        if len(shown) > most and len(models := by_model(shown)) < len(shown):
            by = " or ".join(sorted({self.labels.word(self.metric(x)) for x in models.values()}))
            note += f" Of {len(shown):,} settings, each model's best by {by} is shown."
            shown = [self.best(variants) for variants in models.values()]
        if len(shown) > most:
            note += f" Only the first {most} of {len(shown)} models are shown."
        return shown[:most], note + ("" if all_splits else split_note(shown))


def open_studies(
    fits: list[Path],
    scores: list[Path],
    checks: list[Path],
    models: list[str],
    metric: str | None = None,
    labels: Labels | None = None,
    gaps: Sequence[float] = (),
) -> list[Study]:
    """From each entry's folder, and each dataset's files of scores and checks, in one order.

    `models` are those of the whole experiment, and `metric` is what "best" means.
    """
    labels = labels or Labels()
    return [
        Study(dataset, _results(entries, scored, checked, models, labels), metric, gaps)
        for (dataset, entries), scored, checked in zip(
            by_dataset(fits).items(), scores, checks, strict=True
        )
    ]


def _results(
    entries: list[Entry], scores: Path, checks: Path, models: list[str], labels: Labels
) -> list[Result]:
    scored = read_record(scores, dict[str, list[ScoresByPart]])
    checked = read_record(checks, dict[str, list[Check]])
    about_of = cache(About.of)
    return [
        Result(entry.dataset, entry.model, models.index(entry.model), *records, about_of, labels)
        for entry in entries
        for records in zip(entry.fits, scored[entry.model], checked[entry.model], strict=True)
    ]


def all_fits(studies: list[Study]) -> list[Result]:
    return [fit for study in studies for fit in study.fits]
