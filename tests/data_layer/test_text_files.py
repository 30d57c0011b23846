"""A table as people save it gives the design of the clean one, or a message with the cause."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from data_layer.support import assert_same, loans, said, split, written

from logitlab.data.readers import source
from logitlab.errors import InputError


def text(frame, **options):
    return frame.to_csv(index=False, **options)


def inserted(frame, position, line):
    lines = text(frame).splitlines()
    return "\n".join([*lines[:position], line, *lines[position:]]) + "\n"


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def respelt(frame, name, spell, **options):
    return text(frame.assign(**{name: frame[name].map(spell)}), **options)


def european(number):
    return f"{number:,.2f} €".translate(str.maketrans(",.", ".,"))


SAVED_AS = {
    "semicolons": lambda f: text(f, sep=";"),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "tabs": lambda f: text(f, sep="\t"),
    "tabs and decimal commas": lambda f: text(f, sep="\t", decimal=","),
    "pipes": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" ", na_rep="NA"),
    "aligned": lambda f: text(f, sep=" ", na_rep="NA").replace(" ", "   "),
    "padded": lambda f: text(f).replace(",", " , "),
    "padded and quoted": lambda f: text(f, quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "all quoted": lambda f: text(f, quoting=csv.QUOTE_ALL),
    "CRLF": lambda f: text(f, lineterminator="\r\n"),
    "CR": lambda f: text(f, lineterminator="\r"),
    "BOM": lambda f: text(f).encode("utf-8-sig"),
    "UTF-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "Windows": lambda f: text(f).encode("cp1252"),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "bzip2": lambda f: bz2.compress(text(f).encode()),
    "xz": lambda f: lzma.compress(text(f).encode()),
    "zip": lambda f: zipped(README="About the loans", loans=text(f)),
    "title": lambda f: "Loans, 2024\nExported by the branch\n\n" + text(f),
    "padded title": lambda f: "Loans,,,,,\nExported:,2024-05-01,,,,\n,,,,,\n" + text(f),
    "full title": lambda f: "Name,Bob,Branch,Bern,Desk,Loans\n\n" + text(f),
    "margin notes": lambda f: text(f).replace("\n", ",\n").replace("no,\n", "no,why?\n", 2),
    "group headings": lambda f: "Person,,Loan,,,\n" + text(f),
    "sep line": lambda f: "sep=;\n" + text(f, sep=";"),
    "comments": lambda f: "# made by hand\n" + inserted(f, 9, "# second batch"),
    "units": lambda f: inserted(f, 1, "years,EUR,%,,date,"),
    "blank rows": lambda f: inserted(f, 7, "\n,,,,,\n   ") + "\n\n",
    "repeated header": lambda f: inserted(f, 20, ",".join(f)),
    "totals": lambda f: text(f) + f"Total,{f.income.sum()},,,,\n",
    "short totals": lambda f: text(f) + f"\nTotal,{f.income.sum()}\n",
    "bare totals": lambda f: text(f) + f"{f.age.sum()},{f.income.sum():.2f},,,,\n",
    "footnote": lambda f: text(f) + "\nSource: the branch's books\n",
    "padded footnote": lambda f: text(f) + "Source: our books,,,,,\n",
    "trailing delimiters": lambda f: text(f).replace("\n", ",\n"),
    "trailing delimiters below the header": lambda f: (
        text(f).replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "pandas index": lambda f: f.to_csv(),
    "R row names": lambda f: f.to_csv(index_label=False),
    "NA": lambda f: text(f, na_rep="NA"),
    "spreadsheet errors": lambda f: text(f, na_rep="#DIV/0!"),
    "thousands": lambda f: respelt(f, "income", "${:,.2f}".format),
    "European thousands": lambda f: respelt(f, "income", european, sep=";", decimal=","),
    "day first": lambda f: text(f, date_format="%d.%m.%Y"),
    "month first": lambda f: text(f, date_format="%m/%d/%y"),
    "month names": lambda f: text(f, date_format="%b %d, %Y"),
    "letter case": lambda f: text(f).replace(",yes", ",YES", 2).replace(",no", ", No", 2),
}


@pytest.mark.parametrize("n", [30, 230])  # short files and long ones take different readers
@pytest.mark.parametrize("way", SAVED_AS)
def test_ordinary_ways_of_saving_change_nothing(tmp_path, way, n):
    frame = loans(n)
    found = split(written(tmp_path, SAVED_AS[way](frame), "saved.csv"))
    assert_same(found, split(written(tmp_path, frame)))
    assert found.account.rows_read == n


REFUSED = {
    "line 8 has 2 cells where the others have 6": lambda f: inserted(f, 7, "30,1200"),
    "line 8 has 7 cells": lambda f: inserted(f, 7, "30,1,200.5,0.1,Köln,2023-01-01,no"),
    r"'income', row 7 \(line 8\): 'tbd' is not a number": lambda f: inserted(
        f, 7, "30,tbd,0,Köln,,no"
    ),
    r"'rate', row 7 \(line 8\): the value is infinite": lambda f: inserted(
        f, 7, "30,1,-inf,Köln,,no"
    ),
    "'2023-02-30' is not a date": lambda f: inserted(f, 7, "30,1,0,Köln,2023-02-30,no"),
    "'€5' is not in \\$": lambda f: respelt(f, "age", "${}".format) + "€5,1,0,Köln,,no\n",
    "line 8: .*quote left open": lambda f: inserted(f, 7, '30,1,0,Köln,,"no'),
    "columns 1, 3 are all named 'age'": lambda f: text(f).replace("rate", "age"),
    "header has 4 names": lambda f: text(f).replace("age,income,", ""),
    "no data rows": lambda f: text(f[:0]),
    "is empty": lambda f: "\n",
    "web page": lambda f: "<!DOCTYPE html>\n<html>",
    "holds 2 files": lambda f: zipped(a=text(f), b=text(f)),
    "cannot be unpacked": lambda f: gzip.compress(text(f).encode())[:-20],
    "one class": lambda f: text(f.assign(defaulted="no")),
    "like an identifier": lambda f: text(f.assign(code=[f"c{i}" for i in f.index])),
}


@pytest.mark.parametrize("n", [30, 230])
@pytest.mark.parametrize("message", REFUSED)
def test_faults_are_named(tmp_path, message, n):
    with pytest.raises(InputError, match=f"data.csv: .*{message}"):
        split(written(tmp_path, REFUSED[message](loans(n))))


@pytest.mark.parametrize("n", [100, 2000])
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}])
def test_numbers_are_read_to_the_last_bit(tmp_path, options, n):
    rng = np.random.default_rng(n)
    values = rng.normal(size=(n, 3)) * 10.0 ** rng.integers(-300, 300, (n, 3))
    found = split(written(tmp_path, text(pd.DataFrame(values, columns=[*"aby"]), **options)))
    np.testing.assert_array_equal(np.column_stack([found.train.X, found.train.y]), values)


@pytest.mark.parametrize(
    ("content", "keys", "key", "first"),
    [
        ("a;y\n1.234;0\n2.500;1\n", {"decimal": ","}, "decimal", 1234),
        ("a\ty\n1,234\t0\n2,500\t1\n", {"decimal": ","}, "decimal", 1.234),
        ("a,y\n02/01/1970,0\n03/04/1970,1\n", {"day_first": True}, "day_first", 1),
        ("a,1.5,y\n1,2,0\n3,4,1\n5,6,1\n".replace(",y", ",7"), {"header": True}, "header", 1),
    ],
)
def test_what_is_ambiguous_asks_for_a_key(tmp_path, content, keys, key, first):
    with pytest.raises(InputError, match=f"Set '{key}'"):
        split(written(tmp_path, content))
    assert split(written(tmp_path, content), **keys).train.X[0, 0] == first


@pytest.mark.parametrize(
    ("content", "terms", "rows"),
    [
        ("1.5,2,0\n2.5,3,1\n", ["x1", "x2"], 2),
        (" 0.5 1.5\t1\n 0.25 2.5\t-1\n 0.75 0.5\t1\n", ["x1", "x2"], 3),
        ("?,a,yes\n1,b,no\n2,a,no\n3,b,yes\n", ["x1", "x2[b]"], 4),
        ("a,u,yes\nb,u,no\na,v,no\nb,v,yes\n", ["x1[b]", "x2[v]"], 4),
        ("cap,ring,edible\na,u,yes\nb,u,no\na,v,no\n", ["cap[b]", "ring[v]"], 3),
        ("0,1,2\n0.5,1.5,1\n0.25,2.5,0\n", ["0", "1"], 2),
        ("2019,2020,2021,label\n5,6,7,a\n8,9,1,b\n4,2,2,a\n", ["2019", "2020", "2021"], 3),
        ("Year,2024\na,y\n1.5,0\n2.5,1\n3.5,1\n", ["a"], 3),
        ("Trial of the week\n\na b y\n1 2 0\n3 4 1\n5 6 1\n", ["a", "b"], 3),
        ("# a b y\n1 2 0\n3 4 1\n", ["a", "b"], 2),
        ("#,a,y\n1,2,0\n3,4,1\n", ["#", "a"], 2),
        ("'a'\t'b'\t'y'\n1\t2\t0\n3\t4\t1\n", ["a", "b"], 2),
        ('a,b,y\n1,"two,\nlines",0\n3,one,1\n4,one,1\n', ["a", "b[two, lines]"], 3),
        ("grade,a,y\nGood,1,0\nAverage,2,1\nGood,3,1\nAverage,4,0\n", ["grade[Good]", "a"], 4),
    ],
)
def test_headers_are_told_from_data(tmp_path, content, terms, rows):
    found = split(written(tmp_path, content, "data.txt"))
    assert (found.terms, found.account.rows_read) == (terms, rows)


def test_a_totals_row_is_reported_and_is_no_class(tmp_path):
    frame = loans().assign(defaulted=lambda f: (f.defaulted == "yes") * 1).drop(columns="joined")
    totals = f"{frame.age.sum()},{frame.income.sum()},,All,{frame.defaulted.sum()}\n"
    found = split(written(tmp_path, text(frame) + totals))
    assert found.classes == ["0", "1"]
    assert "line 42" in said(found.findings, "skipped")


def test_legacy_encodings_are_reported_and_can_be_overruled(tmp_path):
    chinese = "年龄,城市,违约\n" + "30,北京,是\n40,上海,否\n" * 5
    found = split(written(tmp_path, chinese.encode("gbk")))
    assert found.terms == ["年龄", "城市[北京]"]
    assert "年龄" in said(found.findings, "encoding")
    russian = written(tmp_path, "вес,y\n1,да\n2,нет\n".encode("cp1251"))
    assert split(russian, encoding="windows-1251").classes == ["да", "нет"]


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_DECOMPRESSED_BYTES", 100)
    for packed in (gzip.compress(b"0" * 200), zipped(a="0" * 200)):
        with pytest.raises(InputError, match="more than the limit"):
            split(written(tmp_path, packed))
