"""MATLAB's .mat, in which a table is some variables side by side, such as X and y."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.io import loadmat
from scipy.sparse import csr_array, hstack, issparse

from logitlab.config.dataset import Dataset
from logitlab.data.columns import SparseColumns, names_by_place
from logitlab.data.raw import Raw
from logitlab.data.readers.source import Source
from logitlab.data.stored_types import typed_raw
from logitlab.errors import InputError, listing, suggestion

_CUSTOMARY = re.compile(r"(?i)([xy])_?(|train|trn|test|tst|val|valid|cv)")  # a role and a part
_TRAINING, _TESTING = ("", "train", "trn"), ("test", "tst")

Variables = dict[str, Any]  # each has two dimensions, and holds numbers or text


def read(source: Source, spec: Dataset) -> Raw:
    stored = _variables(source)
    given = (spec.test_variables if source.contract else None) or spec.variables
    for name in (name for name in given or () if name not in stored):
        raise InputError(f"{source.name}: it has no variable '{name}'. {suggestion(name, stored)}")
    chosen = given or _usual(stored, spec, source)
    # A test part's variables stand for the training part's, place by place.
    names = spec.variables if spec.variables and len(spec.variables) == len(chosen) else chosen
    raw = _table(dict(zip(names, _upright(stored, chosen, source.name), strict=True)), source.name)
    if not given and (others := [name for name in stored if name not in chosen]):
        said = f"{listing(chosen)} are read, and not {listing(others)}"
        raw.note("left_out", [], f"{said}. To choose others, set 'variables'.")
    return raw


def _variables(source: Source) -> Variables:
    try:
        loaded = loadmat(io.BytesIO(source.content), spmatrix=False)
    except MemoryError:
        raise
    except Exception as error:  # a damaged file raises errors of many kinds
        why = "it has version 7.3" if isinstance(error, NotImplementedError) else error
        raise InputError(
            f"{source.name}: it cannot be read as a MAT-file ({why}). Save it with -v7; "
            "or, if it is plain text, set 'format: table'."
        ) from None
    found = {name: x for name, x in loaded.items() if not name.startswith("__")}
    for struct in [x for x in found.values() if x.dtype.names and x.shape == (1, 1)]:
        found = {field: struct[field][0, 0] for field in struct.dtype.names} | found
    usable = {name: x for name, value in found.items() if (x := _as_cells(value)) is not None}
    if not usable:
        raise InputError(
            f"{source.name}: it holds no matrix of real numbers, and no list of text. Save a "
            "MATLAB table with writetable, or its columns as variables."
        )
    return usable


def _as_cells(value: Any) -> Any:
    if value.dtype.kind == "U":  # a matrix of letters, with a text in each row
        return np.char.strip(value).reshape(-1, 1)
    if value.dtype.kind == "O" and value.size:  # a cell array
        are_texts = ((x.dtype.kind == "U" and x.size < 2) or not x.size for x in value.flat)
        if not (all(isinstance(x, np.ndarray) for x in value.flat) and all(are_texts)):
            return None
        value = np.reshape([x.item() if x.size else "" for x in value.flat], value.shape)
    return value if value.ndim == 2 and value.dtype.kind in "fiubU" and min(value.shape) else None


def _usual(stored: Variables, spec: Dataset, source: Source) -> list[str]:
    """One part's X and y, with any that the config names; or else all that are no scalars."""
    roles = {name: found for name in stored if (found := _CUSTOMARY.fullmatch(name))}
    parts = [found[2].lower() for found in roles.values() if found[1] in "xX"]
    preferred = [*(_TESTING if source.contract else ()), *_TRAINING, *parts]
    part = next((part for part in preferred if part in parts), None)
    own = sorted((x for x in roles if roles[x][2].lower() == part), key=str.lower)
    if len(own) == 2 or (own and (source.contract or spec.target_source)):
        named = spec.weight, spec.cluster, spec.offset, spec.exposure, *(spec.features or ())
        return [*(x for x in stored if x in (*named, spec.target) and x not in roles), *own]
    return [name for name in stored if max(stored[name].shape) > 1] or [*stored]


def _upright(stored: Variables, chosen: list[str], file: str) -> list[Any]:
    """With a row for each case. A matrix is turned only if it does not fit as it stands."""
    values = [stored[name] for name in chosen]
    lengths = [max(x.shape) for x in values if 1 in x.shape]
    rows = lengths[-1] if lengths and len(values) > 1 else values[0].shape[0]
    rows = max(values[0].shape) if rows == 1 and len(values) == 1 and lengths else rows
    if not all(rows in x.shape for x in values):
        shapes = listing(f"{name} {'×'.join(map(str, stored[name].shape))}" for name in chosen)
        raise InputError(
            f"{file}: its variables differ in their number of rows ({shapes}). "
            "List those of the table under 'variables', as in [X, y]."
        )
    return [x if x.shape[0] == rows else x.T for x in values]


def _table(variables: Variables, file: str) -> Raw:
    """A vector is a column of its own name. A lone matrix has x1, x2, ..., and comes first."""
    roles = {name: x[1].lower() for name in variables if (x := _CUSTOMARY.fullmatch(name))}
    wide = [name for name, x in variables.items() if x.shape[1] > 1]
    for name in (name for name in wide if roles.get(name) == "y"):
        raise InputError(
            f"{file}: '{name}' has {variables[name].shape[1]} columns, but labels need one. "
            "For indicators, save the position of each row's 1."
        )
    wide = wide or [name for name in roles if roles[name] == "x"][:1]
    names, columns, sparse = list[str](), list[pa.ChunkedArray](), dict[str, Any]()
    for name in (*wide, *(name for name in variables if name not in wide)):
        values, own = variables[name], ["y" if roles.get(name) == "y" else name]
        if name in wide:
            stem = "x" if len(wide) == 1 else f"{name}_"
            own = [stem + x.removeprefix("x") for x in names_by_place(values.shape[1])]
        if issparse(values) and name in wide and np.isfinite(values.data).all():
            sparse[name] = own, values
        else:
            names += own
            columns += map(_column, (values.toarray() if issparse(values) else values).T)
    raw = typed_raw(file, names, columns, next(iter(variables.values())).shape[0])
    if sparse:
        matrix = csr_array(hstack([x for _, x in sparse.values()]), dtype=float)
        raw.block = SparseColumns([name for own, _ in sparse.values() for name in own], matrix)
    return raw


def _column(values: np.ndarray) -> pa.ChunkedArray:
    is_text = values.dtype.kind == "U"
    return pa.chunked_array(
        [pa.array(values if is_text else values.astype(float), from_pandas=True)]
    )
