"""Users' text stays text in every format, and numbers are shown alike everywhere."""

import math
import re
from functools import cache
from typing import Any

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@cache
def for_spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    is_formula = text.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


@cache
def for_markdown(text: str) -> str:
    # An underscore within a word, as in log_loss, means nothing to Markdown.
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def exact(value: Any) -> str:
    """A CSV cell, at full precision. What is undefined is empty."""
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else str(value)
    if isinstance(value, str):
        return for_spreadsheet(value)
    return str(value).lower()


def rounded(value: Any, decimals: int | None = None) -> str:
    """A cell for people: so many decimals, or else four significant digits."""
    if isinstance(value, str):
        return value
    if not isinstance(value, float) or not math.isfinite(value):
        return exact(value)
    if decimals is not None and abs(value) < 1e6:
        return f"{value:z.{decimals}f}"
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def roughly(value: float) -> str:
    """To two digits, without an exponent for mere hundreds."""
    return f"{float(f'{value:.2g}'):g}"


def with_interval(value: float, low: float, high: float) -> str:
    """Such as "2.82 (2.32, 3.43)": two decimals, or as many as tell the ends apart."""
    width = high - low if high > low else abs(value)

    def text(number: float) -> str:
        if abs(number) > 10 and width > 100:
            return in_print(number, 0)
        # A ratio must not be rounded to zero.
        sizes = [x for x in (width, *((value, number) if low > 0 else ())) if 0 < x < math.inf]
        return in_print(number, max([2, *(math.ceil(0.3 - math.log10(size)) for size in sizes)]))

    return f"{text(value)} ({text(low)}, {text(high)})" if low <= high else text(value)


def in_print(value: float, decimals: int) -> str:
    """With a true minus sign, which no spreadsheet takes for a formula."""
    if not math.isfinite(value):
        return ""
    is_plain = decimals <= 6 and abs(value) < 1e7
    return (f"{value:z.{decimals}f}" if is_plain else f"{value:.2e}").replace("-", "−")


def p_in_print(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else in_print(p_value, 3 if p_value < 0.1 else 2)
