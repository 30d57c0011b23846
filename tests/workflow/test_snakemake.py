"""Real Snakemake runs: what the terminal shows, and what the folder holds afterwards."""

import os
import re
import signal
import subprocess
import sys
import time
from itertools import product

import pandas as pd
import pytest
import yaml
from support import (
    ROOT,
    SMALL,
    Results,
    Steps,
    contents,
    problem,
    run_steps,
    snakemake,
    write_table,
)

from logitlab.pipeline.model_files import model_file
from logitlab.records.entry import Entry


def test_a_run_shows_a_line_for_each_job_that_has_work_and_then_the_summary(finished):
    shown = (finished / "terminal.txt").read_text().partition("[1/")[2]
    jobs = re.findall(r"\d+\] (.*)", shown)
    assert [job for job in sorted(jobs) if job.startswith("fit")] == ["fit d a", "fit d b, (c)"]
    assert f"[{len(jobs)}/{len(jobs)}] all\n\ndataset " in shown
    assert len(shown.partition("\n\n")[0].splitlines()) == len(jobs)
    assert "Verdicts: 2 verified, 1 close" in shown and "start with report.html" in shown


def test_a_killed_run_on_one_core_ends_in_the_same_bytes_as_a_whole_run_on_two(finished, tmp_path):
    for name in ("d.csv", "config.yaml"):
        (tmp_path / name).write_bytes((finished / name).read_bytes())
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
    run = subprocess.Popen(command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL)
    while run.poll() is None and not list(tmp_path.glob("results/*/work/cache/fit/d/*/*")):
        time.sleep(0.002)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert not (tmp_path / "results/default/tables").exists()
    snakemake(tmp_path, "--unlock")
    assert snakemake(tmp_path, "--cores", "1").returncode == 0

    left_out = ("work/", "logs/", ".manifest", "timing")
    ours, theirs = (contents(f / "results/default", left_out) for f in (tmp_path, finished))
    assert len(ours) > 40 and {"report.html", "figures/d/roc.pdf"} < ours.keys()
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        ({"sorce": "x"}, "Did you mean 'source'"),
        ({"source": "my date.csv"}, "datasets.d.source: there is no file 'my date.csv'. Did you"),
        ({"source": "my {data}.csv", "target": "x11"}, "Did you mean 'x1'"),
    ],
)
def test_a_mistake_ends_the_run_with_one_plain_message(tmp_path, dataset, words):
    write_table(tmp_path / "my {data}.csv", *problem()[:2])
    run = snakemake(tmp_path, config=SMALL | {"datasets": {"d": dataset}})
    assert run.returncode and words in run.stdout.splitlines()[-1]
    assert run.stdout.lower().count("error") == 1 and "Traceback" not in run.stdout


def test_a_figure_that_does_not_apply_is_refused_in_plain_words(project):
    run = snakemake(project, "results/default/figures/d/mistakes.pdf")
    assert run.returncode and "does not apply to this dataset" in run.stdout.splitlines()[-1]


def test_a_configfile_stands_alone_and_takes_overrides(project):
    (project / "mine.yaml").write_text("datasets: {other: {source: 'builtin:iris'}}")
    flags = "--configfile", "mine.yaml", "--config", "models={soft: {kind: softmax, l2: 1e-3}}"
    planned = snakemake(project, "results/mine/models/other/soft/model.json", "-n", *flags).stdout
    assert "results/mine/work/datasets/other/fits/soft" in planned and "dataset=d" not in planned


def test_a_list_of_features_may_be_longer_than_a_command(tmp_path):
    names = [f"expression_of_gene_number_{j:05}" for j in range(7000)]
    X, y, _ = problem(n=8, d=7000)
    write_table(tmp_path / "d.csv", pd.DataFrame(X, columns=names), y)
    config = SMALL | {"datasets": {"d": {"source": "d.csv", "features": names}}}
    run = snakemake(tmp_path, "results/default/work/datasets/d/table", config=config)
    assert run.returncode == 0, run.stdout[-500:]


def test_declared_model_files_are_those_that_are_saved(tmp_path, monkeypatch):
    write_table(tmp_path / "d.csv", *problem()[:2])
    by_time = {"folds": 2, "method": "time", "column": "x3"}
    datasets = {
        "swept": {"source": "d.csv", "polynomial": [1, 2], "split": {"test": [0.2, 0.5]}},
        "folded": {"source": "d.csv", "split": by_time},
        "given": {"source": "d.csv", "test_source": "d.csv"},
    }
    models = {"one": {}, "kinds": {"kind": ["logistic", "linear"]}}
    models |= {"chosen": {"l2": [0.1, 1], "select": "auc"}}
    for seed in (3, [3, 4]):
        results = run_steps(
            tmp_path, config := {"seed": seed, "datasets": datasets, "models": models}
        )
        monkeypatch.chdir(tmp_path)
        steps = Steps(config)
        declared = steps.plan.entries_by_model_files
        for dataset, model in product(datasets, models):
            fits = entry(steps, dataset, model).fits
            saved = tuple(
                model_file(f.setting, None if seed == 3 else f.seed, f.fold) for f in fits
            )
            assert f"{dataset}/{model}" in declared[saved]
            assert contents(results.folder / "models" / dataset / model).keys() == set(saved)


def entry(steps, dataset, model):
    return Entry.open(steps.root / "work/datasets" / dataset / "fits" / model)


def test_logitlab_run_says_that_it_passes_over_a_snakefile(project):
    command = [sys.executable, "-m", "logitlab.cli", "run", "--version"]
    assert "Note" not in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
    (project / "Snakefile").touch()
    said = subprocess.run(command, cwd=project, capture_output=True, text=True).stderr
    assert "not ./Snakefile" in said


PAPER = """
import logitlab

module lab:
    snakefile: str(logitlab.snakefile())
    prefix: "study"
    config: {config}

use rule * from lab as lab_*

rule everything:
    input: rules.lab_all.input

rule clean:
    input: "raw.csv"
    output: "study/d.csv"
    shell: "head -n 151 {{input}} > {{output}}"

rule paper:
    input: expand("study/results/default/{{file}}", file={files})
    output: directory("paper")
    shell: "mkdir {{output}}; cp {{input:q}} {{output}}"
"""
FILES = [
    "tables/precision.tex",
    "figures/d/roc.pdf",
    "predictions/d/a.csv",
    "models/d/a/model.json",
]


def test_as_a_module_between_other_rules_it_hands_on_only_fresh_files(tmp_path):
    def paper(model):
        config = SMALL | {"models": {"a": model}}
        (tmp_path / "Snakefile").write_text(PAPER.format(config=config, files=FILES))
        run = snakemake(tmp_path, "paper", "--cores", "2", snakefile=tmp_path / "Snakefile")
        assert run.returncode == 0, run.stdout
        assert not re.search("(?i)warning|localrules|ambiguous", run.stdout)
        return contents(tmp_path / "paper", without=[".snakemake"]), run.stdout

    write_table(tmp_path / "raw.csv", *problem()[:2])
    first, _ = paper({})
    assert Results(tmp_path / "study/results/default").one("data")["rows_read"] == "150"
    assert len(first) == 4 and not (tmp_path / "results").exists()
    assert "Nothing to be done" in paper({})[1]
    planned = snakemake(tmp_path, "everything", "-n", snakefile=tmp_path / "Snakefile")
    assert "output: study/results/default/figures/d/roc.png" in planned.stdout
    second, _ = paper({"solver": "gd", "max_iter": 1})
    assert not first.items() & second.items()
    write_table(tmp_path / "raw.csv", *problem(seed=1)[:2])
    assert not second.items() & paper({"solver": "gd", "max_iter": 1})[0].items()


def test_the_manual_shows_the_rule_graph_as_it_is(project):
    (project / "config.yaml").write_text(yaml.safe_dump(SMALL, sort_keys=False))
    graph = snakemake(project, "--rulegraph", "mermaid-js").stdout
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", graph)}
    manual = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    shown = set(re.findall(r"(?m)^ +(\w+) --> (\w+)$", manual))
    assert shown - edges == {("download", "load")}  # this project has no download
    assert {name for edge in shown for name in edge} >= set(names.values()) - {
        "all",
        "save_models_2",
    }


@pytest.mark.parametrize(
    ("first", "default"), [("rule mine:\n    input: []\n", "mine"), ("", "lab_all")]
)
def test_as_a_module_it_needs_no_cores_and_leaves_the_default_target(tmp_path, first, default):
    config = {"datasets": {"d": {"source": "builtin:spector"}}}
    module = f"module lab:\n    snakefile: str(logitlab.snakefile())\n    config: {config}\n"
    (path := tmp_path / "Snakefile").write_text(
        f"import logitlab\n{first}{module}use rule * from lab as lab_*\n"
    )
    run = snakemake(tmp_path, "--rulegraph", snakefile=path)
    assert f'0[label = "{default}"' in run.stdout, run.stdout
