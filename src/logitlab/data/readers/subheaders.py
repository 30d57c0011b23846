"""The further header rows that survey tools write below the names."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from logitlab.config.dataset import Dataset
from logitlab.data.contract import Contract
from logitlab.data.labels import ALWAYS_MISSING, USUAL_MARKERS
from logitlab.data.numerals import look_numeric
from logitlab.data.raw import Raw
from logitlab.errors import InputError, listing

_OF_A_SURVEY = re.compile(r"^(Open-Ended )?Response$|ImportId|.\?")
_BLANK = {*ALWAYS_MISSING, *USUAL_MARKERS}
_LOOKED_AT = 2_000  # rows


def skip_subheaders(raw: Raw, spec: Dataset, contract: Contract | None) -> None:
    known = {*(spec.classes or ()), *spec.missing_values, *(contract.levels if contract else ())}
    for _ in range(2):
        if raw.n_rows < 2 or not _is_subheader(raw, known, may_ask=contract is None):
            return
        assert raw.lines is not None
        message = f"{raw.line_word} {raw.lines[0]} is skipped as more of the header"
        raw.note("skipped", [], f"{message} ({_first_row(raw)}). 'header_rows: 1' makes it data.")
        raw.columns = {name: cells[1:] for name, cells in raw.columns.items()}
        raw.n_rows, raw.lines = raw.n_rows - 1, raw.lines[1:]


def _is_subheader(raw: Raw, known: set[str], may_ask: bool) -> bool:
    """Whether the first row has words that no answer repeats, and that read like a header's."""
    row = [str(x[0]).strip() if x[0].is_valid else "" for x in raw.columns.values()]
    lone, telling, answers = 0, 0, 0
    for cells, first, is_number in zip(raw.columns.values(), row, look_numeric(row), strict=True):
        if first.lower() in _BLANK:
            continue
        if is_number or first in known or not pa.types.is_string(cells.type):
            answers += 1
            continue
        texts, counts = _given(cells[1:_LOOKED_AT])
        if first in texts:
            answers += len(texts) > 1  # a box to tick has its own label above it
            continue
        is_numeric = bool(texts) and look_numeric(texts).mean() >= 0.5
        telling += is_numeric or bool(_OF_A_SURVEY.search(first))
        lone += is_numeric or (sum(counts) > 6 and counts.count(1) <= sum(counts) / 50)
    if telling > max(1, answers) or (telling and lone > 1 and not answers):
        return True
    if may_ask and not answers and (lone > 1 or (telling and lone and raw.n_rows > 20)):
        raise InputError(
            f"{raw.name}: {raw.place(0)} has words that no other row has ({_first_row(raw)}). "
            "Set 'header_rows' to 2 if it is more of the header, or to 1 if it is data."
        )
    return False


def _given(cells: pa.ChunkedArray) -> tuple[list[str], list[int]]:
    counted = pc.value_counts(pc.utf8_trim_whitespace(cells).fill_null("")).to_pylist()
    given = [entry for entry in counted if entry["values"].lower() not in _BLANK]
    return [entry["values"] for entry in given], [entry["counts"] for entry in given]


def _first_row(raw: Raw) -> str:
    return listing(filter(None, (cells[0].as_py() for cells in raw.columns.values())), 4)[:80]
