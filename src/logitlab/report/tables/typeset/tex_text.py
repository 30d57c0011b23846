"""Text as plain pdflatex sets it, with no package and in its default font encoding."""

import re
import unicodedata
from functools import cache

from logitlab.config.maths import rendered
from logitlab.report.tables.typeset.block import FIGURE_SPACE
from logitlab.report.text import one_line


def _commands(pairs: str, form: str) -> dict[str, str]:
    """From words that are each a character and then its command's name."""
    return {word[0]: form % word[1:] for word in pairs.split()}


_SIGNS = {character: f"\\{character}" for character in "&%$#_{}"}
_SIGNS |= {character: f"{{{character}}}" for character in "[]*"}  # \\ would take them for its own
_SIGNS |= {"−": "$-$", "–": "--", "—": "---", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}"}
_SIGNS |= {'"': r"\texttt{\char34}", "°": r"$^\circ$", "′": "$'$", "″": "$''$", "⁄": "/"}
_SIGNS |= {"\u00a0": "~", "\u00ad": r"\-", FIGURE_SPACE: r"\hphantom{0}", "‐": "-", "„": ",,"}
_SIGNS |= _commands(
    r"\backslash ~asciitilde ^asciicircum <less >greater |bar `asciigrave €euro £sterling ¥yen "
    "¢cent ©copyright ®registered ™trademark ‰perthousand ¡exclamdown ¿questiondown ₩won "
    "¤currency ¦brokenbar №numero ªordfeminine ºordmasculine ´asciiacute",
    r"\text%s{}",
)
_SIGNS |= _commands("ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi §S ¶P …dots", r"\%s{}")
_SIGNS |= _commands(
    "ðdh ÐDH þth ÞTH đdj ĐDJ ŋng ŊNG «guillemotleft »guillemotright ‹guilsinglleft ›guilsinglright",
    r"{\fontencoding{T1}\selectfont\%s}",
)
_SIGNS |= _commands(
    "≤leq ≥geq ⩽leq ⩾geq ≦leq ≧geq ≠neq ≈approx ∼sim ≡equiv ≪ll ≫gg ±pm ∓mp ×times ÷div ·cdot "
    "⋅cdot •bullet ∞infty √surd ∑Sigma ∏Pi ∆Delta ∂partial ∇nabla ∈in ∩cap ∪cup ∧wedge ∨vee "
    "¬neg ∝propto "
    "→rightarrow ←leftarrow ↑uparrow ↓downarrow ↔leftrightarrow ⇒Rightarrow ℓell ‖Vert †dagger "
    "‡ddagger ∅emptyset ∗ast ★star ✓surd µmu ϕphi ϵepsilon ϑvartheta "
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho ςvarsigma σsigma τtau υupsilon φvarphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega",
    r"$\%s$",
)
_SIGNS |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # these look Latin
# By combining character: the accent's command in text, and in maths.
_ACCENTS = {"\u0300": ("`", "grave"), "\u0301": ("'", "acute"), "\u0302": ("^", "hat")}
_ACCENTS |= {"\u0303": ("~", "tilde"), "\u0304": ("=", "bar"), "\u0306": ("u", "breve")}
_ACCENTS |= {"\u0307": (".", "dot"), "\u0308": ('"', "ddot"), "\u030c": ("v", "check")}
_ACCENTS |= {"\u030a": ("r", "mathring"), "\u030b": ("H", ""), "\u0323": ("d", "")}
_ACCENTS |= {"\u0327": ("c", ""), "\u0326": ("textcommabelow", ""), "\u0328": ("k", "")}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)")
# Between two raised characters, or two lowered ones, which make one exponent or index.
_NEXT_SCRIPT = re.compile(r"(?<=\$\^\{.)\}\$\$\^\{|(?<=\$_\{.)\}\$\$_\{")
LETTER = re.compile(r".[\u0300-\u036f]*", re.DOTALL)


@cache
def for_latex(text: str) -> str:
    """Scripts that TeX's own fonts lack, such as Chinese, are left for XeLaTeX to set."""
    return rendered(one_line(text), _words, lambda maths: f"${_maths(maths)}$")


def _words(text: str) -> str:
    parts = _LIGATURE.split(unicodedata.normalize("NFC", text))
    tex = "{}".join("".join(map(_letter, LETTER.findall(part))) for part in parts)
    return _NEXT_SCRIPT.sub("", tex)


def _maths(tex: str) -> str:
    """It is the user's own TeX, but a bare % or # there would end the line."""
    tex = re.sub(r"(?<!\\)[%#]", r"\\\g<0>", tex)
    return re.sub(r"[^\x00-\x7f]", lambda found: rf"\mbox{{{_letter(found[0])}}}", tex)


@cache
def _letter(letter: str) -> str:
    """A character with its accents."""
    if letter in _SIGNS or letter.isascii():
        return _SIGNS.get(letter, letter)
    if unicodedata.category(letter[0]) == "Cf":  # such as a zero-width space
        return ""
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if accents and {*accents} <= {*_ACCENTS} and (base in _SIGNS or base.isascii()):
        return _accented(base, accents)
    plain, form = unicodedata.normalize("NFKC", letter), unicodedata.decomposition(letter[0])
    if form.startswith(("<super>", "<sub>")) and re.fullmatch(r"[\w+−=()]", plain, re.ASCII):
        return f"${'^' if 'super' in form else '_'}{{{plain.replace('−', '-')}}}$"
    return _words(plain) if plain != letter else letter


def _accented(base: str, accents: list[str]) -> str:
    tex = _SIGNS.get(base, base)
    if tex.startswith("$") or len(accents) > 1:  # only maths stacks them
        inner = tex.strip("$") if tex.startswith("$") else rf"\mbox{{{tex}}}"
        for in_text, in_maths in map(_ACCENTS.__getitem__, accents):
            below = rf"\mbox{{\{in_text}{{${inner}$}}}}"
            inner = rf"\{in_maths}{{{inner}}}" if in_maths else below
        return f"${inner}$"
    command = _ACCENTS[accents[0]][0]
    is_dotless = base in "ij" and unicodedata.combining(accents[0]) == 230  # the accent is above
    tex = rf"\{command}{{{chr(92) * is_dotless}{tex}}}"
    return rf"{{\fontencoding{{T1}}\selectfont{tex}}}" if command == "k" else tex
