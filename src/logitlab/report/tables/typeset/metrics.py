"""How wide a text is in Computer Modern at 10 points. Most other text fonts are narrower."""

import re
import unicodedata
from functools import cache

from logitlab.config.maths import in_unicode, pieces, words_of
from logitlab.report.tables.typeset.block import FIGURE_SPACE, Cell
from logitlab.report.text import one_line

MARGIN = 1.02  # for kerning
_BOLD, _MARK_LETTER, _UNKNOWN = 1.16, 4.6, 10.0
_LETTERS = {
    2.8: "il.,:;!'[]|·",
    3.4: " fj-",
    3.7: "I_",
    4.0: "rst()",
    4.5: "cez⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉°ℓ",
    5.0: f"0123456789ago$*/?–\\{{}}^~`{FIGURE_SPACE}",
    5.3: 'kqvxyJ"',
    5.6: "bdhnpuSτ",
    6.6: "FLZ⁻αβγδεηθκλμµνπρσχ",
    7.3: "wBCEPT",
    7.9: "ADGHKNOQRUVXY&+=<>@−±×≤≥",
    8.4: "m#%",
    9.2: "M",
    10.3: "W",
}
_WIDTHS = {letter: width for width, letters in _LETTERS.items() for letter in letters}


@cache
def width_of(text: str) -> float:
    letters = unicodedata.normalize("NFD", in_unicode(text))
    width = sum(_WIDTHS.get(x, 0 if unicodedata.combining(x) else _UNKNOWN) for x in letters)
    width += 1.2 * len(re.findall(r"[.:?!][)\]']* ", letters))  # TeX's space after a sentence
    for maths in (piece for piece, is_maths in pieces(text) if is_maths):
        width += 2 + 5.6 * len(re.findall(r"[-+=<>,]|\\(?:[lg]eq?|times|cdot|pm|approx)", maths))
    return MARGIN * width


def cell_width(cell: Cell) -> float:
    return width_of(cell.text) * (_BOLD if cell.is_bold else 1) + _MARK_LETTER * len(cell.mark)


def bare_words(text: str) -> list[str]:
    return [word.strip(" ") for word in words_of(one_line(text))]


def longest_word(text: str) -> float:
    return max(map(width_of, bare_words(text)), default=0)
