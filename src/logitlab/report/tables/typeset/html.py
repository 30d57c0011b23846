"""A table as a web page of its own, from which it can be pasted with its rules."""

from collections.abc import Iterator
from html import escape

from logitlab.config.maths import in_unicode
from logitlab.report.tables.typeset.block import Block, Cell, Column, Document
from logitlab.report.text import one_line

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
table {{ border-collapse: collapse; margin: 1.5em 0; font: 11pt "Times New Roman", Times, serif }}
caption {{ font-weight: bold; padding: .3em 0; text-align: left }}
thead {{ border-top: 1.5pt solid; border-bottom: .75pt solid }}
tbody {{ border-bottom: 1.5pt solid }}
th, td {{ font-weight: normal; padding: .15em .6em; text-align: left; vertical-align: top }}
thead th {{ vertical-align: bottom }}
.spanner {{ border-bottom: .5pt solid; text-align: center }}
.number {{ text-align: right }}
td.number {{ white-space: nowrap }}
td.number sup {{ position: absolute; line-height: 1 }}
.group > * {{ padding-top: .6em }}
tfoot td {{ font-size: 9pt; max-width: 0 }}
</style>
{tables}
</html>
"""


def html(document: Document) -> bytes:
    tables = "\n".join(line for block in document.blocks for line in _table(block.in_print()))
    return _PAGE.format(title=_text(document.name), tables=tables).encode()


def _table(block: Block) -> Iterator[str]:
    yield "<table>"
    if block.title:
        yield f"<caption>{_text(block.title)}</caption>"
    yield "<thead>"
    if spanners := block.spanners:
        yield _row([_spanner(text, len(places)) for text, places in spanners])
    yield _row([f'<th scope="col"{_side(x)}>{_text(x.title)}</th>' for x in block.columns])
    yield "</thead><tbody>"
    for i, cells in enumerate(block.rows):
        yield _row(
            list(map(_cell, cells, block.columns, strict=False)),
            starts_group=i > 0 and i in block.headings,
        )
    yield "</tbody><tfoot>"
    for mark, note in block.notes:
        text = f"{_raised(mark)} {_text(note)}".strip()
        yield _row([f'<td colspan="{len(block.columns)}">{text}</td>'])
    yield "</tfoot></table>"


def _row(cells: list[str], starts_group: bool = False) -> str:
    return ('<tr class="group">' if starts_group else "<tr>") + "".join(cells) + "</tr>"


def _spanner(text: str, count: int) -> str:
    kind = ' class="spanner"' * bool(text)
    return f'<th colspan="{count}"{kind}>{_text(text)}</th>'


def _cell(cell: Cell, column: Column) -> str:
    text = (f"<b>{_text(cell.text)}</b>" if cell.is_bold else _text(cell.text)) + _raised(cell.mark)
    if column.role == "key":
        return f'<th scope="row"{_side(column)}>{text}</th>'
    return f"<td{_side(column)}>{text}</td>"


def _side(column: Column) -> str:
    return ' class="number"' * column.is_number


def _raised(mark: str) -> str:
    return f"<sup>{mark}</sup>" * bool(mark)


def _text(text: str) -> str:
    return escape(one_line(in_unicode(text)))
