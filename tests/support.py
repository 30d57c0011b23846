"""Ways to run an experiment from a test, and seeded tables to run it on."""

import contextlib
import csv
import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from logitlab.catalogue.tables import table_files
from logitlab.config.experiment import experiment_from
from logitlab.config.schema import as_list
from logitlab.pipeline import prepared
from logitlab.pipeline.markers import BEGUN, COMPUTED
from logitlab.pipeline.plan import Plan
from logitlab.pipeline.steps.__main__ import run_step
from logitlab.pipeline.wildcards import name_of, slug
from logitlab.pipeline.workspace import Outline

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SMALL = {
    "datasets": {"d": {"source": "d.csv"}},
    "models": {"a": {"l2": [0.1, 1]}, "b, (c)": {"solver": "sgd"}, "idle": {"kind": "softmax"}},
    "figures": {"formats": ["png", "pdf"], "only": ["roc", "convergence", "mistakes"], "dpi": 50},
}


class StepFailed(Exception):
    pass


class Results:
    def __init__(self, folder):
        self.folder = folder

    def rows(self, table, **where):
        with (self.folder / f"tables/{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return [row for row in rows if all(row[key] == str(value) for key, value in where.items())]

    def one(self, table, **where):
        (row,) = self.rows(table, **where)
        return row

    def numbers(self, table, column, **where):
        return np.array([float(row[column] or "nan") for row in self.rows(table, **where)])

    def verdicts(self):
        return {(row["model"], row["params"]): row["verdict"] for row in self.rows("verification")}


class Steps:
    """The workflow's steps, wired as its rules wire them, but run in this process to save time."""

    def __init__(self, config):
        self.plan = Plan(experiment_from(config))
        self.datasets = list(self.plan.experiment.datasets)
        self.root = Path("results", self.plan.experiment.name)
        self.tables = [self.root / "tables" / name for name in table_files()]

    def call(self, step, names, arguments, **files):
        log = self.root.joinpath("logs", *map(slug, names), f"{step}.log")
        files = {key: as_list(paths or []) for key, paths in files.items()}
        with contextlib.redirect_stderr(io.StringIO()) as errors:
            if run_step(step, log, files, json.loads(json.dumps(arguments))):
                raise StepFailed(errors.getvalue())
        return errors.getvalue()

    def work(self, name):
        """That file of each dataset."""
        return [self.root / "work/datasets" / dataset / name for dataset in self.datasets]

    def fits(self, *datasets):
        found = []
        for dataset in datasets or self.datasets:
            work = self.root / "work/datasets" / dataset
            models = self.plan.experiment.models_for(dataset, Outline.of(work / "splits").task)
            found += [work / "fits" / slug(model) for model in models]
        return found

    def records(self, *datasets):
        """The files that the store is opened from."""
        folders = [self.root / "work/datasets" / name for name in datasets or self.datasets]
        files = {key: [f / f"{key}.msgpack" for f in folders] for key in ("scores", "checks")}
        return {"fits": self.fits(*datasets)} | files

    def compute(self, dataset):
        work, cache, plan = (
            self.root / "work/datasets" / dataset,
            self.root / "work/cache",
            self.plan,
        )
        shutil.rmtree(work, ignore_errors=True)
        table, splits, about = work / "table", work / "splits", {"dataset": dataset}
        unused = {"source": None, "test_source": None, "store": None}  # the keys name the files
        self.call("load", [dataset], plan.load(dataset), table=table, **unused)
        made = {"splits": splits, "parts": work / "parts.csv"}
        self.call("split", [dataset], plan.split(dataset), table=table, **made)
        for folder in (fits := self.fits(dataset)):
            names = dataset, name_of(folder.name)
            self.call(
                "fit", names, plan.fit(*names), splits=splits, cache=cache / "fit", fits=folder
            )
        made = {"scores": work / "scores.msgpack", "predictions": work / "predictions"}
        self.call(
            "score", [dataset], about, splits=splits, fits=fits, cache=cache / "score", **made
        )
        made = {"checks": work / "checks.msgpack"}
        self.call("check", [dataset], about, fits=fits, cache=cache / "check", **made)

    def write_results(self):
        root, fits, begun = self.root, self.fits(), self.root / BEGUN
        parts, predictions = self.work("parts.csv"), self.work("predictions")
        given = {"begun": begun, "fits": fits, "parts": parts, "predictions": predictions}
        made = {"provenance": root / "provenance.json", "resolved": root / "config.yaml"}
        self.call(
            "provenance", [], self.plan.provenance(), computed=root / COMPUTED, **given, **made
        )
        made = {"tables": self.tables, "summary": root / "summary.txt"}
        made |= {"margins": root / "work/margins.msgpack"}
        self.call("tables", [], self.plan.written_tables(), **self.records(), **made)
        if named := [root / "tables" / name for name in self.plan.named_table_files]:
            given = self.records() | {"results": root, "files": named}
            self.call("named_tables", [], self.plan.named_tables(), **given)
        (root / "splits").mkdir(exist_ok=True)
        for dataset, rows, predicted in zip(self.datasets, parts, predictions, strict=True):
            shutil.copyfile(rows, root / f"splits/{dataset}.csv")
            shutil.copytree(predicted, root / "predictions" / dataset, dirs_exist_ok=True)
            for folder in self.fits(dataset):
                names = dataset, name_of(folder.name)
                saved = root.joinpath("models", *names)
                about = {"dataset": dataset, "model": names[1]}
                self.call("models", names, about, results=root, fits=folder, folder=saved)
        given = {"fits": fits, "checks": self.work("checks.msgpack")}
        self.call("verdict", [], {}, table=root / "tables/verification.csv", **given)

    def draw(self, dataset):
        work = self.root / "work/datasets" / dataset
        given = {"results": self.root} | self.records(dataset)
        made = {"drawn": work / "drawn", "previews": work / "figures"}
        return self.call("figures", [dataset], self.plan.figures(dataset), **given, **made)

    def write_report(self):
        given = self.records() | {"previews": self.work("figures")}
        given |= {"provenance": self.root / "provenance.json"}
        given |= {"margins": self.root / "work/margins.msgpack"}
        self.call("report", [], self.plan.report(), report=self.root / "report.html", **given)


def run_steps(folder, config):
    """The workflow's own jobs up to the verdict, in this process, which saves its start-up time."""
    folder.mkdir(parents=True, exist_ok=True)
    prepared.opened.cache_clear()
    with contextlib.chdir(folder):
        steps = Steps(config)
        steps.call("begin", [], {}, results=steps.root, begun=steps.root / BEGUN)
        for dataset in steps.datasets:
            steps.compute(dataset)
        steps.write_results()
    return Results(folder / steps.root)


def run_table(folder, X, y, models, split=0, **keys):
    """Run models on one table, named `d`. `split` is a test share or a whole rule."""
    write_table(folder / "d.csv", X, y)
    rule = split if isinstance(split, dict) else {"test": split}
    top = {
        "seed": keys.pop("seed", 11),
        "datasets": {"d": {"source": "d.csv", "target": "y", "split": rule} | keys},
    }
    return run_steps(
        folder, top | {"models": {n: m | {"datasets": ["d"]} for n, m in models.items()}}
    )


def write_table(path, X, y):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = (
        X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).rename(columns=lambda j: f"x{j + 1}")
    )
    frame.assign(y=y).to_csv(path, index=False)


def snakemake(folder, *flags, config=None, snakefile=ROOT / "Snakefile", env=None):
    if config is not None:
        (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", *flags, "-s", snakefile]
    return subprocess.run(
        command, cwd=folder, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def contents(folder, without=()):
    """Each file's bytes by its relative path, unless that holds one of these words."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not any(word in name for word in without)
    }


def jobs_in(run):
    """The lines that a real run shows for its jobs, without their numbers."""
    return re.findall(r"(?m)^\[\d+/\d+\] (.*)", run.stdout)


# Model keys for each loss, and how to draw a target from a score.
LOSSES = {
    "logit": ({"kind": "logistic"}, lambda rng, s: 1 * (rng.logistic(size=len(s)) < s)),
    "probit": (
        {"kind": "glm", "family": "binomial", "link": "probit"},
        lambda rng, s: 1 * (rng.normal(size=len(s)) < s),
    ),
    "cloglog": (
        {"kind": "glm", "family": "binomial", "link": "cloglog"},
        lambda rng, s: 1 * (-rng.gumbel(size=len(s)) < s),
    ),
    "softmax": (
        {"kind": "softmax"},
        lambda rng, s: (np.outer(s, [0, 1, -1]) + rng.gumbel(size=(len(s), 3))).argmax(axis=1),
    ),
    "gaussian": ({"kind": "linear"}, lambda rng, s: s + rng.normal(size=len(s))),
    "poisson": (
        {"kind": "glm", "family": "poisson"},
        lambda rng, s: rng.poisson(np.exp(s / 2 + 1)),
    ),
    "gamma": ({"kind": "glm", "family": "gamma"}, lambda rng, s: rng.gamma(4, np.exp(s / 2))),
    "gamma_inverse": (
        {"kind": "glm", "family": "gamma", "link": "inverse"},
        lambda rng, s: rng.gamma(4, 1 / (4 + np.tanh(s))),
    ),
}


def problem(loss="logit", n=200, d=3, seed=0):
    """Correlated columns of unlike scales, a target drawn from the model, and the model's keys."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
    keys, draw = LOSSES[loss]
    y = draw(rng, Z @ rng.uniform(-1, 1, d) * min(1, 2 / d**0.5) + 0.2)
    return Z * rng.uniform(0.5, 3, d) + rng.uniform(-2, 4, d), y, dict(keys)
