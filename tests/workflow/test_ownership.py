"""We remove only files that we wrote, and all of those that no longer belong."""

import os
import shutil

import pytest
from support import ROOT, SMALL, contents, jobs_in, problem, run_steps, run_table, snakemake

from logitlab.cli import main
from logitlab.config.reading import read_experiment

MINE = [
    *("notes.txt", "tables/mine.csv", "splits/train.csv", "predictions/d/kept.csv"),
    *("figures/mine.png", "figures/d/edited.svg", "figures/other/roc.png", "work/notes.txt"),
    *("models/other/w.h5", "models/d/a/backup.json", "models/d/b, (c)/l2=3.json"),
    *("logs/notes/a.txt", "logs/d/a/mine.log", "logs/other/fit.log"),
]


def scatter(results):
    for name in MINE:
        (results / name).parent.mkdir(parents=True, exist_ok=True)
        (results / name).write_text("mine")


def of_ours(results):
    files = contents(results, without=(".manifest", "work/cache"))
    assert {name: files.pop(name, None) for name in MINE} == dict.fromkeys(MINE, b"mine")
    return files


def folder_of_0_1_0(project, has_work, has_times=True):
    """With the times of a run long ago, or else with those of a copy."""
    results = shutil.copytree(ROOT / "tests/data/results/0.1.0", project / "results/default")
    if not has_work:
        shutil.rmtree(results / "work")
    for path in results.rglob("*"):
        os.utime(path, (1e9, 1e9 - 5 * (has_times and path.name == "provenance.json")))
    return results


def under(folder, files):
    return sorted(name.removeprefix(folder) for name in files if name.startswith(folder))


def test_what_left_the_config_goes_and_the_users_files_stay(project):
    scatter(results := project / "results/default")
    (results / "figures/d/roc.pdf").write_text("retouched")
    shutil.copytree(results / "logs/d/a", results / "logs/saved")
    smaller = {"models": {"a": {"l2": [1, 10]}}, "figures": {"formats": "png", "only": "roc"}}
    run = snakemake(project, config=SMALL | smaller)
    files = of_ours(results)
    assert [job for job in jobs_in(run) if job.startswith(("fit", "load"))] == ["fit d a"]
    assert under("models/", files) == ["d/a/l2=1.json", "d/a/l2=10.json"]
    assert under("figures/d/", files) == ["roc.pdf", "roc.png"]
    assert files["figures/d/roc.pdf"] == b"retouched" and "logs/saved/fit.log" in files
    assert [name for name in files if "(c)" in name] == []


def test_a_renamed_dataset_leaves_nothing_even_once_work_and_logs_are_gone(project):
    for folder in ("results/default/work", "results/default/logs", ".snakemake"):
        shutil.rmtree(project / folder)
    scatter(results := project / "results/default")
    run_steps(project, SMALL | {"datasets": {"e": {"source": "d.csv"}}})
    files = of_ours(results)
    assert "splits/e.csv" in files and "report.html" not in files
    assert [name for name in files if "/d/" in name or "/d." in name] == []


def test_delete_all_output_leaves_only_logs_and_the_users_files_whatever_the_config(project):
    scatter(results := project / "results/default")
    before, renamed = contents(results), SMALL | {"datasets": {"e": {"source": "gone.csv"}}}
    assert "roc.pdf" in snakemake(project, "--delete-all-output", "-n", config=renamed).stdout
    assert contents(results) == before
    assert snakemake(project, "--delete-all-output").returncode == 0
    assert [name for name in of_ours(results) if not name.startswith("logs/")] == []
    assert not (results / "work/cache").exists() and not (results / ".manifest").exists()


@pytest.mark.parametrize("has_work", [True, False])
def test_a_folder_of_release_0_1_0_is_taken_over(tmp_path, has_work):
    old = ROOT / "tests/data/results/0.1.0"
    results = folder_of_0_1_0(tmp_path, has_work)
    scatter(results)
    assert main(["compare", str(old), str(results)]) == 0
    run_table(tmp_path / "fresh", *problem()[:2], {"m": {}})
    config = {"datasets": {"e": {"source": "../fresh/d.csv"}}, "models": {"m": {}}}
    fresh = run_steps(tmp_path / "again", config).folder
    run_steps(tmp_path, config | {"datasets": {"e": {"source": "fresh/d.csv"}}})
    expected = contents(fresh, without=(".manifest", "work/cache"))
    assert of_ours(results).keys() == {*expected, "logs/report.log"}


@pytest.mark.parametrize(("has_work", "has_times"), [(True, True), (True, False), (False, True)])
def test_in_a_folder_of_0_1_0_lookalikes_and_retouched_files_stay(tmp_path, has_work, has_times):
    results = folder_of_0_1_0(tmp_path, has_work, has_times)
    mine = ["figures/d/sweep.png", "figures/d/scores.png", "predictions/d/a.csv", "splits/d.csv"]
    for name in mine:
        (results / name).write_text("mine")
    if has_times:  # an edit that keeps the size
        mine.append("models/d/a/l2=1.json")
        (results / mine[-1]).write_text((results / mine[-1]).read_text().replace("0.5", "0.3"))
    run_steps(tmp_path, {"datasets": {"e": {"source": "builtin:spector"}}, "models": {"m": {}}})
    left = contents(results, without=("logs/",))
    assert {name for name in left if "/d/" in name or "/d." in name} == set(mine)


def test_where_nothing_tells_whose_a_file_is_it_stays(tmp_path):
    results = folder_of_0_1_0(tmp_path, has_work=False, has_times=False)
    run_steps(tmp_path, {"datasets": {"e": {"source": "builtin:spector"}}, "models": {"m": {}}})
    assert (results / "figures/d/scores.png").exists()


def test_a_retouched_figure_that_is_no_longer_drawn_stays_when_asked_for(project):
    (mine := project / "results/default/figures/d/roc.png").write_text("retouched")
    config = SMALL | {"figures": SMALL["figures"] | {"only": "convergence"}}
    assert snakemake(project, mine.relative_to(project), config=config).returncode
    assert mine.read_text() == "retouched"


def test_what_0_1_0_wrote_for_another_config_is_not_handed_on(tmp_path):
    shutil.copytree(ROOT / "tests/data/results/0.1.0", tmp_path / "results/default")
    config = {"datasets": {"e": {"source": "builtin:spector"}}, "models": {"m": {}}}
    planned = snakemake(tmp_path, "results/default/predictions/d/a.csv", "-n", config=config)
    assert "refuse_outdated" in planned.stdout


@pytest.mark.parametrize("flags", [[], ["--forcerun", "draw_figures"], ["--delete-all-output"]])
def test_the_users_file_under_the_name_of_a_figure_that_is_not_drawn_stays(project, flags):
    (mine := project / "results/default/figures/d/boundaries.png").write_text("mine")
    snakemake(project, mine.relative_to(project), *flags)
    assert mine.read_text() == "mine"


def test_a_source_is_not_replaced_by_a_result(project):
    source = "results/default/tables/data.csv"
    run = snakemake(project, config=SMALL | {"datasets": {"d": {"source": source}}})
    assert run.returncode and "would replace it" in run.stdout.splitlines()[-1]


def test_a_resolved_config_belongs_to_its_own_folder(project):
    folder = (project / "results/default").rename(project / "results/trial")
    assert read_experiment([folder / "config.yaml"]).name == "trial"


def test_compare_refuses_a_folder_that_a_failed_run_of_0_1_0_mixed(tmp_path, capsys):
    old = ROOT / "tests/data/results/0.1.0"
    path = shutil.copytree(old, tmp_path / "mixed") / "provenance.json"
    path.write_text(path.read_text().replace('"sha256": "', '"sha256": "0'))
    assert main(["compare", str(old), str(path.parent)]) == 2
    assert "different data" in capsys.readouterr().err
