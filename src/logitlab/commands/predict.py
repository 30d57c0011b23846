"""`logitlab predict`: score a file with a saved model."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

from logitlab.data.contract import Contract, NumberRule
from logitlab.data.encoder import Encoder
from logitlab.data.new_rows import read_new_rows
from logitlab.errors import InputError
from logitlab.models.saved import file_to_use, load
from logitlab.report.predictions import predictions, write_csv
from logitlab.report.text import for_spreadsheet, one_line


def main(
    model: Path, data: str, output: Path | None, keep: list[str], **reading_keys: str | None
) -> None:
    path = file_to_use(model)
    if output and output.resolve() in (Path(data).resolve(), path.resolve()):
        raise InputError(f"{output} is an input, and writing there would destroy it.")
    saved = load(path)
    # A model fitted to a bare array knows only the names of its columns.
    encoder = saved.encoder or Encoder(Contract(tuple(map(NumberRule, saved.terms))))
    keys = {key: value for key, value in reading_keys.items() if value is not None}
    keep = [name if isinstance(name, str) else "--" for name in keep]  # argparse swallows that
    labels = [*map(str, saved.classes)]
    features, offset, findings, kept = read_new_rows(
        data, encoder.contract, labels, saved.offsets, keep, **keys
    )
    X, offset = encoder.transform(features), encoder.offset(features, offset)
    for finding in (*findings, *encoder.formula_findings(features, "new")):
        print(f"Note: {one_line(finding.message)}", file=sys.stderr)
    predicted = predictions(saved, X, offset)
    for name in sorted(kept.keys() & predicted.keys()):
        raise InputError(f"--keep: the output has a column '{name}' of its own. Rename yours.")
    carried = {for_spreadsheet(name): _for_csv(name, cells) for name, cells in kept.items()}
    write_csv(output, [{"row": np.arange(X.shape[0])} | carried | predicted])


def _for_csv(name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if pa.types.is_nested(cells.type):
        raise InputError(f"--keep: '{name}' holds {cells.type}, which a CSV file cannot.")
    if pa.types.is_primitive(cells.type) or pa.types.is_decimal(cells.type):
        return cells
    texts = (x.hex() if isinstance(x, bytes) else x for x in cells.to_pylist())
    return pa.array([x if x is None else for_spreadsheet(str(x)) for x in texts], pa.string())
