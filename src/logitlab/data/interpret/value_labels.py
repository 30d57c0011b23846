"""Whether a column with value labels holds levels or numbers, and which codes are no answer."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from logitlab.data import labels
from logitlab.data.columns import Kind
from logitlab.data.interpret.cells import Cells
from logitlab.data.interpret.coded import Coded
from logitlab.errors import InputError, listing

_NO_ANSWER = re.compile(
    r"\b(refus(ed|al)|declined to|prefer not to|do(es)? ?n.?t know|do not know|dk|unknown|"
    r"missing( data| value)?$|no (answer|response)|n/?a|niu|iap|inap(plicable)?|"
    r"not (answered|applicable|ascertained|asked|available|in universe|known|reported|stated))\b",
    re.IGNORECASE,
)
_LIKE_A_MARKER = re.compile(r"-\d+|[7-9]|9+\d(\.9+)?|([6-8])\2+")


def by_labels_or_codes(cells: Cells, kind: Kind | None) -> Cells:
    coded = Coded.of(cells)
    if kind := kind or _asked_for(cells):
        is_settled = cells.name in cells.spec.numeric
        return as_numbers(coded, is_settled) if kind == "number" else _as_levels(coded)
    if cells.name in cells.raw.stored_text:
        return _as_levels(coded)
    if not _names_its_values(coded):
        return as_numbers(coded, is_settled=False)
    if bare := [code for code in coded.codes if code not in coded.table]:
        reading = f"'{cells.name}' is read as levels, though {listing(bare)} has no label"
        cells.note("value_labels", f"{reading}. List it under 'numeric' for a slope.")
    return _as_levels(coded)


def _asked_for(cells: Cells) -> Kind | None:
    spec, name = cells.spec, cells.name
    time = spec.split.column if spec.split and spec.split.method == "time" else None
    if name in spec.numeric or (name == spec.target and spec.task == "regression"):
        return "number"
    if name == spec.target and (spec.task or spec.positive or spec.classes):
        return "level"
    if name in (*spec.categorical, *spec.reference_levels):
        return "level"
    return "number" if name == time else None


def _unanswered(coded: Coded) -> list[str]:
    return [code for code in coded.labelled if _NO_ANSWER.search(coded.table[code])]


def _names_its_values(coded: Coded) -> bool:
    """All answers have labels, or most do. A scale labels its ends and middle: no neighbours."""
    unanswered = {*_unanswered(coded)}
    has_label = [code in coded.table for code in coded.codes if code not in unanswered]
    is_most = sum(has_label) > len(has_label) / 2
    return all(has_label) or (is_most and any(map(all, pairwise(has_label))))


def _as_levels(coded: Coded) -> Cells:
    cells, uses = coded.cells, Counter(coded.table.get(code, code) for code in coded.codes)
    if shared := [code for code in coded.labelled if uses[coded.table[code]] > 1]:
        reading = f"in '{cells.name}', codes that share a label are one level"
        cells.note("value_labels", f"{reading}: {coded.shown(shared)}.")
    if unanswered := _unanswered(coded):
        fix = "Add the label to 'missing_values' if it means that the value is missing."
        cells.note(
            "marker_level", f"in '{cells.name}', {coded.shown(unanswered)} is a level. {fix}"
        )
    return coded.named(coded.table)


def as_numbers(coded: Coded, is_settled: bool) -> Cells:
    """The codes, less those that are no answer. Unless `is_settled`, a doubtful one is refused."""
    cells, name = coded.cells, coded.cells.name
    # A weight of 0 is often labelled as not applicable, and says just that.
    if unanswered := [x for x in _unanswered(coded) if (name, x) != (cells.spec.weight, "0")]:
        cells.note("value_labels", f"in '{name}', {coded.shown(unanswered)} is read as missing.")
        coded = coded.without(unanswered)
    if name in cells.raw.stored_text or name in cells.spec.numeric:
        return coded.cells
    if not is_settled and (doubtful := _like_markers(coded)):
        raise InputError(
            f"{cells.raw.name}: '{name}' holds numbers, but {coded.shown(doubtful)} may stand for "
            "a missing value. If so, add the label to 'missing_values'. If not, list the column "
            "under 'numeric' or 'categorical'."
        )
    if coded.labelled:
        reading = f"'{name}' is read as numbers, also where it has labels"
        fix = "" if _asked_for(cells) else " 'categorical' gives levels."
        cells.note("value_labels", f"{reading} ({coded.shown(coded.labelled)}).{fix}")
    return coded.cells


def _like_markers(coded: Coded) -> list[str]:
    """Labelled codes such as 99 or -1 that are no step of a scale. '99 or older' is a number."""
    codes = coded.codes

    def is_step(value: float) -> bool:
        if value < 0:
            return "0" in codes and float(codes[0]) == -float(codes[-1])
        below, is_full = labels.canonical(value - 1), coded.labelled == codes
        return value < 10 and below in codes and (is_full or below not in coded.table)

    return [
        code
        for code in coded.labelled
        if _LIKE_A_MARKER.fullmatch(code)
        and not (code in re.findall(r"-?\d+", coded.table[code]) or is_step(float(code)))
    ]


def as_known_levels(cells: Cells, known: Sequence[str]) -> Cells:
    """New rows give a level by its label, or else by the code that it had in training."""
    own, trained = (
        x.get(cells.name, {}) for x in (cells.raw.value_labels, cells.raw.trained_labels)
    )
    if not (own or trained):
        return cells
    coded = Coded.of(cells, own or trained)
    spelt = {code: labels.canonical(code) for code in coded.codes}
    if not own and ({*spelt.values()} <= {*known} or trained.keys().isdisjoint(spelt.values())):
        return cells
    names = {x: own.get(x) or trained.get(x) or trained.get(spelt[x], x) for x in coded.codes}
    by_name, by_code = (labels.positions([*x], known) for x in (names.values(), names))
    # A model knows a level by its code if that had no label in training.
    is_bare = np.array([code not in trained for code in names], bool)
    places = np.where(is_bare & (by_name < 0), by_code, by_name)
    found = {code: known[k] for code, k in zip(names, places, strict=True) if k >= 0}
    return coded.named(names | found)
