"""Solvers over many seeds: their costs, their curves, and the files that they leave."""

import contextlib
import re

import numpy as np
import pytest
from support import ROOT, Steps, contents, problem, run_steps, run_table

from logitlab.config.reading import read_config
from logitlab.config.style import FigureStyle
from logitlab.data.about import split_folders
from logitlab.data.store import open_split
from logitlab.report.figures.render import sketch
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import open_studies

RACE = read_config(ROOT / "examples/race.yaml") | {"seed": "1..3"}
X, y, _ = problem()


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("race")).joinpath("examples").symlink_to(ROOT / "examples")
    return run_steps(folder, RACE)


def test_the_example_ends_in_a_table(race):
    assert {x for (model, _), x in race.verdicts().items() if model != "adam"} == {"verified"}
    table = (race.folder / "tables/race.md").read_text()
    assert re.search(r"L-BFGS +\| +\*\*", table) and "over 3 splits" in table


def test_the_summary_reads_each_cost_at_the_gap(race):
    def first_within(seed):
        rows = race.rows("convergence", model="saga", seed=seed)
        return next(row for row in rows if float(row["gap"]) <= 1e-3)

    firsts = list(map(first_within, (1, 2, 3)))
    for name, column in (("iterations", "iteration"), ("updates", "updates"), ("passes", "passes")):
        row = race.one("summary", model="saga", metric=f"{name}_to_gap", gap="0.001")
        assert float(row["mean"]) == pytest.approx(np.mean([float(x[column]) for x in firsts]))
    assert float(race.one("summary", model="gd", metric="seconds_to_gap", gap="1e-08")["min"]) > 0
    never = race.one("summary", model="adam", metric="passes_to_gap", gap="1e-08")
    assert (never["splits"], never["mean"], never["median"]) == ("0", "", "")
    assert "–: the gap was not reached." in (race.folder / "tables/race.md").read_text("utf-8")


def test_a_warm_start_wins_no_race(tmp_path):
    grid = {"l2": [0.0101, 0.01]}
    models = {"cold": {"l2": 0.01}, "path": grid, "chosen": grid | {"select": "log_loss"}}
    config = {"gap": 1e-6, "datasets": {"d": {"source": "builtin:anes96"}}, "models": models}
    results = run_steps(tmp_path, config)
    for cost in ("passes_to_gap", "iterations_to_gap"):
        cold, *others = results.numbers("costs", cost)
        assert len(others) == 3 and min(others) >= cold > 0


def drawn(results, config, figure, **look):
    style = FigureStyle(each={figure: look})
    with contextlib.chdir(results.folder.parents[1]):
        (study,) = open_studies(**Steps(config).records(), models=[*config["models"]])
        sketch(study, sheet := Sheet(style, "", style.look_of(figure, "")), figure)
    (axes,) = sheet.figure.axes
    return axes


def test_only_a_pocket_shows_its_fewest_mistakes(tmp_path):
    models = {"m": {"kind": "perceptron", "max_updates": 20, "pocket": [True, False]}}
    config = {"datasets": {"d": {"source": "builtin:anes96"}}, "models": models}
    axes = drawn(results := run_steps(tmp_path, config), config, "mistakes")
    (fewest,) = (x.get_ydata() for x in axes.lines if x.get_drawstyle() == "steps-post")
    assert fewest[-1] == min(results.numbers("convergence", "mistakes")) < fewest[0]


def test_a_curve_is_the_median_of_the_seeds(race):
    axes = drawn(race, RACE, "convergence", cost="iterations", x={"scale": "linear"})
    steps, gaps = next(line for line in axes.lines if line.get_label() == "newton").get_data()
    assert (axes.get_xscale(), len(axes.collections), [*steps[:4]]) == ("linear", 7, [0, 1, 2, 3])
    assert gaps[3] == pytest.approx(
        np.median(race.numbers("convergence", "gap", model="newton", iteration=3))
    )


def test_the_solver_in_the_docs_is_verified(tmp_path):
    page = (ROOT / "docs/solvers.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "c.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert {*run_steps(tmp_path, read_config(tmp_path / "c.yaml")).verdicts().values()} == {
        "verified"
    }


@pytest.mark.parametrize("share", [0, 0.4])
def test_many_seeds_leave_few_files_and_each_its_own_results(tmp_path, share):
    models = {"m": {"kind": "perceptron", "max_updates": [5, 9], "select": "error_rate"}}
    many = run_table(tmp_path / "many", X, y, models, share, seed="1..30")
    assert len(contents(many.folder / "work")) < 50
    alone = run_table(tmp_path / "alone", X, y, models, share, seed=30)
    for table in ("selection", "coefficients", "precision", "data"):
        assert many.rows(table, seed=30) == alone.rows(table)
    ours, theirs = (split_folders(x.folder / "work/datasets/d/splits")[-1] for x in (many, alone))
    for key in ("X", "rows", "inner_fold"):
        np.testing.assert_array_equal(*(getattr(open_split(x).train, key) for x in (ours, theirs)))


def test_the_error_rate_mirrors_the_accuracy(tmp_path):
    row = run_table(tmp_path, X, y, {"m": {}}).one("precision")
    for ours, theirs in (("{}", "{}"), ("{}_low", "{}_high"), ("baseline_{}", "baseline_{}")):
        wrong, right = float(row[ours.format("error_rate")]), float(row[theirs.format("accuracy")])
        assert wrong == pytest.approx(1 - right) and wrong > 0
