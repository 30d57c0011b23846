"""`logitlab compare` holds two folders to the numbers that both have."""

import shutil

import pandas as pd
import pytest
from support import ROOT, problem, run_steps, run_table

from logitlab.cli import main
from logitlab.config.reading import read_config

OLD = ROOT / "tests/data/results/0.1.0-answers"  # of gamma, Poisson, select, softmax and more


def compare(first, second, *flags):
    pairs = (first, second), (second, first)
    forth, back = (main(["compare", *map(str, pair), *flags]) for pair in pairs)
    assert forth == back
    return forth


def edit(folder, table, change):
    path = folder / f"tables/{table}.csv"
    change(pd.read_csv(path, dtype=str, keep_default_na=False)).to_csv(path, index=False)


@pytest.fixture
def twins(tmp_path):
    X, y, keys = problem("gamma")
    first = run_table(tmp_path / "a", X, y, {"m": keys | {"l2": [0.123456, 0.2]}}).folder
    return first, shutil.copytree(first, tmp_path / "b")


def test_a_run_agrees_with_that_of_release_0_1_0(tmp_path, capsys):
    new = run_steps(tmp_path, read_config(OLD / "config.yaml") | {"name": "new"}).folder
    edit(new, "coefficients", lambda rows: rows.assign(note="in other words"))
    assert compare(OLD, new) == 0 and "data: same" in capsys.readouterr().out
    edit(new, "selection", lambda rows: rows.assign(mean="0.5"))
    assert compare(OLD, new) == 1


def test_gammas_old_rate_ratio_is_its_mean_ratio(twins, capsys):
    new, old = twins
    edit(old, "coefficients", lambda x: x.assign(rate_ratio=x["mean_ratio"]).loc[:, :"verdict"])
    assert compare(old, new) == 0
    edit(new, "coefficients", lambda rows: rows.assign(mean_ratio="7"))
    assert compare(old, new) == 1 and "against 7" in capsys.readouterr().out


@pytest.mark.parametrize(("value", "status"), [("0.123457", 0), ("0.123466", 1)])
def test_the_sixth_digit_of_a_swept_value_may_turn(twins, value, status):
    for table in ("verification", "regression", "coefficients"):
        edit(twins[1], table, lambda rows: rows.replace("l2=0.123456", f"l2={value}"))
    assert compare(*twins) == status


def test_a_term_that_is_not_listed_agrees_only_with_zero(twins):
    edit(twins[1], "coefficients", lambda rows: rows[rows["term"] != "x2"])
    assert compare(*twins) == 1
    edit(
        twins[0],
        "coefficients",
        lambda x: x.assign(estimate=x["estimate"].mask(x["term"] == "x2", "0")),
    )
    assert compare(*twins) == 0


@pytest.mark.parametrize("keys", [{}, {"l2": 0.01}, {"l1": 0.01}])
def test_verified_fits_of_one_problem_differ_only_in_their_route(tmp_path, capsys, keys):
    X, y, _ = problem()

    def run(name, **more):
        return run_table(tmp_path / name, X * [1e-3, 1, 1e3], y, {"m": keys | more}, 0.3).folder

    exact, rough = run("exact", solver="newton"), run("rough", solver="gd", tol=9e-5)
    assert compare(exact, rough) == compare(exact, rough, "--rtol=1e-9") == 0
    assert compare(exact, rough, "--route") == 1 and "at iteration 1," in capsys.readouterr().out
    assert compare(rough, run("again", solver="gd", tol=9e-5), "--route") == 0
    assert compare(exact, run("other", solver="gd", l2=0.0101)) == 1
