"""An experiment: the config, validated whole before any job starts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from logitlab.config.dataset import Dataset, SplitRule
from logitlab.config.engines import check_engine
from logitlab.config.labels import Labels
from logitlab.config.own import typed
from logitlab.config.schema import Section, Sweep, Text, as_list, validated
from logitlab.config.seeds import Seeds, as_written
from logitlab.config.settings import Settings
from logitlab.config.style import FigureStyle
from logitlab.config.sweep import ModelEntry, Rival, is_for_counts, model_entry, rival_of
from logitlab.config.tables import NamedTable, check_tables
from logitlab.errors import InputError, correction, require_known
from logitlab.limits import MAX_FITS, MOST_NUMBERED_CLASSES
from logitlab.urls import shown

# Each with the key of its hash.
SOURCE_KEYS = {f"{x}source": f"{x}sha256" for x in ("", "test_", "target_", "test_target_")}
DEFAULT_MODELS: dict[str, Any] = {
    "gd": {"solver": "gd"},
    "sgd": {"solver": "sgd"},
    "newton": {"solver": "newton"},
    "lbfgs": {"solver": "lbfgs"},
    "perceptron": {"kind": "perceptron"},
    "ovr": {"kind": "one_vs_rest"},
    "softmax": {"kind": "softmax"},
    "linear": {"kind": "linear"},
    "lms": {"kind": "linear", "solver": "gd"},
}


def _safe(name: str) -> str:
    """Names become folders under results/, so they hold nothing that a path gives meaning to."""
    if not re.fullmatch(r"\w[\w .,+=()-]*", name) or len(name.encode()) > 100:
        raise ValueError(
            f"'{name}' cannot name a folder. Start with a letter or digit, go on with letters, "
            "digits, spaces and _ . , + = ( ) -, and stay within 100 bytes."
        )
    return name


def folder_name(text: str) -> str:
    """The nearest name to `text` that is allowed."""
    return re.sub(r"^\W|[^\w .,+=()-]", "_", text).encode()[:100].decode(errors="ignore") or "data"


Name = Annotated[Text, AfterValidator(_safe)]


class Config(Section):
    """A logitlab experiment."""

    place = "the top level"

    name: Name = Field("default", description="Results go to results/<name>/.")
    seed: Seeds = Field(
        11, description="Seeds the splits and the shuffling. A list or a range, 1..20, repeats."
    )
    gap: Sweep[Annotated[float, Field(gt=0)]] | None = Field(
        None, description="Count what each solver spends until it is so near the optimum's value."
    )
    split: SplitRule = Field(
        default_factory=SplitRule.model_construct, description="For datasets that give none."
    )
    datasets: dict[Name, Dataset] = Field(min_length=1, description="The tables, by name.")
    models: dict[Name, dict[str, Any] | None] = Field(
        DEFAULT_MODELS, min_length=1, description="What to fit, by name. A list is a sweep."
    )
    figures: FigureStyle = Field(default_factory=FigureStyle.model_construct)
    labels: Labels = Field(default_factory=Labels.model_construct)
    tables: dict[Name, NamedTable] = Field({}, description="Tables for a paper, by name.")


@dataclass(frozen=True)
class Experiment:
    name: str
    seeds: list[int]
    datasets: dict[str, Dataset]  # each with its split, unless it has a test file
    models: dict[str, ModelEntry]
    figures: FigureStyle
    labels: Labels
    tables: dict[str, NamedTable]
    gaps: list[float]

    @property
    def table_keys(self) -> dict[str, dict[str, Any]]:
        return {name: table.given() for name, table in self.tables.items()}

    @property
    def swept_keys(self) -> list[str]:
        of_splits = (key for spec in self.datasets.values() for key in spec.swept(1, 1, 1))
        points = (point for entry in self.models.values() for point in entry.points)
        return [
            *dict.fromkeys([*of_splits, *(key for x in points for key in (*x.swept, *x.rungs))])
        ]

    def models_for(self, dataset: str, task: str | None = None) -> list[str]:
        """Those that suit the dataset's task; until that is known, those that may."""
        task = self.datasets[dataset].task or task
        return [name for name, entry in self.models.items() if entry.points_for(dataset, task)]

    def rival_for(self, model: str) -> Rival | None:
        entry = self.models[model]
        if (name := entry.scope.against) is None:
            return None
        others = [other for other in self.models if other != model]
        try:
            if name not in others:
                raise InputError(
                    f"against: there is no other model '{name}'. {correction(name, others)}"
                )
            return rival_of(entry, name, self.models[name])
        except InputError as error:
            raise InputError(f"models.{model}.{error}") from None

    def split_count(self, dataset: str) -> int:
        spec = self.datasets[dataset]
        splits = (spec.split.folds or len(as_list(spec.split.test))) if spec.split else 1
        return len(self.seeds) * len(as_list(spec.polynomial)) * splits * len(spec.train_sizes)

    def fit_count(self, dataset: str, model: str) -> int:
        points = self.models[model].points_for(dataset, self.datasets[dataset].task)
        return self.split_count(dataset) * len(points)

    def resolved(self) -> dict[str, Any]:
        """A config that gives this experiment wherever it is run, once any secrets are put back."""
        return {
            "seed": as_written(self.seeds),
            **({"gap": self.gaps} if self.gaps else {}),
            "datasets": {name: dataset_keys(spec) for name, spec in self.datasets.items()},
            "models": {name: entry.resolved() for name, entry in self.models.items()},
            "figures": self.figures.model_dump(),
            **({"labels": labels} if (labels := self.labels.given()) else {}),
            **({"tables": self.table_keys} if self.tables else {}),
        }


def dataset_keys(spec: Dataset) -> dict[str, Any]:
    """The keys as they may be written down: without the secrets of an address."""
    keys = spec.model_dump(exclude_defaults=True)
    keys |= {key: shown(keys[key]) for key in SOURCE_KEYS if key in keys}
    if spec.split:
        keys["split"] = spec.split.model_dump(exclude_none=True)
        if spec.split.folds or spec.test_source:
            del keys["split"]["test"]
    return keys


def experiment_from(given: Mapping[str, Any]) -> Experiment:
    config = validated(Config, given)
    if config.name.casefold() == "published":
        raise InputError("name: 'published' is kept for the committed results. Choose another.")
    for section in ("datasets", "models", "tables"):
        names = getattr(config, section)
        if len({name.casefold() for name in names}) < len(names):
            raise InputError(f"{section}: two names differ only in case, so would share a path.")
    datasets = {name: _with_split(spec, config.split) for name, spec in config.datasets.items()}
    entries = config.models
    if "models" not in config.model_fields_set:
        entries = _default_models(datasets)
    models = {name: _entry(name, keys or {}) for name, keys in entries.items()}
    for name, entry in models.items():
        require_known(f"models.{name}.datasets", "dataset", entry.scope.datasets or [], datasets)
    datasets = {name: _read_for(models, name, spec) for name, spec in datasets.items()}
    seeds = list(dict.fromkeys(as_list(config.seed)))
    for figure, look in config.figures.each.items():
        require_known(f"figures.each.{figure}.datasets", "dataset", look.datasets, datasets)
    config.labels.check(datasets, models)
    check_tables(config.tables, datasets, models)
    gaps = list(dict.fromkeys(as_list(config.gap or [])))
    experiment = Experiment(
        config.name, seeds, datasets, models, config.figures, config.labels, config.tables, gaps
    )
    for name in models:
        experiment.rival_for(name)
    for name, spec in datasets.items():
        check_engine(name, spec, {m: models[m] for m in experiment.models_for(name)})
    if (fits := sum(experiment.fit_count(d, m) for d in datasets for m in models)) > MAX_FITS:
        raise InputError(f"The grids make {fits:,} fits in all; the limit is {MAX_FITS:,}.")
    return experiment


def _with_split(spec: Dataset, usual: SplitRule) -> Dataset:
    """Beside a test file, only its number of training rows applies."""
    if spec.split or (spec.test_source and not usual.train):
        return spec
    split = SplitRule.model_validate({"train": usual.train}) if spec.test_source else usual
    return spec.model_copy(update={"split": split})


def _entry(name: str, keys: dict[str, Any]) -> ModelEntry:
    keys = {key: typed(value) if key == "options" else value for key, value in keys.items()}
    return model_entry(keys, ("models", name))


def _read_for(models: dict[str, ModelEntry], name: str, spec: Dataset) -> Dataset:
    """A few whole numbers may be labels or counts. Unless the dataset says, its models decide."""
    if spec.task or spec.classes or spec.positive or spec.most_classes is not None:
        return spec
    entries = [entry for entry in models.values() if entry.points_for(name, None)]
    fits = [point.settings for entry in entries for point in entry.points]
    are_named, most = [entry.scope.datasets is not None for entry in entries], None
    if (spec.offset or spec.exposure) and any(x.kind_listing.is_ordinal for x in fits):
        most = MOST_NUMBERED_CLASSES
    elif any(map(is_for_counts, fits)) and not (spec.split and spec.split.method == "stratified"):
        if all(map(is_for_counts, fits)):  # an entry that names its dataset also takes two labels
            most = 2 if all(are_named) else 0
        elif all(x.task == "regression" for x in fits) and not any(are_named):
            most = 0
    return spec if most is None else spec.model_copy(update={"most_classes": most})


def _default_models(datasets: dict[str, Dataset]) -> dict[str, Any]:
    """Spark cannot update row by row, so beside a Spark dataset those variants are left out."""
    has_spark = any(spec.engine == "spark" for spec in datasets.values())
    return {n: m for n, m in DEFAULT_MODELS.items() if not has_spark or Settings(**m).runs_on_spark}
