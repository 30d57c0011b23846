"""One fit, with its scores and its check. Its record is opened only when it is asked for."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from logitlab.catalogue.metrics import Target
from logitlab.config.labels import Labels
from logitlab.config.settings import Settings
from logitlab.core.trace import Trace
from logitlab.data.about import About
from logitlab.data.store import Split, open_split
from logitlab.errors import Finding
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.effect import Effect
from logitlab.inference.joint import TermTest
from logitlab.models.companion import Comparison
from logitlab.records.entry import ListedFit
from logitlab.records.fit import CheckedCoefficient, Traits, checked_coefficients, has_arrived
from logitlab.scoring.scores import Scores, ScoresByPart
from logitlab.verify.outcome import Outcome
from logitlab.verify.verdict import WORST_FIRST, Check


@dataclass(frozen=True)
class Brief:
    """The fields of a `FitRecord` that are small enough to keep for every fit of a sweep."""

    settings: Settings
    traits: Traits
    n: float
    stop_reason: str
    iterations: int
    trace: Trace
    findings: list[Finding]
    outcomes: list[Outcome]
    nonzero: int | None
    log_likelihood: float
    aic: float
    bic: float
    dispersion: float
    events: float


@dataclass(eq=False)
class Result:
    dataset: str
    model: str
    place: int  # of its model among those of the experiment, which fixes its colour
    listed: ListedFit
    scores: ScoresByPart
    check: Check
    about_of: Callable[[Path], About]  # shared, so that each split is read once
    labels: Labels

    @property
    def verdict(self) -> str:
        return self.check.overall.verdict

    @property
    def part(self) -> str:
        """The rows that it is judged on."""
        return next(reversed(self.scores))

    @property
    def judged(self) -> Scores:
        return self.scores[self.part]

    @property
    def target(self) -> Target:
        return self.judged.target

    @property
    def about(self) -> About:
        return self.about_of(self.listed.split)

    @cached_property
    def split(self) -> Split:
        """Of a dataset in Spark, this holds only a sample of the rows."""
        return open_split(self.listed.split)

    @cached_property
    def brief(self) -> Brief:
        return self.listed.open_as(Brief)

    @property
    def is_lasso(self) -> bool:
        return self.brief.settings.l1 > 0

    @property
    def gaps(self) -> list[float]:
        """How far each objective of the trace is above the optimum; NaN if there is none."""
        optimum = self.check.overall.optimum
        return [max(value - optimum, 0.0) for value in self.brief.trace.objective]

    @property
    def mistakes(self) -> list[float]:
        """Training rows misclassified along the trace, or nothing if it does not count them."""
        brief = self.brief
        counted = brief.trace.objective if brief.traits.counts_mistakes else []
        return [round(share * brief.n, 6) for share in counted]

    def coefficients(self) -> list[CheckedCoefficient]:
        """Read anew each time, as those of a whole sweep may not fit in memory."""
        return list(checked_coefficients(self.listed.open(), self.check))

    def crude(self) -> list[CheckedCoefficient]:
        if not self.brief.settings.crude:
            return []
        pairs = zip(self.listed.open().companions.crude, self.check.companions, strict=False)
        return [row for pair in pairs for row in checked_coefficients(*pair)]

    @property
    def has_arrived(self) -> bool:
        return has_arrived(self.check.overall, self.brief.stop_reason)

    @property
    def errors(self) -> str:
        """The kind of its standard errors, if it shows any."""
        kinds = (outcome.errors.kind for outcome in self.brief.outcomes if outcome.errors)
        return next(kinds, "") * self.has_arrived

    @property
    def answer(self) -> Hashable:
        """Equal for fits that should show the same, whatever their solvers."""
        settings = self.brief.settings
        asked = settings.errors, settings.crude, repr(settings.effects), len(self.check.companions)
        return self.listed.split, self.brief.traits.objective, asked

    def tests(self) -> list[TermTest]:
        return self.listed.open().tests if self.errors else []

    def effects(self) -> list[Effect]:
        effects = self.listed.open().effects if self.brief.settings.effects else []
        return [effect if self.has_arrived else effect.short_of_optimum() for effect in effects]

    def comparison(self) -> tuple[Comparison, str] | None:
        """With the worse of the two fits' verdicts."""
        if not (self.check.companions and (found := self.listed.open().companions.comparison)):
            return None
        verdicts = self.verdict, self.check.companions[-1].overall.verdict
        if (verdict := min(verdicts, key=WORST_FIRST.index)) in ("mismatch", "not_converged"):
            note = "no test: a fit is not at its optimum"
            found = replace(found, statistic=math.nan, p_value=math.nan, note=note)
        return found, verdict

    def slopes(self) -> list[Coefficient]:
        """Those that have a finite estimate, less a lasso's zeros."""
        keeps_zeros = not self.is_lasso
        return [
            row
            for row, *_ in self.coefficients()
            if math.isfinite(row.estimate)
            and not math.isnan(row.scale)
            and (row.estimate or keeps_zeros)
        ]
