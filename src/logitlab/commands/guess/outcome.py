"""Which column is likely to be the outcome: by its name, place, values and relations."""

import numpy as np
lazy from scipy.stats import rankdata

from logitlab.commands.guess import words
from logitlab.commands.guess.columns import Profile, Survey
from logitlab.commands.guess.scale import looks_counted
from logitlab.data.interpret import MANY_LEVELS
from logitlab.spelling import plain

_SAMPLE_ROWS, _MOST_RELATED = 2_000, 200  # columns
_FEW = 10  # distinct values


def ranked_outcomes(survey: Survey, file_name: str, is_last_by_rule: bool) -> list[str]:
    """The columns that could be one, the likeliest first."""
    aside = {*survey.ids, survey.frequency, *survey.sampling_weights}
    able = [x for x in survey.profiles.values() if x.name not in aside and _could_be(x)]
    scores = {x.name: _by_values(x) + _by_name(x, file_name) for x in able}
    # An outcome stands at an end, apart from the columns that say who, where and when.
    inner = [x.name for x in able if not words.is_called(x.name, words.TIME)] or [*scores]
    if inner:
        scores[inner[0]] += 0.5 if survey.raw.unnamed else 1.9
        scores[inner[-1]] += (
            10 if is_last_by_rule else 2 if inner[-1] == survey.raw.names[-1] else 1.5
        )
    few = [x.name for x in able if len(x.distinct) <= _FEW]
    if len(few) == 1 and len(able) > 4 and few[0] in (inner[0], inner[-1]):  # labels among amounts
        scores[few[0]] += 2
    if len(able) <= _MOST_RELATED:
        for profile, related in zip(able, _relatedness(able), strict=True):
            scores[profile.name] += 1.5 * related - 3 * _is_designed(profile, able)
            is_in_series = not survey.raw.unnamed and _is_in_series(profile, able)
            scores[profile.name] -= 1.5 * is_in_series
    return sorted(scores, key=scores.__getitem__)[::-1]  # of equals, the later one


def _could_be(profile: Profile) -> bool:
    is_filled = 2 * len(profile.known) >= len(profile.column.values)
    is_usable = profile.column.kind != "date" and len(profile.distinct) > 1 and is_filled
    return is_usable or words.is_called(profile.name, words.TARGET)


def _by_name(profile: Profile, file_name: str) -> float:
    name, own = profile.name, words.words_in(profile.name)
    if words.is_called(name, words.TARGET) or "target" in own:
        return 3.5 if own == ["class"] else 5  # a class may be a passenger's, or a school's
    if words.names_an_outcome(name) or plain(name) in words.words_in(file_name)[:-1]:
        return 3 if len(own) == 1 or len(profile.distinct) == 2 else 2
    if words.is_called(name, words.BACKGROUND | words.TIME) or words.EXPOSURE.fullmatch(
        plain(name)
    ):
        return -2.5
    return 1.5 * words.says(name, words.TARGET - {"y"}) + words.is_called(name, words.COUNT)


def _by_values(profile: Profile) -> float:
    count = len(profile.distinct)
    if count == 2:
        return 1.2
    if profile.is_text:
        is_ordered = words.in_scale_order(profile.column.levels)
        return (
            -2
            if count > MANY_LEVELS or 3 * count > len(profile.known)
            else 1.2
            if is_ordered
            else 0.4
        )
    return 0.7 * looks_counted(profile)


def _relatedness(profiles: list[Profile]) -> list[float]:
    """Each column's mean rank correlation with the others: an outcome has to do with many."""
    step = max(len(profiles[0].column.values) // _SAMPLE_ROWS, 1) if profiles else 1
    ranks = [rankdata(np.nan_to_num(x.column.values[::step])) for x in profiles]
    if len(ranks) < 3:
        return [0.0] * len(ranks)
    with np.errstate(invalid="ignore", divide="ignore"):
        sizes = np.nan_to_num(np.abs(np.corrcoef(ranks)))
    return list((sizes.sum(axis=1) - sizes.diagonal()) / (len(ranks) - 1))


def _is_designed(profile: Profile, among: list[Profile]) -> bool:
    """Whether each of its values occurs equally often with each of another column's."""

    def is_balanced(*columns: Profile) -> bool:
        cells = np.column_stack([x.column.values for x in columns])
        counts = np.unique(cells, axis=0, return_counts=True)[1]
        return len(counts) == np.prod([len(x.distinct) for x in columns]) and not np.ptp(counts)

    def is_even(one: Profile) -> bool:
        few = len(one.distinct) <= MANY_LEVELS
        return few and not np.ptp(np.unique(one.known, return_counts=True)[1])

    others = (x for x in among if x is not profile and is_even(x))
    return is_even(profile) and any(is_balanced(profile, other) for other in others)


def _is_in_series(profile: Profile, among: list[Profile]) -> bool:
    """Whether it is named like its neighbour, as x2 is like x1, or one indicator like the next."""
    place, name = next(j for j, x in enumerate(among) if x is profile), profile.name
    for other in (among[j].name for j in (place - 1, place + 1) if 0 <= j < len(among)):
        shared = next((k for k, (a, b) in enumerate(zip(name, other, strict=False)) if a != b), 0)
        if words.words_in(name) == words.words_in(other) or shared >= max(4, len(name) / 2):
            return True
    return False
