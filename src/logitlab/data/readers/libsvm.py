"""LIBSVM: a label, then index:value pairs. Column xN is index N, whatever the first index is."""

import io
import re
from bisect import bisect_left

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from sklearn.datasets import load_svmlight_file

from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import Dataset
from logitlab.data.columns import SparseColumns
from logitlab.data.raw import Raw
from logitlab.data.readers.source import Source
from logitlab.errors import InputError
from logitlab.limits import MAX_LIBSVM_INDEX


def read(source: Source, spec: Dataset) -> Raw:
    lines = source.text.splitlines()
    if re.match(rb"\s*\d+:", source.text):  # new rows to predict may lack their labels
        lines = [b"nan " + line for line in lines]
    try:
        matrix, label = _parse(lines)
    except ValueError, OverflowError:
        bad = bisect_left(range(len(lines)), True, key=lambda i: bool(_fault(lines[: i + 1])))
        raise InputError(
            f"{source.name}: line {bad + 1} ({lines[bad].decode()[:60]}): {_fault([lines[bad]])}. "
            "A LIBSVM line is one numeric label, then index:value pairs by ascending index."
        ) from None
    numbers = [i + 1 for i, line in enumerate(lines) if line.lstrip()[:1] not in (b"", b"#")]
    raw = Raw(
        source.name, len(label), {"label": pa.chunked_array([label])}, lines=np.array(numbers)
    )
    if not (finite := np.isfinite(matrix.data)).all():
        entry = finite.argmin()
        row = int(np.searchsorted(matrix.indptr, entry, side="right")) - 1
        what = "infinite" if np.isinf(matrix.data[entry]) else "nan, which LIBSVM does not allow"
        raise raw.fault(f"x{matrix.indices[entry]}", row, f"the value is {what}. Correct it.")
    occurs = np.zeros(matrix.shape[1], bool)
    occurs[matrix.indices] = True
    used = np.flatnonzero(occurs)
    indices = (np.cumsum(occurs, dtype=np.int32) - 1)[matrix.indices]
    packed = csr_array((matrix.data, indices, matrix.indptr), shape=(len(label), len(used)))
    packed.eliminate_zeros()
    raw.block = SparseColumns([f"x{index}" for index in used], packed, open_ended=True)
    if unused := int((~occurs[1:]).sum()):
        raw.note("left_out", [], f"{unused} indices never occur, so they get no term.")
    return raw


def _parse(lines: list[bytes]) -> tuple[Matrix, Array]:
    matrix, label = load_svmlight_file(io.BytesIO(b"\n".join(lines)), zero_based=True)
    if matrix.shape[1] > MAX_LIBSVM_INDEX + 1:
        raise ValueError(f"index {matrix.shape[1] - 1} is past the limit of {MAX_LIBSVM_INDEX:,}")
    return matrix, label


def _fault(lines: list[bytes]) -> str:
    try:
        _parse(lines)
    except OverflowError:
        return f"an index is past the limit of {MAX_LIBSVM_INDEX:,}"
    except ValueError as error:
        return str(error).rstrip(".")
    return ""
