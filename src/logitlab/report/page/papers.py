"""The tables that are made for a paper, as the page shows them: with one column to name a row."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from logitlab.catalogue.tables import TABLES
from logitlab.config.tables import NamedTable
from logitlab.report.page.table import LONG, Column, Table, files_of, is_number
from logitlab.report.store.study import Study
from logitlab.report.tables.named.document import document_of
from logitlab.report.tables.names import Names
from logitlab.report.tables.rounding import blocks_of
from logitlab.report.tables.typeset.block import NO_ROWS, Block, Cell
from logitlab.report.tables.typeset.block import Column as BlockColumn

_MOST_ROWS, _FIRST, _LAST = 80, 60, 5  # the last rows may sum the table up
_BLANK = Cell("")


def finished(study: Study, source: str, is_folded: bool | None) -> Table | None:
    (block,) = blocks_of(TABLES[source].load()([study]), Names([study]), ())
    return None if block is NO_ROWS else _table(block, files_of(source), is_folded)


def named(specs: Mapping[str, NamedTable], studies: list[Study]) -> Iterator[Table]:
    for name, spec in specs.items():
        for block in document_of(name, spec, studies).blocks:
            columns = [*map(_with_named_values, block.columns)] if spec.cells else block.columns
            titled = replace(block, title=block.title or name, columns=columns)
            yield _table(titled, spec.file_names(name), False)


def _with_named_values(column: BlockColumn) -> BlockColumn:
    """Keys share a column on the page, where a bare number would not say whose it is."""
    if column.role != "key":
        return column
    texts = (cell.text for cell in column.cells)
    return replace(
        column, cells=[Cell(f"{column.title} = {x}" if is_number(x) else x) for x in texts]
    )


def _table(block: Block, files: list[str], is_folded: bool | None) -> Table:
    count = max(1, sum(column.role == "key" for column in block.columns))
    keys, rest = block.columns[:count], block.columns[count:]
    rows, styles = list[tuple[Cell, ...]](), {}
    notes = [f"({mark}) {text}" if mark else text for mark, text in block.notes]
    lines = list(zip(_stubs([row[:count] for row in block.rows]), block.rows, strict=True))
    if len(lines) > _MOST_ROWS:
        notes.append(f"The dots stand for {len(lines) - _FIRST - _LAST:,} rows.")
        lines[_FIRST:-_LAST] = [(("…", ""), (_BLANK,) * len(block.columns))]
    heads = ["", *(head for (head, _), _ in lines), ""]
    for k, ((head, own), cells) in enumerate(lines):
        if own and head in (heads[k], heads[k + 2]):  # one of several, which go under their head
            rows += [(Cell(head), *[_BLANK] * len(rest))] * (head != heads[k])
            styles[len(rows)] = "level"
        else:
            own = (" " if own.startswith("(") else ": ").join(filter(None, (head, own)))
        rows.append((Cell(own), *cells[count:]))
    titles = [", ".join(filter(None, (column.title for column in keys)))]
    titles += [", ".join(filter(None, (column.spanner, column.title))) for column in rest]
    columns = [Column(title, [row[j] for row in rows]) for j, title in enumerate(titles)]
    is_folded = len(rows) > LONG if is_folded is None else is_folded
    return Table(block.title, files, columns, " ".join(notes), is_folded, styles)


def _stubs(rows: list[tuple[Cell, ...]]) -> Iterator[tuple[str, str]]:
    """Each row's first key, and its others. Leading blanks repeat the row above."""
    above: list[str] = []
    for row in rows:
        texts = [cell.text for cell in row]
        blanks = next((k for k, text in enumerate(texts) if text), 1)
        head, *others = above = above[:blanks] + texts[blanks:] if above else texts
        yield head, ", ".join(filter(None, others))
