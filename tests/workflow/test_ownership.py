"""We remove only files that we wrote, and all of those that no longer belong."""

import shutil

import pytest
from support import ROOT, SMALL, contents, jobs_in, problem, run_steps, run_table, snakemake

from logitlab.cli import main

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
    assert b"1 to compute, 1 already done" in files["logs/d/a/fit.log"]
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
    results = shutil.copytree(old, tmp_path / "results/default")
    if not has_work:
        shutil.rmtree(results / "work")
    scatter(results)
    assert main(["compare", str(old), str(results)]) == 0
    run_table(tmp_path / "fresh", *problem()[:2], {"m": {}})
    config = {"datasets": {"e": {"source": "../fresh/d.csv"}}, "models": {"m": {}}}
    fresh = run_steps(tmp_path / "again", config).folder
    run_steps(tmp_path, config | {"datasets": {"e": {"source": "fresh/d.csv"}}})
    expected = contents(fresh, without=(".manifest", "work/cache"))
    assert of_ours(results).keys() == {*expected, "logs/report.log"}


def test_compare_refuses_a_folder_that_a_failed_run_of_0_1_0_mixed(tmp_path, capsys):
    old = ROOT / "tests/data/results/0.1.0"
    path = shutil.copytree(old, tmp_path / "mixed") / "provenance.json"
    path.write_text(path.read_text().replace('"sha256": "', '"sha256": "0'))
    assert main(["compare", str(old), str(path.parent)]) == 2
    assert "different data" in capsys.readouterr().err
