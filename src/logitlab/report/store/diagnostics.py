"""What a dataset's splits and fits found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from logitlab.data.about import About
from logitlab.errors import Finding
from logitlab.grouping import grouped
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study


@dataclass(frozen=True)
class Diagnostic:
    dataset: str
    split: About
    model: str  # empty if it concerns all
    finding: Finding


def diagnostics_of(study: Study, with_selection: bool = True) -> Iterator[Diagnostic]:
    """Those of the splits, then those of the fits. One that all models share is given once."""
    yield from _of_splits(study)
    for fits in study.by_round:
        found = [(fit.model, f) for fit in fits for f in _findings(fit, with_selection)]
        every = {fit.model for fit in fits}
        for same in grouped(found, lambda pair: (*_subject(pair[1]), pair[1].message)).values():
            models = list(dict.fromkeys(model for model, _ in same))
            for name in [""] if len(models) == len(every) > 1 else models:
                yield Diagnostic(study.dataset, fits[0].about, name, same[0][1])


def _of_splits(study: Study) -> Iterator[Diagnostic]:
    """A formula has a split of its own, whose findings concern only its models."""
    particular = set()  # a refit's round may have only those models
    for fits in study.by_round:
        splits = {(fit.model, fit.listed.split): fit.about for fit in fits}
        said = [(key, finding) for key, about in splits.items() for finding in about.findings]
        for same in grouped(said, lambda pair: (*_subject(pair[1]), pair[1].message)).values():
            keys, finding = dict.fromkeys(key for key, _ in same), same[0][1]
            if len(keys) < len(splits):
                particular.add(_subject(finding))
            models = dict.fromkeys(model for model, _ in keys)
            for name in models if _subject(finding) in particular else [""]:
                yield Diagnostic(study.dataset, fits[0].about, name, finding)


def by_cause(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Grouped by what they say, which every split and model may repeat.

    Counts in a message differ between splits. So findings are the same if they have one kind and
    the same terms, and come in the same place among such findings of their split and model.
    """
    causes: dict[tuple, list[Diagnostic]] = defaultdict(list)
    seen: Counter[tuple] = Counter()
    for one in diagnostics:
        cause = one.dataset, *_subject(one.finding)
        where = *cause, one.model, one.split.params, one.split.seed, one.split.fold
        causes[(*cause, seen[where])].append(one)
        seen[where] += 1
    return list(causes.values())


def each_kind_first(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """The first of every kind leads, in case the list is cut."""
    counts: dict[tuple, Iterator[int]] = defaultdict(count)
    return sorted(diagnostics, key=lambda one: next(counts[one.dataset, one.finding.kind]))


def _findings(fit: Result, with_selection: bool) -> list[Finding]:
    selection = fit.listed.selection
    return fit.brief.findings + (selection.findings if selection and with_selection else [])


def _subject(finding: Finding) -> tuple[str, tuple[str, ...]]:
    return finding.kind, tuple(finding.terms)
