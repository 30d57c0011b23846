"""What a source or the config declares is never guessed again."""

import uuid
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data_layer.support import said, split, written

from logitlab.config.dataset import Dataset
from logitlab.config.reading import read_config
from logitlab.config.schema import validated
from logitlab.errors import InputError

LOOKALIKES = [("hid", "hId"), ("0042", "042"), ("3.1", "3.10"), ("250", "250.0"), ("1e2", "100")]
LENGTHS = [12, 300]  # short files and long ones take different readers


def parquet(folder, cells, **options):
    table = pa.table({"g": cells, "y": np.arange(len(cells)) % 2})
    pq.write_table(table, folder / "d.parquet", **options)
    return folder / "d.parquet"


def frame_parquet(folder, cells):
    pd.DataFrame({"g": cells, "y": np.arange(len(cells)) % 2}).to_parquet(folder / "d.parquet")
    return folder / "d.parquet"


def levels(found):
    return found.encoder.contract.rules[0].levels


@pytest.mark.parametrize("n", LENGTHS)
@pytest.mark.parametrize("pair", LOOKALIKES)
def test_declared_levels_stay_apart(tmp_path, pair, n):
    rows = "".join(f"{pair[i % 2]},{i},{pair[i % 3 > 0]}\n" for i in range(n))
    text = written(tmp_path, f"G,x,y\n{rows}")
    kinds = (
        f"@attribute g {{{','.join(pair)}}}\n@attribute x real\n@attribute y {{{','.join(pair)}}}"
    )
    arff = written(tmp_path, f"@relation r\n{kinds}\n@data\n{rows}", "d.arff")
    frame = pd.read_csv(text, dtype={"G": str, "y": str})
    frame.astype({"G": "category", "y": "category"}).to_parquet(tmp_path / "d.parquet")
    for found in (
        split(text, categorical="g", classes=list(pair)),
        split(text, categorical=["g", "y"]),
        split(arff),
        split(tmp_path / "d.parquet"),
    ):
        assert {*levels(found)} == {*found.classes} == {*pair}
        assert [found.classes[int(y)] for y in found.train.y[:3]] == [pair[0], pair[1], pair[1]]


def test_declared_classes_still_match_another_spelling(tmp_path):
    path = written(tmp_path, "x,y,z\n1,1.0,Yes\n2,2.0,No\n3,1,YES\n4,2,No\n5,1,Yes\n")
    assert split(path, target="y", classes=[2, 1, 3]).train.y.tolist() == [1, 0, 1, 0, 1]
    found = split(path, target="z", classes=["no", "yes"])
    assert (found.classes, found.train.y.tolist()) == (["No", "Yes"], [1, 0, 1, 0, 1])


def test_a_declared_label_na_is_a_class(tmp_path):
    arff = "@relation r\n@attribute x real\n@attribute y {NA,EU}\n@data\n1,NA\n2,EU\n3,NA\n"
    assert split(written(tmp_path, arff, "d.arff")).classes == ["NA", "EU"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pd.Categorical([10, 2, 1, 2]), ("1", "2", "10")),
        (pd.Categorical([0.5, 2.0, 0.5, 2.0]), ("0.5", "2")),
        (pd.Categorical(list("SLMS"), list("SML")), ("S", "M", "L")),
        (["94110", "02134", "10001", "02134"], ("02134", "10001", "94110")),
        (["3.10", "3.1", "3.9", "3.1"], ("3.1", "3.10", "3.9")),
        (["hid", "hId", "Yes", "YES", "Yes"], ("hId", "hid", "Yes")),
        (["5%", "10%", "5%", "10%"], ("5%", "10%")),
    ],
)
def test_stored_text_and_categories_are_levels(tmp_path, cells, expected):
    assert levels(split(frame_parquet(tmp_path, cells))) == expected


def test_a_declared_none_is_a_level_and_may_be_the_reference(tmp_path):
    order = ["None", "Mild", "Severe"]
    assert split(frame_parquet(tmp_path, pd.Categorical(order, order))).terms == [
        "g[Mild]",
        "g[Severe]",
    ]
    found = split(written(tmp_path, "g,y\nNone,0\n1,1\n2,0\nNA,1\n"), categorical="g")
    assert levels(found) == ("1", "2", "None")


def test_measurements_stored_as_text_are_never_a_level_each(tmp_path):
    days = pd.date_range("1970-01-01", periods=40).strftime("%Y-%m-%d")
    for cells in (days, [f"${i}" for i in range(40)]):
        assert split(frame_parquet(tmp_path, cells)).train.X.ravel().tolist() == [*range(40)]
    with pytest.raises(InputError, match="number stored as text"):
        split(frame_parquet(tmp_path, [f"{i}.5" for i in range(40)]))


def test_int96_dates_reach_past_2262(tmp_path):
    cells = pa.array([datetime(2024, 1, 1), datetime(9999, 12, 31)] * 2, pa.timestamp("us"))
    path = parquet(tmp_path, cells, use_deprecated_int96_timestamps=True, store_schema=False)
    assert split(path).train.X[:2, 0].tolist() == [19_723, 2_932_896]
    assert split(path, missing_values="9999-12-31").account.cells_imputed == 2


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_marker_is_rounded_as_its_column_was(tmp_path, dtype):
    path = parquet(tmp_path, np.array([1, -99.9, 3, 2], dtype))
    assert split(path, missing_values=[-99.9, 1e300]).train.X.ravel().tolist() == [1, 2, 3, 2]


def test_uuid_json_and_period_columns(tmp_path):
    ids = pa.array([uuid.UUID(int=i % 2).bytes for i in range(4)], pa.uuid())
    assert levels(split(parquet(tmp_path, ids))) == tuple(str(uuid.UUID(int=i)) for i in (0, 1))
    assert levels(split(parquet(tmp_path, pa.array(["[1]", "{}"] * 2, pa.json_())))) == (
        "[1]",
        "{}",
    )
    months = pd.period_range("1970-01", periods=3, freq="M")
    assert split(frame_parquet(tmp_path, months)).train.X.ravel().tolist() == [0, 31, 59]


@pytest.mark.parametrize("n", LENGTHS)
def test_hexadecimal_codes_are_levels(tmp_path, n):
    rows = "".join(f"0x{31 + i % 3:X},{i % 2}\n" for i in range(n))
    assert levels(split(written(tmp_path, f"g,y\n{rows}"))) == ("0x1F", "0x20", "0x21")


@pytest.mark.parametrize("typed", ["[NULL]", "[null]", "NULL", "null", "[-9, Null]"])
def test_null_is_a_marker_in_yaml(tmp_path, typed):
    keys = read_config(written(tmp_path, f"missing_values: {typed}\ntarget: null", "c.yaml"))
    word = typed.strip("[]").split()[-1]
    found = split(written(tmp_path, f"g,y\nNone,0\nMild,1\n{word},1\nMild,0\n"), **keys)
    assert levels(found) == ("Mild", "None") and "1 training" in said(found.findings, "imputed")


def test_a_null_that_is_no_word_is_refused():
    with pytest.raises(InputError, match=r"missing_values.*quotes"):
        validated(Dataset, {"source": "d.csv", "missing_values": [None]})
