"""Stata's .dta files."""

from pyreadstat import read_dta

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.data.readers.readstat import Clock, Parsed, damaged, note_lost_labels, raw_of
from logitlab.data.readers.source import Source

_CLOCKS = Clock(r"%-?t?d.*", 86_400, "1960"), Clock(r"%-?t[cC].*", 0.001, "1960")


def read(source: Source, spec: Dataset) -> Raw:
    is_tagged = source.content.startswith(b"<stata_dta>")
    if is_tagged and b"</stata_dta>" not in source.content[-1024:]:
        raise damaged(source, "Stata")  # the parser would do without the labels, which come last
    is_unicode = is_tagged and b"<release>117<" not in source.content[:40]
    as_bytes = bool(spec.encoding) or not is_unicode
    parsed = Parsed.of(source, "Stata", read_dta, as_bytes, disable_datetime_conversion=True)
    about = parsed.about
    raw = raw_of(parsed, _CLOCKS, about.variable_value_labels)
    lost = [x for x, table in about.variable_to_label.items() if table not in about.value_labels]
    note_lost_labels(raw, lost, "Check that the file is complete")
    return raw
