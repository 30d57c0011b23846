"""Text in figures: how wide it is, where it breaks, and how its maths is set."""

import re
from functools import cache

from matplotlib import rcParams
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

from logitlab.config.maths import has_maths, in_unicode, pieces, rendered, words_of
from logitlab.errors import InputError
from logitlab.report.text import one_line

Size = str | float  # of a font: in points, or a word such as "small"

_RULER = RendererAgg(1, 1, 288)
_CHINESE = re.compile("[\u2e80-\ud7ff]")


def short(text: str, most: int = 90) -> str:
    """Cut in the middle, since long names tend to differ at their ends. Maths is never cut."""
    text = one_line(text)
    if len(text) <= most or has_maths(text):
        return text
    return f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def capital(text: str) -> str:
    """For words of ours that start a label. A Greek letter would change its meaning."""
    return text[0].upper() + text[1:] if text[:1].isascii() and text else text


def signed(number: float, digits: int = 3) -> str:
    """With so many significant digits, and a true minus sign."""
    return f"{float(f'{number:.{digits}g}'):zg}".replace("-", "−")


def width_of(text: str, size: Size = "medium") -> float:
    """Of its longest line, in inches."""
    font = FontProperties(size=size).get_size_in_points(), *rcParams["font.family"]
    return max(_width(line, *font) for line in text.split("\n"))


@cache
def _width(line: str, points: float, *family: str) -> float:
    font, is_maths = FontProperties(family=list(family), size=points), _can_set(line)
    line = _for_matplotlib(line) if is_maths else in_unicode(line)
    return _RULER.get_text_width_height_descent(line, font, is_maths)[0] / _RULER.dpi


def wrapped(text: str, room: float, size: Size = "medium") -> str:
    """In lines of at most `room` inches."""
    return "\n".join(line for own in text.split("\n") for line in _lines(own, room, size))


def in_lines(text: str, most: int, room: float, size: Size) -> str:
    """Wrapped, and cut where it would need more lines than these."""
    cuts = (wrapped(short(text, letters), room, size) for letters in range(len(text), 7, -1))
    return next((cut for cut in cuts if cut.count("\n") < most), short(text, 8))


def _lines(text: str, room: float, size: Size) -> list[str]:
    if width_of(text, size) <= room:
        return [text]
    lines, text = [""], text.replace(" = ", "\u00a0=\u00a0")
    for word in (part for whole in words_of(text) for part in _parts(whole, room, size)):
        if lines[-1] and width_of((lines[-1] + word).rstrip(), size) > room:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _parts(word: str, room: float, size: Size) -> list[str]:
    """A word that is too long breaks after its signs, or else anywhere."""
    if has_maths(word) or width_of(word.rstrip(), size) <= room:
        return [word]
    parts = re.split(r"(?<=[_:/,(\[\u00a0-])(?=\S)", word)
    return [x for part in parts for x in (part if width_of(part, size) > room else [part])]


def set_maths(text: Text) -> None:
    """Only a text with marked maths is parsed, so a dollar in any other stays a dollar."""
    if _can_set(own := text.get_text()):
        text.set(text=_for_matplotlib(own), parse_math=True)
    elif has_maths(own):
        text.set_text(in_unicode(own))


def _can_set(text: str) -> bool:
    """Beside maths, matplotlib would not look in a second font for Chinese."""
    words = (piece for piece, is_maths in pieces(text) if not is_maths)
    return has_maths(text) and not any(map(_CHINESE.search, words))


def _for_matplotlib(text: str) -> str:
    return rendered(text, lambda words: words.replace("$", r"\$"), _checked)


@cache
def _checked(tex: str) -> str:
    maths = "${}$".format(re.sub(r"\\([lg]e)(?![a-z])", r"\\\1q", tex))
    try:
        MathTextParser("path").parse(maths)
    except ValueError as error:
        reason = re.sub(r"^\w+: |, found .*|\s*\(at char.*", "", str(error).splitlines()[-1])
        raise InputError(
            rf"matplotlib cannot set the maths ${tex}$: {reason}. Write \$ for a dollar."
        ) from None
    return maths
