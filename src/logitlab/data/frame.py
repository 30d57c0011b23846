"""A user's own DataFrame as features. Here no column is ever left out."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import Dataset
from logitlab.data.columns import Column, Features, names_by_place
from logitlab.data.contract import Contract, NumberRule
from logitlab.data.encoder import Encoder
from logitlab.data.interpret import Interpreter
from logitlab.data.new_rows import features_under
from logitlab.data.raw import Raw, refuse_duplicates
from logitlab.data.roles import spellings, spelt_as_in
from logitlab.data.stored_types import typed_raw
from logitlab.errors import DataWarning, Finding, InputError, warn


def frame_features(
    frame: pd.DataFrame, spec: Dataset, names: list[str]
) -> tuple[Features, Dataset]:
    """These columns, and the keys with their names spelt as in the frame."""
    raw = _raw(frame, {*names})
    spec = spelt_as_in(raw, spec)
    for name in (*spec.categorical, *spec.reference_levels):
        raw.require(name)
    cells = Interpreter(raw, spec)
    columns = {name: cells.column(name) for name in names}
    for name, column in columns.items():
        if column.missing.all():
            raise InputError(f"X: column '{name}' has no values. Leave it out.")
    warn_of(raw.findings)
    return Features(len(frame), columns), spec


def frame_rest(frame: pd.DataFrame, spec: Dataset, names: list[str]) -> dict[str, Column]:
    """Those of these columns that have a type. No model has asked for them, so none is at fault."""
    cells, columns = Interpreter(_raw(frame, {*names}), spec), {}
    for name in names:
        with suppress(InputError):
            columns[name] = cells.column(name)
    return columns


def frame_design(frame: pd.DataFrame, encoder: Encoder) -> Matrix:
    """New rows, matched by name and read under the encoder's contract."""
    if (plain := plain_design(frame, encoder)) is not None:
        return plain
    features, findings = frame_under(frame, encoder.contract)
    warn_of(findings + encoder.findings(features, "given"))
    return encoder.transform(features)


def frame_under(frame: pd.DataFrame, contract: Contract) -> tuple[Features, list[Finding]]:
    raw = _raw(frame, {*contract.names, *contract.sparse_columns})
    spec = Dataset.model_construct(source="X", missing_values=[*contract.form.missing_values])
    return features_under(Interpreter(raw, spec), contract), raw.findings


def frame_numbers(frame: pd.DataFrame, name: str) -> Column:
    """One column of numbers, under its name as the frame spells it."""
    raw = _raw(frame, {name})
    name = spellings(raw, [name]).get(name, name)
    return Interpreter(raw, Dataset.model_construct(source="X")).column(name, "number")


def frame_column(frame: pd.DataFrame, rule: NumberRule, advice: str = "") -> Array:
    """One column of numbers, in the rule's unit, with NaN where it is missing."""
    raw = _raw(frame, {rule.name})
    name = spellings(raw, [rule.name]).get(rule.name, rule.name)
    if name not in raw.columns:
        raise InputError(f"X: there is no column '{name}'. {advice}".strip())
    return (
        Interpreter(raw, Dataset.model_construct(source="X")).under(replace(rule, name=name)).values
    )


def plain_design(frame: pd.DataFrame, encoder: Encoder) -> Array | None:
    """The frame's own values, if they need no conversion and no remark; a view where possible."""
    contract, labels = encoder.contract, _labels(frame)
    rules = [rule for rule in contract.rules if isinstance(rule, NumberRule)]
    is_plain = all(rule.kind == "number" and rule.notation.unit != "%" for rule in rules)
    if (
        not is_plain
        or contract.factors
        or encoder.polynomial > 1
        or encoder.sparse
        or encoder.formula
    ):
        return None
    if contract.form.missing_values or not (len(frame) and labels.keys() >= set(contract.names)):
        return None
    chosen = frame if list(labels) == contract.names else frame[[labels[x] for x in contract.names]]
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in chosen.dtypes):
        return None
    matrix = chosen.to_numpy(np.float64)
    ends = np.array([matrix.min(axis=0), matrix.max(axis=0)])
    is_far = any(rule.is_far(end).any() for rule, end in zip(rules, ends.T, strict=True))
    return matrix if np.isfinite(ends).all() and not is_far else None


def by_name(frame: pd.DataFrame, terms: Sequence[str]) -> pd.DataFrame:
    """For a model of an array: its columns, wherever both sides have names."""
    labels = _labels(frame)
    if labels.keys() >= set(terms):
        return frame[[labels[term] for term in terms]]
    is_unnamed = list(terms) == names_by_place(len(terms))
    if not (is_unnamed or frame.columns.equals(pd.RangeIndex(len(labels)))):
        raw = _raw(frame, set())
        for term in terms:
            raw.require(term)
    return frame


def warn_of(findings: Iterable[Finding]) -> None:
    for finding in findings:
        warn(finding.message, DataWarning)


def _labels(frame: pd.DataFrame) -> dict[str, object]:
    names = [str(label) for label in frame.columns]
    refuse_duplicates(names, "X")
    return dict(zip(names, frame.columns, strict=True))


def _raw(frame: pd.DataFrame, wanted: set[str]) -> Raw:
    labels, unread = _labels(frame), pa.chunked_array([], pa.null())
    columns, mixed, folded = [], set(), {name.casefold() for name in wanted}
    for name, label in labels.items():
        try:
            is_read = name.casefold() in folded
            columns.append(_cells(frame[label]) if is_read else unread)
        except pa.ArrowException, OverflowError:  # objects of several types declare none
            columns.append(_cells(frame[label].astype("string")))
            mixed.add(name)
    raw = typed_raw("X", list(labels), columns, len(frame))
    raw.stored_text -= mixed
    return raw


def _cells(series: pd.Series) -> pa.ChunkedArray:
    if isinstance(series.dtype, pd.CategoricalDtype):
        if series.cat.categories.dtype.kind not in "fiubM":
            series = series.cat.rename_categories(str)  # the intervals of pd.cut, for example
    elif isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    elif series.dtype == np.float64:
        return pa.chunked_array([pa.array(series.to_numpy())])
    cells = pa.array(series)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
