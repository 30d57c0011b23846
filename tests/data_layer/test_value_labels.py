"""Files of Stata, SPSS and SAS, and what their value labels make of a column."""

import datetime
import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from data_layer.support import assert_same, new_design, said, split, written

from logitlab import InputError
from logitlab.cli import main
from logitlab.config.experiment import experiment_from
from logitlab.pipeline.plan import Plan

TRIAL = Path(__file__).parents[1] / "data/trial.sas7bdat.zip"  # its catalogue has the format of arm
N = 60
ARM, FATE = {1: "Placebo", 2: "Low", 3: "High", 4: "Unused"}, {0: "Survived", 1: "Died"}
WRITERS = {
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "zsav": lambda *given, **more: pyreadstat.write_sav(*given, compress=True, **more),
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
}


def saved(folder, x=(3, 1, 2), of_x=ARM, y=(0, 1, 1, 0, 1), of_y=FATE, name="d.dta", **more):
    frame = pd.DataFrame({"x": (list(x) * N)[:N], "y": np.resize(y, N)})
    tables = {key: table for key, table in (("x", of_x), ("y", of_y)) if table}
    more |= {"variable_value_labels": tables} if tables else {}
    WRITERS[name.split(".")[1]](frame, folder / name, **more)
    return folder / name


@pytest.mark.parametrize("name", ["d.dta", "d.sav", "d.zsav"])
def test_labels_are_levels_in_the_order_of_their_codes(tmp_path, name):
    path = saved(tmp_path, name=name)
    found = split(path)
    assert (found.terms, found.classes) == (["x[Low]", "x[High]"], ["Survived", "Died"])
    assert found.train.X[:3].tolist() == [[0, 1], [0, 0], [1, 0]] and not found.findings
    assert_same(split(written(tmp_path, gzip.compress(path.read_bytes()), "nameless")), found)
    ordinal = split(path, target="x")
    assert ordinal.classes == ["Placebo", "Low", "High"] and ordinal.classes_ordered


@pytest.mark.parametrize("suffix", WRITERS)
def test_dates_text_and_gaps_are_read_as_in_a_csv(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "DAY": [datetime.date(1950 + k, 3, 1) for k in range(12)],
            "AT": pd.date_range("2020-01-01 06:00", periods=12),
            "WORD": ["b", "", "a"] * 4,
            "SIZE": [0.5, np.nan, 2, 4] * 3,
            "Y": [0, 1] * 6,
        }
    )
    WRITERS[suffix](frame, path := tmp_path / f"d.{suffix}")
    assert_same(split(path), split(written(tmp_path, frame)))


def test_a_duration_may_last_over_a_day(tmp_path):
    path = saved(tmp_path, [43_200, 129_600], {}, name="d.sav", variable_format={"x": "TIME8"})
    assert split(path).train.X[:2, 0].tolist() == [0.5, 1.5]


@pytest.mark.parametrize(
    ("x", "table", "kept", "words"),
    [
        ([20, 35, 99, 50], {99: "Refused"}, [20, 35, 50], "99 = 'Refused' is read as missing"),
        ([20, 35, 99], {99: "99 or older"}, [20, 35, 99], "read as numbers"),
        (range(1, 8), {1: "Left", 7: "Right"}, range(1, 8), "read as numbers"),
        (range(1, 6), {1: "Bad", 3: "So-so", 5: "Good"}, range(1, 6), "read as numbers"),
        (range(-2, 3), {-2: "Cold", 2: "Hot"}, range(-2, 3), "read as numbers"),
        ([1, 2, 3, 8, 9], {1: "a", 3: "c", 8: "Don't know", 9: "NA"}, [1, 2, 3], "as missing"),
    ],
)
def test_a_few_labels_leave_numbers(tmp_path, x, table, kept, words):
    found = split(saved(tmp_path, x, table), missing="drop")
    assert found.terms == ["x"] and np.unique(found.train.X).tolist() == list(kept)
    assert words in said(found.findings, "value_labels")


@pytest.mark.parametrize("code", [99, -1, 9999])
def test_a_code_that_may_be_no_answer_must_be_settled(tmp_path, code):
    path = saved(tmp_path, [0, 35, 98, code], {code: "Verweigert"})
    with pytest.raises(InputError, match=f"{code} = 'Verweigert' may stand for a missing"):
        split(path)
    for marker in (code, "verweigert"):
        assert len(split(path, missing_values=[marker], missing="drop").train.y) == 45
    assert code in split(path, numeric=["X"]).train.X
    assert len(split(path, categorical=["x"]).terms) == 3


def test_levels_that_are_a_judgement_are_reported(tmp_path):
    found = split(
        saved(tmp_path, [1, 2, 3, 4, 5, 9], {1: "a", 2: "b", 3: "c", 4: "b", 9: "Refused"})
    )
    assert found.terms == ["x[b]", "x[c]", "x[5]", "x[Refused]"]
    notes = said(found.findings, "value_labels")
    assert "5 has no label" in notes and "2 = 'b', 4 = 'b'" in notes
    assert "Refused" in said(found.findings, "marker_level")


def test_what_a_file_declares_as_missing_is_missing(tmp_path):
    spss = {"name": "d.sav", "missing_ranges": {"x": [{"lo": 7, "hi": 9}, -1]}}
    for x, table, more in (
        ([1, 2, 8, -1], {1: "a", 2: "b", 8: "Nope"}, spss),
        ([1, 2, "a", "z"], {1: "a", 2: "b", "a": "Nope"}, {"missing_user_values": {"x": [*"az"]}}),
        ([*"pqr", ""], {"p": "a", "q": "b"}, spss | {"missing_ranges": {"x": ["r"]}}),
    ):
        found = split(saved(tmp_path, x, table, **more), missing="drop")
        assert found.terms == ["x[b]"] and len(found.train.y) == 30


@pytest.mark.parametrize(
    ("table", "positive"),
    [({0: "Yes", 1: "No"}, "No"), ({1: "Yes", 2: "No"}, "Yes"), ({1: "b", 2: "a"}, "a")],
)
def test_the_positive_label(tmp_path, table, positive):
    assert split(saved(tmp_path, y=[*table], of_y=table)).classes[1] == positive


def test_keys_take_a_label_or_a_code(tmp_path):
    path = saved(tmp_path)
    by_label = split(
        path, positive="survived", reference_levels={"x": "High"}, missing_values=["Low"]
    )
    assert (by_label.terms, by_label.classes) == (["x[Placebo]"], ["Died", "Survived"])
    assert_same(split(path, positive=0, reference_levels={"x": 3}, missing_values=[2]), by_label)
    assert split(path, target="x", classes=[3, "Low", 1]).classes == ["High", "Low", "Placebo"]
    assert split(path, classes=["Died", "Survived"]).classes[1] == "Died"


def test_roles_that_need_numbers_take_the_codes(tmp_path):
    frame = pd.DataFrame({"z": np.arange(N) % 7, "x": [3, 1, 2] * 20, "y": [0, 1] * 30})
    tables = {"x": {1: "a", 2: "b", 3: "b"}}
    pyreadstat.write_dta(frame, path := tmp_path / "d.dta", variable_value_labels=tables)
    assert split(path, target="x", task="regression").train.y[:3].tolist() == [3, 1, 2]
    assert split(path, weight="x").train.weights[:3].tolist() == [3, 1, 2]
    assert split(path, offset="x").train.offset[:3].tolist() == [3, 1, 2]
    assert len({*split(path, cluster="x").train.cluster}) == 3
    by_time = split(path, split={"method": "time", "column": "x", "test": 0.3})
    assert {*by_time.test.X[:, 1]} == {3}


def test_new_rows_give_a_level_by_label_or_by_code(tmp_path):
    path, bare = saved(tmp_path), saved(tmp_path, of_x={}, of_y={}, name="bare.por")
    found = split(path)
    recoded = saved(tmp_path, [7, 5, 6], {5: "placebo", 6: "Low", 7: "High"}, name="new.sav")
    texts = (f"z,x\n0,{a}\n0,{b}\n0,{c}\n" for a, b, c in (("High", "Placebo", "Low"), (3.0, 1, 2)))
    for new in (path, bare, recoded, *(written(tmp_path, x, f"{len(x)}.csv") for x in texts)):
        np.testing.assert_array_equal(new_design(new, found)[:3], found.train.X[:3])
    for new in (bare, recoded):
        test = split(path, test_source=str(new)).test
        assert (test.X == found.train.X).all() and (test.y == found.train.y).all()
    for keys in ({}, {"categorical": ["x"]}):
        of_codes = split(bare, **keys)
        np.testing.assert_array_equal(new_design(path, of_codes), of_codes.train.X)


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_an_old_file_does_not_say_its_encoding(tmp_path, version, encoding):
    towns = ["Москва", "Нижний Новгород", "Екатеринбург"]
    stored = [x.encode(encoding).decode("latin-1") for x in towns]
    frame = pd.DataFrame(
        {"x": pd.Categorical(stored * 4, stored), "f": np.float32([0.5, -9.9] * 6)}
    )
    frame.assign(y=[0, 1] * 6).to_stata(
        path := tmp_path / "d.dta", version=version, write_index=False
    )
    for keys in ({}, {"encoding": encoding}):
        found = split(path, missing_values=[-9.9], **keys)
        assert found.terms[:2] == [f"x[{x}]" for x in towns[1:]]
        assert {*found.train.X[:, 2]} == {0.5}


@pytest.mark.parametrize("name", ["d.dta", "d.sav"])
def test_text_that_is_not_as_declared_asks_for_the_encoding(tmp_path, name):
    path = saved(tmp_path, [1, 2], {1: "Bern", 2: "Zurich"}, name=name)
    path.write_bytes(path.read_bytes().replace(b"Zurich", b"Z\xfcrich"))
    with pytest.raises(InputError, match="Set 'encoding'"):
        split(path)
    assert split(path, encoding="cp1252").terms == ["x[Zürich]"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix):
    bare = {"of_x": {}, "of_y": {}} if suffix in ("por", "xpt") else {}
    whole = saved(tmp_path, name=f"d.{suffix}", **bare).read_bytes()
    for size in range(50, len(whole) - 82, 37):
        if size % 80:
            with pytest.raises(InputError, match="cut short"):
                split(written(tmp_path, whole[:size], f"cut.{suffix}"))


def test_sas_labels_come_from_a_catalogue_that_the_workflow_watches(tmp_path):
    found = split(TRIAL)
    assert found.terms == ["arm[Low]", "arm[High]", "sex[m]", "seen"]
    assert "of sex, fate are not" in said(found.findings, "lost_labels")
    assert found.train.X[0].tolist() == [0, 1, 1, 18_263]
    zipfile.ZipFile(TRIAL).extractall(tmp_path)
    data, catalogue = tmp_path / "trial.sas7bdat", tmp_path / "formats.sas7bcat"
    assert_same(split(data), found)
    plan = Plan(experiment_from({"datasets": {"d": {"source": str(data)}}}))
    before = plan.content("d", [data])
    own = written(tmp_path, catalogue.read_bytes().replace(b"High", b"Full"), "trial.sas7bcat")
    assert "arm[Full]" in split(data).terms and plan.content("d", [data]) != before
    own.unlink()
    catalogue.unlink()
    assert "arm, sex, fate" in said(split(data).findings, "lost_labels")
    np.testing.assert_array_equal(new_design(data, found), found.train.X)


def test_init_names_the_rarer_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["init", str(saved(tmp_path))]) == 0
    assert 'positive: "Survived"' in Path("config.yaml").read_text()
