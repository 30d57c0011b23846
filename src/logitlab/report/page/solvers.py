"""What the page says of the solvers: what each fit cost, and how near it came."""

import math
from collections.abc import Iterable
from statistics import fmean

from logitlab.grouping import grouped
from logitlab.report.choices import in_sentence, name_with_choice
from logitlab.report.page.scores import leading, verdict_of
from logitlab.report.page.table import Cells, Table, table
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.text import roughly
from logitlab.verify.verdict import CLOSE

_MOST_ROWS, _FASTEST = 30, 3


def races(study: Study) -> list[list[Variant]]:
    """The sets of variants that minimise one objective on the same rows by different routes."""

    def is_race(same: list[Variant]) -> bool:
        briefs = [variant.first.brief for variant in same]
        is_named = any("solver" in brief.settings.changed() for brief in briefs)
        return is_named and len({tuple(brief.trace.objective) for brief in briefs}) > 1

    alike = grouped(
        study.variants, lambda v: (v.first.listed.split, v.first.brief.traits.objective)
    )
    return sorted(filter(is_race, alike.values()), key=len, reverse=True)


def _passes(variant: Variant) -> float:
    """NaN unless every fit came close."""
    return fmean(fit.check.overall.passes_to_close for fit in variant.fits)


def _by_speed(variants: Iterable[Variant]) -> list[Variant]:
    return sorted(
        variants, key=lambda v: math.inf if math.isnan(x := _passes(v)) or not v.is_sound else x
    )


def _count(value: float) -> str:
    return f"{value:,.{int(value < 100)}f}".removesuffix(".0") if math.isfinite(value) else ""


def outcome(race: list[Variant]) -> str:
    arrived = [v for v in _by_speed(race) if v.is_sound and math.isfinite(_passes(v))]
    if not arrived:
        return f"None of the {len(race):,} ways to the same optimum got there every time."
    fastest = ", ".join(f"{_count(_passes(v))} for {in_sentence(v)}" for v in arrived[:_FASTEST])
    ways = (
        f"{len(arrived):,} of {len(race):,}" if len(arrived) < len(race) else f"All {len(race):,}"
    )
    return (
        f"{ways} ways to the same optimum got there. The fewest passes over the rows to come "
        f"close: {fastest}."
    )


def costs(study: Study, racing: list[Variant]) -> Table | None:
    """Of many, the quickest that race, or else the best."""
    shown, note = leading(study, study.variants)
    if racing and len(study.variants) > _MOST_ROWS:
        shown = _by_speed(racing)[: _MOST_ROWS // 2]
        note = f" Of {len(racing):,} settings, {len(shown)} are shown, the quickest first."
        note *= len(shown) < len(racing)
    if len(shown[0].fits) > 1:
        note += f" Counts are means over {shown[0].repeats()}, and the distance is the largest."
    note = f"Distance is from statsmodels' estimates, in standard errors; close is {CLOSE:g}.{note}"
    rows = map(_row, [*shown, *study.leading_finals])
    return table("Verification", "verification", rows, note, 2 * _MOST_ROWS)


def _row(variant: Variant) -> Cells:
    briefs, checks = [x.brief for x in variant.fits], [x.check.overall for x in variant.fits]
    distances = [check.distance for check in checks if not math.isnan(check.distance)]
    iterations = fmean(brief.iterations for brief in briefs)
    updates = fmean(sum(outcome.updates for outcome in brief.outcomes) for brief in briefs)
    return {
        "Model": name_with_choice(variant),
        "Verdict": verdict_of(variant),
        "Passes to close": _count(_passes(variant)) * variant.is_sound,
        "Iterations": _count(iterations),
        "Updates": _count(updates) * (updates != iterations),
        "Distance": roughly(max(distances)) if distances else "",
        "Stopped": ", ".join(
            dict.fromkeys(variant.first.labels.word(x.stop_reason) for x in briefs)
        ),
        "Reference": ", ".join(dict.fromkeys(x.reference for x in checks if x.reference)),
    }
