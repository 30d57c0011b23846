"""New rows are read under the training rows' contract: converted, reported or refused."""

import numpy as np
import pandas as pd
import pytest
from data_layer.support import dense, new_design, new_rows, said, split, written

from logitlab.errors import InputError


def trained_on(folder, cells, **keys):
    rows = "".join(f"{cell};{i % 2}\n" for i, cell in enumerate(cells.split()))
    return split(written(folder, f"a;y\n{rows}"), **keys)


def new_file(folder, cells):
    return written(folder, "a\n" + "\n".join(f'"{cell}"' for cell in cells.split()), "new.csv")


@pytest.mark.parametrize(
    ("trained", "keys", "new", "expected"),
    [
        ("50.000 61.000", {"decimal": ","}, "55.000", [55_000]),
        ("1.234,5 0,5", {}, "1.100", [1_100]),
        ("1.234,5 0,5", {}, "11.5 1.100", [11.5, 1.1]),
        ("1.5 9000.5", {}, "2.125", [2.125]),
        ("5% 12%", {}, "6 7.5", [0.06, 0.075]),
        ("5% 12%", {}, "0.06", [0.06]),
        ("5 12", {}, "6%", [6]),
        ("0.05 0.12", {}, "6%", [0.06]),
        ("$5 $12", {}, "6", [6]),
        ("13/01/1970 14/01/1970", {}, "02/01/70", [1]),
        ("13/01/50 13/01/60 13/01/70", {}, "01/01/60", [-3653]),
        ("1955-01-01 1965-01-01", {}, "13/01/60", [-3641]),
        ("FALSE TRUE", {}, "1 0 1.0 true", [1, 0, 1, 1]),
        ("0 1", {"categorical": "a"}, "TRUE False", [1, 0]),
        ("0 1", {}, "TRUE False", [1, 0]),
        ("0042 0043", {"categorical": "a"}, "43 42.0", [1, 0]),
        ("5% 10%", {"categorical": "a"}, "0.1 0.05", [1, 0]),
        ("1,5 2,5", {"categorical": "a"}, "2.5 1.5", [1, 0]),
        ("1 1 None", {"categorical": "a"}, "None NA", [1, 0]),
        ("A A A B", {}, "C", [0.25]),
    ],
)
def test_cells_are_converted(tmp_path, trained, keys, new, expected):
    design = new_design(new_file(tmp_path, new), trained_on(tmp_path, trained, **keys))
    assert design.ravel().tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("trained", "keys", "new", "message"),
    [
        ("0% 100%", {}, "0.5", "without a unit, but in training they were in %"),
        ("$5 $12", {}, "€6", "in €, but in training they were in \\$"),
        ("$5 $12", {}, "6%", "in %"),
        ("1970-01-01 1971-01-01", {}, "02/01/1970", "Set 'day_first'"),
        ("1910-01-01 2020-01-01", {}, "13/01/15", "Set 'first_year'"),
        ("1970-01-01 1971-01-01", {}, "12:30", "duration"),
        ("1970-01-01 1971-01-01", {}, "45000", "not a date"),
        ("0042 042", {"categorical": "a"}, "42", "any of the levels 0042, 042"),
        ("hid hId", {"categorical": "a"}, "HID", "any of the levels"),
    ],
)
def test_what_could_mean_two_things_is_refused(tmp_path, trained, keys, new, message):
    with pytest.raises(InputError, match=message):
        new_design(new_file(tmp_path, new), trained_on(tmp_path, trained, **keys))


def test_the_decimal_mark_holds_in_a_long_file_with_commas(tmp_path):
    text = "a,y\n" + "".join(f"{i + 1}.000,{i % 2}\n" for i in range(300))
    found = split(path := written(tmp_path, text), decimal=",")
    assert new_design(path, found).ravel().tolist() == [1000 * (i + 1) for i in range(300)]


def test_where_neither_file_shows_a_mark_the_training_range_does(tmp_path):
    new = written(tmp_path, "a;y\n55.000;1\n", "new.csv")
    assert new_design(new, trained_on(tmp_path, "50000 61000")).tolist() == [[55_000]]
    with pytest.raises(InputError, match="Set 'decimal'"):
        new_design(new, trained_on(tmp_path, "0 61000"))


def test_a_test_file_is_read_under_the_same_contract(tmp_path):
    train = written(tmp_path, "rate,ok,y\n5%,TRUE,TRUE\n9%,FALSE,FALSE\n")
    test = written(tmp_path, "Rate,OK,Y\n6,1,0\n", "test.csv")
    found = split(train, test_source=str(test))
    assert (found.test.X.tolist(), found.test.y.tolist()) == ([[0.06, 1]], [0])


def test_values_far_outside_the_training_range_are_reported(tmp_path):
    found = trained_on(tmp_path, "150 190")
    assert not new_rows(new_file(tmp_path, "140 200"), found)[1]
    findings = new_rows(new_file(tmp_path, "160 1.75"), found)[1]
    assert "150 to 190; the first is 1.75" in said(findings, "out_of_range")


@pytest.mark.parametrize(("last", "is_reported"), [(50, False), (999, True)])
def test_a_long_tail_in_the_same_file_is_not(tmp_path, last, is_reported):
    rows = "".join(f"{t},{last if t == 9 else t},{t % 2}\n" for t in range(10))
    found = split(written(tmp_path, f"t,a,y\n{rows}"), split={"method": "time", "column": "t"})
    assert ("'a'" in said(found.findings, "out_of_range")) == is_reported


@pytest.mark.parametrize("target", [0, 1, 2])
def test_unnamed_columns_are_counted(tmp_path, target):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["a", "b"])
    whole = frame.copy()
    whole.insert(target, "y", np.arange(20) % 2)

    def saved(rows, index=False):
        return written(tmp_path, rows.to_csv(header=False, index=index))

    found = split(saved(whole), target=f"x{target + 1}")
    for rows in (whole, frame):
        np.testing.assert_array_equal(new_design(saved(rows), found), frame)
    for rows, index in ((whole, True), (frame, True), (frame[["a"]], False)):
        with pytest.raises(InputError, match="there is no header"):
            new_design(saved(rows, index), found)


def test_an_unseen_level_leaves_a_sparse_design_sparse(tmp_path):
    found = trained_on(tmp_path, " ".join(f"g{i % 400}" for i in range(1000)), categorical="a")
    design = new_design(new_file(tmp_path, "g1 new"), found)
    assert design.nnz == 2
    np.testing.assert_allclose(dense(found.encoder.averages)[0], found.train.X.mean(axis=0))


@pytest.mark.parametrize("first", ["p,u", "new,other"])
def test_a_rare_first_row_is_never_taken_for_a_header(tmp_path, first):
    found = split(written(tmp_path, "a,b,y\np,u,0\nq,v,1\np,v,0\nq,u,1\n"))
    new = written(tmp_path, f"a,b\n{first}\n" + "q,v\n" * 20, "new.csv")
    assert len(new_design(new, found)) == 21


def test_a_row_index_in_place_of_a_numeric_target(tmp_path):
    found = split(written(tmp_path, "0.5,0.1,2.5\n0.2,0.3,1.5\n0.7,0.9,0.5\n"))
    with pytest.raises(InputError, match="x1 counts the rows"):
        new_design(written(tmp_path, "0,0.5,0.1\n1,0.2,0.3\n", "new.csv"), found)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1257", "Bodų"), ("cp1251", "я"), ("cp949", "남"), ("cp932", "男"), ("gbk", "女")],
)
def test_a_few_new_rows_take_the_code_page_of_the_models_words(tmp_path, encoding, word):
    new = written(tmp_path, f"a;b\n{word};1\n".encode(encoding), "new.csv")
    assert new_design(new, trained_on(tmp_path, f"A {word}")).tolist() == [[1]]


def test_a_declared_level_that_training_lacked_is_not_its_lookalike(tmp_path):
    head = "@relation r\n@attribute c {3.1,3.10,3.2}\n@attribute y {a,b}\n@data\n"
    found = split(written(tmp_path, head + "3.1,a\n3.2,b\n", "d.arff"))
    assert new_design(written(tmp_path, head + "3.10,?\n", "new.arff"), found).tolist() == [[0.5]]


@pytest.mark.parametrize(
    ("new", "design"),
    [
        ("red,5", [[1, 5]]),
        ("red,\nblue,", [[1, 2], [0, 2]]),
        ("red,5,no", [[1, 5]]),
        ("red,NA\nblue,6", [[1, 2], [0, 6]]),
        ("?,?\nblue,6", [[0, 2], [0, 6]]),
    ],
)
def test_a_row_or_two_without_a_header(tmp_path, new, design):
    found = split(written(tmp_path, "red,1,yes\nblue,3,no\nred,2,no\nblue,2,yes\n"))
    assert new_design(written(tmp_path, new, "new.csv"), found).tolist() == design


def test_a_first_row_of_declared_markers_is_data(tmp_path):
    found = split(written(tmp_path, "a,b,y\n1,2,0\n3,4,1\n"), missing_values="refused")
    new = written(tmp_path, "a,b\nrefused,refused\n1,2\n3,4\n", "new.csv")
    assert new_design(new, found).tolist() == [[2, 3], [1, 2], [3, 4]]
