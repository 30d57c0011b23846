"""Named columns from the rows below a header, without what is not data: margins, notes, totals."""

import re
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array
from logitlab.data.dates import look_like_dates
from logitlab.data.labels import ALWAYS_MISSING, USUAL_MARKERS, is_number
from logitlab.data.numerals import look_numeric, parse_numbers
from logitlab.data.raw import Raw, refuse_duplicates
from logitlab.data.readers.layout import Layout, Row, filled
from logitlab.errors import InputError, listing

_SUMMARY = re.compile(
    r"(?i)((grand |sub-?)?total[se]?|sum|summe|gesamt|mean|average|median|合计|总计|合計|平均)"
    r"[ :：]*(\(.*\))?"
)


def fill_from_rows(raw: Raw, rows: list[Row], lines: list[int], layout: Layout) -> Raw:
    """Fill `raw` from all the rows of a file, which may differ in length."""
    note_skipped(raw, [(lines[i], rows[i]) for i in layout.skipped], "above the data")
    width, end = layout.width, len(rows)
    while end > layout.start and _is_remark(rows[end - 1], width):
        end -= 1
    kept, remarks = [], []
    for i in range(layout.start, len(rows)):
        row = rows[i]
        if len(row) == width or (len(row) > width and not filled(row[width:])):
            kept.append(i)
        elif i >= end or not filled(row) or row[0].startswith("#"):
            remarks += [(lines[i], row)] if filled(row) else []
        else:
            raise InputError(
                f"{raw.name}: {raw.line_word} {lines[i]} has {len(row)} cells where the others "
                f"have {width}: {listing(row)[:80]}. Add the missing cells, put quotes "
                "around text that holds the delimiter, or set 'delimiter'."
            )
    note_skipped(raw, remarks, "among the data")
    cells = list(zip_longest(*(rows[i] for i in kept), fillvalue=""))[:width]
    raw.lines = np.array(lines)[kept]
    return fill(raw, [pa.chunked_array([column], pa.string()) for column in cells], layout)


def _is_remark(row: Row, width: int) -> bool:
    if len(row) >= width or not filled(row):
        return not filled(row)
    first = row[0].strip()
    return bool(_SUMMARY.fullmatch(first)) or (filled(row) == 1 and not look_numeric([first])[0])


def fill(raw: Raw, columns: list[pa.ChunkedArray], layout: Layout) -> Raw:
    """Fill `raw` from the columns of the data rows."""
    blank = [_equal(column, "") for column in columns]
    if all(gaps.all() for gaps in blank):
        return raw
    header = _aligned(layout.header, columns, bool(blank[-1].all()), raw.name)
    used = [j for j in range(len(columns)) if header[j] or not blank[j].all()]
    while layout.header and len(used) > 1 and not header[used[-1]] and blank[used[-1]].mean() > 0.5:
        name = f"x{used.pop() + 1}"
        raw.note(
            "left_out", [name], f"'{name}' is left out: it has no name and few cells, like notes."
        )
    given = [" ".join(name.split()) for name in header]
    names = [given[j] or _by_place(j, given) for j in used]
    names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
    columns, header = [columns[j] for j in used], [header[j] for j in used]
    refuse_duplicates(names, raw.name)
    if layout.header is None:
        raw.unnamed = range(used[-1] + 1, layout.width + 1)
        raw.note("header", [], f"there is no header, so the columns are {names[0]} to {names[-1]}.")
    elif all(map(is_number, names)):
        raw.note("header", [], "the first row is taken as names; 'header: false' makes it data.")
    elif header[0] in ("", "Unnamed: 0"):
        raw.index = names[0]

    assert raw.lines is not None
    keep = ~np.all([blank[j] for j in used], axis=0)
    if len(empty := np.flatnonzero(~keep[: np.flatnonzero(keep).max(initial=0)])):
        lines = listing(raw.lines[empty])
        raw.note("skipped", [], f"empty rows are skipped: {raw.line_word} {lines}.")
    if layout.header and all(pa.types.is_string(column.type) for column in columns):
        repeated = keep & _equal(columns[-1], header[-1])
        cells_alike = map(_equal, columns, header, strict=False)
        if repeated.any() and (repeated := np.all([*cells_alike], axis=0)).any():
            raw.note("skipped", [], f"{repeated.sum()} repeats of the header are skipped.")
            keep &= ~repeated
    rows = np.flatnonzero(keep)
    footer: list[tuple[int, Row]] = []
    while len(rows) > 2 and len(footer) < 20 and _is_footer(columns, rows):
        footer.insert(0, (raw.lines[rows[-1]], _row(columns, rows[-1])))
        keep[rows[-1]], rows = False, rows[:-1]
    note_skipped(raw, footer, "below the data")
    if len(rows) < len(keep):
        columns, raw.lines = [column.filter(keep) for column in columns], raw.lines[keep]
    raw.n_rows, raw.columns = len(rows), dict(zip(names, columns, strict=True))
    return raw


def _by_place(column: int, taken: Row) -> str:
    name = f"x{column + 1}"
    return f"{name} (unnamed)" if name in taken else name


def _aligned(header: Row | None, columns: list[pa.ChunkedArray], margin: bool, name: str) -> Row:
    """One name for each column, empty where there is none."""
    if header is None:
        return [""] * len(columns)
    spare = len(columns) - len(header)
    if spare == 1 and not margin and _are_row_names(columns[0]):
        return ["", *header]  # R writes no name above them
    if filled(header[len(columns) :]) or (spare > 0 and not margin):
        raise InputError(
            f"{name}: the header has {len(header)} names but the rows have {len(columns)} cells. "
            "Name every column, quote text that holds the delimiter, or set 'delimiter'."
        )
    return (header + [""] * spare)[: len(columns)]


def _are_row_names(cells: pa.ChunkedArray) -> bool:
    texts = cells.cast(pa.string()).fill_null("").unique()
    fractions = pc.match_substring_regex(texts, r"^-?\d+[.,]\d+$").true_count
    return len(texts) == len(cells) and not (fractions or look_like_dates(texts).any())


def _is_footer(columns: list[pa.ChunkedArray], rows: Array) -> bool:
    """Whether the last of `rows` is a note or a row of totals."""
    last = _row(columns, rows[-1])
    numeric = look_numeric(last)
    given = [j for j, x in enumerate(last) if x.lower() not in {*USUAL_MARKERS, *ALWAYS_MISSING}]
    if given and len(last) > 1 and not numeric[given[0]]:
        label = last[given[0]]
        is_note = (
            filled(last) == 1
            and given == [0]
            and (" " in label or look_numeric(_row(columns[:1], rows[0]))[0])
        )
        is_summary = (
            _SUMMARY.fullmatch(label) and numeric[given[1:]].all() and given[0] < len(last) - 1
        )
        if is_note or is_summary:
            return bool(_equal(columns[given[0]], label).sum() == 1)  # else an ordinary level
    sums = np.flatnonzero(numeric)
    return (
        len(rows) > 4
        and sum(bool(last[j].strip("0.")) for j in sums) > (0 if "" in last else 1)
        and all(_ends_in_sum(columns[j].take(rows)) for j in sums)
    )


def _ends_in_sum(cells: pa.ChunkedArray) -> bool:
    readings = (
        (parse_numbers(pc.utf8_trim_whitespace(cells), mark) for mark in ".,")
        if pa.types.is_string(cells.type)
        else [cells.to_numpy().astype(float)]
    )
    # Among small counts, one row equals the sum of one or two others by chance.
    return any(
        np.isfinite(x[-1])
        and np.count_nonzero(np.nan_to_num(x)) not in (2, 3)
        and np.isclose(np.nansum(x[:-1]), x[-1], rtol=1e-6, atol=0)
        for x in readings
    )


def _row(columns: list[pa.ChunkedArray], row: int) -> Row:
    cells = (column[int(row)].as_py() for column in columns)
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _equal(cells: pa.ChunkedArray, text: str) -> Array:
    if not text and not pa.types.is_string(cells.type):
        return cells.is_null().to_numpy()
    return (
        pc.equal(pc.utf8_trim_whitespace(cells.cast(pa.string())), text).fill_null(False).to_numpy()
    )


def note_skipped(raw: Raw, rows: list[tuple[int, Row]], where: str) -> None:
    if rows:
        shown = (f"{line} ({' '.join(' '.join(row).split())[:40]})" for line, row in rows)
        raw.note("skipped", [], f"not data, and skipped {where}: {raw.line_word} {listing(shown)}.")
