"""Paths of penalties: what the cache may not change, the files they leave, and the final model."""

import numpy as np
import pandas as pd
import pytest
from support import contents, jobs_in, problem, run_table, snakemake, write_table

import logitlab
from logitlab.cli import main
from logitlab.models.saved import save_model

X, y, _ = problem(n=160, d=6)
FRAME = pd.DataFrame(X).rename(columns=lambda j: f"x{j + 1}")
GRID = [0.1, 0.05, 0.02, 0.005]


def published(results):
    return contents(results.folder / "tables", ["timing"]), contents(results.folder / "models")


def penalty(row):
    return float(row["params"].split("l1=")[1])


@pytest.mark.parametrize(
    ("key", "keys"), [("l1", {}), ("l2", {}), ("l1", {"select": "log_loss", "refit": True})]
)
def test_the_same_config_gives_the_same_bytes_whatever_was_cached(tmp_path, key, keys):
    def run(folder, grid):
        return run_table(tmp_path / folder, X, y, {"m": {key: grid} | keys}, 0.3)

    tables, models = published(run("fresh", GRID))
    for before in (GRID[1:3], [0.2, *GRID[::-1]]):
        run("used", before)
        after = published(run("used", GRID))
        assert after[0] == tables and models and after[1].items() >= models.items()


def test_a_point_depends_on_its_neighbours_only_within_the_tolerance(tmp_path):
    grids = {"many": GRID, "few": [0.3, 0.02], "alone": [0.02]}
    results = run_table(tmp_path, X, y, {name: {"l1": grid} for name, grid in grids.items()})
    assert set(results.verdicts().values()) == {"verified"}
    *others, alone = (
        results.numbers("coefficients", "estimate", model=name, params="l1=0.02") for name in grids
    )
    assert 0 < np.count_nonzero(alone[1:]) < 6
    for estimates in others:
        np.testing.assert_allclose(estimates, alone, rtol=1e-5)


@pytest.mark.parametrize(
    ("solver", "said"), [("newton", "2 to compute, 2 already"), ("auto", "1 to compute, 0 already")]
)
def test_only_a_named_solver_has_its_points_cached_one_by_one(tmp_path, solver, said):
    for grid in (GRID[1:3], GRID):
        results = run_table(tmp_path, X, y, {"m": {"solver": solver, "l1": grid}})
    assert said in (results.folder / "logs/d/m/fit.log").read_text()


@pytest.mark.parametrize("rule", ["best", "one_se"])
def test_select_chooses_what_python_does(tmp_path, rule):
    keys = {"l1": "auto", "select": "log_loss", "select_rule": rule}
    results = run_table(tmp_path, X, y, {"m": keys}, seed=5)
    fit = logitlab.fit(FRAME, y, seed=5, **keys)
    means = [trial.mean for trial in fit.selection.trials]
    assert results.numbers("selection", "mean") == pytest.approx(means, rel=1e-9)
    assert penalty(results.one("verification")) == pytest.approx(fit.settings.l1, rel=1e-5)


@pytest.mark.parametrize("split", [0, {"folds": 2}])
def test_the_final_model_is_the_chosen_one_on_all_rows(tmp_path, split):
    keys = {"l1": "auto", "select": "log_loss", "refit": True}
    results = run_table(tmp_path, X, y, {"m": keys}, split, seed=[1, 2])
    folder, out = results.folder / "models/d/m", tmp_path / "out.csv"
    final = logitlab.load(folder)
    params = f"l1={final.settings.l1:.6g}"
    assert results.rows("selection", chosen="true", params=params)
    assert results.rows("verification", params=f"rows=all {params}")
    expected = logitlab.fit(FRAME, y, l1=final.settings.l1).model.scores(FRAME)
    np.testing.assert_allclose(final.scores(FRAME), expected, atol=1e-6)
    assert main(["predict", str(folder), str(tmp_path / "d.csv"), "-o", str(out)]) == 0
    probability = 1 / (1 + np.exp(-expected.ravel()))
    np.testing.assert_allclose(pd.read_csv(out).iloc[:, -1], probability, atol=1e-6)


def test_a_sweep_saves_each_model_as_python_would(tmp_path):
    results = run_table(tmp_path, X, y, {"m": {"l1": GRID[:2], "intercept": [True, False]}})
    saved = contents(results.folder / "models")
    assert len(saved) == 4
    for name, content in saved.items():
        save_model(model := logitlab.load(results.folder / "models" / name), tmp_path / "m.json")
        assert (tmp_path / "m.json").read_bytes() == content
        keys = {"l1": model.settings.l1, "intercept": model.settings.intercept}
        expected = logitlab.fit(FRAME, y, **keys).model.scores(FRAME)
        np.testing.assert_allclose(model.scores(FRAME), expected, atol=1e-6)


def test_saved_models_are_declared_outputs_and_leave_with_their_config(tmp_path):
    write_table(tmp_path / "d.csv", X[:120, :2], y[:120])
    write_table(tmp_path / "later.csv", X[120:, :2], y[120:])
    datasets = {
        "d": {"source": "d.csv", "test_source": "later.csv"},
        "folded": {"source": "d.csv", "polynomial": [1, 2], "split": {"folds": 2}},
    }
    models = {
        "path": {"l1": "auto", "datasets": ["d"]},
        "picked": {"l1": GRID, "select": "log_loss", "refit": True, "datasets": ["folded"]},
    }
    config = {"seed": [1, 2], "datasets": datasets, "models": models}
    config["figures"] = {"only": ["l1_path"], "formats": ["png"], "dpi": 50}
    saved = tmp_path / "results/default/models"

    def run(*flags):
        done = snakemake(tmp_path, "--cores", "2", *flags, config=config)
        assert done.returncode == 0, done.stdout
        return done

    def names(folder):
        return {path.name for path in (saved / folder).iterdir()}

    run()
    assert len(names("d/path")) == 200 and len(names("folded/picked")) == 10
    assert {"final,polynomial=1.json", "final,polynomial=2.json"} < names("folded/picked")
    summary = run("--summary").stdout
    assert all(f"models/{name}\t" in summary for name in contents(saved))
    assert not jobs_in(run())

    models["path"] |= {"l1": [0.02], "refit": True}
    del models["picked"]["refit"]
    run()
    assert names("d/path") == {"final,l1=0.02.json", "l1=0.02,seed=1.json", "l1=0.02,seed=2.json"}
    assert len(names("folded/picked")) == 8
    rows = FRAME[["x1", "x2"]]  # of both files
    expected = logitlab.fit(rows, y, l1=0.02).model.scores(rows)
    np.testing.assert_allclose(logitlab.load(saved / "d/path").scores(rows), expected, atol=1e-6)
