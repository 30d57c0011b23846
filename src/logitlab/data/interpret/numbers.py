"""A column as numbers: its decimal mark, its unit and its markers of a missing value."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array
from logitlab.data import labels, numerals
from logitlab.data.columns import Column, Mark, Notation
from logitlab.data.contract import NumberRule
from logitlab.data.interpret.cells import Cells
from logitlab.data.texts import among, matching

_SET_DECIMAL = "Set 'decimal' to the decimal mark, in quotes."


def read_numbers(cells: Cells, is_required: bool, rule: NumberRule | None = None) -> Column | None:
    """The column, or None if it holds something else."""
    reading = _plain(cells, rule) or _truths(cells, rule) or _spelt(cells, is_required, rule)
    if not reading:
        return None
    values, notation = reading
    unit = notation.unit or ""
    values = _without_markers(cells, values)
    if rule:
        values = _in_unit_of(rule, cells, values, unit)
    elif unit:
        how = "as fractions: 5% is 0.05" if unit == "%" else f"without their {unit} sign"
        cells.note("converted", f"the values of '{cells.name}' are read {how}.")
    return Column(cells.name, "number", values, notation=notation)


def _plain(cells: Cells, rule: NumberRule | None) -> tuple[Array, Notation] | None:
    """The short way, for a column that is stored as numbers or has only bare numerals."""
    stored, declared = cells.type, cells.spec.decimal
    mark, values = declared or cells.raw.decimal or cells.raw.usual_decimal, None
    others = {cells.raw.usual_decimal, rule.notation.decimal if rule else None}
    is_undisputed = declared or others <= {None, mark}
    if pa.types.is_integer(stored) or pa.types.is_floating(stored) or pa.types.is_null(stored):
        values = cells.stored.cast(pa.float64(), safe=False).to_numpy()
    elif pa.types.is_decimal(stored):
        values = numerals.plain_numbers(cells.stored.cast(pa.string()), ".")
    elif pa.types.is_string(stored) and mark and is_undisputed:
        values = _bare_numerals(cells, mark)
    if values is None:
        return None
    shows_mark = np.nan_to_num(np.modf(values[:1000])[0]).any()
    return values, Notation("", mark if shows_mark else declared)


def _bare_numerals(cells: Cells, mark: Mark) -> Array | None:
    markers = pa.array([*labels.ALWAYS_MISSING, "NA", *cells.spec.missing_values])
    for texts in (cells.stored[:100], cells.stored):  # a column of words fails on its first cells
        texts = pc.ascii_trim_whitespace(texts)
        texts = pc.if_else(pc.is_in(texts, markers), None, texts)
        may_be_ticks = numerals.as_ticked_boxes(texts[:100].drop_null().to_pylist())
        if may_be_ticks or (values := numerals.plain_numbers(texts, mark)) is None:
            return None
    return values


def _truths(cells: Cells, rule: NumberRule | None) -> tuple[Array, Notation] | None:
    """TRUE and FALSE, where the training rows had 1 and 0."""
    if not rule or rule.bounds != (0, 1):
        return None
    words, lower = cells.words, pc.utf8_lower(cells.words.texts)
    if not among(lower, {"true", "false"})[words.given].all():
        return None
    return np.where(words.given, among(lower, {"true"}), np.nan)[words.codes], Notation("")


def _spelt(
    cells: Cells, is_required: bool, rule: NumberRule | None
) -> tuple[Array, Notation] | None:
    """The long way, for numbers with signs, groups of thousands or a mark that is in doubt."""
    if not is_required and _are_ticked_boxes(cells):
        return None
    words, declared = cells.words, cells.spec.decimal
    marks: tuple[Mark, ...] = (declared,) if declared else (".", ",")
    readings = {
        mark: np.where(words.marker, np.nan, numerals.parse_numbers(words.texts, mark))
        for mark in marks
    }
    mark = declared or numerals.evident_mark(*readings.values())
    if not cells.are_all("number", ~np.isnan(readings[mark or "."]), is_required):
        return None
    mark = mark or _doubtful_mark(cells, readings, rule)
    return readings[mark or "."][words.codes], Notation(_unit(cells), mark)


def _are_ticked_boxes(cells: Cells) -> bool:
    """Whether cells such as 1,2,4 list a survey's options. If all are like 1,3 it is unclear."""
    words, raw = cells.words, cells.raw
    texts = words.texts.filter(words.given)
    if not (answers := numerals.as_ticked_boxes(x.as_py() for x in texts)):
        return False
    alone, lists = {x[0] for x in answers if len(x) == 1}, [x for x in answers if len(x) > 1]
    if any(len(x) > 2 for x in lists):
        return True
    # The more the rest of the file speaks for a decimal comma, the more must speak against it.
    mark, are_options = raw.decimal or raw.usual_decimal, all({*x} <= alone for x in lists)
    repeats = words.counts.sum() >= 2 * len(texts)
    are_sorted = repeats and all(a < b for a, b in lists)
    are_halves = all(x[1] == 5 for x in lists)
    is_likely = not are_halves and (are_options or (are_sorted and mark != ","))
    doubt = (
        "may be a decimal or a list of ticked boxes. For boxes, list the column under 'categorical'"
    )
    if not cells.spec.decimal and (is_likely or mark == "."):
        fix = "for decimals, set 'decimal' to ',' in quotes"
        raise cells.fault(matching(words.texts, ",") & words.given, f"'{{}}' {doubt}; {fix}.")
    if cells.spec.decimal != "." and (is_likely or (alone and repeats and not are_halves)):
        cells.note("converted", f"'{cells.name}' is read as decimals, but a cell {doubt}.")
    return False


def _doubtful_mark(
    cells: Cells, readings: dict[Mark, Array], rule: NumberRule | None
) -> Mark | None:
    """The mark of cells that are numbers under both, such as 1.234; None if it does not matter."""
    point, comma = np.abs(readings["."]), np.abs(readings[","])
    if not (doubtful := ((point > comma) | (point < comma)) & cells.words.given).any():
        return None
    shown, trained = cells.raw.decimal, rule.notation.decimal if rule else None
    mark = shown or cells.raw.usual_decimal
    if trained and mark in (None, trained):
        return trained
    if rule and (trained or not mark):  # the file speaks against the training file, or not at all
        fitting = [mark for mark, values in readings.items() if rule.has_size_of(values[doubtful])]
        mark = fitting[0] if len(fitting) == 1 else None if shown else trained or mark
    if mark is None:
        problem = "the mark in '{}' may separate decimals or thousands."
        raise cells.fault(doubtful, f"{problem} {_SET_DECIMAL}")
    row, text = cells.first(doubtful)
    reading = f"'{text}' in '{cells.name}' is read as {readings[mark][cells.words.codes[row]]:.15g}"
    cells.note("converted", f"{reading}. Wrong? {_SET_DECIMAL}")
    return mark


def _unit(cells: Cells) -> str:
    words = cells.words
    signs = pc.extract_regex(words.texts.filter(words.given), f"(?P<sign>[{numerals.CURRENCY}%])")
    units = sorted(pc.struct_field(signs, "sign").drop_null().unique().to_pylist())
    if len(units) > 1 or "%" in units:
        odd = words.given & ~matching(words.texts, f"[{units[0]}]") & matching(words.texts, "[1-9]")
        if odd.any():
            raise cells.fault(odd, f"'{{}}' is not in {units[0]} like other cells. Use one unit.")
    return units[0] if units else ""


def _in_unit_of(rule: NumberRule, cells: Cells, values: Array, unit: str) -> Array:
    """A per cent sign that is lost or gained leaves a factor of 100 open; the size may tell."""
    trained, is_given = rule.notation.unit, np.nan_to_num(values) != 0
    if trained in (None, unit) or not is_given.any():
        return values
    if "" in (trained, unit):
        if "%" not in (trained, unit):  # a currency sign changes no value
            return values
        rescaled = values / 100 if trained else values * 100
        fitting = [reading for reading in (values, rescaled) if rule.has_size_of(reading)]
        if len(fitting) == 1:
            row = int(is_given.argmax())
            text = str(cells.stored[row]).strip()
            read = f"{100 * fitting[0][row]:.12g}%" if trained else f"{fitting[0][row]:.12g}"
            message = f"'{text}' in '{cells.name}' is read as {read}, like the training values."
            cells.note("converted", message)
            return fitting[0]
    now, then = (f"in {sign}" if sign else "without a unit" for sign in (unit, trained))
    problem = f"the values are {now}, but in training they were {then}. Write them as they were."
    raise cells.raw.fault(cells.name, int(is_given.argmax()), problem)


def _without_markers(cells: Cells, values: Array) -> Array:
    markers = [text.lower() for text in cells.spec.missing_values]
    if codes := [float(x) for x in markers if labels.is_number(x) or x in ("inf", "-inf")]:
        is_narrow = pa.types.is_floating(cells.type) and cells.type.bit_width < 64
        with np.errstate(over="ignore"):  # a marker is rounded as the cells were
            stored = np.array(codes, f"f{cells.type.byte_width}" if is_narrow else float)
        values = np.where(np.isin(values, stored), np.nan, values)
    if (infinite := np.isinf(values)).any():
        row = int(infinite.argmax())
        problem = f"the value is infinite. Correct it, or add {values[row]} to 'missing_values'."
        raise cells.raw.fault(cells.name, row, problem)
    return values
