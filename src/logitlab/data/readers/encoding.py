"""A file's bytes as UTF-8."""

import codecs
import re
from itertools import islice

import chardet

from logitlab.errors import Finding, InputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = ("cp874", "cp932", "gb18030", "cp949", "cp950", *(f"cp{n}" for n in range(1250, 1259)))
_WESTERN_LEAD = 0.015  # a pound sign or a few accents fit every code page about equally badly
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,20}+[\x80-\xff][^\r\n,;\t]*")


def as_utf8(content: bytes, declared: str | None, name: str) -> tuple[bytes, list[Finding]]:
    """The text without a byte-order mark, and a finding if its code page is a guess."""
    encoding = declared or _unicode_form(content) or _code_page(content)
    try:
        decoded = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}: line {line} is not text in {encoding}. "
            "Set 'encoding', or 'format' if it is not a text file."
        ) from None
    text = (content if encoding in _UNICODE[:2] else decoded.encode()).removeprefix(codecs.BOM_UTF8)
    if (nul := text.find(0)) >= 0:
        line = text.count(b"\n", 0, nul) + 1
        raise InputError(
            f"{name}: line {line} holds a NUL byte, so it is damaged or is not text. "
            "Export it again, or set 'encoding' or 'format'."
        )
    findings = []
    if not (declared or encoding in _UNICODE) and (
        word := re.search(r"[^\0-\x7f]\w{0,12}", decoded)
    ):
        message = f"{name}: read as {encoding}. If '{word[0]}' looks wrong, set 'encoding'."
        findings.append(Finding("encoding", [], message))
    return text.rstrip(b"\x1a"), findings  # DOS's end of file


def _unicode_form(content: bytes) -> str | None:
    return chardet.detect(
        content,
        max_bytes=len(content),
        compat_names=False,
        include_encodings=_UNICODE,
        no_match_encoding=None,
    )["encoding"]


def _code_page(content: bytes) -> str:
    """The library is shown each word once, since a table's digits and repeats would drown them."""
    words = dict.fromkeys(word[0] for word in islice(_FOREIGN_WORD.finditer(content), 5_000))
    guesses = chardet.detect_all(
        b" ".join([*words, b""]),
        ignore_threshold=True,
        compat_names=False,
        include_encodings=_WINDOWS,
    )
    best = max(guesses, key=lambda g: g["confidence"] + _WESTERN_LEAD * (g["encoding"] == "cp1252"))
    return {"big5hkscs": "cp950", None: "utf-8"}.get(best["encoding"]) or str(best["encoding"])
