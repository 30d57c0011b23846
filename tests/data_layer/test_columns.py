"""Targets, features, missing values, and the encoder on new rows."""

from dataclasses import astuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from data_layer.support import dense, loans, new_design, said, split, written

import logitlab
from logitlab.data.frame import frame_design
from logitlab.errors import InputError


def with_target(folder, cells):
    return written(folder, "a,y\n" + "".join(f"{i}.5,{x}\n" for i, x in enumerate(cells.split())))


def with_feature(folder, cells, name="data.csv"):
    rows = "".join(f"{x},{i % 2}\n" for i, x in enumerate(cells.split()))
    return written(folder, f"a,y\n{rows}", name)


@pytest.mark.parametrize(
    ("cells", "keys", "task", "classes"),
    [
        ("1.0 -1.0 +1", {}, "binary", ["-1", "1"]),
        ("1 2 2", {}, "binary", ["1", "2"]),
        ("TRUE FALSE", {}, "binary", ["FALSE", "TRUE"]),
        ("Yes yes Yes No NA", {}, "binary", ["No", "Yes"]),
        ("Yes No", {"positive": False}, "binary", ["Yes", "No"]),
        ("0 1 0", {"positive": 0.0}, "binary", ["1", "0"]),
        ("10 9 2 2", {}, "multiclass", ["2", "9", "10"]),
        ("None Mild Severe", {}, "multiclass", ["Mild", "None", "Severe"]),
        ("0 1", {"classes": [0, 1, 2]}, "multiclass", ["0", "1", "2"]),
        ("0 1 -9 1", {"missing_values": [-9]}, "binary", ["0", "1"]),
        ("0.5 1 2", {}, "regression", []),
        ("0 1 1", {"task": "regression"}, "regression", []),
    ],
)
def test_task_and_classes(tmp_path, cells, keys, task, classes):
    found = split(with_target(tmp_path, cells), **keys)
    assert (found.task, found.classes) == (task, classes)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "defualted"}, "Did you mean 'defaulted'"),
        ({"drop": ["agee"]}, "Did you mean 'age'"),
        ({"positive": "yse"}, "Did you mean 'yes'"),
        ({"reference_levels": {"city": "Koln"}}, "Did you mean 'Köln'"),
        ({"classes": ["yes", "maybe"]}, "'classes' lacks: no"),
        ({"target": "city", "task": "binary"}, "3 labels"),
        ({"task": "regression"}, "row 1.*is not a number"),
        ({"features": ["age", "defaulted"]}, "is the target"),
        ({"weight": "rate"}, r"row \d+.*negative value"),
        ({"missing": "error"}, r"'rate', row 6 \(line 7\)"),
        ({"sha256": "a" * 64}, "its sha256 is"),
        ({"polynomial": 30}, "the limit is 20,000"),
    ],
)
def test_mistakes_in_the_config_are_named(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        split(written(tmp_path, loans()), **keys)


@pytest.mark.parametrize(
    ("cells", "terms", "kind"),
    [
        ("None NA b b c", ["a[c]", "a[NA]", "a[None]"], "marker_level"),
        ("Red red Red blue", ["a[Red]"], "case_merged"),
        ("AA Aa aa aa", ["a[Aa]", "a[aa]"], "case_kept"),
        ("0 1 2 3+ 3+ 1", ["a[1]", "a[2]", "a[3+]"], "mixed"),
        ("1 NA 3 null", ["a"], "imputed"),
        ("5% 7.5% 1%", ["a"], "converted"),
        ("2024-01-01 2024-02-01T10:00Z", ["a"], "date"),
    ],
)
def test_how_a_column_is_read_is_reported(tmp_path, cells, terms, kind):
    found = split(with_feature(tmp_path, cells))
    assert found.terms == terms
    assert "'a'" in said(found.findings, kind)


def test_text_identifiers_are_left_out_and_numeric_ones_reported(tmp_path):
    path = written(tmp_path, loans().assign(code=lambda f: "c" + f.index.astype(str), id=range(40)))
    found = split(path, target="defaulted")
    assert "'code'" in said(found.findings, "left_out")
    assert found.terms[-2:] == ["joined", "id"]
    assert "'id'" in said(found.findings, "identifier")
    assert "code[c1]" in split(path, target="defaulted", categorical="code").terms


def test_the_default_target_is_the_last_column_without_another_role(tmp_path):
    path = written(tmp_path, "a,y,count,remark\n1,0,2,ok\n2,1,3,ok\n")
    assert split(path, weight="count", drop="remark").target == "y"


def test_every_row_is_accounted_for(tmp_path):
    path = written(tmp_path, "a,w,y\n1,1,0\n,2,1\n4,2,1\n5,0,0\n6,1,\n")
    found = split(path, weight="w")
    assert astuple(found.account)[:5] == (5, 3, 3, 0, 1) and found.account.rows_dropped == 2
    assert found.train.X.ravel().tolist() == [1, 3, 4]  # the weighted mean
    assert split(path, weight="w", missing="drop").train.rows.tolist() == [0, 2]


def test_the_encoding_comes_from_the_training_rows_alone(tmp_path):
    train = written(tmp_path, "a,b,y\n1,u,0\n3,v,1\n2,v,1\n")
    test = written(tmp_path, "y,b,a\n1,new,\n0,,100\n", "test.csv")
    found = split(train, test_source=str(test))
    assert (found.terms, found.test.X.tolist()) == (["a", "b[v]"], [[2, 2 / 3], [100, 1]])
    assert "1 test row has" in said(found.findings, "unseen_level")


def test_powers_are_correctly_rounded(tmp_path):
    x = np.random.default_rng(0).uniform(-9, 9, 200)
    found = split(written(tmp_path, pd.DataFrame({"x": x, "y": -x})), polynomial=10)
    exact = [[float(Fraction(value) ** k) for k in range(1, 11)] for value in x]
    assert found.train.X.tolist() == exact


def test_products_leave_levels_alone(tmp_path):
    found = split(written(tmp_path, "a,c,b,y\n2,u,3,0\n1,v,1,1\n"), polynomial=2)
    assert found.terms == ["a", "c[v]", "b", "a^2", "a*b", "b^2"]
    assert found.train.X[0].tolist() == [2, 0, 3, 4, 6, 9]


@pytest.mark.parametrize("levels", [3, 300])
@pytest.mark.filterwarnings("ignore::logitlab.DataWarning")
def test_new_rows_get_the_design_of_the_run(tmp_path, levels):
    frame = loans(900).assign(age=lambda f: f.index % levels)
    found = split(written(tmp_path, frame), categorical="age", polynomial=2, split={"test": 0.3})
    assert isinstance(found.train.X, np.ndarray) == (levels == 3)
    new = frame.iloc[found.test.rows, -2::-1]
    new.to_parquet(tmp_path / "new.parquet")
    german = written(tmp_path, new.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"), "new.csv")
    designs = [new_design(path, found) for path in (german, tmp_path / "new.parquet")]
    for design in (*designs, frame_design(new, found.encoder)):
        np.testing.assert_array_equal(dense(design), dense(found.test.X))


@pytest.mark.parametrize(
    ("trained", "keys", "new", "design"),
    [
        ("None 1 1 2+ 2+ 2+", {}, "None 1", [[0, 1], [0, 0]]),
        ("1 2 2", {"categorical": "a"}, "NA 1.0", [[1], [0]]),
        ("Red Blue", {}, "RED", [[1]]),
        ("1 3 -9", {"missing_values": -9}, "-9", [[2]]),
        ("13/01/1970 14/01/1970", {}, "02/01/1970", [[1]]),
    ],
)
def test_new_rows_are_typed_as_in_training(tmp_path, trained, keys, new, design):
    found = split(with_feature(tmp_path, trained), **keys)
    assert new_design(with_feature(tmp_path, new, "new.csv"), found).tolist() == design


def test_new_rows_need_no_target(tmp_path):
    found = split(written(tmp_path, "1 1:1 2:1\n0 2:3\n", "train"))
    for content in ("2:5\n1:4\n", "x2,x1\n5,0\n0,4\n", "0,5\n4,0\n"):
        design = new_design(written(tmp_path, content, "new"), found)
        assert design.tolist() == [[0, 5], [4, 0]]
    single = split(written(tmp_path, "net weight,y\n1,0\n2,1\n"))
    design = new_design(written(tmp_path, "net weight\n1.5\nNA\n2.5\n"), single)
    assert design.tolist() == [[1.5], [1.5], [2.5]]


@pytest.mark.filterwarnings("ignore::logitlab.DataWarning")
def test_a_frame_keeps_every_column_and_is_matched_by_name():
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            "zip": ["10", "20", "30"],
            "size": pd.Categorical(["S", "L", "S"], ["S", "M", "L"]),
            7: pd.to_datetime(["1970-01-02", None, "1970-01-04"]),
        }
    )
    model = logitlab.fit(frame, [1, 2, 4], kind="linear", l2=1).model
    assert model.terms == ["n", "flag[True]", "zip[20]", "zip[30]", "size[L]", "7"]
    expected = [[1, 1, 0, 0, 0, 1], [2, 0, 1, 0, 1, 2], [3, 1, 0, 1, 0, 3]]
    assert model.design_of(frame.iloc[:, ::-1].assign(other="x")).tolist() == expected
    with pytest.raises(InputError, match="no column 'zip'"):
        model.design_of(frame.drop(columns="zip"))


def test_a_numeric_frame_is_not_copied():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 3)))
    fit = logitlab.fit(frame, np.arange(9), kind="linear")
    for design in (fit.training.blocks.rows.X, fit.model.design_of(frame)):
        assert np.shares_memory(design, frame.to_numpy())


def test_codes_that_differ_only_by_zeros_stay_apart_among_words(tmp_path):
    assert len(split(with_feature(tmp_path, "V58 E80 V45 250.1 250.10 " * 2)).terms) == 4


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    rows = "".join(f"{k},{['Gaë Fôdâ-Biçgâtä', 'east'][k % 3 > 0]},{k % 2}\n" for k in range(40))
    assert split(written(tmp_path, "x,region,y\n" + rows)).terms[1] == "region[Gaë Fôdâ-Biçgâtä]"


def test_names_in_the_config_may_differ_in_case_and_words_in_width_or_a_period(tmp_path):
    zones = ["north", "south", "south", "south.", "ｓｏｕｔｈ", "north"]
    rows = "".join(f"{k % 2},{zone},{k}\n" for k, zone in enumerate(zones))
    keys = {"target": "y", "drop": ["n"], "reference_levels": {"zone": "south"}}
    found = split(written(tmp_path, "Y,ZONE,N\n" + rows), **keys)
    assert (found.target, found.terms) == ("Y", ["ZONE[north]"])
