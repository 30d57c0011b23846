"""What `select` chose and what it found, in sentences."""

import re
from collections import Counter
from collections.abc import Iterator

from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.models.selection import Selection
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, in_order, value_text
from logitlab.report.text import rounded

_MOST_VALUES = 3  # of one key; more are given as a range
_NUMBER = re.compile(r"\d[\d.,]*(e[+-]?\d+)?")


def choices_of(study: Study) -> Iterator[tuple[Variant, list[str]]]:
    """Each variant that `select` chose, with a sentence on the choice and one for each finding."""
    for variant in (*study.variants, *study.finals):
        if selections := [fit.listed.selection for fit in variant.fits if fit.listed.selection]:
            yield variant, [_choice(variant, selections), *_findings(selections)]


def choice_of(fit: Result) -> str:
    """What `select` chose for it, in display names."""
    found = fit.listed.selection
    swept = found.trials[found.chosen].swept if found else {}
    return ", ".join(fit.labels.setting(key, _text(value)) for key, value in swept.items())


def name_with_choice(variant: Variant) -> str:
    """Over several splits, the choices may differ and are left out."""
    choice = choice_of(variant.first) * (len(variant.fits) == 1)
    return variant.name + f", {choice}" * bool(choice)


def in_sentence(variant: Variant) -> str:
    """Its name, with the settings in brackets."""
    model = variant.first.labels.model(variant.model)
    settings = name_with_choice(variant).removeprefix(model).removeprefix(", ")
    return model + f" ({settings})" * bool(settings)


def _text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else value_text(value)


def _choice(variant: Variant, selections: list[Selection]) -> str:
    first = selections[0]
    how = f"by cross-validated {variant.first.labels.word(first.metric)}"
    how += " and the one-standard-error rule" * (first.rule == "one_se")
    if len(selections) == 1:
        trial = first.trials[first.chosen]
        score = " ± ".join(filter(None, map(rounded, (trial.mean, trial.standard_error))))
        what = trial.params or "its only setting"
        return f"select chose {what}, {how} ({score})."
    chosen = [selection.trials[selection.chosen].swept for selection in selections]
    keys = dict.fromkeys(key for swept in chosen for key in swept)
    what = "; ".join(_spread(key, [swept[key] for swept in chosen if key in swept]) for key in keys)
    return f"On {variant.repeats()} select chose {what or 'its only setting'}, {how}."


def _spread(key: str, values: list[object]) -> str:
    counts = Counter(values)
    if len(counts) == 1:
        return f"{key}={_text(values[0])}"
    is_scattered = len(counts) > _MOST_VALUES or len(counts) == len(values) > 2
    if is_scattered and all(isinstance(value, int | float) for value in values):
        ordered = sorted(values, key=in_order)
        low, middle, high = (_text(ordered[i]) for i in (0, len(values) // 2, -1))
        return f"{key} from {low} to {high} (median {middle})"
    return listing(f"{key}={_text(value)} ({times}×)" for value, times in counts.most_common())


def _findings(selections: list[Selection]) -> list[str]:
    """Each once, though its numbers differ between splits."""
    messages = [finding.message for selection in selections for finding in selection.findings]
    return [
        same[0] + f" (On {len(same)} of {len(selections)} splits.)" * (len(selections) > 1)
        for same in grouped(messages, lambda message: _NUMBER.sub("", message)).values()
    ]
