"""A model entry, and the grid of settings that its lists span."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from pydantic import Field, TypeAdapter

from logitlab.catalogue.metrics import metrics_for
from logitlab.config.metric_name import MetricName
from logitlab.config.schema import Section, Texts, as_list, validated
from logitlab.config.settings import Settings
from logitlab.errors import InputError, suggestion
from logitlab.limits import MAX_FITS


class Scope(Section):
    """The keys of a model entry that are not settings of a fit."""

    datasets: Texts | None = Field(None, description="By default all whose task suits the kind.")
    select: MetricName | None = Field(
        None, description="Keep the grid's best point, by cross-validating this metric."
    )


@dataclass(frozen=True)
class GridPoint:
    params: str  # the swept values, such as "l2=0.1 learning_rate=0.01"
    settings: Settings
    swept: dict[str, Any]


@dataclass(frozen=True)
class ModelEntry:
    keys: dict[str, Any]  # as given
    scope: Scope
    points: list[GridPoint]

    def resolved(self) -> dict[str, Any]:
        """The keys as given, with each value as it was understood."""
        keys = {"kind": "logistic"} | self.keys | self.scope.model_dump(exclude_none=True)
        return {key: _understood(key, value) for key, value in keys.items() if value is not None}

    def points_for(self, dataset: str, task: str | None) -> list[GridPoint]:
        """The points to fit on a dataset; with the task not yet known, those that may be."""
        if self.scope.datasets is not None:
            return self.points if dataset in self.scope.datasets else []
        return [point for point in self.points if task in (None, task_of(point.settings))]


def task_of(settings: Settings) -> str:
    if settings.kind in ("one_vs_rest", "softmax"):
        return "multiclass"
    return "binary" if settings.is_binary else "regression"


def model_entry(name: str, given: Mapping[str, Any]) -> ModelEntry:
    """Validate every point of the entry's grid."""
    where, known = ("models", name), [*Settings.model_fields, *Scope.model_fields]
    for key, value in given.items():
        if key not in known:
            raise InputError(f"models.{name}: unknown key '{key}'. {suggestion(key, known)}")
        if value == []:
            raise InputError(f"models.{name}.{key}: the list is empty.")
    scope = validated(Scope, {k: v for k, v in given.items() if k in Scope.model_fields}, where)
    keys = {key: value for key, value in given.items() if key not in Scope.model_fields}
    if (size := math.prod(len(as_list(value)) for value in keys.values())) > MAX_FITS:
        raise InputError(f"models.{name}: the grid has {size:,} points; the limit is {MAX_FITS:,}.")
    swept = [key for key, value in keys.items() if isinstance(value, list)]
    grid = [dict(zip(keys, row, strict=True)) for row in product(*map(as_list, keys.values()))]
    checked = [validated(Settings, chosen, where) for chosen in grid]

    # In a sweep over solvers a key may suit only some. It is an error if it suits none.
    idle = [settings.idle_keys(keys) for settings in checked]
    for key, place in idle[0].items():
        if all(key in unused for unused in idle) and any(key in s.changed() for s in checked):
            raise InputError(
                f"models.{name}.{key}: this key has no effect here; it is for {place}."
            )
    points: dict[Settings, GridPoint] = {}
    for chosen, settings, unused in zip(grid, checked, idle, strict=True):
        used = {key: value for key, value in chosen.items() if key not in unused}
        settings = validated(Settings, used, where) if unused else settings
        shown = (f"{k}={_shown(k, chosen[k])}" for k in swept if k in used)
        points.setdefault(
            settings,
            GridPoint(
                " ".join(shown),
                settings,
                {k: _understood(k, chosen[k]) for k in swept if k in used},
            ),
        )
    _check_select(name, scope, list(points))
    return ModelEntry(dict(given), scope, list(points.values()))


def _understood(key: str, value: Any) -> Any:
    if key in Scope.model_fields or value is None:
        return value
    if isinstance(value, list):
        return [_understood(key, one) for one in value]
    value, typed = _parser(key).validate_python(str(value)), str(value)
    return int(typed) if isinstance(value, float) and typed.isdigit() else value


@cache
def _parser(key: str) -> TypeAdapter:
    return TypeAdapter(Settings.model_fields[key].annotation or Any)


def _shown(key: str, value: Any) -> str:
    value = _understood(key, value)
    return value if isinstance(value, str) else json.dumps(value)


def _check_select(name: str, scope: Scope, grid: list[Settings]) -> None:
    for settings in grid if scope.select else []:
        is_amounts = task_of(settings) == "regression"
        allowed = metrics_for("amounts" if is_amounts else "labels", not settings.is_perceptron)
        if scope.select not in allowed:
            raise InputError(
                f"models.{name}.select: a {settings.kind} model has no {scope.select}. "
                f"It has: {', '.join(allowed)}."
            )
