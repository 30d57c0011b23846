"""A table as one `tabular` that needs only booktabs."""

import math
import re
from collections.abc import Iterator

from logitlab.config.maths import has_maths, in_unicode
from logitlab.report.tables.typeset.block import Cell, Document
from logitlab.report.tables.typeset.layout import Panel, laid_out
from logitlab.report.tables.typeset.metrics import MARGIN, bare_words, cell_width, width_of
from logitlab.report.tables.typeset.tex_text import LETTER, for_latex
from logitlab.report.text import one_line

_SIZES = {9: r"\small", 8: r"\footnotesize"}


def latex(document: Document) -> bytes:
    panels, size = laid_out(document)
    has_titles = sum(bool(panel.block.title) for panel in panels) > 1
    parts = ["\n".join(_tabular(panel, has_titles)) for panel in panels]
    tex = "\n\\\\ \\addlinespace[1.5em]\n".join(parts)
    if len(parts) > 1:
        tex = f"\\begin{{tabular}}{{@{{}}l@{{}}}}\n{tex}\n\\end{{tabular}}"
    if size in _SIZES:
        tex = f"{{{_SIZES[size]}\n{tex}}}"
    comments = [] if has_titles else [one_line(in_unicode(panels[0].block.title))]
    comments += ["Some letters need XeLaTeX or LuaLaTeX, and a font."] * (not tex.isascii())
    return "".join([*(f"% {x}\n" for x in comments if x), tex, "%\n"]).encode()


def _tabular(panel: Panel, has_title: bool) -> Iterator[str]:
    block = panel.block
    sides = ["r" if column.is_number else "l" for column in block.columns]
    gap = rf"@{{\hspace{{{_em(panel.gap)}}}}}"
    yield rf"\begin{{tabular}}{{@{{}}{gap.join(sides)}@{{}}}}"
    if has_title and block.title:
        yield _across(panel, block.title, r"\bfseries ")
    yield r"\toprule"
    yield from _spanners(panel, gap)
    places = list(zip(panel.widths, sides, strict=True))
    titles = (Cell(column.title) for column in block.columns)
    yield _row([_cell(x, *place, "b") for x, place in zip(titles, places, strict=True)])
    if rows := block.rows:
        yield r"\midrule"
    for i, cells in enumerate(rows):
        if i in block.headings:
            yield from [r"\addlinespace"] * bool(i)
            yield from [_across(panel, block.headings[i], r"\itshape ")] * bool(block.headings[i])
        yield _row([_cell(x, *place, "t") for x, place in zip(cells, places, strict=True)])
    yield r"\bottomrule"
    for mark, note in block.notes:
        yield _across(panel, note, r"\footnotesize " + f"{_raised(mark)}\\," * bool(mark))
    yield r"\end{tabular}"


def _spanners(panel: Panel, gap: str) -> Iterator[str]:
    cells, rules, count = [], [], len(panel.widths)
    for text, places in panel.block.spanners:
        # The space between two columns belongs to the left one.
        is_last = places.stop == count
        form = f"@{{}}c{'@{}' if is_last else gap}"
        inside = _cell(Cell(text), panel.span(places), "c", "b")
        cells.append(rf"\multicolumn{{{len(places)}}}{{{form}}}{{{inside}}}")
        trim = f"(r{{{_em(panel.gap)}}})" * (not is_last)
        rules += [rf"\cmidrule{trim}{{{places.start + 1}-{places.stop}}}"] * bool(text)
    yield from [_row(cells), " ".join(rules)] if cells else []


def _row(cells: list[str]) -> str:
    line = " & ".join(cells)
    # After \cmidrule or \\, a bracket would be taken for an argument.
    return f"{'{}' * line.startswith('(')}{line} \\\\"


def _cell(cell: Cell, width: float, side: str, anchor: str) -> str:
    is_wrapped = cell_width(cell) > width
    tex = _breakable(cell.text, width) if is_wrapped else for_latex(cell.text)
    tex = rf"\textbf{{{tex}}}" if cell.is_bold else tex
    if cell.mark:  # a number's mark hangs out, so that the digits stay in line
        tex += rf"\rlap{{{_raised(cell.mark)}}}" if side == "r" else _raised(cell.mark)
    if not is_wrapped:
        return tex
    ragged = {"l": r"\raggedright", "r": r"\raggedleft", "c": r"\centering"}[side]
    return rf"\parbox[{anchor}]{{{_em(width)}}}{{{ragged}\strut {tex}\strut}}"


def _across(panel: Panel, text: str, style: str) -> str:
    """A paragraph that is no wider than the columns, which it would otherwise stretch."""
    width = panel.span() / MARGIN**2
    inside = rf"\parbox[t]{{{_em(width)}}}{{\raggedright{style}{_breakable(text, width)}\strut}}"
    return _row([rf"\multicolumn{{{len(panel.widths)}}}{{@{{}}l@{{}}}}{{{inside}}}"])


def _breakable(text: str, width: float) -> str:
    """A word that is too long may break after a sign, or failing that anywhere."""

    def parts(word: str) -> Iterator[str]:
        if width_of(word) <= width or has_maths(word):
            yield word
            return
        for part in re.split(r"(?<=[_:=/,*+.-])|(?=[\[(])", word):
            yield from LETTER.findall(part) if width_of(part) > width else [part] * bool(part)

    return " ".join(r"\allowbreak{}".join(map(for_latex, parts(x))) for x in bare_words(text))


def _raised(mark: str) -> str:
    return rf"\textsuperscript{{{mark}}}"


def _em(points: float) -> str:
    """In the unit that follows the size of the font."""
    return f"{math.floor(10 * points) / 100:.2f}".rstrip("0").rstrip(".") + "em"
