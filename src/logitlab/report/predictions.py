"""Predictions as CSV, for the workflow and for `logitlab predict` alike."""

import codecs
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from logitlab.arrays import Array, Matrix
from logitlab.files import atomic
from logitlab.models.model import Model
from logitlab.report.text import for_spreadsheet


def predictions(model: Model, X: Matrix, offset: Array | None) -> dict[str, Any]:
    """The columns `prediction` and, where the model gives them, `probability[label]`."""
    scores = model.scores_of_design(X, offset)
    if not model.classes:
        return {"prediction": model.mean(scores)}
    columns = {"prediction": as_labels(model.classes, model.decide(scores))}
    if model.has_probabilities:
        chances = np.exp(model.log_probabilities(scores)).T
        columns |= {f"probability[{c}]": p for c, p in zip(model.classes, chances, strict=True)}
    return columns


def as_labels(classes: list[Any], positions: Array) -> pa.Array:
    return pa.array([for_spreadsheet(str(label)) for label in classes]).take(positions.astype(int))


def write_csv(path: Path | None, pieces: Iterable[Mapping[str, Any]]) -> None:
    """Write sets of columns one below the other, to `path` or else to the terminal."""
    table = pa.concat_tables([pa.table(piece) for piece in pieces], promote_options="default")
    if path is None:
        csv.write_csv(table, sys.stdout.buffer)
        return
    with atomic(path) as scratch, scratch.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # tells Excel that this is UTF-8
        csv.write_csv(table, file)
