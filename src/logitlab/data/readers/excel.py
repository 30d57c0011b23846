"""Excel and OpenDocument workbooks."""

import io
import re
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from logitlab.config.dataset import Dataset
from logitlab.data.labels import canonical
from logitlab.data.raw import Raw
from logitlab.data.readers.body import fill_from_rows
from logitlab.data.readers.layout import HEAD_ROWS, Row, find_layout
from logitlab.data.readers.source import Source
from logitlab.errors import InputError, listing, suggestion

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read(source: Source, spec: Dataset) -> Raw:
    try:
        sheets = _sheets(CalamineWorkbook.from_filelike(io.BytesIO(source.content)), source, spec)
    except CalamineError as error:
        raise InputError(
            f"{source.name}: it cannot be opened as a workbook ({error}). "
            "Save it again without a password, or set 'format'."
        ) from None
    chosen = _data_sheet(sheets, source, spec)
    raw = Raw(source.name, 0, {}, line_word="sheet row", usual_decimal=None)
    if others := [name for name, rows in sheets.items() if rows and name != chosen]:
        message = f"sheet '{chosen}' is read, not {listing(others)}. Set 'sheet' to choose another."
        raw.note("sheet", [], message)
    rows = sheets[chosen]
    layout = find_layout(rows[:HEAD_ROWS], spec, source)
    return fill_from_rows(raw, rows, list(range(1, len(rows) + 1)), layout)


def _sheets(book: CalamineWorkbook, source: Source, spec: Dataset) -> dict[str, list[Row]]:
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if spec.sheet is not None:
        names = [name for name in book.sheet_names if name.strip() == spec.sheet]
        if not names:
            hint = suggestion(spec.sheet, book.sheet_names)
            raise InputError(f"{source.name}: there is no sheet '{spec.sheet}'. {hint}")
    mergeable = b"opendocument" not in source.content[:100]
    return {
        name: _rows(book.get_sheet_by_name(name, load_merged_cells=mergeable), spec.decimal or ".")
        for name in names
    }


def _rows(sheet: CalamineSheet, mark: str) -> list[Row]:
    rows = [[_text(cell, mark) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards holds for each row
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: Any, mark: str) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = canonical(cell)
    # A stored 1.234 must not pass for a thousand, as the same text might.
    return (text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text).replace(".", mark)


def _data_sheet(sheets: dict[str, list[Row]], source: Source, spec: Dataset) -> str:
    """The only sheet that has the columns asked for, or one that dwarfs the others."""
    wanted = {spec.target, *(spec.features or ())} - {None}
    fitting = [
        name
        for name, rows in sheets.items()
        if any(wanted <= {cell.strip() for cell in row} for row in rows[:50])
    ]
    sizes = {
        name: sum(bool(cell) for row in sheets[name] for cell in row) for name in fitting or sheets
    }
    largest = max(sizes, key=sizes.__getitem__)
    if len(rivals := [name for name in sizes if sizes[name] > sizes[largest] / 4]) > 1:
        raise InputError(
            f"{source.name}: several sheets hold data ({listing(rivals)}). Choose one with 'sheet'."
        )
    return largest
