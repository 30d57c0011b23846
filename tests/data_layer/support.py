"""Short ways from a file's content to a table or a split."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logitlab.config.dataset import Dataset
from logitlab.data.encoder import Encoder
from logitlab.data.load import load_table
from logitlab.data.new_rows import read_new_rows
from logitlab.data.prepare import make_splits

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def written(folder, content, name="data.csv"):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def splits(path, seed=1, **keys):
    default = {} if "test_source" in keys else {"split": {"test": 0}}
    spec = Dataset(source=str(path), **default | keys)
    labels = spec.target_source, spec.test_target_source
    table = load_table(spec, spec.source, spec.test_source, None, *labels)
    return list(make_splits(table, spec, [seed]))


def split(path, **keys):
    (only,) = splits(path, **keys)
    return only


def new_rows(path, found, **keys):
    """A file's design and findings, under a split's contract as a saved model holds it."""
    encoder = Encoder.from_json(json.loads(json.dumps(found.encoder.to_json())))
    features, _, findings, _ = read_new_rows(path, encoder.contract, found.classes, **keys)
    return encoder.transform(features), findings


def new_design(path, found, **keys):
    return new_rows(path, found, **keys)[0]


def dense(matrix):
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def said(findings, kind):
    return " ".join(finding.message for finding in findings if finding.kind == kind)


def assert_same(found, expected):
    assert (found.terms, found.classes) == (expected.terms, expected.classes)
    np.testing.assert_array_equal(dense(found.train.X), dense(expected.train.X))
    np.testing.assert_array_equal(found.train.y, expected.train.y)
    np.testing.assert_array_equal(found.train.rows, expected.train.rows)


def loans(n=40, seed=0):
    """A table with a column of each kind, and one missing value."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n),
            "income": rng.uniform(900, 90_000, n).round(2),
            "rate": rng.normal(size=n),
            "city": rng.choice(["Zürich", "New York", "Köln"], n),
            "joined": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 500, n), "D"),
            "defaulted": rng.choice(["yes", "no"], n),
        }
    )
    frame.loc[5, "rate"] = np.nan
    return frame
