"""What the page says of a dataset's rows, and what its reader must know."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from logitlab.data.about import About
from logitlab.errors import counted, listing
from logitlab.grouping import grouped
from logitlab.report.choices import choices_of
from logitlab.report.page.table import Cells, Table, table
from logitlab.report.remedies import remedies_of
from logitlab.report.store.diagnostics import Diagnostic, by_cause, diagnostics_of, each_kind_first
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import SOUND, value_text

# From the gravest verdict to the best: what it says of a fit.
MEANINGS = {
    "mismatch": "Claimed to converge, but its estimates or errors are not statsmodels'",
    "no_estimate": "No finite estimate exists, though the predictions are scored",
    "not_converged": "Stopped before reaching a solution",
    "unchecked": "Could not be checked",
    "close": "Within 0.1 standard errors of statsmodels' answer",
    "verified": "The estimates and errors of statsmodels; for a perceptron, no training mistakes",
}
_MOST_NOTES, _MOST_OF_A_KIND = 12, 4


@dataclass(frozen=True)
class Note:
    tag: str  # a verdict, or the kind of a finding
    whom: str
    text: str


def passed(fits: list[Result]) -> str:
    sound = sum(fit.verdict in SOUND for fit in fits)
    if not sound:
        return "No fit passed the check."
    if sound < len(fits):
        return f"{sound:,} of {counted(len(fits), 'fit')} passed the check."
    return {1: "The fit", 2: "Both fits"}.get(sound, f"All {sound:,} fits") + " passed the check."


def verdict_tally(fits: list[Result]) -> dict[str, int]:
    counts = Counter(fit.verdict for fit in fits)
    return {verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]}


def _abouts(study: Study) -> list[About]:
    return [fit.about for fit, *_ in study.by_split if not fit.listed.is_final]


def _range(values: Iterable[int]) -> str:
    ordered = sorted(values)
    return "–".join(f"{end:,}" for end in dict.fromkeys((ordered[0], ordered[-1])))


def question(study: Study) -> str:
    about, abouts, labels = study.about, _abouts(study), study.labels
    kind = f"one of {len(about.classes):,} labels" if about.classes else "an amount"
    kind = f"positive label: {study.class_name(about.classes[1])}" if study.positive else kind
    terms = _range(len(x.terms) for x in abouts)
    offsets = study.variants[0].first.split.offsets
    given = [f"{terms} term{'s' * (terms != '1')}"]
    given += [f"the {x.key} {labels.column(x.rule.name)}" for x in offsets]
    trained = _range(x.account.rows_train for x in abouts)
    tested = _range(x.account.rows_test for x in abouts)
    splits = max(variant.splits for variant in study.variants)
    return (
        f"Predicts {labels.column(about.target)} ({kind}) from {' and '.join(given)}, "
        f"trained on {trained} rows"
        f"{', with no test rows' if tested == '0' else f' and tested on {tested}'}"
        f"{f', in each of {splits:,} splits' * (splits > 1)}."
    )


def accounting(study: Study) -> Table | None:
    """A row for each polynomial, share and formula, since they have the same seeds and folds."""
    rows = [
        _account(study, x)
        for x in grouped(_abouts(study), lambda x: (x.params, x.formula)).values()
    ]
    return table("Where the rows went", "data", rows)


def _settings(study: Study, about: About) -> list[str]:
    return [study.labels.setting(key, value_text(x)) for key, x in about.swept.items()]


def _account(study: Study, abouts: list[About]) -> Cells:
    first, accounts = abouts[0], [about.account for about in abouts]
    return {
        "Data": ", ".join([*_settings(study, first), *filter(None, [first.formula])]) or study.name,
        "Splits": f"{len({x.rows or (x.seed, x.fold) for x in abouts}):,}",
        "Rows read": _range(x.rows_read for x in accounts),
        "Dropped": _range(x.rows_dropped for x in accounts),
        "Trained on": _range(x.rows_train for x in accounts),
        "Tested on": _range(x.rows_test for x in accounts),
        "Cells imputed": _range(x.cells_imputed for x in accounts),
        "Terms": _range(len(about.terms) for about in abouts),
    }


def choices(study: Study) -> list[Note]:
    return [Note("selection", variant.name, " ".join(said)) for variant, said in choices_of(study)]


def notes(study: Study) -> list[Note]:
    """The remedies, then one message for each finding that no remedy has given already."""
    remedies = [Note(x.verdict, x.whom, x.text) for x in remedies_of(study)]
    said = " ".join(note.text for note in remedies)
    causes = by_cause(diagnostics_of(study, with_selection=False))
    causes = [same for same in causes if not any(one.finding.message in said for one in same)]
    if all(any(x.brief.settings.strength(x.brief.n)) for x in study.fits):  # its remedy is in place
        causes = [same for same in causes if same[0].finding.kind != "wide"]
    whom = {id(same[0]): _whom(study, same) for same in causes}
    findings = [
        Note(one.finding.kind, whom[id(one)], one.finding.message)
        for one in each_kind_first([same[0] for same in causes])
    ]
    kinds = grouped(findings, lambda note: note.tag)
    varied = [note for note in findings if note in kinds[note.tag][:_MOST_OF_A_KIND]]
    return [
        *_cut(remedies, len(remedies), "verification"),
        *_cut(varied, len(findings), "diagnostics"),
    ]


def _whom(study: Study, same: list[Diagnostic]) -> str:
    """The models and the versions of the data that a finding is about, unless that is all."""
    models = dict.fromkeys(one.model for one in same)
    is_all = "" in models or {*models} == {fit.model for fit in study.fits}
    said = ["" if is_all else listing(map(study.labels.model, models))]
    versions = dict.fromkeys(", ".join(_settings(study, one.split)) for one in same)
    if len(versions) < len({about.params for about in _abouts(study)}):
        said.append(listing(versions))
    return " at ".join(filter(None, said))


def _cut(found: list[Note], total: int, source: str) -> list[Note]:
    more = total - len(shown := found[:_MOST_NOTES])
    return shown + [Note("more", "", f"{source}.csv has {more:,} more.")] * bool(more)
