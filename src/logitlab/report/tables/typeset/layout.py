"""Fitting a table into a width, without losing a cell.

In turn: titles wrap and columns close up; remarks become footnotes; leading keys become headings;
names wrap; and the columns that are left over continue in a further panel below.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from logitlab.report.tables.typeset.block import Block, Column, Document, as_sentences, marks_for
from logitlab.report.tables.typeset.metrics import cell_width, longest_word, width_of

MOST_ROWS = 500  # TeX cannot hold a box of over 16,384 points
_USUAL_GAP, _LEAST_GAP = 12, 6
_WRAPS = (*range(400, 100, -20), 100, 90, 80, 70, 60)  # the widths at which a name is wrapped
_SCALES = {10: 1.0, 9: 0.925, 8: 0.85}  # of Computer Modern's widths, by font size


@dataclass(frozen=True)
class Panel:
    block: Block
    widths: list[float]  # in points of a 10-point font; what is wider wraps
    gap: float

    def span(self, places: range | None = None) -> float:
        widths = [self.widths[j] for j in places or range(len(self.widths))]
        return sum(widths) + self.gap * (len(widths) - 1)


def laid_out(document: Document) -> tuple[list[Panel], int]:
    """With the largest font size that needs no more panels than a smaller one."""
    blocks = [block.cut_to(MOST_ROWS).in_print() for block in document.blocks]
    width = document.width - 0.1  # TeX rounds too
    layouts = [
        ([x for block in blocks for x in _panels(block, width / _SCALES[size])], size)
        for size in (_SCALES if document.may_shrink else [10])
    ]
    return next((x for x in layouts if len(x[0]) == len(blocks)), layouts[0])


def _panels(whole: Block, width: float) -> list[Panel]:
    for block in _ever_narrower(whole):
        if panel := _fitted(block, width):
            return [panel]
    panel = _wrapped(block, width, _WRAPS)
    return [panel] if panel else _in_parts(block, width)


def _ever_narrower(block: Block) -> Iterator[Block]:
    yield block
    yield (block := _with_footnotes(block))
    for count in range(1, len(_keys(block)) * block.may_regroup):
        runs = _runs(block.columns[:count])
        if 2 * len(runs) <= len(block.columns[0].cells):
            yield _under_headings(block, runs)


def _keys(block: Block) -> list[Column]:
    return [column for column in block.columns if column.role == "key"]


def _with_footnotes(block: Block) -> Block:
    """Remarks on a row of numbers go below the table, and their marks on the row's last key."""
    prose, keys = [x for x in block.columns if x.role == "prose"], _keys(block)
    if not (prose and any(column.role == "measure" for column in block.columns)):
        return block
    remarks = [
        " ".join(filter(None, (x.text for x in cells)))
        for cells in zip(*(column.cells for column in prose), strict=True)
    ]
    marks, columns = marks_for(remarks), [x for x in block.columns if x.role != "prose"]
    last = max(len(keys) - 1, 0)
    cells = zip(columns[last].cells, remarks, strict=True)
    marked = [cell._replace(mark=marks.get(remark, "")) for cell, remark in cells]
    columns[last] = replace(columns[last], cells=marked)
    return replace(block, columns=columns, footnotes={y: x for x, y in marks.items()})


def _runs(keys: Sequence[Column]) -> list[list[int]]:
    """The neighbouring rows that agree in these columns."""
    rows = range(len(keys[0].cells))
    return [list(run) for _, run in groupby(rows, lambda i: [x.cells[i] for x in keys])]


def _under_headings(block: Block, runs: list[list[int]]) -> Block:
    """Every key and fact that holds for each run as a whole goes into its heading."""

    def rises(column: Column) -> bool:
        is_even = all(column.cells[i] == column.cells[run[0]] for run in runs for i in run)
        return is_even and column.role in ("key", "fact") and not any(x.mark for x in column.cells)

    risen, columns = list(filter(rises, block.columns)), [x for x in block.columns if not rises(x)]
    headings = {i: as_sentences((x.title, x.cells[i].text) for x in risen) for i, *_ in runs}
    return replace(block, columns=columns, headings=headings) if columns else block


def _fitted(block: Block, width: float, wrap: float = math.inf) -> Panel | None:
    """With names wrapped at `wrap`, if it then fits."""
    widths = [_least_width(column, wrap) for column in block.columns]
    for text, places in block.spanners:
        lacking = min(longest_word(text), wrap) - sum(widths[j] for j in places)
        widths[places[0]] += max(lacking, 0)
    gaps = max(len(widths) - 1, 1)
    if (spare := width - sum(widths) - _LEAST_GAP * gaps) < 0:
        return None
    wishes = [width_of(x.title) - own for x, own in zip(block.columns, widths, strict=True)]
    for wish, j in sorted((wish, j) for j, wish in enumerate(wishes) if wish > 0):
        if wish <= spare - (_USUAL_GAP - _LEAST_GAP) / 2 * gaps:  # that title needs one line
            widths[j], spare = widths[j] + wish + 0.01, spare - wish - 0.01
    return Panel(block, widths, min(_LEAST_GAP + spare // gaps, _USUAL_GAP))


def _least_width(column: Column, wrap: float) -> float:
    body = max(map(cell_width, set(column.cells)), default=0)
    title = min(max(longest_word(column.title), width_of(column.title) / 3), wrap)
    return max(body if column.is_number and wrap >= _WRAPS[-1] else min(body, wrap), title)


def _wrapped(block: Block, width: float, wraps: Sequence[float]) -> Panel | None:
    return next(filter(None, (_fitted(block, width, wrap) for wrap in (math.inf, *wraps))), None)


def _without_empty_rows(block: Block) -> Block:
    """The first panel lists them. Where a row's key stands for those below it, only the last go."""
    rest = [column for column in block.columns if column.role != "key"]
    kept = [i for i in range(len(rest[0].cells)) if any(x.cells[i].text for x in rest)]
    if not block.may_regroup:
        kept = list(range(max(kept, default=-1) + 1))
    headings = {bisect_left(kept, i): text for i, text in block.headings.items()}
    columns = [replace(x, cells=[x.cells[i] for i in kept]) for x in block.columns]
    return replace(block, columns=columns, headings=headings)


def _in_parts(block: Block, width: float) -> list[Panel]:
    """As few panels as can be, about equally full. Each repeats the keys."""
    keys, rest = _keys(block), [x for x in block.columns if x.role != "key"]

    def panels(starts: Sequence[int], wraps: Sequence[float]) -> list[Panel | None]:
        parts = [[*keys, *rest[j:k]] for j, k in pairwise([*starts, len(rest)])]
        plain = replace(block, title="", note="", footnotes={}, rows_left_out=0)
        blocks = [replace(plain, columns=columns) for columns in parts]
        blocks[-1] = replace(block, columns=parts[-1], title="")
        blocks[0] = replace(blocks[0], title=block.title)
        blocks[1:] = map(_without_empty_rows, blocks[1:])
        return [_wrapped(part, width, wraps) for part in blocks]

    loose = [0, *(j for j in range(1, len(rest)) if not rest[j].is_tied)]
    for cuts in (loose, range(len(rest))):
        for count in range(2, len(cuts) + 1):
            even = (len(rest) * k / count for k in range(count))
            starts = sorted({min(cuts, key=lambda j: (abs(j - x), -j)) for x in even})
            if all(found := panels(starts, _WRAPS[-5:])):
                return list(filter(None, found))
    # One column at a time, in which even a number may wrap.
    narrowest = max(width / (len(keys) + 1) - _LEAST_GAP - 0.01, 1)
    found = panels(range(len(rest) or 1), (*_WRAPS, min(narrowest, _WRAPS[-1] - 1)))
    assert all(found), "columns that are wrapped to their share of the width fit"
    return list(filter(None, found))
