"""A file's bytes as UTF-8."""

import codecs
import re
from collections.abc import Sequence
from itertools import islice

import chardet

from logitlab.errors import Finding, InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LATIN = ("cp1250", "cp1252", "cp1254")
# These fill whole words. Baltic is with them, as its single accents pass for Nordic ones.
_OTHER = ("cp874", "cp932", "gb18030", "cp949", "cp950", *(f"cp125{n}" for n in (1, 3, 5, 6, 7)))
_WESTERN_LEAD = 0.03  # a pound sign or a few accents fit every code page about equally badly
_FOREIGN_WORD = re.compile(rb"[\x80-\xff][^\r\n,;\t]*")
_WORD_START = re.compile(rb"[A-Za-z]*\Z")


def as_utf8(
    content: bytes, declared: str | None, name: str, expected: Sequence[str]
) -> tuple[bytes, list[Finding]]:
    """The text without a byte-order mark, and a finding if its code page is a guess."""
    encoding = declared or _encoding_of(content, expected)
    try:
        is_ready = encoding == "utf-8" and content.isascii()
        text = content if is_ready else content.decode(encoding).encode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}: line {line} is not text in {encoding}. "
            "Set 'encoding', or 'format' if it is not a text file."
        ) from None
    if (nul := text.find(0)) >= 0:
        line = text.count(b"\n", 0, nul) + 1
        raise InputError(
            f"{name}: line {line} holds a NUL byte, so it is damaged or is not text. "
            "Export it again, or set 'encoding' or 'format'."
        )
    guessed = [] if declared or encoding.startswith("utf") else _foreign_words(text)[:1]
    advice = (f"If '{word.decode()[:20]}' looks wrong, set 'encoding'." for word in guessed)
    findings = [Finding("encoding", [], f"{name}: read as {encoding}. {x}") for x in advice]
    return text.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a"), findings  # DOS's end of file


def _encoding_of(content: bytes, expected: Sequence[str]) -> str:
    """The library sees each foreign word once, since a table's digits would drown them."""
    is_wide = 0 in content[:1024]  # UTF-16 or UTF-32, in which bytes do not show words
    if content.isascii() and not is_wide:
        return "utf-8"
    sample = content if is_wide else b" ".join([*_foreign_words(content), b""])
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        compat_names=False,
        include_encodings=(*_UNICODE, *_LATIN, *_OTHER),
    )
    scores = {
        (x["encoding"] or "utf-8").replace("big5hkscs", "cp950"): x["confidence"] for x in guesses
    }
    is_accented = not re.search(rb"[\x80-\xff]{2}", sample)
    foreign = re.findall(r"[A-Za-z]*[^\0-\x7f]\w*", " ".join(expected))[:500]

    def fit(encoding: str) -> tuple[int, bool, float]:
        text = sample[: 2**18].decode(encoding, "replace")
        lead = _WESTERN_LEAD * (encoding == "cp1252") * (1 if is_accented else 0.5)
        is_possible = encoding in scores and not (is_accented and encoding in _OTHER)
        return sum(word in text for word in foreign), is_possible, scores.get(encoding, 0) + lead

    return max([*scores, *_LATIN, *_OTHER], key=fit)


def _foreign_words(content: bytes) -> list[bytes]:
    """The first distinct ones that are not ASCII, each to the end of its cell."""
    found = islice(_FOREIGN_WORD.finditer(content), 5_000)
    starts = ((_WORD_START.search(content, max(x.start() - 20, 0), x.start()), x) for x in found)
    return list(dict.fromkeys(start[0] + rest[0] for start, rest in starts if start))
