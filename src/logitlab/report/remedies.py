"""The fits that did not pass the check, grouped by the cause."""

import math
from dataclasses import dataclass

from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import SOUND, Variant, by_model
from logitlab.report.text import roughly
from logitlab.verify.verdict import WORST_FIRST


@dataclass(frozen=True)
class Remedy:
    verdict: str
    whom: str
    text: str


def remedies_of(study: Study) -> list[Remedy]:
    """The gravest first."""
    firsts: dict[tuple[str, str], str] = {}

    def cause(fit: Result) -> tuple[str, str]:
        """A message without a remedy may name other columns on each split: the first stands."""
        found = fit.check.overall
        return fit.verdict, found.remedy or firsts.setdefault(
            (fit.model, fit.verdict), found.message
        )

    causes = grouped((fit for fit in study.fits if fit.verdict not in SOUND), cause)
    grids = by_model([*study.variants, *study.finals])
    found = [
        Remedy(verdict, _whom(fits, grids), _text(fits, text))
        for (verdict, text), fits in causes.items()
    ]
    return sorted(found, key=lambda remedy: WORST_FIRST.index(remedy.verdict))


def _text(fits: list[Result], shared: str) -> str:
    verdicts = [fit.check.overall for fit in fits]
    if len({verdict.message for verdict in verdicts}) == 1:
        return verdicts[0].message
    if not verdicts[0].remedy:
        return f"{shared} (That is the first such fit.)"
    distances = [x.distance for x in verdicts if math.isfinite(x.distance)]
    far = f"Up to {roughly(max(distances))} standard errors from the optimum. " if distances else ""
    return far + shared


def _whom(fits: list[Result], grids: dict[str, list[Variant]]) -> str:
    def of_model(model: str, some: list[Result]) -> str:
        grid, among = grids[model], set(some)
        total = sum(len(variant.fits) for variant in grid)
        settings = [variant for variant in grid if among.intersection(variant.fits)]
        count = f" ({len(some):,} of {total:,} fits)" * (total > 1)
        return some[0].labels.model(model) + _settings(settings, grid) + count

    return "; ".join(of_model(*pair) for pair in grouped(fits, lambda fit: fit.model).items())


def _settings(some: list[Variant], grid: list[Variant]) -> str:
    """The swept values that set these apart from the rest of their grid."""
    labels, said = some[0].first.labels, []
    for key in dict.fromkeys(key for variant in some for key in variant.swept):
        ours, every = ({v.text(key): 0 for v in x if key in v.swept} for x in (some, grid))
        if len(ours) < len(every):
            values = listing((labels.value(key, value) for value in ours), 6)
            said.append(f"{labels.word(key)} = {values}")
    return f" at {' and '.join(said)}" * bool(said)
