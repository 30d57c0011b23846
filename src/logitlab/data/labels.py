"""When two spellings are the same label, and which spellings mean that a value is missing."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from logitlab.arrays import Array

ALWAYS_MISSING = ("", "?")
# Missing in a column of numbers or dates, but levels in a column of text. In lower case.
NOT_AVAILABLE = {"na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "\\n"}
USUAL_MARKERS = {
    *NOT_AVAILABLE,
    *("none", "nil", "missing", ".", "..", "-", "--", "–", "—"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}

UNKNOWN, SEVERAL = -1, -2  # the position of a label that matches no known one, or more than one

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
# Case carries meaning in short codes and in runs of letters: genotypes (AaBb), ratings (Aaa).
_CODE = re.compile(r"(?!(no|ok|y|n)$)(.{1,2}|(([a-z])\4+)+)")


def is_number(text: str) -> bool:
    return len(text) < 100 and _NUMBER.fullmatch(text) is not None


def canonical(value: str | float) -> str:
    """One spelling for each number, so that 1, +1 and 1.0 are the same label."""
    if isinstance(value, str):
        if not is_number(value):
            return value
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    return str(int(value)) if isinstance(value, int) or value.is_integer() else repr(value)


def identity(label: str) -> str:
    """What all spellings of a label share. Among words, 01 and 1 are codes, and stay apart."""
    folded = unicodedata.normalize("NFKC", label.casefold())  # also full-width letters
    folded = folded.removesuffix(".") if folded[:-1].isalpha() and len(folded) > 3 else folded
    return label if len(folded) <= 12 and _CODE.fullmatch(folded) else folded


def value_of(label: str) -> Decimal | None:
    """The number that a label spells, however a spreadsheet has respelt it. TRUE is 1."""
    text = {"true": "1", "false": "0"}.get(label.lower(), label.removesuffix("%"))
    text = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
    if not is_number(text):
        return None
    return Decimal(text) / 100 if label.endswith("%") else Decimal(text)


def positions(labels: Sequence[str], known: Sequence[str], by_spelling: bool = True) -> Array:
    """Where each label stands among `known`: by its text, else its spelling, else its value."""
    found = np.full(len(labels), UNKNOWN, np.int32)
    for key in (str, identity, value_of) if by_spelling else (str, value_of):
        if not len(rest := np.flatnonzero(found == UNKNOWN)):
            break
        place: dict[object, int] = {}
        for position, meaning in enumerate(map(key, known)):
            place[meaning] = SEVERAL if meaning in place else position
        place.pop(None, None)
        found[rest] = [place.get(key(labels[index]), UNKNOWN) for index in rest.tolist()]
    return found


def in_order(labels: Sequence[str]) -> list[str]:
    """Numbers by value, then words by alphabet whatever their case."""
    return sorted(labels, key=lambda x: (0, float(x), x) if is_number(x) else (1, x.casefold(), x))
