"""MAT-files, labels in a second file, Parquet folders, and so many training rows."""

import numpy as np
import pandas as pd
import pytest
from data_layer.support import assert_same, loans, new_design, said, split, splits, written
from scipy import io, sparse

from logitlab import InputError
from logitlab.config.experiment import dataset_keys, experiment_from

rng = np.random.default_rng(0)
X, y = rng.normal(size=(30, 3)).round(3), np.arange(30) % 2
FRAME = pd.DataFrame(X, columns=["x1", "x2", "x3"]).assign(y=y)


def mat(folder, name="d.mat", **variables):
    io.savemat(folder / name, variables)
    return folder / name


@pytest.mark.parametrize(
    "variables",
    [
        {"y": y[:, None].astype("uint8"), "X": X, "lambda": 1.0},
        {"X": X.T, "y": y},
        {"X": sparse.csc_array(X), "y": y > 0},
        {"Xtest": -X, "ytest": y, "X_train": X, "y_train": y},
        {"data": np.c_[X, y]},
        {"set": {"label": y, "features": X}},
    ],
)
def test_a_mat_file_is_its_table(tmp_path, variables):
    assert_same(split(mat(tmp_path, **variables)), split(written(tmp_path, FRAME)))


def test_a_mat_file_may_hold_both_parts_and_text(tmp_path):
    words = np.array(["ham", "spam"], object)[y]
    path = mat(tmp_path, X=X, y=words, Xtest=-X[:4], ytest=words[:4], Xval=X[:6], yval=words[:6])
    found = split(path, test_source=str(path))
    assert found.classes == ["ham", "spam"] and "not Xtest" in said(found.findings, "left_out")
    np.testing.assert_array_equal(found.test.X, -X[:4])
    assert len(split(path, test_source=str(path), test_variables=["Xval", "yval"]).test.y) == 6
    np.testing.assert_array_equal(new_design(mat(tmp_path, "new.mat", X=X[:2]), found), X[:2])


@pytest.mark.parametrize(
    ("variables", "keys", "message"),
    [
        ({"a": X, "b": y[:7]}, {}, r"differ in their number of rows \(a 30×3, b 1×7\)"),
        ({"X": X, "y": np.eye(2)[y]}, {}, "'y' has 2 columns"),
        ({"X": X, "y": y}, {"variables": ["X", "yy"]}, "Did you mean 'y'"),
        ({"X": X + 1j}, {}, "no matrix of real numbers"),
    ],
)
def test_a_mat_file_that_is_no_table_is_refused(tmp_path, variables, keys, message):
    with pytest.raises(InputError, match=message):
        split(mat(tmp_path, **variables), **keys)
    with pytest.raises(InputError, match="cannot be read as a MAT-file"):
        split(written(tmp_path, (tmp_path / "d.mat").read_bytes()[:150], "cut.mat"))


@pytest.mark.parametrize("width", [1, 3])
def test_labels_in_a_second_file(tmp_path, width):
    for name, values in (("x.dat", X[:, :width]), ("y.dat", y), ("t.dat", 1 - y)):
        np.savetxt(tmp_path / name, values, "%15.7e")
    rows, keys = tmp_path / "x.dat", {"target_source": str(tmp_path / "y.dat")}
    found = split(rows, **keys)
    assert_same(found, split(written(tmp_path, FRAME.iloc[:, [*range(width), 3]])))
    assert found.target == "y" and [*found.account.label_hashes] == ["target_sha256"]
    np.testing.assert_array_equal(new_design(rows, found), X[:, :width])
    both = split(rows, test_source=str(rows), test_target_source=str(tmp_path / "t.dat"), **keys)
    np.testing.assert_array_equal(both.test.y, 1 - y)


def test_labels_must_match_row_for_row(tmp_path):
    table = loans().assign(id=range(100, 140))
    rows, keys = written(tmp_path, table.drop(columns="defaulted")), {"drop": ["id"]}

    def with_labels(labels):
        return split(rows, target_source=str(written(tmp_path, labels, "y.csv")), **keys)

    whole = split(written(tmp_path, table, "whole.csv"), **keys)
    forms = ["defaulted"], ["id", "defaulted"], ["defaulted", "id"]
    for labels in (*(table[columns] for columns in forms), "\n".join(table.defaulted)):
        assert_same(with_labels(labels), whole)
    with pytest.raises(InputError, match=r"has 39 data rows, but data\.csv has 40.* write NA"):
        with_labels(table[["defaulted"]][1:])
    with pytest.raises(InputError, match=r"^y\.csv: the target 'y' has only one class"):
        with_labels("y\n" + "1\n" * 40)
    with pytest.raises(InputError, match=r"^y\.csv: column 'y', row 40 \(line 40\)"):
        with_labels("\n".join([*map(str, np.arange(39) / 8), "inf"]))
    with pytest.raises(InputError, match="in row 1, 'id' is 139 and 100"):
        with_labels(table[["id", "defaulted"]][::-1])


def test_a_parquet_folder_is_one_table(tmp_path):
    table = loans().astype({"city": pd.CategoricalDtype(["Zürich", "Köln", "New York"])})
    table.insert(0, "year", np.repeat([2023, 2024], 20))
    table.to_parquet(tmp_path / "one.parquet")
    table.to_parquet(folder := tmp_path / "many", partition_cols=["year"], index=False)
    (folder / "_SUCCESS").touch()
    assert_same(found := split(folder), split(tmp_path / "one.parquet"))
    assert len(new_design(folder, found)) == 40
    next(folder.glob("year=2023/*")).unlink()
    assert split(folder).account.sha256 != found.account.sha256


@pytest.mark.parametrize("rule", [{}, {"method": "random"}, {"method": "time", "column": "x1"}])
def test_training_rows_grow_beside_one_test_part(tmp_path, rule):
    path = written(tmp_path, FRAME)
    few, more, every = splits(path, split=rule | {"train": [6, 12, 18]})
    assert [(x.params, len(x.train.y)) for x in (few, more)] == [("train=6", 6), ("train=12", 12)]
    assert {*few.train.rows} < {*more.train.rows} and (rule or few.train.y.sum() == 3)
    assert_same(every, split(path, split=rule))
    np.testing.assert_array_equal(few.test.rows, every.test.rows)
    assert "column" not in rule or few.train.X[:, 0].max() == every.train.X[:, 0].max()
    with pytest.raises(InputError, match="19 rows are asked for, but only 18"):
        split(path, split=rule | {"train": 19})


def test_so_many_training_rows_suit_a_test_file():
    datasets = {"d": {"source": "a.csv", "test_source": "b.csv"}}
    spec = experiment_from({"split": {"train": [5, 9]}, "datasets": datasets}).datasets["d"]
    assert dataset_keys(spec)["split"] == {"train": [5, 9]}
    again = experiment_from({"datasets": {"d": dataset_keys(spec)}}).datasets["d"]
    assert again.train_sizes == [5, 9]
