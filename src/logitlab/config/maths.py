"""Maths in display names.

A `$` in the data is a dollar, and only one in the config opens maths. So that both can be joined
as plain strings, maths travels between two characters that Unicode keeps for a program's own use.
Every output ends with `rendered` or `in_unicode`.
"""

import re
import unicodedata
from collections.abc import Callable

_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
# As in Pandoc, "$5 to $10" is no maths. Nor is "cost ($) and tax ($)".
_TYPED = re.compile(r"\\\$|\$(?![\s)\]])((?:\\.|[^\\$])+?)(?<![\s(\[])\$(?!\d)")

_SIGNS = {"ell": "ℓ", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠"}
_SIGNS |= {"times": "×", "cdot": "·", "pm": "±", "approx": "≈", "sim": "∼", "infty": "∞"}
_SIGNS |= {"sqrt": "√", "sum": "∑", "nabla": "∇", "to": "→", "circ": "°", "|": "‖"}
_SIGNS |= dict.fromkeys(",;: ", " ") | dict.fromkeys(("left", "right", "!"), "")
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307"}
_SCRIPTS = {
    "_": dict(zip("0123456789+-aeijkmnoptx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑᵢⱼₖₘₙₒₚₜₓ", strict=True)),
    "^": dict(zip("0123456789+-inT°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱⁿᵀ°", strict=True)),
}


def marked(typed: str) -> str:
    r"""Text of the config, with each $...$ marked as maths. \$ is a dollar."""
    return _TYPED.sub(lambda found: f"{_OPEN}{found[1]}{_CLOSE}" if found[1] else "$", typed)


def has_maths(text: str) -> bool:
    return bool(_MARKED.search(text))


def pieces(text: str) -> list[tuple[str, bool]]:
    """From left to right, each with whether it is maths."""
    return [(piece, k % 2 == 1) for k, piece in enumerate(_MARKED.split(text)) if piece]


def words_of(text: str) -> list[str]:
    """Each with the spaces after it. Maths stays whole."""
    return re.findall(f" *(?:{_OPEN}[^{_CLOSE}]*{_CLOSE}|[^ ])+ *", text)


def rendered(text: str, words: Callable[[str], str], maths: Callable[[str], str]) -> str:
    """For one format: `words` escapes what is text, and `maths` sets what stood between dollars."""
    return "".join((maths if is_maths else words)(piece) for piece, is_maths in pieces(text))


def in_unicode(text: str) -> str:
    r"""For formats that cannot set maths: $\ell_1$ becomes ℓ₁."""
    return rendered(text, str, _spelt)


def superscript(exponent: int | str) -> str:
    return "".join(_SCRIPTS["^"].get(sign, sign) for sign in str(exponent))


def _spelt(tex: str) -> str:
    tex = re.sub(r"\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol)\s*", "", tex)
    tex = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", _fraction, tex)
    tex = re.sub(r"\\([A-Za-z]+|[^{}_])", _symbol, tex)
    tex = re.sub(r"\\([a-z]+)\s*\{?(.)", lambda x: x[2] + _ACCENTS[x[1]], tex)
    tex = re.sub(r"(?<!\\)([_^])(\{[^{}]*\}|.)", _script, tex)
    return re.sub(r"\\(.)|[{}]", lambda found: found[1] or "", tex).replace("-", "−")


def _fraction(found: re.Match[str]) -> str:
    return "/".join(f"({x})" if re.search("[-+ ]", x) else x for x in found.groups())


def _symbol(found: re.Match[str]) -> str:
    if (name := found[1]) in _ACCENTS:
        return found[0]
    letter = name.upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(
            f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {letter}"
        )
    except KeyError:
        return _SIGNS.get(name, name)


def _script(found: re.Match[str]) -> str:
    small, letters = _SCRIPTS[found[1]], found[2].strip("{}")
    return "".join(map(small.__getitem__, letters)) if {*letters} <= {*small} else found[0]
