"""Which names are slips of the finger for others."""

import re
import unicodedata
from collections.abc import Iterable

_SHORT = 4  # letters, up to which another letter makes another word: aic is no slip for auc


def plain(name: str) -> str:
    """Without case, accents and separators: maxIter and max.iter are max_iter."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


def slips_for(name: str, choices: Iterable[str]) -> list[str]:
    """The choices that `name` is nearest to being a misspelling of."""
    typed = plain(name)
    slips = {x: n for x in choices if (n := _slips(typed, plain(x))) is not None}
    return [choice for choice, count in slips.items() if count == min(slips.values())]


def _slips(typed: str, meant: str) -> int | None:
    """How many, if they are few enough. A prefix is none, as in qpoisson, nor is another number."""
    if typed == meant:
        return 0 if typed else None
    if _undoubled(typed) == _undoubled(meant) or typed == f"{meant}s":
        return 1
    if abs(len(typed) - len(meant)) > 2 or re.findall(r"\d", typed) != re.findall(r"\d", meant):
        return None
    count, shortest = _edits(typed, meant), min(len(typed), len(meant))
    is_reordered, has_same_start = sorted(typed) == sorted(meant), typed[:1] == meant[:1]
    if shortest <= _SHORT:
        is_cut = len(typed) < len(meant) and has_same_start and len(typed) > 2
        return 1 if count == 1 and (is_reordered or is_cut) else None
    if not (has_same_start or is_reordered):
        return 1 if count == 1 and len(typed) <= len(meant) else None
    return count if count <= (1 if shortest < 7 else 2) else None


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _edits(a: str, b: str) -> int:
    """Letters added, dropped, changed, or swapped with the next."""
    rows = [list(range(len(b) + 1))]
    for i, x in enumerate(a, 1):
        rows.append(row := [i])
        for j, y in enumerate(b, 1):
            row.append(min(row[-1] + 1, rows[-2][j] + 1, rows[-2][j - 1] + (x != y)))
            if i > 1 and j > 1 and (x, a[i - 2]) == (b[j - 2], y):
                row[j] = min(row[j], rows[-3][j - 2] + 1)
    return rows[-1][-1]
