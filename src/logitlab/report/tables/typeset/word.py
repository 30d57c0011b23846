"""A table as a Word document, with the three rules of a journal's table."""

import re
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH as Side
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from logitlab.config.maths import in_unicode
from logitlab.report.tables.typeset.block import Cell, Document
from logitlab.report.tables.typeset.layout import Panel, laid_out
from logitlab.report.text import one_line

_HEAVY, _LIGHT = 8, 4  # eighths of a point
_MARGIN = 62  # points; it leaves room for the usual width on A4 and on Letter


def word(document: Document) -> bytes:
    panels, size = laid_out(document)
    file = docx.Document()
    about, page, style = file.core_properties, file.sections[0], file.styles["Normal"]
    about.title, about.author, about.comments = document.name, "", ""
    page.left_margin = page.right_margin = Pt(_MARGIN)
    page.page_width = max(page.page_width or Pt(0), Pt(document.width + 2 * _MARGIN))
    style.font.name, style.font.size = "Times New Roman", Pt(size)
    style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(1), 1
    style.paragraph_format.space_before = Pt(1)
    for panel in panels:
        if panel.block.title:
            title = _write(file.add_paragraph(), Cell(panel.block.title, is_bold=True))
            title.paragraph_format.keep_with_next = True
        _add_table(file, panel, size / 10)
        for mark, note in panel.block.notes:
            paragraph = _write(file.add_paragraph(), Cell("", mark=mark))
            for run in _write(paragraph, Cell(note)).runs:
                run.font.size = Pt(8)
        file.add_paragraph()  # or Word would join two tables
    file.save(saved := BytesIO())
    return _without_times(saved)


def _add_table(file: Any, panel: Panel, scale: float) -> None:
    block, table = panel.block, file.add_table(0, len(panel.widths))
    table.autofit = False
    for column, width in zip(table.columns, panel.widths, strict=True):
        column.width = Pt((width + panel.gap) * scale)
    padding = "".join(
        f'<w:{side} w:w="{int(10 * panel.gap * scale)}" w:type="dxa"/>'
        for side in ("left", "right")
    )
    properties = table._tbl.tblPr
    properties.insert_element_before(_element("tblCellMar", padding), "w:tblLook")
    sides = [Side.RIGHT if column.is_number else Side.LEFT for column in block.columns]

    def add_row(cells: Any) -> Any:
        boxes = table.add_row().cells
        for box, cell, side in zip(boxes, cells, sides, strict=False):
            _write(box.paragraphs[0], cell).alignment = side
        return boxes

    def add_spans(spans: list[tuple[str, range]], side: Any) -> list[Any]:
        boxes = add_row([])
        merged = [boxes[places[0]].merge(boxes[places[-1]]) for _, places in spans]
        for box, (text, _) in zip(merged, spans, strict=True):
            _write(box.paragraphs[0], Cell(text)).alignment = side
        return merged

    for box in add_spans(block.spanners, Side.CENTER) if block.spanners else ():
        if box.text:
            _rule_below(box)
    for box in add_row([Cell(column.title) for column in block.columns]):
        _rule_below(box)
        box.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
    for row in table.rows:  # these are repeated on each page
        row._tr.get_or_add_trPr().append(_element("tblHeader"))
    for i, cells in enumerate(block.rows):
        if heading := block.headings.get(i):
            (box,) = add_spans([(heading, range(len(sides)))], Side.LEFT)
            box.paragraphs[0].runs[0].italic = True
        add_row(cells)
    rules = _element("tblBorders", _line("top", _HEAVY) + _line("bottom", _HEAVY))
    properties.insert_element_before(rules, "w:tblLayout", "w:tblCellMar")


def _write(paragraph: Any, cell: Cell) -> Any:
    if text := re.sub("[\ufffe\uffff]", "", one_line(in_unicode(cell.text))):  # XML has neither
        paragraph.add_run(text).bold = cell.is_bold or None
    if cell.mark:
        paragraph.add_run(cell.mark).font.superscript = True
    return paragraph


def _rule_below(box: Any) -> None:
    box._tc.get_or_add_tcPr().append(_element("tcBorders", _line("bottom", _LIGHT)))


def _line(side: str, size: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{size}" w:color="000000"/>'


def _element(name: str, inside: str = "") -> Any:
    """For what python-docx has no property for."""
    return parse_xml(f"<w:{name} {nsdecls('w')}>{inside}</w:{name}>")


def _without_times(saved: BytesIO) -> bytes:
    """So that the same table gives the same bytes."""
    with ZipFile(saved) as dated, ZipFile(plain := BytesIO(), "w") as timeless:
        for name in dated.namelist():
            timeless.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return plain.getvalue()
