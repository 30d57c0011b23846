"""A file's bytes as UTF-8."""

import codecs
import re
from itertools import islice

import chardet

from logitlab.errors import Finding, InputError

_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = ("cp874", "cp932", "gb18030", "cp949", "cp950", *(f"cp{n}" for n in range(1250, 1259)))
_WESTERN_LEAD = 0.015  # a pound sign or a few accents fit every code page about equally badly
_FOREIGN_WORD = re.compile(rb"[\x80-\xff][^\r\n,;\t]*")
_WORD_START = re.compile(rb"[A-Za-z]*\Z")


def as_utf8(content: bytes, declared: str | None, name: str) -> tuple[bytes, list[Finding]]:
    """The text without a byte-order mark, and a finding if its code page is a guess."""
    encoding = declared or _encoding_of(content)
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


def _encoding_of(content: bytes) -> str:
    """The library sees each foreign word once, since a table's digits would drown them."""
    is_wide = 0 in content[:1024]  # UTF-16 or UTF-32, in which bytes do not show words
    if content.isascii() and not is_wide:
        return "utf-8"
    guesses = chardet.detect_all(
        content if is_wide else b" ".join([*_foreign_words(content), b""]),
        ignore_threshold=True,
        compat_names=False,
        include_encodings=(*_UNICODE, "utf-8-sig", *_WINDOWS),
    )
    best = max(guesses, key=lambda g: g["confidence"] + _WESTERN_LEAD * (g["encoding"] == "cp1252"))
    return {"big5hkscs": "cp950", None: "utf-8"}.get(best["encoding"]) or str(best["encoding"])


def _foreign_words(content: bytes) -> list[bytes]:
    """The first distinct ones that are not ASCII, each to the end of its cell."""
    found = islice(_FOREIGN_WORD.finditer(content), 5_000)
    starts = ((_WORD_START.search(content, max(x.start() - 20, 0), x.start()), x) for x in found)
    return list(dict.fromkeys(start[0] + rest[0] for start, rest in starts if start))
