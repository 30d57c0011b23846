"""Text files from R, surveys and Excel in other languages: read right, or stopped with the key."""

import bz2
import csv
import gzip
import lzma
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from data_layer.support import assert_same, loans, said, split, written

from logitlab.data.readers import source
from logitlab.errors import InputError

LENGTHS = [30, 300]  # short files and long ones take different readers


def column(folder, cells, **options):
    frame = pd.DataFrame({"g": cells, "y": np.arange(len(cells)) % 2})
    return written(folder, frame.to_csv(index=False, **options))


def days_between(first, last, n=200):
    start, end = (pd.Timestamp(year, 6, 1) for year in (first, last))
    return pd.Series(pd.date_range(start, end, n).normalize())


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m-%d-%y", "%d.%m.%y %H:%M", "%d-%b-%y"])
@pytest.mark.parametrize("years", [(1950, 1990), (1931, 2008), (1995, 2025), (2020, 2050)])
def test_two_digit_years_are_one_run(tmp_path, form, years):
    days = days_between(*years)
    found = split(column(tmp_path, days, date_format=form))
    assert_same(found, split(column(tmp_path, days)))
    assert f"{years[0]} to {years[1]}" in said(found.findings, "century")


def test_two_digit_years_of_an_arff_file(tmp_path):
    rows = "".join(f"01/01/{year},{year % 2}\n" for year in range(60, 80))
    head = "@relation r\n@attribute d date dd/MM/yy\n@attribute y {0,1}\n@data\n"
    assert split(written(tmp_path, head + rows, "d.arff")).train.X[[0, 10], 0].tolist() == [
        -3653,
        0,
    ]


def test_years_all_around_the_century_need_a_key(tmp_path):
    days = days_between(1925, 2023)
    with pytest.raises(InputError, match="Set 'first_year'"):
        split(column(tmp_path, days, date_format="%d/%m/%y"))
    found = split(column(tmp_path, days, date_format="%d/%m/%y"), first_year=1925)
    assert_same(found, split(column(tmp_path, days)))


@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize("ticks", ["1 2 3 1,2 1,3 2,3", "1,2 1,4 2,4", "1 2 3 3,1 2,1", "2 2,11 4"])
def test_ticked_boxes_are_not_taken_for_decimals(tmp_path, ticks, sep):
    path = column(tmp_path, ticks.split() * 50, sep=sep)
    with pytest.raises(InputError, match=r"'categorical'.*'decimal'"):
        split(path)
    assert {*split(path, categorical="g").encoder.contract.rules[0].levels} == {*ticks.split()}
    declared = split(path, decimal=",")
    assert declared.terms == ["g"] and "ticked boxes" in said(declared.findings, "converted")


@pytest.mark.parametrize("ticks", ["0 1 2 1,2", "-99 1 2 1,2", "1 5 1,5 2,5", "1 1,2 3,1 2,4"])
def test_beside_decimal_points_any_list_is_in_doubt(tmp_path, ticks):
    with pytest.raises(InputError, match="ticked boxes"):
        split(column(tmp_path, ticks.split()))


@pytest.mark.parametrize("cells", ["1,2 1,4 1,6 2 2,5", "1,25 2,5 5 10"])
def test_beside_decimal_commas_sizes_are_decimals(tmp_path, cells):
    rows = "".join(f"{cell};0,{i}3;{i % 2}\n" for i, cell in enumerate(cells.split() * 9))
    assert split(written(tmp_path, f"size;x;y\n{rows}")).terms == ["size", "x"]


@pytest.mark.parametrize("n", LENGTHS)
@pytest.mark.parametrize("key", ["drop", "categorical"])
def test_codes_have_no_say_in_the_decimal_mark(tmp_path, key, n):
    rows = '"1,200","3,3",1\n800,2,0\n"35,000","1,2",1\n' * n
    found = split(written(tmp_path, f"pay,code,y\n{rows}"), **{key: "code"})
    assert found.train.X[:3, 0].tolist() == [1200, 800, 35_000]


def test_a_year_that_stands_first_is_not_taken_for_the_day(tmp_path):
    with pytest.raises(InputError, match="year first"):
        split(column(tmp_path, days_between(2019, 2023), date_format="%y-%m-%d"))


def test_beside_decimal_commas_a_doubt_is_noted(tmp_path):
    rows = "".join(f"{cell};0,{i}3;{i % 2}\n" for i, cell in enumerate(["1", "2", "1,3"] * 9))
    assert "ticked boxes" in said(split(written(tmp_path, f"g;x;y\n{rows}")).findings, "converted")


def test_three_ticks_settle_it_and_grades_are_decimals(tmp_path):
    assert "g[1,2,3]" in split(column(tmp_path, ["1", "2", "1,3"] * 20 + ["1,2,3"])).terms
    for cells in ("1 1,5 2 2,5 3", "1,0 1,3 1,7 2,0 2,3", "1 1,3 1,7 2 3,3"):
        assert split(column(tmp_path, cells.split() * 9, sep=";")).terms == ["g"]


@pytest.mark.parametrize("n", LENGTHS)
@pytest.mark.parametrize("sep", [",", ";", " "])
def test_r_quotes_all_text_but_a_missing_one(tmp_path, sep, n):
    cells = ['"NA"', '"EU"', "NA", f'"EU{sep}NA{sep}Asia"', '"EU"'] * (n // 5)
    rows = "".join(f'"{i}"{sep}{cell}{sep}{i % 2}\n' for i, cell in enumerate(cells))
    found = split(written(tmp_path, f'""{sep}"g"{sep}"y"\n{rows}'), missing="drop")
    assert found.account.rows_dropped == n // 5
    assert found.encoder.contract.rules[0].levels == ("EU", f"EU{sep}NA{sep}Asia", "NA")


def test_na_is_a_level_where_text_is_not_quoted(tmp_path):
    cells = ["NA", "EU", "Asia, Pacific"] * 9
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        assert "g[NA]" in split(column(tmp_path, cells, quoting=quoting)).terms


@pytest.mark.parametrize("n", LENGTHS)
def test_a_row_index_beside_a_column_x1(tmp_path, n):
    frame = loans(n).rename(columns={"age": "x1", "rate": "x2"})
    assert_same(split(written(tmp_path, frame.to_csv(), "a.csv")), split(written(tmp_path, frame)))


@pytest.mark.parametrize("n", LENGTHS)
@pytest.mark.parametrize("columns", [["city", "defaulted"], ["age", "city", "defaulted"]])
@pytest.mark.parametrize("below", [["Response"], ["What is your {}?", "ImportId: {}"]])
def test_a_surveys_further_header_rows_are_no_data(tmp_path, below, columns, n):
    frame = loans(n)[columns]
    more = pd.DataFrame([[row.format(name) for name in columns] for row in below], columns=columns)
    found = split(written(tmp_path, pd.concat([more, frame]), "survey.csv"))
    assert_same(found, split(written(tmp_path, frame)))
    assert "line 2" in said(found.findings, "skipped")


def test_a_survey_with_boxes_to_tick(tmp_path):
    head = "ID,Gender?,Fruit?,,Buy?\n,Response,Apple,Pear,Response\n"
    rows = "7,Male,Apple,,Yes\n9,Female,,Pear,No\n" * 20
    found = split(written(tmp_path, head + rows))
    assert (found.classes, found.account.rows_read, found.imputed_share) == (
        ["No", "Yes"],
        40,
        0,
    )


def test_the_names_are_in_the_first_of_the_header_rows(tmp_path):
    head = "Age?,Rate us,,Buy?\nOpen-Ended Response,Price,Speed,Response\n"
    found = split(written(tmp_path, head + "52,4,1,no\n31,2,5,yes\n" * 9), header_rows=2)
    assert (found.target, found.account.rows_read) == ("Buy?", 18)


def test_a_first_row_of_lone_words_needs_a_key(tmp_path):
    path = written(tmp_path, "job,city,y\npilot,Oslo,maybe\n" + "cook,Bern,yes\nvet,Rome,no\n" * 9)
    with pytest.raises(InputError, match="Set 'header_rows'"):
        split(path)
    assert [split(path, header_rows=k).account.rows_read for k in (1, 2)] == [19, 18]


def test_a_first_row_with_one_rare_level_or_an_id_is_data(tmp_path):
    frame = loans()[["city", "defaulted"]].assign(name=lambda f: "n" + f.index.astype(str))
    frame.loc[0, "city"] = "Bern"
    for columns in (["city", "defaulted"], ["name", "city", "defaulted"]):
        assert split(written(tmp_path, frame[columns])).account.rows_read == 40


@pytest.mark.parametrize("n", LENGTHS)
@pytest.mark.parametrize(
    ("encoding", "name", "words"),
    [
        ("cp932", "都市", "東京 大阪 名古屋"),
        ("cp932", "性別", "男 女"),
        ("cp949", "도시", "서울 부산 대구"),
        ("cp950", "城市", "台北 高雄 台中"),
        ("gbk", "城市", "北京 上海 广州"),
        ("cp1251", "город", "Москва Казань Омск"),
        ("cp1250", "miasto", "Łódź Kraków Gdańsk"),
        ("cp1253", "πόλη", "Αθήνα Πάτρα"),
        ("cp1254", "şehir", "İstanbul Muğla Aydın Eskişehir"),
        ("cp1252", "by", "Århus Malmö Tromsø"),
        ("cp1252", "c", "Tromsø Bodø"),
        ("cp1252", "à risque", "a b"),
        ("cp1252", "at 20°C", "a b"),
        ("cp1257", "miestas", "Šiauliai Panevėžys Klaipėda Mažeikiai"),
        ("cp1252", "âge", "Orléans Nîmes"),
        ("cp1252", "price (£)", "low high"),
        ("cp1252", "price", "£5 £6"),
        ("cp1252", "Größe", "a b"),
        ("utf-16-le", "city", "Bern Köln"),
    ],
)
def test_windows_code_pages(tmp_path, encoding, name, words, n):
    cells = np.resize(words.split(), n)
    text = pd.DataFrame({"x": np.arange(n) / 7, name: cells, "y": np.arange(n) % 5 < 2}).to_csv()
    assert_same(
        split(written(tmp_path, text.encode(encoding), "a.csv")), split(written(tmp_path, text))
    )


@pytest.mark.parametrize("head", ["", "0,1,y", "2019,2020,y"])
def test_numbered_columns_beside_a_named_target(tmp_path, head):
    frame = loans()[["income", "rate", "defaulted"]].set_axis((head or "0,1,y").split(","), axis=1)
    found = split(written(tmp_path, frame.to_csv(index=not head)))
    assert (found.terms, found.classes) == ([*frame][:2], ["no", "yes"])


@pytest.mark.parametrize("ordinary", [0, 40])
@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_bomb_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, module, ordinary):
    monkeypatch.setattr(source, "MAX_DECOMPRESSED_BYTES", 2**26)
    start = module.compress(loans()[:ordinary].to_csv().encode())
    path = written(tmp_path, start + module.compress(b"1,2,3\n" * 2**16) * 2000)
    tracemalloc.start()
    with pytest.raises(InputError, match="more than the limit"):
        split(path)
    assert tracemalloc.get_traced_memory()[1] < 2**25
    tracemalloc.stop()
