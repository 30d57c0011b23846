"""Workbooks, Parquet, LIBSVM, ARFF and the built-in datasets."""

import numpy as np
import pandas as pd
import pytest
import yaml
from data_layer.support import SHARED, assert_same, dense, loans, needs_shared, said, split, written
from scipy import sparse
from sklearn import datasets

from logitlab.data.readers.builtin import BUILTINS
from logitlab.errors import InputError

ARFF = """% A comment
@RELATION 'days out'
@attribute 'the sky' {sunny, 'very cloudy', never}
@attribute wind REAL
@attribute day DATE "dd/MM/yyyy"
@attribute play {yes,no}
@data
'very cloudy', 1.5, 02/01/1970, no, {3}  % weighted
sunny, ?, 04/01/1970, yes
{1 5.5, 2 03/01/1970}
"""


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return path


def test_a_workbook_is_read_past_its_notes_sheet(tmp_path):
    frame = loans().round({"rate": 3})
    path = workbook(tmp_path / "a.xlsx", Notes=pd.DataFrame({"About": ["Loans"]}), Data=frame)
    assert_same(split(path), split(written(tmp_path, frame)))
    assert_same(split(path, decimal=","), split(path))
    assert "'Data' is read" in said(split(path).findings, "sheet")


def test_two_data_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", **{"2023": loans(30), "2024": loans(40)})
    with pytest.raises(InputError, match="Choose one with 'sheet'"):
        split(path)
    with pytest.raises(InputError, match="Did you mean"):
        split(path, sheet="2025")
    assert split(path, sheet=2023).account.rows_read == 30


def test_parquet_equals_csv_whatever_its_index(tmp_path):
    frame = loans().assign(age=lambda f: f.age > 40)
    frame.set_axis(np.arange(40) ** 2).to_parquet(tmp_path / "a.parquet")
    assert_same(split(tmp_path / "a.parquet"), split(written(tmp_path, frame)))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.arff", "a.svm"])
def test_a_file_of_another_format_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=name):
        split(written(tmp_path, loans(), name))


def test_arff_dense_sparse_weighted_and_dated(tmp_path):
    found = split(written(tmp_path, ARFF, "days"))
    assert found.terms == ["the sky[very cloudy]", "wind", "day"]
    assert found.train.X.tolist() == [[1, 1.5, 1], [0, 2.5, 3], [0, 5.5, 2]]
    assert (found.classes, found.train.y.tolist()) == (["no", "yes"], [0, 1, 1])
    assert found.train.weights.tolist() == [3, 1, 1]


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("sunny, ?", "suny, ?", r"row 2 \(line 9\).*Did you mean 'sunny'"),
        ("sunny, ?,", "sunny,", "line 9: it has 3 values for 4 attributes"),
        ("{1 5.5", "{9 5.5", "line 10: a sparse row"),
        ("1.5", "1.5x", "'wind', row 1"),
        ("{3}", "{-3}", "row 1.*negative value"),
        ("REAL", "relational", "line 4: 'wind' has type 'relational'"),
    ],
)
def test_arff_faults_are_named(tmp_path, good, bad, message):
    with pytest.raises(InputError, match=message):
        split(written(tmp_path, ARFF.replace(good, bad), "days.arff"))


def test_wide_sparse_files_stay_sparse(tmp_path):
    matrix = sparse.random_array((600, 300), density=0.03, format="csr", rng=0)
    svm, arff = [], ["@relation r", *(f"@attribute x{j + 1} numeric" for j in range(300))]
    arff += ["@attribute label {0,1}", "@data"]
    for i, row in enumerate(matrix.toarray()):
        svm.append(f"{i % 2} " + " ".join(f"{j + 1}:{row[j]}" for j in np.flatnonzero(row)))
        arff.append("{" + "".join(f"{j} {row[j]}," for j in np.flatnonzero(row)) + f"300 {i % 2}}}")
    for lines in (svm, arff):
        design = split(written(tmp_path, "\n".join(lines), "wide")).train.X
        assert (design.format, design.indices.dtype) == ("csr", np.int32)
        np.testing.assert_array_equal(design.toarray(), matrix.toarray())
    with pytest.raises(InputError, match="limit is 20,000"):
        split(tmp_path / "wide", polynomial=2)


def test_libsvm_comments_qid_zero_base_and_a_wider_test_file(tmp_path):
    train = written(tmp_path, "# note\n+1 qid:1 0:2 3:0.5 # why\n-1\n-1 qid:1 3:1\n", "train")
    found = split(train, test_source=str(written(tmp_path, "1.0 3:4 9:1\n", "test")))
    assert (found.terms, found.classes) == (["x0", "x3"], ["-1", "1"])
    assert dense(found.test.X).tolist() == [[0, 4]]
    assert "x9" in said(found.findings, "unseen_column")


@pytest.mark.parametrize(
    "line", ["1 2:x", "1 3:1 2:1", "1 2:inf", "1 60000000:1", "1 99999999999:1"]
)
def test_libsvm_faults_name_their_line(tmp_path, line):
    with pytest.raises(InputError, match="line 3"):
        split(written(tmp_path, f"1 1:1\n0 2:1\n{line}\n0 1:2\n", "train"))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_builtins_equal_those_of_scikit_learn(name):
    theirs = getattr(datasets, f"load_{name}")(**({"scaled": False} if name == "diabetes" else {}))
    ours = split(f"builtin:{name}")
    np.testing.assert_array_equal(ours.train.X, theirs.data)
    if ours.classes:
        labels = np.array(ours.classes)[ours.train.y.astype(int)]
        np.testing.assert_array_equal(labels, theirs.target_names[theirs.target].astype(str))
    else:
        np.testing.assert_array_equal(ours.train.y, theirs.target)


def test_builtins_of_statsmodels_have_their_natural_targets():
    found = {
        name: split(f"builtin:{name}")
        for name in BUILTINS
        if not (hasattr(datasets, f"load_{name}") or name.startswith("synthetic"))
    }
    assert {name: (s.target, s.task, s.train.X.shape) for name, s in found.items()} == {
        "anes96": ("vote", "binary", (944, 9)),
        "spector": ("GRADE", "binary", (32, 3)),
        "fair": ("had_affair", "binary", (6366, 8)),
        "randhie": ("mdvis", "regression", (20190, 9)),
        "longley": ("TOTEMP", "regression", (16, 6)),
    }
    with pytest.raises(InputError, match="Did you mean 'iris'"):
        split("builtin:irs")


@needs_shared
def test_public_files_account_for_their_rows():
    for case in yaml.safe_load((SHARED / "cases/files.yaml").read_text()):
        keys = {
            key: str(SHARED / "cases" / value) if "source" in key else value
            for key, value in case["dataset"].items()
        }
        account = split(keys.pop("source"), **keys).account
        for expected in (check for check in case["expect"] if check["table"] == "data"):
            assert getattr(account, expected["column"]) == expected["near"], case["name"]


def test_a_cell_merged_downwards_holds_for_each_row(tmp_path):
    frame = loans().round({"rate": 3}).sort_values("city").set_index(["city", "age"])
    frame.to_excel(tmp_path / "a.xlsx", merge_cells=True)
    assert_same(split(tmp_path / "a.xlsx"), split(written(tmp_path, frame.reset_index())))
