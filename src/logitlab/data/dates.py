"""Dates as days since 1970-01-01 in UTC; a time of day alone is a fraction of a day."""

import re
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from logitlab.arrays import Array
from logitlab.data.texts import matching

_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_EITHER_WAY = r"\d\d?(/\d\d?/|-\d\d?-|\. ?\d\d?\. ?)(\d{4}|\d\d)"
_DAY = "|".join(
    (
        r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}年\d\d?月\d\d?日|(19|20)\d\d-(0\d|1[0-2])",
        _EITHER_WAY,
        rf"([a-z]+, )?(\d\d?(st|nd|rd|th|\.)?[- ]?)?{_MONTH}[- ]?(\d\d?(st|nd|rd|th)?,? )?\d{{4}}",
        rf"\d\d?[- ]{_MONTH}[- ]\d\d",
    )
)
_DATE = rf"(?i)^(({_DAY})(,?[ t]{_CLOCK} ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)?)?|{_CLOCK})$"
_SHORT_YEAR = re.compile(
    rf"(?i)(?P<before>\d\d?(/\d\d?/|-\d\d?-|\. ?\d\d?\. ?|[- ]{_MONTH}[- ]))(?P<year>\d\d)(?!\d)"
)
_MICROSECONDS_A_DAY = 86_400e6


def look_like_dates(texts: pa.Array) -> Array:
    return matching(texts, _DATE)


def order_matters(texts: pa.Array) -> bool:
    return pc.match_substring_regex(texts, f"^{_EITHER_WAY}").true_count > 0


def are_clock_times(texts: pa.Array) -> Array:
    return matching(texts, f"(?i)^{_CLOCK}$")


def short_year(text: str) -> int | None:
    """The year of a date that gives only two digits of it."""
    return int(match["year"]) if (match := _SHORT_YEAR.match(text)) else None


def with_century(text: str, first_year: int, by_name: int) -> str:
    """`by_name` is the first year for a date that names its month."""
    if not (match := _SHORT_YEAR.match(text)):
        return text
    first_year = by_name if re.search("[A-Za-z]", match["before"]) else first_year
    year = first_year + (int(match["year"]) - first_year) % 100
    return f"{match['before']}{year}{text[match.end() :]}"


def year_of(days: float) -> float:
    return 1970 + days / 365.2425


def stored_days(cells: pa.ChunkedArray) -> Array:
    """Days, from any of Arrow's temporal types."""
    if pa.types.is_duration(cells.type):
        unit = pa.duration("us")
    else:
        unit = pa.time64("us") if pa.types.is_time(cells.type) else pa.timestamp("us")
    return cells.cast(unit, safe=False).cast(pa.int64()).to_numpy() / _MICROSECONDS_A_DAY


def parse_dates(texts: list[str], day_first: bool) -> Array:
    """Days, or NaN for what is no date when day and month stand in this order."""
    spelt = [_year_first(text, day_first) for text in texts]
    with warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(spelt, format="mixed", errors="coerce", utc=True).as_unit("us")
    return np.where(moments.isna(), np.nan, moments.asi8 / _MICROSECONDS_A_DAY)


def _year_first(text: str, day_first: bool) -> str:
    """Spell out the order, which pandas would otherwise choose anew for each cell."""
    if re.fullmatch(_CLOCK, text, re.IGNORECASE):
        return f"1970-01-01 {text}"
    if not (match := re.match(_EITHER_WAY, text)):
        return re.sub("[年月]", "-", text).replace("日", "")
    first, second, year = map(int, re.findall(r"\d+", match[0]))
    day, month = (first, second) if day_first else (second, first)
    return f"{year}-{month:02}-{day:02}{text[match.end() :]}" if month <= 12 else ""
