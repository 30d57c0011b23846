"""Splits: their promises on seeded random tables, and what they leave on disk."""

import numpy as np
import pandas as pd
import pytest
import yaml
from data_layer.support import (
    SHARED,
    assert_same,
    loans,
    needs_shared,
    said,
    split,
    splits,
    written,
)

from logitlab.config.dataset import Dataset
from logitlab.data.about import About, split_folders
from logitlab.data.load import load_table
from logitlab.data.prepare import write_splits
from logitlab.data.spark_random import spark_uniforms
from logitlab.data.splits import Splitter
from logitlab.data.store import open_split
from logitlab.data.table import Table
from logitlab.errors import InputError

METHODS = [
    {"method": "stratified"},
    {"method": "random"},
    {"method": "group", "column": "age"},
    {"method": "hash", "column": "age"},
    {"method": "time", "column": "joined"},
]


@pytest.mark.parametrize("seed", range(20))
def test_stratified_shares_are_within_a_row_and_each_class_trains(seed):
    rng = np.random.default_rng(seed)
    y, share = rng.geometric(0.4, rng.integers(20, 300)), rng.uniform(0.1, 0.6)
    test = Splitter("stratified", y, seed).holdout(share)
    assert abs(test.sum() - share * len(y)) <= 1
    assert set(y[~test]) == set(y)
    for label in set(y):
        assert abs(test[y == label].sum() - share * (y == label).sum()) < 1.5


def test_a_split_is_the_same_everywhere():
    test = Splitter("random", np.arange(10), seed=11).holdout(0.4)
    assert np.flatnonzero(test).tolist() == [0, 1, 6, 7]
    assert not np.array_equal(test, Splitter("random", np.arange(10), seed=12).holdout(0.4))


@pytest.mark.parametrize("rule", METHODS)
def test_folds_test_each_row_once_and_keep_groups_and_time(tmp_path, rule):
    frame = loans(150)
    folds = splits(written(tmp_path, frame), split=rule | {"folds": 4})
    tested = np.concatenate([fold.test.rows for fold in folds])
    never_tested = folds[0].train.rows if rule["method"] == "time" else []
    assert sorted([*tested, *never_tested]) == list(range(150))
    for fold in folds:
        train, test = frame.iloc[fold.train.rows], frame.iloc[fold.test.rows]
        inner = train.groupby(fold.train.inner_fold)
        assert list(inner.groups) == [0, 1, 2, 3, 4]
        assert not set(train.index) & set(test.index)
        if rule["method"] == "time":
            assert train.joined.max() < test.joined.min()
            assert (inner.joined.max().to_numpy()[:-1] < inner.joined.min().to_numpy()[1:]).all()
        elif "column" in rule:
            assert not set(train.age) & set(test.age)
            assert inner.age.nunique().sum() == train.age.nunique()
            assert "age" not in fold.terms


@pytest.mark.parametrize("rule", METHODS)
def test_the_training_part_ignores_what_the_test_rows_hold(tmp_path, rule):
    frame = loans(120)
    before = split(written(tmp_path, frame), split=rule)
    assert 0.2 < len(before.test.rows) / 120 < 0.6
    frame.loc[before.test.rows, ["income", "rate", "city"]] = [1e9, np.nan, "Aachen"]
    after = split(written(tmp_path, frame), split=rule)
    assert_same(after, before)
    np.testing.assert_array_equal(after.train.inner_fold, before.train.inner_fold)


@pytest.mark.parametrize("n", [100, 300])
def test_a_hashed_row_keeps_its_side(tmp_path, n):
    def tested(frame):
        rule = {"method": "hash", "column": "id"}
        found = split(written(tmp_path, frame), target="defaulted", split=rule)
        return set(frame.id.iloc[found.test.rows])

    frame = loans(n).assign(id=[10**20 + i for i in range(n)])
    some = frame.sample(70, random_state=0)
    assert tested(some) == tested(frame) & set(some.id) != set()


def test_classes_that_a_part_lacks(tmp_path):
    rule = {"method": "time", "column": "t", "test": 0.4}
    found = split(written(tmp_path, "t,y\n1,a\n2,b\n3,a\n4,c\n5,a\n"), split=rule)
    assert found.classes == ["a", "b", "c"]
    assert "c: no training rows" in said(found.findings, "rare_class")
    with pytest.raises(InputError, match="one class"):
        split(written(tmp_path, "t,y\n1,a\n2,a\n3,a\n4,c\n5,a\n"), split=rule)
    with pytest.raises(InputError, match="too few rows for 9 folds"):
        splits(tmp_path / "data.csv", split={"folds": 9})


def test_the_grid_on_disk(tmp_path):
    path = written(tmp_path, loans())
    spec = Dataset(source=str(path), polynomial=[1, 2], split={"test": [0.25]})
    load_table(spec, spec.source, None).save(tmp_path / "table")
    write_splits(Table.open(tmp_path / "table"), spec, [3, 4], tmp_path, tmp_path / "index.csv")
    saved = [*map(open_split, split_folders(tmp_path))]
    points = [(f"polynomial={degree} test=0.25", seed) for degree in (1, 2) for seed in (3, 4)]
    assert [(found.params, found.seed) for found in saved] == points
    about = About.of(split_folders(tmp_path)[3])
    assert about.swept == {"polynomial": 2, "test": 0.25} and about.positive == "yes"
    assert (about.account, about.terms) == (saved[3].account, saved[3].terms)
    assert_same(saved[3], split(path, seed=4, polynomial=2, split={"test": 0.25}))
    index = pd.read_csv(tmp_path / "index.csv").groupby(["params", "seed", "part"]).row
    for found in saved:
        for name, part in found.parts.items():
            assert index.get_group((found.params, found.seed, name)).tolist() == part.rows.tolist()


def test_the_first_draw_of_spark():
    assert spark_uniforms(11, [1]).tolist() == [0.1982919638208397]


@needs_shared
def test_spark1_holds_out_the_rows_that_spark_does():
    cases = yaml.safe_load((SHARED / "cases/published.yaml").read_text())
    case = next(case for case in cases if case["name"] == "spark_mllib")
    found = split(SHARED / "cases" / case["dataset"].pop("source"), seed=11, **case["dataset"])
    assert found.test.rows.tolist() == case["expect"][1]["one_of"]
