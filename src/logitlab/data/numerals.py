"""Numbers as people write them: decimal commas, grouped thousands, currency and per cent."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array
from logitlab.data.columns import Mark

CURRENCY = "$€£¥￥₹₩"
_GAPS = " '’\u00a0\u202f\u2009"
_MOST_BOXES = 30


def _grammar(mark: str) -> str:
    group = f"[{',' if mark == '.' else '.'}{_GAPS}]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}"
    return rf"(?i)^[+-]?((({whole})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf|infinity)$"


def _without_signs(texts: pa.Array) -> pa.Array:
    """Bare numerals. A percentage gets an exponent, which unlike a division is exact."""
    if not pc.any(pc.match_substring_regex(texts, rf"[{CURRENCY}%(−０-９]|\d-$")).as_py():
        return texts
    texts = pc.utf8_normalize(texts, "NFKC")  # full-width digits
    for pattern, replacement in (
        ("−", "-"),
        (rf"^([-+(]?)[{CURRENCY}][{_GAPS}]*|[{_GAPS}]*[{CURRENCY}](\)?)$", r"\1\2"),
        (r"^\((.+)\)$|^([\d.,]+)-$", r"-\1\2"),  # as accountants write a negative
        (rf"[{_GAPS}]*%$", "e-2"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def parse_numbers(texts: pa.Array, mark: str) -> Array:
    """The correctly rounded value of each text under this decimal mark, or NaN if it has none."""
    texts = _without_signs(texts)
    numerals = pc.if_else(pc.match_substring_regex(texts, _grammar(mark)), texts, None)
    grouping = f"[{',' if mark == '.' else '.'}{_GAPS}]"
    bare = pc.replace_substring_regex(numerals, grouping, "")
    values = pc.replace_substring(bare, ",", ".").cast(pa.float64())
    return values.to_numpy(zero_copy_only=False)


def plain_numbers(texts: pa.ChunkedArray, mark: str) -> Array | None:
    """The values, quickly, if every text is a bare numeral with this mark or is null."""
    if mark == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        return texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def evident_mark(point: Array, comma: Array) -> Mark | None:
    """The decimal mark under which more of the same texts are numbers."""
    lead = int(np.isnan(comma).sum() - np.isnan(point).sum())
    return None if lead == 0 else "." if lead > 0 else ","


def as_ticked_boxes(texts: Iterable[str]) -> list[list[int]] | None:
    """The options in each text, if some are like 1,3 and all can be answers to one question."""
    answers = []
    for text in texts:
        if not re.fullmatch(r"-?\d+|[1-9]\d?(,[1-9]\d?)+", text):
            return None
        answers.append(options := [*map(int, text.split(","))])
        if len(options) > 1 and (len(set(options)) < len(options) or max(options) > _MOST_BOXES):
            return None
    return answers if any(len(options) > 1 for options in answers) else None


def look_numeric(cells: list[str] | pa.Array) -> Array:
    texts = pa.array(cells, pa.string())
    return ~(np.isnan(parse_numbers(texts, ".")) & np.isnan(parse_numbers(texts, ",")))
