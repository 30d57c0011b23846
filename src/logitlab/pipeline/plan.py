"""What each job is told. It gets only its slice of the config, so only that reruns it."""

import json
from collections import defaultdict
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, get_args

from logitlab.catalogue.tables import table_files
from logitlab.config.dataset import COUNTS, Task
from logitlab.config.experiment import Experiment, dataset_keys
from logitlab.config.formula.terms import formula_from
from logitlab.config.grid import formulas_of
from logitlab.config.schema import as_list
from logitlab.config.sweep import tasks_of
from logitlab.data.sas_catalogue import catalogue_beside
from logitlab.files import digest
from logitlab.pipeline.fingerprints import (
    LIBRARIES,
    all_code,
    content_of,
    listing_of,
    version_of,
)
from logitlab.pipeline.model_files import model_file
from logitlab.pipeline.solver_files import solver_files
from logitlab.pipeline.sources import Download, File, sources_of

Arguments = dict[str, Any]  # those of a step's `run` that are not files


class Plan:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.sources = {name: sources_of(experiment, name) for name in experiment.datasets}
        every = [source for sources in self.sources.values() for source in sources.values()]
        fetched = [source for source in every if isinstance(source, Download)]
        self.downloads = {d.url.key: d for d in sorted(fetched, key=lambda d: bool(d.sha256))}
        self.solvers = {
            name: [File(path, f"models.{name}.solver") for path in self._solver_files(name)]
            for name in experiment.models
        }

    def _solver_files(self, model: str) -> list[Path]:
        """With that of the model which it refits to test against."""
        entry = (models := self.experiment.models)[model]
        return solver_files([*entry.points, *models[entry.scope.against or model].points])

    def fingerprint(self) -> str:
        """Of all that any result depends on, but for the content of the sources."""
        # The config's order counts, and so do the parts of an address that it does not show.
        return digest([json.dumps(self.provenance()), list(self.downloads)])

    def content(self, dataset: str, paths: list[Path]) -> list[str]:
        of = listing_of if self.experiment.datasets[dataset].engine == "spark" else content_of
        return list(map(of, [*paths, *filter(None, map(catalogue_beside, paths))]))

    def download(self, key: str) -> Arguments:
        return {"key": key, "sha256": self.downloads[key].sha256}

    def load(self, dataset: str) -> Arguments:
        spec = self.experiment.datasets[dataset]
        keys = {key: value for key, value in dataset_keys(spec).items() if key != "split"}
        if spec.split and spec.split.column:  # that column is read in its own way
            keys["split"] = {"method": spec.split.method, "column": spec.split.column}
        formulas = {x for some in self._formulas(dataset).values() for x in some if x}
        rivals = filter(None, map(self.experiment.rival_for, self.experiment.models_for(dataset)))
        formulas |= {x.settings.formula for x in rivals if x.settings.formula}
        named = sorted({name for text in formulas for name in formula_from(text).columns})
        return {"dataset": dataset, "keys": keys} | ({"named": named} if formulas else {})

    def split(self, dataset: str) -> Arguments:
        keys = dataset_keys(self.experiment.datasets[dataset])
        models = self.experiment.models_for(dataset)
        refits = any(self.experiment.models[model].scope.refit for model in models)
        points = (x for model in models for x in self.experiment.models[model].points)
        keeps = any(x.settings.formula or x.settings.effects or x.settings.crude for x in points)
        keeps |= any(map(self.experiment.rival_for, models))
        formulas = self._formulas(dataset)
        return {
            "dataset": dataset,
            "keys": keys,
            "seeds": self.experiment.seeds,
            "refits": refits,
            "formulas": formulas if any(map(any, formulas.values())) else {},
            "keeps_columns": keeps,
        }

    def _formulas(self, dataset: str) -> dict[str, list[str | None]]:
        """For each task that the dataset may turn out to have, those of the models that suit it."""
        known, entries = self.experiment.datasets[dataset].task, self.experiment.models.values()
        return {
            task: sorted(
                formulas_of(x for e in entries for x in e.points_for(dataset, task)), key=str
            )
            for task in (*get_args(Task), COUNTS)
            if known in (None, "multiclass" if task == COUNTS else task)
        }

    def fit(self, dataset: str, model: str) -> Arguments:
        entry = self.experiment.models[model]
        keys = entry.resolved()
        if dataset in (entry.scope.datasets or ()):  # the others are no concern of this job
            keys["datasets"] = [dataset]
        rival = self.experiment.rival_for(model)
        against = rival and rival.settings.changed()
        return {"dataset": dataset, "model": model, "keys": keys, "against": against}

    def provenance(self) -> Arguments:
        uses_spark = any(spec.engine == "spark" for spec in self.experiment.datasets.values())
        names = [name for name in LIBRARIES if uses_spark or name != "pyspark"]
        return {
            "config": self.experiment.resolved(),
            "code": {"version": version_of("logitlab"), "fingerprint": all_code()},
            "libraries": {name: version_of(name) for name in names},
        }

    def tables(self) -> Arguments:
        return {"models": list(self.experiment.models), "labels": self.experiment.labels.given()}

    def figures(self, dataset: str) -> Arguments:
        return {"dataset": dataset, "style": self.experiment.figures.model_dump()} | self.tables()

    def report(self) -> Arguments:
        return {"metric": self.experiment.figures.metric} | self.tables()

    def written_tables(self) -> Arguments:
        return self.report() | {"gaps": self.experiment.gaps}

    def named_tables(self) -> Arguments:
        return self.written_tables() | {"tables": self.experiment.table_keys}

    @property
    def named_table_files(self) -> list[str]:
        return [x for name, table in self.experiment.tables.items() for x in table.file_names(name)]

    def model_files(self, dataset: str, model: str, task: str) -> tuple[str, ...]:
        """The names of an entry's saved models, if the dataset turns out to have this task."""
        spec, entry = self.experiment.datasets[dataset], self.experiment.models[model]
        points = entry.points_for(dataset, task)
        swept = [""] * bool(points) if entry.scope.select else [x.file_words for x in points]
        shares = as_list(spec.split.test) if spec.split else [0.0]
        splits = [
            spec.params(*x) for x in product(as_list(spec.polynomial), shares, spec.train_sizes)
        ]
        seeds = self.experiment.seeds if len(self.experiment.seeds) > 1 else [None]
        folds = range(spec.split.folds) if spec.split and spec.split.folds else [None]
        if entry.scope.refit:
            splits += [spec.params(degree, None) for degree in as_list(spec.polynomial)]
        grid = product(splits, swept, seeds, folds)
        return tuple(dict.fromkeys(model_file(f"{a} {b}", seed, fold) for a, b, seed, fold in grid))

    @cached_property
    def entries_by_model_files(self) -> dict[tuple[str, ...], list[str]]:
        """Each list of names that occurs, with the "dataset/model" folders that hold it."""
        entries = defaultdict(list)
        for dataset in self.experiment.datasets:
            for model in self.experiment.models_for(dataset):
                tasks = {
                    task
                    for x in self.experiment.models[model].points
                    for task in tasks_of(x.settings)
                }
                lists = {self.model_files(dataset, model, task) for task in tasks}
                for names in sorted(filter(None, lists)):
                    entries[names].append(f"{dataset}/{model}")
        return entries

    def may_make(self, result: Path) -> bool:
        """Whether an earlier result, as a path from results/<name>/, still has a rule."""
        datasets = self.experiment.datasets
        match result.parts:
            case "tables", name:
                return name in (*table_files(), *self.named_table_files)
            case "splits", _:
                return result.stem in datasets
            case "predictions", dataset, _:
                return dataset in datasets and result.stem in self.experiment.models
            case "figures", dataset, _:
                return dataset in datasets and result.suffix[1:] in self.experiment.figures.formats
            case "models", dataset, model, name:
                return (f"{dataset}/{model}", name) in self._all_model_files
        return True

    @cached_property
    def _all_model_files(self) -> set[tuple[str, str]]:
        pairs = (product(entries, names) for names, entries in self.entries_by_model_files.items())
        return set().union(*pairs)
