"""The page's tables of scores: the ranking, and every metric."""

import math
from collections.abc import Iterable, Iterator

from logitlab.catalogue.metrics import METRICS, TARGETS, metrics_in
from logitlab.config.labels import Labels
from logitlab.grouping import grouped
from logitlab.report.answer import gap_texts, score_text
from logitlab.report.choices import name_with_choice
from logitlab.report.page.table import Cells, Table, table
from logitlab.report.store.averages import mean_and_sd
from logitlab.report.store.standing import Standing
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, by_model, split_note
from logitlab.report.text import rounded
from logitlab.report.wording import parts_of

_MOST_ROWS = 30


def title_of(labels: Labels, identifier: str) -> str:
    word = labels.word(identifier)
    return word[:1].upper() + word[1:]


def verdict_of(variant: Variant) -> str:
    return variant.verdict.replace("_", " ")


def with_spread(values: Iterable[float], metric: str) -> str:
    """With a count, where it is undefined on some of the splits."""
    mean, sd = mean_and_sd(values := list(values))
    defined = sum(map(math.isfinite, values))
    text = " ± ".join(filter(None, (score_text(x, metric, mean) for x in (mean, sd))))
    return text + f" (on {defined:,} of {len(values):,})" * (0 < defined < len(values))


def _score(variant: Variant, metric: str) -> str:
    return with_spread((score.value for score in variant.scores(metric)), metric)


def ranking(standing: Standing) -> Table | None:
    """The top settings, each with its paired difference from the best."""
    best, metric, shown = standing.best, standing.metric, standing.shown
    labels, is_repeated = standing.study.labels, best.splits > 1
    if len(standing.ranked) == 1:
        return None
    heading = title_of(labels, metric)
    rows = [
        {"Model": name_with_choice(variant), heading: _with_interval(variant, metric)}
        | _against_best(standing, variant)
        | {"Verdict": verdict_of(variant)}
        for variant in shown
    ]
    if baseline := score_text(best.baseline(metric), metric):
        rows.append({"Model": "Baseline", heading: baseline})
    how = "on the same splits" if is_repeated else "row by row on the same test rows"
    note = f"Differences are paired {how}. Intervals are 95%.{_spread_note(best)}"
    if any(not variant.is_sound for variant in shown):
        note += " Fits that did not pass the check rank last."
    title = f"Ranking by test {labels.word(metric)}"
    if len(shown) < len(standing.ranked):
        title += f": {_extent(standing)}"
        note += _routes_note(standing)
    source = "differences" if is_repeated else _source(best)
    styles = {0: "best" * best.is_sound, len(shown): "baseline"}
    return table(title, source, rows, note, is_folded=False, styles=styles)


def _extent(standing: Standing) -> str:
    more = ", and each model's best" * (len(standing.shown) > len(standing.top))
    return f"the top {len(standing.top)} of {len(standing.ranked):,} settings{more}"


def _routes_note(standing: Standing) -> str:
    has_twins = len({variant.solution for variant in standing.ranked}) < len(standing.ranked)
    return " Settings that reach the same estimates count as one." * has_twins


def _with_interval(variant: Variant, metric: str) -> str:
    score = variant.first.judged.of(metric)
    if len(variant.fits) > 1 or not math.isfinite(score.low):
        return _score(variant, metric)
    value, low, high = (
        score_text(x, metric, score.value) for x in (score.value, score.low, score.high)
    )
    return f"{value} ({low}, {high})"


def _against_best(standing: Standing, variant: Variant) -> Cells:
    difference, reading, decimals = "", "ranks first", METRICS[standing.metric].decimals
    if gap := standing.gaps.get(variant):
        mean, low, high = gap_texts(gap, decimals and decimals + 1)
        difference = f"{mean} ({low}, {high})" if gap.is_known else mean
        if variant in standing.twins:
            difference, reading = "", "the same model"
        elif gap.is_clear:
            reading = "better" if standing.is_gain(gap.mean) else "worse"
        else:
            reading = "no clear difference" if gap.is_known else "no interval" * bool(mean)
    return {"Difference from the first": difference, "Reading": reading}


def _spread_note(variant: Variant) -> str:
    return f" Scores are means ± SD over {variant.repeats()}." * (len(variant.fits) > 1)


def _source(variant: Variant) -> str:
    return "precision" if variant.target == "labels" else "regression"


def leading(study: Study, variants: list[Variant]) -> tuple[list[Variant], str]:
    """All in the config's order; of too many, the top ones and each model's best."""
    if len(variants) <= _MOST_ROWS:
        return variants, ""
    standing = Standing(study, metric := study.metric(variants), study.ranked(variants))
    note = f" Shown by {study.labels.word(metric)}: {_extent(standing)}.{_routes_note(standing)}"
    return standing.shown, note


def all_metrics(study: Study) -> Iterator[Table | None]:
    for target in TARGETS:
        alike = (variant for variant in study.variants if variant.target == target)
        for variants in grouped(alike, lambda variant: variant.part).values():
            yield _metrics(study, variants)


def _metrics(study: Study, variants: list[Variant]) -> Table | None:
    (shown, note), first = leading(study, variants), variants[0]
    metrics = dict.fromkeys([study.metric(variants), *metrics_in("page", first.target)])
    titles = {metric: title_of(study.labels, metric) for metric in metrics}
    rows = [
        {"Model": name_with_choice(variant)}
        | {title: _score(variant, name) for name, title in titles.items()}
        | {"Verdict": verdict_of(variant)}
        for variant in shown
    ]
    best = study.best(variants)
    rows.append(
        {"Model": "Baseline"}
        | {title: score_text(best.baseline(name), name) for name, title in titles.items()}
    )
    title = f"Scores on the {parts_of(shown)}"
    if first.target == "labels":
        title += f" ({study.positive or 'means over the classes'})"
        note += " A calibration slope is best at 1." * bool(best.values("calibration_slope"))
    note = _spread_note(first) + note + " Training rows flatter a model." * (first.part == "train")
    return table(
        title, _source(first), rows, note, is_folded=False, styles={len(shown): "baseline"}
    )


def by_class(study: Study) -> Table | None:
    labelled = [variant for variant in study.variants if variant.target == "labels"]
    if not labelled or len(study.about.classes) < 3:
        return None
    shown = [study.best(grid) for grid in by_model(labelled).values()]
    rows = (
        {"Model and class": f"{name_with_choice(variant)}: {study.class_name(one.label)}"}
        | {"Rows": f"{one.support:,.0f}", "Precision": rounded(one.precision, 3)}
        | {"Recall": rounded(one.recall, 3), "F1": rounded(one.f1, 3)}
        for variant in shown
        for one in variant.first.judged.per_class
    )
    return table("Scores by class", "per_class", rows, split_note(shown), 100, True)
