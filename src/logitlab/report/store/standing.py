"""Which model predicts a dataset's test rows best, and how sure that is."""

import math
from dataclasses import dataclass
from functools import cached_property

from logitlab.catalogue.metrics import METRICS, TARGETS
from logitlab.grouping import grouped
from logitlab.report.store.differences import margin_over_splits
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, by_model
lazy from logitlab.report.store.rescored import Rescored

_TOP, _MOST_SHOWN = 10, 30  # settings; with each model's best besides
FEWEST_OF_A_LABEL = 5  # test rows; with fewer, an interval from the rows is not to be trusted
_NEGLIGIBLE = 1e-4  # of the score


@dataclass(frozen=True)
class Gap:
    """A score less another on the same test rows."""

    mean: float
    margin: float  # half its 95% interval; NaN if there is none
    scale: float  # of the scores

    @property
    def is_known(self) -> bool:
        return math.isfinite(self.margin)

    @property
    def is_clear(self) -> bool:
        return self.is_known and abs(self.mean) > max(self.margin, _NEGLIGIBLE * abs(self.scale))


@dataclass(eq=False)
class Standing:
    study: Study
    metric: str
    ranked: list[Variant]  # the sound first

    @property
    def best(self) -> Variant:
        return self.ranked[0]

    @cached_property
    def top(self) -> list[Variant]:
        """The best few, without further routes to their solutions."""
        return [same[0] for same in grouped(self.ranked, lambda v: v.solution).values()][:_TOP]

    @cached_property
    def shown(self) -> list[Variant]:
        """All of a few; of many the top ones, and each model's best."""
        if len(self.ranked) <= _TOP + 2:
            return self.ranked
        wanted = {*self.top, *(grid[0] for grid in by_model(self.ranked).values())}
        return [variant for variant in self.ranked if variant in wanted][:_MOST_SHOWN]

    @cached_property
    def twins(self) -> list[Variant]:
        """The others that reach the best one's estimates, by another solver or other options."""
        return [variant for variant in self.ranked[1:] if variant.solution == self.best.solution]

    @cached_property
    def rivals(self) -> list[Variant]:
        """The sound ones that it must beat to win: those shown, and at least the runner-up."""
        others = [v for v in self.ranked[1:] if v.is_sound and v not in self.twins]
        others = [variant for variant in others if variant.values(self.metric)]
        return [v for k, v in enumerate(others) if k == 0 or v in self.shown]

    @cached_property
    def gaps(self) -> dict[Variant, Gap]:
        """Each one's score less the best one's."""
        others = dict.fromkeys([*self.shown[1:], *self.rivals])
        return {variant: self._gap(variant) for variant in others}

    @cached_property
    def over_baseline(self) -> Gap:
        """The best one's score less the baseline's."""
        gap = self._gap(None)
        return Gap(-gap.mean, gap.margin, gap.scale)

    def is_gain(self, difference: float) -> bool:
        return METRICS[self.metric].sign * difference < 0

    @property
    def is_too_rare(self) -> bool:
        """Whether a single split holds too few rows of one of two labels."""
        supports = [one.support for one in self.best.first.judged.per_class]
        return self.best.splits == 1 and len(supports) == 2 and min(supports) < FEWEST_OF_A_LABEL

    def is_paired(self, variant: Variant) -> bool:
        return variant.test_rows == self.best.test_rows

    def is_on_one_scale(self, variant: Variant) -> bool:
        if not METRICS[self.metric].is_of_family:
            return True
        ours, theirs = (x.first.brief for x in (self.best, variant))
        has_alpha = bool(self.best.first.listed.open().parameters.ancillary)
        return ours.settings.likelihood == theirs.settings.likelihood and not has_alpha

    def _gap(self, variant: Variant | None) -> Gap:
        """Without a variant, the baseline's."""
        best, metric = self.best, self.metric
        scores, scale = best.scores(metric), best.mean(metric)
        if variant and not (self.is_paired(variant) and self.is_on_one_scale(variant)):
            return Gap(variant.mean(metric) - scale, math.nan, scale)
        theirs = (
            [x.value for x in variant.scores(metric)] if variant else [x.baseline for x in scores]
        )
        gaps = [other - ours.value for other, ours in zip(theirs, scores, strict=True)]
        if not (gaps := list(filter(math.isfinite, gaps))):
            return Gap(math.nan, math.nan, scale)
        if best.splits > 1:
            margin = margin_over_splits(gaps, best)
        elif self.is_too_rare:
            margin = math.nan
        else:
            margin = self._margin_against(variant.first if variant else None)
        return Gap(math.fsum(gaps) / len(gaps), margin, scale)

    def _margin_against(self, rival: Result | None) -> float:
        key = f"{self.metric} {self.best.first.listed.key} {rival and rival.listed.key}"
        if key not in self.study.margins:
            self.study.margins[key] = float(self._rescored.margin_against(rival))
        return self.study.margins[key]

    @cached_property
    def _rescored(self) -> Rescored:
        return Rescored(self.best.first, self.metric)


def standings_of(study: Study) -> list[Standing]:
    """One for the models of labels and one for those of amounts, if they have test rows."""
    found = []
    for target in TARGETS:
        tested = [v for v in study.variants if v.target == target and v.part == "test"]
        if tested and any(variant.values(study.metric(tested)) for variant in tested):
            found.append(Standing(study, study.metric(tested), study.ranked(tested)))
    return found
