"""The page's tables of scores: the ranking, every metric, and what `select` chose."""

import math
from collections.abc import Iterable, Iterator

from logitlab.catalogue.metrics import METRICS, TARGETS, metrics_in
from logitlab.config.labels import Labels
from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.answer import gap_texts, score_text
from logitlab.report.choices import choice_of, name_with_choice
from logitlab.report.page.table import Cells, Table, table
from logitlab.report.store.result import Result
from logitlab.report.store.standing import TOP, Standing
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, by_model, mean_and_sd, split_note
from logitlab.report.text import rounded
from logitlab.report.wording import parts_of

_MOST_ROWS = 30


def title_of(labels: Labels, identifier: str) -> str:
    word = labels.word(identifier)
    return word[:1].upper() + word[1:]


def verdict_of(variant: Variant) -> str:
    return variant.verdict.replace("_", " ")


def _mean_and_sd(values: Iterable[float], metric: str) -> str:
    return " ± ".join(filter(None, (score_text(x, metric) for x in mean_and_sd(values))))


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
        title += f": the top {TOP} of {len(standing.ranked):,} settings"
        title += ", and each model's best" * (len(shown) > TOP)
    source = "differences" if is_repeated else _source(best)
    styles = {0: "best" * best.is_sound, len(shown): "baseline"}
    return table(title, source, rows, note, is_folded=False, styles=styles)


def _with_interval(variant: Variant, metric: str) -> str:
    score = variant.first.judged.of(metric)
    if len(variant.fits) > 1 or not math.isfinite(score.low):
        return _mean_and_sd(variant.values(metric), metric)
    value, low, high = (score_text(x, metric) for x in (score.value, score.low, score.high))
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
    shown = Standing(study, metric := study.metric(variants), study.ranked(variants)).shown
    which = f"the top {TOP} by {study.labels.word(metric)}"
    which += " and each model's best" * (len(by_model(variants)) > 1)
    return shown, f" Of {len(variants):,} settings, {which} are shown."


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
        | {title: _mean_and_sd(variant.values(name), name) for name, title in titles.items()}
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
    note = _spread_note(first) + note + " These flatter a model." * (first.part == "train")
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


def chosen(study: Study) -> Iterator[Table | None]:
    """For each model with `select`, a row for each choice that it made on any split."""
    selected = (variant for variant in study.variants if variant.first.listed.selection)
    for model, variants in by_model(selected).items():
        rows = [
            _choice_row(study, variant, fits)
            for variant in variants
            for fits in sorted(grouped(variant.fits, choice_of).values(), key=len, reverse=True)
        ]
        note = "Scores are means ± SD over the splits that made the choice."
        title = f"What select chose for {study.labels.model(model)}"
        yield table(title, "selection", rows, note * (len(variants[0].fits) > 1), is_folded=False)


def _choice_row(study: Study, variant: Variant, fits: list[Result]) -> Cells:
    selections = [fit.listed.selection for fit in fits if fit.listed.selection]
    trials, by = [x.trials[x.chosen] for x in selections], selections[0].metric
    metric, word = study.metric([variant]), study.labels.word
    settings = [study.labels.setting(key, variant.text(key)) for key in variant.swept]
    is_repeated = len(variant.fits) > 1
    return {
        "Choice": ", ".join([*settings, choice_of(fits[0]) or "its only setting"]),
        "Times": f"{len(fits):,} of {len(variant.fits):,}" * is_repeated,
        "On": listing(map(_split_name, fits), 4) * (len(fits) < len(variant.fits)),
        f"Cross-validated {word(by)}": _mean_and_sd((trial.mean for trial in trials), by),
        f"{'Test' if variant.part == 'test' else 'Training'} {word(metric)}": _mean_and_sd(
            (fit.judged.of(metric).value for fit in fits), metric
        ),
    }


def _split_name(fit: Result) -> str:
    listed = fit.listed
    return f"seed {listed.seed}" + f" fold {listed.fold}" * (listed.fold is not None)
