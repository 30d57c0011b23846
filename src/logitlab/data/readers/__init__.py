"""One module per format, each with `read(source, spec) -> Raw`, imported only when needed."""

import re
from importlib import import_module
from pathlib import Path

from logitlab.config.dataset import Dataset
from logitlab.data.contract import Contract
from logitlab.data.raw import Raw
from logitlab.data.readers.source import Source
from logitlab.data.readers.subheaders import skip_subheaders
from logitlab.errors import InputError
lazy from logitlab.data.readers import builtin, parquet_folder

SUFFIXES = {
    "table": (".csv", ".tsv", ".tab", ".psv"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "libsvm": (".libsvm", ".svm", ".svmlight"),
    "arff": (".arff",),
    "matlab": (".mat",),
    "stata": (".dta",),
    "spss": (".sav", ".zsav", ".por"),
    "sas": (".sas7bdat", ".sas7bcat", ".xpt", ".xport"),
}
_SIGNATURES = {
    "parquet": rb"PAR1",
    "matlab": rb"MATLAB \d\.\d MAT-file",
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "spss": rb"\$FL[23]@|.{40}ASCII SPSS PORT FILE",
    "sas": rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB",
}
_FOREIGN = (".json", ".jsonl", ".pkl", ".pickle", ".rds", ".rdata")
_LIBSVM_LINE = re.compile(rb"([-+.,\deE]+\s+)?(qid:\d+\s+)?(\d+:[-+.\w]+(\s+|$))+(#.*)?")


def read(location: str, spec: Dataset, contract: Contract | None = None) -> tuple[Raw, Source]:
    """The cells of a file, a Parquet folder or builtin:NAME. New rows come with a contract."""
    if location.startswith("builtin:"):
        return builtin.read(location.removeprefix("builtin:"))
    if Path(location).is_dir() and spec.format in (None, "parquet"):
        return parquet_folder.read(Path(location), spec, not (contract or spec.target_source))
    source = Source.open(Path(location), spec.encoding)
    if contract:  # the columns to look for, and those whose spelling matters
        source.contract, factors = contract, [rule.name for rule in contract.factors]
        keys = {"features": contract.names, "categorical": [*spec.categorical, *factors]}
        spec = spec.model_copy(update=keys)
    kind = spec.format or _format_of(source)
    if (spec.variables or spec.test_variables) and kind != "matlab" and not contract:
        raise InputError(f"{source.name}: 'variables' are for MAT-files, and this is none.")
    reader = import_module(f"{__name__}.{kind}")
    raw: Raw = reader.read(source, spec)
    if kind in ("table", "excel") and not (raw.unnamed or spec.header_rows):
        skip_subheaders(raw, spec, contract)
    if raw.n_rows == 0:
        raise InputError(f"{raw.name}: there are no data rows.")
    raw.trained_labels = contract.form.value_labels if contract else {}
    raw.findings[:0] = source.findings
    return raw, source


def _format_of(source: Source) -> str:
    for name, signature in _SIGNATURES.items():
        if re.match(signature, source.content):
            return name
    if source.suffix in _FOREIGN:
        raise InputError(
            f"{source.name}: {source.suffix} files are not read. Save it as CSV or Parquet."
        )
    if re.match(rb"(?i)\s*<(!doctype|html|\?xml)", source.content):
        raise InputError(f"{source.name}: this is a web page, not a table. Use the raw data file.")
    for name, suffixes in SUFFIXES.items():
        if source.suffix in suffixes:
            return name
    lines = [line.strip() for line in source.text[: 2**20].splitlines()[:1000]]
    lines = [line for line in lines if line and not line.startswith((b"#", b"%"))]
    if lines and lines[0].lower().startswith(b"@relation"):
        return "arff"
    # A LIBSVM row of zeros is a label alone, and tells nothing.
    telling = next((line for line in lines if not re.fullmatch(rb"[-+.\d]+", line)), b"")
    return "libsvm" if _LIBSVM_LINE.fullmatch(telling) else "table"
