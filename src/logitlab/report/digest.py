"""What a run prints when it ends: scores, verdicts, choices, and what needs attention."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from logitlab.catalogue.metrics import TARGETS, Target, metrics_for, metrics_in
from logitlab.config.maths import in_unicode
from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.answer import answer
from logitlab.report.choices import choices_of
from logitlab.report.remedies import remedies_of
from logitlab.report.store.diagnostics import Diagnostic, by_cause, diagnostics_of, each_kind_first
from logitlab.report.store.standing import standings_of
from logitlab.report.store.study import Study, all_fits
from logitlab.report.store.variant import Variant, by_model, verdict_counts
from logitlab.report.tables.formats import Rounded
from logitlab.report.tables.idle_labels import idle_label_notes
from logitlab.report.tables.table import Row
from logitlab.report.text import one_line

_MOST_ROWS, _MOST_NOTES = 40, 20
_LONG_SWEEP, _BEST_FEW = 20, 5  # settings of one model
_SAID_BY_VERDICTS = ("separation", "wide")

_Note = tuple[str, str, str]  # a dataset, whom in it the message is about, and the message


def run_digest(studies: list[Study], models: list[str]) -> str:
    fits = all_fits(studies)
    found = [one for study in studies for one in diagnostics_of(study, with_selection=False)]
    notes = _cut(_verdict_notes(studies), "verification")
    notes += _cut(_choice_notes(studies), "selection")
    notes += finding_notes(found) + idle_label_notes(studies)
    if idle := [model for model in models if all(fit.model != model for fit in fits)]:
        notes.append(f"No dataset suits these models, so they were not fitted: {listing(idle)}.")
    answers = [(x.dataset, answer(one)) for x in studies for one in standings_of(x)]
    leads = [f"{dataset}: {one.call}. {one.headline}" for dataset, one in answers]
    sections = [
        *(_scores(studies, target) for target in TARGETS),
        "\n".join(_wrapped(lead, "") for lead in leads),
        "\n".join([f"Verdicts: {verdict_counts(fits)}.", *(_wrapped(x, "- ") for x in notes)]),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _wrapped(text: str, bullet: str) -> str:
    return textwrap.fill(
        one_line(in_unicode(text)), 100, initial_indent=bullet, subsequent_indent="  "
    )


def _scores(studies: list[Study], target: Target) -> str:
    """A row for each setting, or for the best few of a long sweep."""
    shown, cuts, metrics = list[Variant](), [], set(metrics_in("digest", target))
    for study in studies:
        scored = [v for v in study.variants if v.part == "test"] or study.variants
        for model, grid in by_model(v for v in scored if v.target == target).items():
            metrics.add(metric := study.metric(grid))
            if len(grid) > _LONG_SWEEP:
                which = f"the best {_BEST_FEW} of {len(grid):,} settings, by {metric}"
                cuts.append(f"{model} on {study.dataset}: {which}.")
                grid = study.ranked(grid)[:_BEST_FEW]
            shown += grid
    if not shown:
        return ""
    names = [name for name in metrics_for(target) if name in metrics]
    columns = "dataset", "model", "params", "part", "splits", "positive", *names, "verdict"
    table = Rounded([_score_row(variant, names) for variant in shown], columns, _MOST_ROWS)
    return "\n".join([table.plain(), *cuts])


def _score_row(variant: Variant, metrics: list[str]) -> Row:
    """With the mean over its seeds and folds."""
    first, splits = variant.first, len(variant.fits)
    return {
        "dataset": first.dataset,
        "model": variant.model,
        "params": variant.params if splits > 1 else first.listed.params,
        "part": variant.part,
        "splits": f"mean of {splits}" if splits > 1 else None,
        "positive": first.judged.positive,
        "verdict": verdict_counts(variant.fits) if splits > 1 else first.verdict,
    } | {name: fmean(score.value for score in variant.scores(name)) for name in metrics}


def _verdict_notes(studies: list[Study]) -> list[str]:
    return [f"{x.dataset}, {one.whom}: {one.text}" for x in studies for one in remedies_of(x)]


def _choice_notes(studies: list[Study]) -> list[str]:
    return _merged(
        (study.dataset, variant.label, sentence)
        for study in studies
        for variant, sentences in choices_of(study)
        for sentence in sentences
    )


def finding_notes(found: list[Diagnostic]) -> list[str]:
    """Each cause once for each model."""
    firsts = [
        of_model[0]
        for same in by_cause(one for one in found if one.finding.kind not in _SAID_BY_VERDICTS)
        for of_model in grouped(same, lambda one: one.model).values()
    ]
    firsts = each_kind_first(firsts)
    notes = ((x.dataset, f"{x.model} {x.split.params}".strip(), x.finding.message) for x in firsts)
    return _cut(_merged(notes), "diagnostics")


def _merged(notes: Iterable[_Note]) -> list[str]:
    """A line for each message, naming whom it is about."""
    subjects: dict[tuple[str, str], list[str]] = defaultdict(list)
    for dataset, whom, message in notes:
        subjects[dataset, message] += [whom] * bool(whom)
    return [
        f"{dataset}{f' ({listing(names)})' if names else ''}: {message}"
        for (dataset, message), names in subjects.items()
    ]


def _cut(notes: list[str], table: str) -> list[str]:
    more = len(notes) - _MOST_NOTES
    return [*notes[:_MOST_NOTES], f"{more:,} more are in {table}.csv."] if more > 1 else notes
