"""A table as GitHub and Pandoc read it."""

from logitlab.config.maths import rendered
from logitlab.report.tables.typeset.block import Block, Cell, Column, Document
from logitlab.report.text import for_markdown, one_line


def markdown(document: Document) -> bytes:
    return "\n".join(map(_block, document.blocks)).encode()


def _block(block: Block) -> str:
    lines = [f"| {' | '.join(row)} |" for row in zip(*map(_padded, block.columns), strict=True)]
    notes = (f"{_raised(mark)} {_text(note)}".strip() for mark, note in block.notes)
    title = [f"**{_text(block.title)}**"] * bool(block.title)
    return "\n\n".join([*title, "\n".join(lines), *notes]) + "\n"


def _padded(column: Column) -> list[str]:
    """Its title, its rule and its cells. Markdown has one row of titles, so a spanner joins it."""
    title = _text(": ".join(filter(None, (column.spanner, column.title))))
    texts = list(map(_cell, column.cells))
    width = max(3, len(title), *(map(len, texts) if column.role != "prose" else ()))
    rule = "-" * (width - 1) + ":" if column.is_number else ":" + "-" * (width - 1)
    return [x.rjust(width) if column.is_number else x.ljust(width) for x in (title, rule, *texts)]


def _cell(cell: Cell) -> str:
    return (f"**{_text(cell.text)}**" if cell.is_bold else _text(cell.text)) + _raised(cell.mark)


def _raised(mark: str) -> str:
    return f"<sup>{mark}</sup>" * bool(mark)


def _text(text: str) -> str:
    return rendered(text, for_markdown, _maths)


def _maths(tex: str) -> str:
    """Without the characters that would end a cell or open a tag."""
    for sign, command in (("\\|", "Vert"), ("|", "vert"), ("<", "lt"), (">", "gt")):
        tex = tex.replace(sign, f"\\{command}{{}}")
    return f"${one_line(tex)}$"
