"""SAS's .sas7bdat and .xpt files. A column names a format, whose labels are in a catalogue."""

import re
from dataclasses import replace
from typing import Any

from pyreadstat import read_sas7bcat, read_sas7bdat, read_xport

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.readstat import Clock, Parsed, damaged, note_lost_labels, raw_of
from logitlab.data.readers.source import Source
from logitlab.data.sas_catalogue import catalogue_beside
from logitlab.errors import InputError, listing

_DATES = (
    "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[BCDNPS]?|MONYY|YYMON|JULIAN|NLDATE|"
    "(WEEK|WORD)DAT[EX]|(B|E|IS)8601DA"
)
_CLOCKS = (
    Clock(rf"({_DATES})[\d.]*", 86_400, "1960"),
    Clock(r"(DATETIME|DATEAMPM|MDYAMPM|NLDATM|(B|E|IS)8601D[NTXZ])[\d.]*", 1, "1960"),
    Clock(r"(TIME|TIMEAMPM|TOD|HHMM|MMSS|(B|E|IS)8601TM)[\d.]*", 1),
)
_BUILT_IN = re.compile(
    r"\$?(BESTD?|CHAR|COMMAX?|DOLLARX?|EUROX?|NUMX|PERCENTN?|UPCASE|[DEFZ])?[\d.]*|"
    + "|".join(clock.formats for clock in _CLOCKS)
)
_RECORD = 80  # bytes, of a transport file


def read(source: Source, spec: Dataset) -> Raw:
    if source.suffix == ".sas7bcat":
        raise InputError(f"{source.name}: this holds only labels. Give the .sas7bdat as 'source'.")
    if source.content.startswith(b"**COMPRESSED**"):
        raise InputError(f"{source.name}: only SAS reads what PROC CPORT writes. Save it as XPORT.")
    is_transport = source.content.startswith(b"HEADER RECORD")  # which declares no encoding
    parser, as_bytes = (read_xport, True) if is_transport else (read_sas7bdat, bool(spec.encoding))
    parsed = Parsed.of(source, "SAS", parser, as_bytes, disable_datetime_conversion=True)
    if is_transport:
        _check_whole(parsed)
    formats = {name: (x or "").upper() for name, x in parsed.about.original_variable_types.items()}
    own = {name: _bare(x) for name, x in formats.items() if not _BUILT_IN.fullmatch(x)}
    catalogue = _catalogue(source) if own else None
    known = _formats_in(catalogue, as_bytes) if catalogue else {}
    tables = {name: known[x] for name, x in own.items() if x in known}
    raw = raw_of(parsed, _CLOCKS, tables)
    if catalogue and tables:
        raw.note("catalogue", [], f"its value labels are those in {catalogue.name}.")
    remedy = "Put their catalogue beside the file as formats.sas7bcat, or in one zip with it"
    note_lost_labels(raw, [name for name in own if name not in tables], remedy)
    return raw


def _bare(format_name: str) -> str:
    """Without its width. No name ends in a digit."""
    return format_name.upper().rstrip("0123456789.")


def _check_whole(parsed: Parsed) -> None:
    """A transport file does not count its rows, but blanks fill up the record after the last."""
    source, content = parsed.source, parsed.source.content
    if len(re.findall(rb"HEADER RECORD\*{7}MEMB", content)) > 1:
        raise InputError(f"{source.name}: it holds several datasets. Export the one to use alone.")
    rows = max(map(len, parsed.columns.values()), default=0)
    start = content.find(b"HEADER RECORD*******OBS") + _RECORD
    rest = content[start + rows * sum(parsed.about.variable_storage_width.values()) :]
    if len(content) % _RECORD or rest.strip(b" \0"):
        raise damaged(source, "SAS")


def _catalogue(source: Source) -> Source | None:
    if len(packed := source.packed_with_it()) > 1:
        raise InputError(f"{source.name}: it has several catalogues ({listing(packed)}). Keep one.")
    for name, content in packed.items():
        return replace(source, name=name, content=content)
    beside = source.path and catalogue_beside(source.path)
    return Source.open(beside, source.encoding) if beside else None


def _formats_in(catalogue: Source, as_bytes: bool) -> dict[str, dict[Any, str]]:
    labels = Parsed.of(catalogue, "SAS", read_sas7bcat, as_bytes).about.value_labels
    return {_bare(name): table for name, table in labels.items()}
