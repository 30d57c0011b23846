"""A model entry: its grid, the datasets that it is for, and how one point is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field

from logitlab.catalogue.metrics import METRICS, metrics_for
from logitlab.config.dataset import COUNTS
from logitlab.config.grid import GridPoint, grid_of, path_key, understood
from logitlab.config.hints import value_hint
from logitlab.config.schema import Section, Text, Texts, listed_in, unknown_key, validated
from logitlab.config.settings import Settings
from logitlab.errors import InputError


def _ranking(name: str) -> str:
    if (ideal := METRICS[name].ideal) is not None:
        raise ValueError(
            f"{name} cannot rank models: it is best at {ideal:g}, which a model that predicts "
            "little can reach too. log_loss and brier reward calibration as well as ranking."
        )
    return name


MetricName = Annotated[str, *listed_in(METRICS), AfterValidator(_ranking)]


class Scope(Section):
    """The keys of a model entry that are not settings of a fit."""

    place = "a model"

    datasets: Texts | None = Field(None, description="By default all whose task suits the kind.")
    select: MetricName | None = Field(
        None, description="Keep the grid's best point, by cross-validating this metric."
    )
    select_rule: Literal["best", "one_se"] = Field(
        "best", description="one_se keeps the strongest penalty within a standard error of that."
    )
    refit: bool = Field(False, description="Also fit on all rows, and save that as final.json.")
    against: Text | None = Field(
        None, description="An entry that is nested in this one: test the difference."
    )


MODEL_KEYS = (*Settings.model_fields, *Scope.model_fields)


class Rival(NamedTuple):
    """What `against` names."""

    name: str
    settings: Settings


@dataclass(frozen=True)
class ModelEntry:
    keys: dict[str, Any]  # of the fits, as given
    scope: Scope
    points: list[GridPoint]

    def resolved(self) -> dict[str, Any]:
        """The keys as given, with each value as it was understood."""
        keys = {"kind": "logistic"} | self.keys
        given = {key: understood(key, value) for key, value in keys.items() if value is not None}
        return given | self.scope.model_dump(exclude_defaults=True)

    def points_for(self, dataset: str, task: str | None) -> list[GridPoint]:
        """The points to fit on a dataset; with the task not yet known, those that may be."""
        if self.scope.datasets is not None:
            return self.points if dataset in self.scope.datasets else []
        return [point for point in self.points if task in (None, *tasks_of(point.settings))]


def is_for_counts(settings: Settings) -> bool:
    return bool(settings.family_listing and settings.family_listing.is_for_counts)


def tasks_of(settings: Settings) -> tuple[str, ...]:
    """Those that suit a model."""
    tasks = (settings.task, *["binary"] * settings.kind_listing.is_ordinal)
    return (*tasks, COUNTS) if settings.task == "multiclass" or is_for_counts(settings) else tasks


def model_entry(given: Mapping[str, Any], where: Sequence[str] = ()) -> ModelEntry:
    """Validate every point of the entry's grid. `where` leads an error's message."""
    if fault := unknown_key(given, MODEL_KEYS):
        raise InputError(f"{'.'.join(where)}: {fault}".removeprefix(": "))
    scope = validated(Scope, {k: v for k, v in given.items() if k in Scope.model_fields}, where)
    keys = {key: value for key, value in given.items() if key not in Scope.model_fields}
    points: dict[str, GridPoint] = {}
    for point in grid_of(keys, where):
        points.setdefault(point.identity, point)
    entry = ModelEntry(keys, scope, list(points.values()))
    if fault := _fault_of_selection(entry):
        raise InputError(".".join([*where, fault]))
    return entry


def _fault_of_selection(entry: ModelEntry) -> str | None:
    scope = entry.scope
    if scope.datasets == []:
        return "datasets: the list is empty."
    if scope.select_rule == "one_se" and not (scope.select and path_key(entry.points)):
        return "select_rule: one_se needs 'select', and a list or auto in 'l1' or 'l2'."
    for settings in (point.settings for point in entry.points if scope.select):
        is_amounts = settings.task == "regression"
        allowed = metrics_for("amounts" if is_amounts else "labels", settings.has_probabilities)
        allowed = [name for name in allowed if METRICS[name].ideal is None]
        if scope.select not in allowed:
            return f"select: a {settings.kind} model has no {scope.select}. " + value_hint(
                "select", scope.select, allowed
            )
    return None


def rival_of(entry: ModelEntry, name: str, other: ModelEntry) -> Rival:
    """Whether its terms are among the entry's is seen only on the rows."""
    if len(other.points) > 1:
        raise InputError(f"against: '{name}' is a sweep, but a test needs one model.")
    theirs = other.points[0].settings
    for ours in (point.settings for point in entry.points):
        if any(ours.strength(1)) or any(theirs.strength(1)):
            raise InputError(
                "against: a penalty leaves no valid test. Compare test scores instead."
            )
        if "against" not in ours.kind_listing.keys:
            raise InputError(f"against: 'kind: {ours.kind}' has no test of nested models.")
        plainer = ours.family_listing and ours.family_listing.extends
        limit = ours.model_copy(update={"family": plainer}) if plainer else ours
        if theirs.likelihood not in (ours.likelihood, limit.likelihood):
            raise InputError(
                f"against: '{name}' differs in its kind, family, link or class weights, so it is "
                "not nested in this model. Compare their AIC."
            )
    return Rival(name, theirs)
