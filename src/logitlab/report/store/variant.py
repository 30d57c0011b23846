"""A model at one point of its grid, with its fit on each split."""

import json
import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from logitlab.catalogue.metrics import Target
from logitlab.config.grid import Swept
from logitlab.grouping import grouped
from logitlab.report.store.averages import geometric_mean, mean_and_sd, mean_of
from logitlab.report.store.result import Result
from logitlab.scoring.scores import Score

SOUND = ("verified", "close")
TRUSTED = (*SOUND, "unchecked", "no_estimate")  # verdicts whose finite estimates can be shown


@dataclass(eq=False)
class Variant:
    fits: list[Result]
    peers: list[Variant] = field(default_factory=list, repr=False)  # all that it is compared with

    @property
    def first(self) -> Result:
        return self.fits[0]

    @property
    def model(self) -> str:
        return self.first.model

    @property
    def part(self) -> str:
        return self.first.part

    @property
    def target(self) -> Target:
        return self.first.target

    @cached_property
    def test_rows(self) -> list[object]:
        """For each fit, what is equal where the rows that it is judged on are."""
        abouts = (fit.about for fit in self.fits)
        return [x.rows[-1] if x.rows else (x.params, x.seed, x.fold) for x in abouts]

    @property
    def splits(self) -> int:
        """Seeds make no new split of a test file, or without test rows."""
        return len(set(self.test_rows))

    def repeats(self, count: int | None = None) -> str:
        """Its fits, or so many of them, in words."""
        return f"{count or len(self.fits):,} {'splits' if self.splits > 1 else 'seeds'}"

    @cached_property
    def swept(self) -> Swept:
        """Without what `select` chose. Where each split has its own value, the geometric mean."""
        listed = self.first.listed
        chosen = (
            {key for t in listed.selection.trials for key in t.swept} if listed.selection else ()
        )
        swept = {key: value for key, value in listed.swept.items() if key not in chosen}
        for key in self._rungs:
            swept[key] = geometric_mean([fit.listed.swept[key] for fit in self.fits])
        return swept

    @property
    def _rungs(self) -> dict[str, int]:
        return self.first.listed.rungs

    @cached_property
    def position(self) -> Swept:
        """In the grid. Two variants share a computed key's position, whatever their numbers."""
        return self.swept | self._rungs

    def text(self, key: str) -> str:
        value = self.swept[key]
        is_computed = key in self._rungs or (
            self.first.listed.is_final and isinstance(value, float)
        )
        return f"{value:.4g}" if is_computed else value_text(value)

    @cached_property
    def params(self) -> str:
        """Its swept values, for people."""
        if not (self._rungs or self.first.listed.is_final):
            return self.first.listed.setting
        about = self.first.about
        own = (f"{key}={self.text(key)}" for key in self.swept if key not in about.swept)
        return " ".join([about.params, *own]).strip()

    @property
    def label(self) -> str:
        return f"{self.model} {self.params}".strip()

    @property
    def name(self) -> str:
        """Its `label` in display names and plain words, which may hold maths."""
        return self.name_without()

    def name_without(self, *keys: str) -> str:
        labels = self.first.labels
        settings = [labels.setting(key, self.text(key)) for key in self.swept if key not in keys]
        final = ["all rows"] * self.first.listed.is_final
        return ", ".join([labels.model(self.model), *settings, *final])

    def neighbours(self, among: list[Variant], *keys: str) -> list[Variant]:
        """Those that differ from this one in nothing but these keys."""
        rest = without(self.position, *keys)
        return [other for other in among if without(other.position, *keys) == rest]

    @property
    def verdicts(self) -> Counter[str]:
        return Counter(fit.verdict for fit in self.fits)

    @property
    def verdict(self) -> str:
        return self.first.verdict if len(self.verdicts) == 1 else verdict_counts(self.fits)

    @property
    def is_sound(self) -> bool:
        return set(self.verdicts) <= set(SOUND)

    @property
    def has_estimates(self) -> bool:
        """Whether the first fit's coefficients estimate something; a perceptron's do not."""
        return self.first.verdict in TRUSTED and bool(self.first.brief.traits.solver)

    @cached_property
    def solution(self) -> Hashable:
        """Equal for those that reach the same estimates on every split, by whatever route."""
        if not (self.is_sound and self.has_estimates):
            return self
        return tuple(
            (fit.listed.split, fit.brief.traits.objective, fit.brief.settings.threshold)
            for fit in self.fits
        )

    def scores(self, metric: str, part: str | None = None) -> list[Score]:
        """On each split."""
        part = part or self.part
        return [fit.scores[part].of(metric) for fit in self.fits if part in fit.scores]

    def values(self, metric: str, part: str | None = None) -> list[float]:
        """On each split where it is defined."""
        return [score.value for score in self.scores(metric, part) if math.isfinite(score.value)]

    def mean(self, metric: str) -> float:
        return mean_of(self.values(metric))

    def mean_and_sd(self, metric: str, part: str | None = None) -> tuple[float, float]:
        return mean_and_sd(self.values(metric, part))

    def baseline(self, metric: str) -> float:
        return mean_and_sd(score.baseline for score in self.scores(metric))[0]


def without(swept: Swept, *keys: str) -> Swept:
    return {key: value for key, value in swept.items() if key not in keys}


def value_text(value: object) -> str:
    """A swept value as the config spells it."""
    if isinstance(value, float):
        return f"{value:.15g}"
    return value if isinstance(value, str) else json.dumps(value)


def in_order(value: object) -> float:
    """A swept value as a number. Words come last, and keep their order."""
    return value if isinstance(value, int | float) and not isinstance(value, bool) else math.inf


def variants_of(fits: Iterable[Result]) -> list[Variant]:
    variants: list[Variant] = []
    for same in grouped(fits, lambda fit: (fit.model, fit.listed.setting)).values():
        variants.append(Variant(same, variants))
    return variants


def by_model(variants: Iterable[Variant]) -> dict[str, list[Variant]]:
    return grouped(variants, lambda variant: variant.model)


def verdict_counts(fits: Iterable[Result]) -> str:
    counts = Counter(fit.verdict for fit in fits)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def over_repeats(phrase: str, variants: Iterable[Variant]) -> str:
    """The phrase with such as "5 splits" for its braces, or nothing if each has one fit."""
    most = max(variants, key=lambda variant: len(variant.fits), default=None)
    return phrase.format(most.repeats()) if most and len(most.fits) > 1 else ""


def split_note(variants: Iterable[Variant]) -> str:
    return over_repeats(" This is the first of {}.", variants)
