"""What a dataset and its engine cannot do, refused when the config is read."""

from logitlab.config.dataset import Dataset
from logitlab.config.grid import formulas_of
from logitlab.config.sweep import ModelEntry
from logitlab.errors import InputError

_LOCAL_KEYS = (
    *("sha256", "test_source", "test_sha256", "sheet", "encoding", "delimiter", "decimal"),
    *("header", "header_rows", "day_first", "first_year", "numeric"),
    *("target_source", "target_sha256", "test_target_sha256", "variables"),
)
_LOCAL_SUFFIXES = (
    *(".csv", ".tsv", ".xlsx", ".xls", ".arff", ".mat"),
    *(".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"),
)


def check_engine(name: str, spec: Dataset, models: dict[str, ModelEntry]) -> None:
    given = spec.model_dump(exclude_defaults=True)
    for model, entry in models.items():
        if any(formulas_of(entry.points_for(name, spec.task))):
            if spec.engine == "spark":
                raise _refusal(name, model, "fit a 'formula'")
            if isinstance(spec.polynomial, list):
                raise InputError(
                    f"models.{model}: a formula has its own terms, so it cannot follow the sweep "
                    f"of 'polynomial' in dataset {name}. Use poly() in a list of formulas."
                )
    if spec.engine == "local":
        if "master" in given:
            raise InputError(f"datasets.{name}.master: this key needs 'engine: spark'.")
        return
    faults = [f"the key '{key}'" for key in _LOCAL_KEYS if key in given]
    if "://" in spec.source or spec.source.startswith("builtin:"):
        faults.append("a source that is not a path")
    is_local = spec.source.lower().endswith(_LOCAL_SUFFIXES)
    if spec.format not in ("parquet", "libsvm") and (spec.format or is_local):
        faults.append("formats other than Parquet and LIBSVM")
    if spec.split and (spec.split.folds or spec.split.method not in (None, "random", "hash")):
        faults.append("folds, or splits other than random and hash")
    if spec.split and spec.split.train:
        faults.append("'split.train'")
    for fault in faults:
        raise InputError(f"datasets.{name}: 'engine: spark' does not take {fault}.")
    for model, entry in models.items():
        for settings in (point.settings for point in entry.points_for(name, spec.task)):
            if not settings.runs_on_spark:
                method = settings.solver if settings.member_listing.runs_on_spark else settings.kind
                raise _refusal(name, model, f"fit this model with '{method}'")
            if entry.scope.select or entry.scope.refit:
                raise _refusal(name, model, "select or refit")
            if settings.effects or entry.scope.against:
                raise _refusal(name, model, "give 'effects' or 'against'")


def _refusal(dataset: str, model: str, what: str) -> InputError:
    return InputError(
        f"models.{model}: 'engine: spark' (dataset {dataset}) cannot {what}. "
        "Give this model a 'datasets' list without it."
    )
