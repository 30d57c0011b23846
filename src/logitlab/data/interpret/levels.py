"""A column as levels: which cells are one level, what it is called, and in which order."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array
from logitlab.data import labels, numerals
from logitlab.data.columns import Column
from logitlab.data.interpret.cells import Cells
from logitlab.data.texts import among
from logitlab.errors import listing


def read_levels(cells: Cells, as_written: bool = False) -> Column:
    """Spellings of a word are one level, unless the levels are declared. Codes never merge."""
    texts, values = _texts(cells), _values(cells)
    is_declared = as_written or cells.has_own_levels
    counted = {"none", "nil"} if is_declared else set()  # as in None, 1, 2
    present = _present(cells, texts, values is not None, counted)
    is_text = pa.types.is_dictionary(cells.type) or cells.name in cells.raw.stored_text
    if not is_text and all(re.fullmatch(r"-?\d+\.0", texts[i]) for i in np.flatnonzero(present)):
        texts = [text.removesuffix(".0") for text in texts]  # as pandas writes codes beside gaps
    identity = _identity_of_stored if is_text else labels.identity
    groups = _grouped(cells, texts, present, str if is_declared else identity)
    if not as_written:
        _note_spellings(cells, {name: {texts[i] for i in group} for name, group in groups.items()})
    if pa.types.is_dictionary(cells.type):
        return replace(_column(cells, groups), has_own_order=True)
    order = labels.in_order(list(groups))
    if values is not None:
        order.sort(key=lambda level: np.nan_to_num(values[groups[level][0]], nan=np.inf))
    return _column(cells, {level: groups[level] for level in order})


def read_labels(cells: Cells) -> Column:
    """Levels of a target that nothing declares: there 1, +1 and 1.0 are one label."""
    values = _values(cells)
    if values is None or cells.has_own_levels or cells.name in cells.raw.stored_text:
        return read_levels(cells)
    texts = [  # whole numbers go by their text, which is exact however long it is
        labels.canonical(text if text.isdigit() or not np.isfinite(value) else value)
        for text, value in zip(_texts(cells), values.tolist(), strict=True)
    ]
    groups = _grouped(cells, texts, _present(cells, texts, True, set()), str)
    return _column(cells, {level: groups[level] for level in labels.in_order(list(groups))})


def read_known_levels(cells: Cells, known: Sequence[str]) -> Column:
    """Levels under their names in `known`, where they match one."""
    texts = _texts(cells)
    unmarked = [level for level in known if level.lower() not in labels.USUAL_MARKERS]
    are_numerals = bool(unmarked and numerals.look_numeric(unmarked).all())
    present = _present(cells, texts, are_numerals, {level.lower() for level in known})
    places = labels.positions(texts, known, by_spelling=not pa.types.is_dictionary(cells.type))
    if (places[present] == labels.UNKNOWN).any() and (values := _values(cells)) is not None:
        bare = labels.positions([*map(repr, values.tolist())], known, False)  # such as $5 for 5
        places = np.where((places == labels.UNKNOWN) & np.isfinite(values), bare, places)
    if pa.types.is_dictionary(cells.type):  # it tells 3.10 from 3.1 if it declares both
        is_taken = np.isin(places, labels.positions([*{*texts} & {*known}], known))
        places[is_taken & ~np.isin(texts, known)] = labels.UNKNOWN
    if (unclear := present & (places == labels.SEVERAL)).any():
        text = cells.first(unclear)[1]
        alike = listing([x for x in known if labels.positions([text], [x])[0] == 0] or known)
        raise cells.fault(unclear, f"'{{}}' may be any of the levels {alike}. Write it as one.")
    names = [known[place] if place >= 0 else x for x, place in zip(texts, places, strict=True)]
    return _column(cells, _grouped(cells, names, present, str))


def _identity_of_stored(text: str) -> str:
    """In stored text, a capital within a word is no slip of the hand: hId, MBps."""
    return text if re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", text) else labels.identity(text)


def _texts(cells: Cells) -> list[str]:
    return [" ".join(text.split()) for text in cells.words.texts.to_pylist()]


def _values(cells: Cells) -> Array | None:
    """Each word's value, if all that occur are numerals or markers."""
    words = cells.words
    point, comma = (numerals.parse_numbers(words.texts, mark) for mark in ".,")
    mark = cells.spec.decimal or numerals.evident_mark(point, comma) or cells.raw.decimal
    values = comma if mark == "," else point
    return values if words.given.any() and np.isfinite(values[words.given]).all() else None


def _present(cells: Cells, texts: list[str], are_numerals: bool, kept: set[str]) -> Array:
    """The words that are levels. Among numerals, markers such as NA are not, unless `kept`."""
    words = cells.words
    if not are_numerals:
        return words.counts > 0
    is_level = pa.types.is_dictionary(cells.type) | among(pc.utf8_lower(words.texts), kept)
    present = words.given | (is_level & (words.counts > 0))
    markers = [*map(labels.canonical, cells.spec.missing_values)]  # -9 also covers -9.0
    return present & ~np.isin([*map(labels.canonical, texts)], markers) if markers else present


def _grouped(
    cells: Cells, texts: list[str], present: Array, identity: Callable[[str], str]
) -> dict[str, list[int]]:
    """The positions of each level's spellings, under the commonest of them."""
    spellings, counts = defaultdict(list), cells.words.counts
    for position in np.flatnonzero(present).tolist():
        spellings[identity(texts[position])].append(position)
    return {
        texts[min(group, key=lambda i: (-counts[i], texts[i]))]: group
        for group in spellings.values()
    }


def _column(cells: Cells, groups: dict[str, list[int]]) -> Column:
    recode = np.full(len(cells.words.texts), -1, np.int32)
    for code, group in enumerate(groups.values()):
        recode[group] = code
    return Column(cells.name, "level", recode[cells.words.codes], tuple(groups))


def _note_spellings(cells: Cells, spellings: dict[str, set[str]]) -> None:
    alike = defaultdict(set)
    for level in spellings:
        alike[labels.canonical(level).casefold()].add(level)
    for kind, groups, outcome in (
        ("case_merged", spellings, "are spellings of one label. 'categorical' keeps them apart"),
        ("case_kept", alike, "look alike, but are taken for different codes"),
    ):
        if found := ["/".join(sorted(group)) for group in groups.values() if len(group) > 1]:
            cells.note(kind, f"in '{cells.name}', {listing(found)} {outcome}.")
