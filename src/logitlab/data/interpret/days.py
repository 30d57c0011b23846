"""A column as days: the order of day and month, and the century of two-digit years."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array
from logitlab.data import dates
from logitlab.data.columns import Column, Notation
from logitlab.data.contract import NumberRule
from logitlab.data.interpret.cells import Cells

_USUAL_YEAR = 1990  # where nothing else tells the century, dates lie as near to this as they can
_SET_FIRST_YEAR = "Set 'first_year' to the earliest year that the dates can have."


def read_days(cells: Cells, is_required: bool, rule: NumberRule | None = None) -> Column | None:
    """The column, or None if it holds something else."""
    column = (
        _stored(cells) if pa.types.is_temporal(cells.type) else _spelt(cells, is_required, rule)
    )
    if not (column and rule) or column.missing.all():
        return column
    if (trained := rule.notation.unit) not in (None, unit := column.notation.unit):
        problem = f"this is a {unit}, but in training it was a {trained}."
        raise cells.raw.fault(cells.name, int(column.missing.argmin()), problem)
    return column


def _stored(cells: Cells) -> Column:
    days = dates.stored_days(cells.stored)
    if markers := cells.spec.missing_values:
        days = np.where(np.isin(days, dates.parse_dates(markers, False)), np.nan, days)
    is_date = pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)
    return Column(cells.name, "date", days, notation=Notation("date" if is_date else "duration"))


def _spelt(cells: Cells, is_required: bool, rule: NumberRule | None) -> Column | None:
    words = cells.words
    dated = dates.look_like_dates(words.texts) & ~words.marker
    if not cells.are_all("date", dated, is_required):
        return None
    texts, first_year = pc.if_else(dated, words.texts, "").to_pylist(), cells.spec.first_year
    years = np.array([*map(dates.short_year, texts)], float)
    if not np.isnan(years).all():
        _refuse_year_first(cells, texts, years, rule)
        first_year = first_year or _first_year(cells, texts, years, rule)
        by_name = cells.spec.first_year or (rule and rule.notation.first_year_by_name) or first_year
        texts = [dates.with_century(text, first_year, by_name) for text in texts]
    days = dict.fromkeys((False, True), dates.parse_dates(texts, day_first=False))
    if dates.order_matters(words.texts):
        days[True] = dates.parse_dates(texts, day_first=True)
    day_first = _day_first(cells, days, rule)
    values = days[bool(day_first)]
    if not cells.are_all("date", ~np.isnan(values), is_required):
        return None
    unit = "duration" if dates.are_clock_times(words.texts)[dated].all() else "date"
    notation = Notation(unit, None, day_first, first_year)
    return Column(cells.name, "date", values[words.codes], notation=notation)


def _refuse_year_first(
    cells: Cells, texts: list[str], years: Array, rule: NumberRule | None
) -> None:
    """In 24-01-31 the last number is the day, if it varies as days do and the first does not."""
    is_short = ~np.isnan(years)
    leading = {int(re.split(r"\D", texts[i])[0]) for i in np.flatnonzero(is_short)}
    last = set(years[is_short].tolist())
    are_days = last <= set(range(1, 32)) and len(last) > max(2 * len(leading), 12)
    is_settled = cells.spec.day_first is not None or (rule and rule.notation.day_first is not None)
    if are_days and max(leading) > 12 and not is_settled:
        problem = "'{}' may have the year first. Write years in full, or if not, set 'day_first'."
        raise cells.fault(is_short, problem)


def _day_first(cells: Cells, days: dict[bool, Array], rule: NumberRule | None) -> bool | None:
    """As declared, or as some date shows, or as in training; None if it does not matter."""
    if cells.spec.day_first is not None:
        return cells.spec.day_first
    if lead := np.isnan(days[False]).sum() - np.isnan(days[True]).sum():
        return bool(lead > 0)
    if rule and rule.notation.day_first is not None:
        return rule.notation.day_first
    if (differ := np.abs(days[True] - days[False]) > 0).any():
        problem = "'{}' may have the day or the month first. Set 'day_first' to true or false."
        raise cells.fault(differ, problem)
    return None


def _first_year(cells: Cells, texts: list[str], years: Array, rule: NumberRule | None) -> int:
    """The start of the hundred years that have the training dates, or else these, in the middle."""
    is_short = ~np.isnan(years)
    unclear = cells.fault(is_short, f"the century of '{{}}' is unclear. {_SET_FIRST_YEAR}")
    if rule and rule.notation.first_year:
        return rule.notation.first_year
    if rule and rule.bounds:
        low, high = (int(dates.year_of(days)) for days in rule.bounds)
        if high - low >= 100:
            raise unclear
        return _centred(low, high)
    # On a dial of a hundred years, the dates are one run that begins after the one wide gap.
    seen = np.unique(years[is_short]).astype(int)
    gaps = np.diff(seen, prepend=seen[-1] - 100)
    if gaps.max() <= 2 * np.delete(gaps, gaps.argmax()).max(initial=0):
        raise unclear
    start, length = int(seen[gaps.argmax()]), 100 - int(gaps.max())
    whole = dates.parse_dates(
        [text for text, x in zip(texts, is_short, strict=True) if not x], False
    )
    near = _USUAL_YEAR if np.isnan(whole).all() else dates.year_of(float(np.nanmedian(whole)))
    start += 100 * round((near - start - length / 2) / 100)
    reading = f"the two-digit years of '{cells.name}' are read as {start} to {start + length}"
    cells.note("century", f"{reading}. Wrong? {_SET_FIRST_YEAR}")
    return _centred(start, start + length)


def _centred(earliest: int, latest: int) -> int:
    """The first of a hundred years that hold these two, with equal room on both sides."""
    return earliest - (99 - (latest - earliest)) // 2
