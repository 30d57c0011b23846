"""Any cells, rounded and laid out within a width."""

import numpy as np
import pytest
from pdflatex import needs_latex, widths

from logitlab.report.tables.digits import digits_of
from logitlab.report.tables.typeset.block import Block, Cell, Column, Document
from logitlab.report.tables.typeset.latex import latex
from logitlab.report.tables.typeset.layout import laid_out
from logitlab.report.tables.typeset.tex_text import _SIGNS


@pytest.mark.parametrize(
    ("column", "values", "shown"),
    [
        ("estimate", [12.3456, -0.004, 1e-17], ["12.3456", "-0.0040", "0.0000"]),
        ("estimate", [2.5, 3e-9, 0.0], ["2.50e+00", "3.00e-09", "0"]),
        ("odds_ratio", [2.5, 1e9], ["2.500", ">10000"]),
        ("iterations", [6, 194.0], ["6", "194"]),
        ("p_value", [0.5, 1e-30, 0], ["0.500", "<0.001", "<0.001"]),
        ("log_loss", [0.3, 1e200], ["3.00e-01", "1.00e+200"]),
    ],
)
def test_a_column_has_the_digits_that_its_smallest_number_needs(column, values, shown):
    assert list(map(digits_of(column, [{column: x} for x in values]).text, values)) == shown


def test_a_further_panel_keeps_an_interval_whole_and_has_no_empty_rows():
    def column(title, *texts):
        return Column(title, list(map(Cell, texts)), "measure", True, is_tied=title != "a")

    wide = "1" * 12
    columns = [Column("Term", list(map(Cell, "xyz")), "key"), column("a", wide, wide, wide)]
    columns += [column(title, wide, "", wide) for title in ("a", "low", "high")]
    block = Block(columns, headings={0: "X", 1: "Y", 2: "Z"}, may_regroup=True)
    (first, second), _ = laid_out(Document("t", [block], 250))
    assert [x.title for x in second.block.columns] == ["Term", "a", "low", "high"]
    assert [row[0].text for row in second.block.rows] == ["x", "z"] and len(first.block.rows) == 3
    assert second.block.headings == {0: "X", 1: "Z"}


def test_a_dash_stands_below_the_signs_and_so_is_no_minus():
    column = Column("", [Cell("1.5 ± 0.2"), Cell("–")], "measure", True).in_print()
    assert column.cells[1].text == "–" + "\u2007" * 3


@needs_latex
def test_any_names_in_any_number_of_columns_fit(tmp_path):
    rng = np.random.default_rng(0)
    accented = [chr(x) for x in range(0xC0, 0x17F) if chr(x) not in "ĦħĸĿŀŉŦŧ"]
    alphabets = [*map(chr, range(32, 127))], [*_SIGNS, *accented, *"²₁½ếΐ   "], list("mWo f_")

    def column(role):
        letters = alphabets[rng.integers(3)]
        words = ["".join(rng.choice(letters, rng.integers(1, 60))) for _ in range(5)]
        numbers = [
            Cell(f"{x:.2f} ± {abs(x) / 9:.2f}", x > 0, "a") for x in rng.normal(size=4) * 1e3
        ]
        cells = numbers if role == "measure" else list(map(Cell, words[1:]))
        return Column(words[0], cells, role, role == "measure", str(rng.choice(["", "(Both)"])))

    limits = {}
    for k in range(24):
        roles = ["key"] * (k % 4 + 1) + [*rng.choice(["measure", "fact", "prose"], k // 2 + 1)]
        block = Block(list(map(column, roles)), note="A note. " * 30, may_regroup=True)
        limits[f"t{k}.tex"] = width = [470, 229, 150][k % 3]
        (tmp_path / f"t{k}.tex").write_bytes(latex(Document("t", [block], width, k % 2 == 0)))
    (tmp_path / "signs.tex").write_bytes(
        latex(Document("t", [Block([Column("".join(alphabets[1]), [], "key")])]))
    )
    limits["signs.tex"] = 470
    assert not {x: w for x, w in widths(tmp_path, [*limits]).items() if w > limits[x]}
