"""SPSS's .sav and .zsav files, and its portable .por."""

from pyreadstat import read_por, read_sav

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.readstat import Clock, Parsed, damaged, raw_of
from logitlab.data.readers.source import Source

_CLOCKS = (
    Clock(r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*", 1, "1582-10-14"),
    Clock(r"[DM]?TIME[\d.]*", 1),
)


def read(source: Source, spec: Dataset) -> Raw:
    is_portable = not source.content.startswith(b"$FL")  # with a character table of its own
    parser, as_bytes = (read_por, False) if is_portable else (read_sav, bool(spec.encoding))
    parsed = Parsed.of(source, "SPSS", parser, as_bytes, disable_datetime_conversion=True)
    if is_portable and not source.content[-100:].rstrip(b"\x1a\r\n ").endswith(b"Z"):
        raise damaged(source, "SPSS")
    return raw_of(parsed, _CLOCKS, parsed.about.variable_value_labels)
