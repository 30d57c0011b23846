"""What the results say, in plain sentences."""

import math
from collections import Counter
from dataclasses import dataclass

from logitlab.catalogue.metrics import METRICS, TARGETS, headline_metric
from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.choices import choices_of
from logitlab.report.store.diagnostics import by_cause, diagnostics_of
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study, all_fits
from logitlab.report.store.variant import SOUND, Variant
from logitlab.report.text import rounded
from logitlab.report.wording import counted, parts_of

# From the gravest verdict to the best: what it says of a fit.
MEANINGS = {
    "mismatch": "Claimed to converge, but its estimates or errors are not statsmodels'",
    "no_estimate": "No finite estimate exists, though the predictions are scored",
    "not_converged": "Stopped before reaching a solution",
    "unchecked": "Could not be checked",
    "close": "Within 0.1 standard errors of statsmodels' answer",
    "verified": "The estimates and errors of statsmodels; for a perceptron, no training mistakes",
}
_MOST_NOTES = 8


@dataclass(frozen=True)
class Sentence:
    text: str
    tag: str = ""  # a verdict, or the kind of a diagnostic


def tally(studies: list[Study]) -> tuple[str, dict[str, int]]:
    """The headline, and how many fits got each verdict."""
    counts = Counter(fit.verdict for fit in all_fits(studies))
    total, sound = counts.total(), sum(counts[verdict] for verdict in SOUND)
    if sound == total:
        headline = f"{'The fit' if total == 1 else f'All {total:,} fits'} passed the check."
    else:
        headline = f"{sound:,} of {counted(total, 'fit')} passed the check."
    return headline, {verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]}


def question(study: Study) -> str:
    about = study.about
    kind = f"one of {len(about.classes)} labels" if about.classes else "an amount"
    kind = f"positive label: {about.classes[1]}" if study.positive else kind
    rows = about.account
    tested = f"tested on {rows.rows_test:,}" if rows.rows_test else "with no test rows"
    if len({variant.first.about.formula for variant in study.variants}) > 1:
        return f"Predicts {about.target} ({kind}), with each model's own terms and rows."
    offsets = study.variants[0].first.split.offsets
    given = [counted(len(about.terms), "term"), *(f"the {x.key} {x.rule.name}" for x in offsets)]
    return (
        f"Predicts {about.target} ({kind}) from {' and '.join(given)}, trained "
        f"on {counted(rows.rows_train, 'row')} and {tested}."
    )


def sentences(study: Study) -> list[Sentence]:
    verdicts = _verdicts(study)
    said = " ".join(sentence.text for sentence in verdicts)
    return [*verdicts, *_leaders(study), *_choices(study), *_diagnostics(study, said)]


def _verdicts(study: Study) -> list[Sentence]:
    fits = [fit for variant in (*study.variants, *study.finals) for fit in variant.fits]
    by_verdict, found = grouped(fits, lambda fit: fit.verdict), []
    totals = Counter(fit.model for fit in fits)
    for verdict in filter(by_verdict.__contains__, MEANINGS):
        by_model = grouped(by_verdict[verdict], lambda fit: fit.model)
        names = {
            model: f"{model} ({len(same):,} of {totals[model]:,} fits)"
            if totals[model] > 1
            else model
            for model, same in by_model.items()
        }
        if verdict in SOUND:
            found.append(Sentence(f"{MEANINGS[verdict]}: {listing(names.values(), 20)}.", verdict))
            continue
        for why, models in grouped(names, lambda model: _why(by_model[model])).items():  # noqa: B023
            found.append(Sentence(f"{listing(map(names.get, models))}: {why}", verdict))
    return found


def _why(fits: list[Result]) -> str:
    message, params = fits[0].check.overall.message, fits[0].listed.params
    if len({fit.check.overall.message for fit in fits}) == 1:
        return message
    return f"{message} (That is the first such fit{f', at {params}' if params else ''}.)"


def _leaders(study: Study) -> list[Sentence]:
    found = []
    for target in TARGETS:
        metric = headline_metric(target)
        listed = METRICS[metric]
        name = f"{'lowest' if listed.lower_is_better else 'highest'} {metric}"
        if not (scored := [variant for variant in study.variants if variant.values(metric)]):
            continue
        scored = [variant for variant in scored if variant.part == "test"] or scored
        best = study.best(scored, metric)
        score = _shown(best.mean(metric), metric)
        tied = [
            _name(variant) for variant in scored if _shown(variant.mean(metric), metric) == score
        ]
        guess = "the most frequent label" if target == "labels" else "the mean"
        text = (
            f"The {name} on the {parts_of([best])} is {score}{_spread(best, metric)}, by "
            f"{listing(tied, 4)}. Always predicting {guess} gives "
            f"{_shown(best.baseline(metric), metric)}."
        )
        if best.part == "train":
            text += " Scores on training rows flatter a model."
        elif best.params:
            text += " The best of a sweep flatters itself, as the test rows chose it."
        found.append(Sentence(text))
    return found


def _name(variant: Variant) -> str:
    return variant.label if variant.is_sound else f"{variant.label} ({variant.verdict})"


def _shown(value: float, metric: str) -> str:
    return rounded(value, METRICS[metric].decimals)


def _spread(variant: Variant, metric: str) -> str:
    if len(variant.fits) > 1:
        return f" (mean of {len(variant.fits)} splits)"
    score = variant.first.judged.of(metric)
    if not math.isfinite(score.low):
        return ""
    return f" (95% interval {_shown(score.low, metric)} to {_shown(score.high, metric)})"


def _choices(study: Study) -> list[Sentence]:
    return [
        Sentence(f"{variant.label}: {' '.join(said)}", "selection")
        for variant, said in choices_of(study)
    ]


def _diagnostics(study: Study, said: str) -> list[Sentence]:
    """One message for each kind and cause, unless a verdict has given it already."""
    found = [
        Sentence(same[0].finding.message, same[0].finding.kind)
        for same in by_cause(diagnostics_of(study, with_selection=False))
        if not any(one.finding.message in said for one in same)
    ]
    if len(found) > _MOST_NOTES:
        found[_MOST_NOTES:] = [
            Sentence(f"{len(found) - _MOST_NOTES:,} more are in diagnostics.csv.")
        ]
    return found
