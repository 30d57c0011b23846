"""Datasets that statsmodels and scikit-learn install, each with its target as the last column.

The files are read where they lie, because importing either package takes seconds.
"""

import gzip
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa

from logitlab.arrays import Array
from logitlab.data.raw import Raw
from logitlab.data.readers.source import Source
from logitlab.data.readers.synthetic import SYNTHETIC
from logitlab.errors import InputError, correction

Columns = dict[str, Array]

_IRIS = "sepal_length sepal_width petal_length petal_width species"
_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids "
    "nonflavanoid_phenols proanthocyanins color_intensity hue od280_od315 proline cultivar"
)
_NUCLEUS = (
    "radius texture perimeter area smoothness compactness concavity concave_points symmetry "
    "fractal_dimension"
)


def _rows(package: str, path: str) -> list[list[str]]:
    found = find_spec(package)
    assert found and found.origin, f"{package} is a dependency"
    stored = (Path(found.origin).parent / "datasets" / path).read_bytes()
    text = (gzip.decompress(stored) if path.endswith(".gz") else stored).decode()
    return [line.replace(",", " ").split() for line in text.strip().splitlines()]


def _named(names: list[str], rows: list[list[str]]) -> Columns:
    return dict(zip(names, np.array(rows, dtype=float).T, strict=True))


def _statsmodels(name: str, target: str, without: str = "") -> Columns:
    header, *rows = _rows("statsmodels", f"{name}/{name}.csv")
    columns = _named([cell.strip("'\"") for cell in header], rows)
    columns.pop(without, None)
    columns[target] = columns.pop(target)
    return columns


def _labelled(file: str, names: list[str]) -> Columns:
    header, *rows = _rows("sklearn", f"data/{file}.csv")
    columns = _named(names, rows)
    return columns | {names[-1]: np.array(header[2:])[columns[names[-1]].astype(int)]}


def _fair() -> Columns:
    columns = _statsmodels("fair", "affairs")
    columns["had_affair"] = (columns.pop("affairs") > 0).astype(float)
    return columns


def _breast_cancer() -> Columns:
    forms = ("mean_{}", "{}_error", "worst_{}")
    names = [form.format(measure) for form in forms for measure in _NUCLEUS.split()]
    return _labelled("breast_cancer", [*names, "diagnosis"])


def _digits() -> Columns:
    pixels = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    return _named([*pixels, "digit"], _rows("sklearn", "data/digits.csv.gz"))


def _diabetes() -> Columns:
    names = ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6"]
    features = _named(names, _rows("sklearn", "data/diabetes_data_raw.csv.gz"))
    return features | _named(["progression"], _rows("sklearn", "data/diabetes_target.csv.gz"))


BUILTINS: dict[str, Callable[[], Columns]] = {
    "anes96": lambda: _statsmodels("anes96", "vote"),
    "spector": lambda: _statsmodels("spector", "GRADE", without="OBS"),
    "fair": _fair,
    "iris": lambda: _labelled("iris", _IRIS.split()),
    "wine": lambda: _labelled("wine_data", _WINE.split()),
    "breast_cancer": _breast_cancer,
    "digits": _digits,
    "diabetes": _diabetes,
    "randhie": lambda: _statsmodels("randhie", "mdvis"),
    "longley": lambda: _statsmodels("longley", "TOTEMP", without="Obs"),
    **SYNTHETIC,
}


def read(name: str) -> tuple[Raw, Source]:
    if name not in BUILTINS:
        raise InputError(f"There is no built-in dataset '{name}'. {correction(name, BUILTINS)}")
    columns = {key: values.tolist() for key, values in BUILTINS[name]().items()}
    table = pa.table(columns)
    raw = Raw(f"builtin:{name}", table.num_rows, dict(zip(columns, table.columns, strict=True)))
    content = repr(columns).encode()  # the values are what is hashed, not how they are stored
    return raw, Source(raw.name, content, content)
