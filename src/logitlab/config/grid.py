"""The grid of settings that lists of values span, and the paths of penalties within it."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from logitlab.config.idle import idle_keys, meant_keys
from logitlab.config.own import combinations, shown_options, swept_options
from logitlab.config.schema import as_list, validated
from logitlab.config.settings import Settings
from logitlab.config.start import is_coefficients
from logitlab.errors import InputError
from logitlab.grouping import grouped
from logitlab.limits import MAX_FITS

PENALTIES = ("l1", "l2", "weka_ridge")
AUTOMATIC = ("l1", "l2")  # the keys that take `auto`
AUTO_POINTS = 100
LISTS = ("unpenalised", "effects")  # keys whose one value is a list
# What tables and figures take to be ours, so that no option may be shown under its name.
_RESERVED = (*PENALTIES, "formula", "seed", "fold", "test", "train", "polynomial", "rows")

Swept = dict[str, bool | int | float | str | None]  # the values of the keys that a grid varies


class _Rung(NamedTuple):
    position: int


@dataclass(frozen=True)
class GridPoint:
    settings: Settings
    swept: Swept = field(default_factory=dict)
    # The keys that are `auto`, each with its position from the strongest penalty. The rows decide
    # their values: until then `settings` hold a stand-in.
    rungs: dict[str, int] = field(default_factory=dict)
    formula_number: int = 0  # its place in a list of formulas, from 1

    @property
    def params(self) -> str:
        """The swept values, such as "l2=0.1 learning_rate=0.01"."""
        return self._text({key: f"{self.swept[key]:.6g}" for key in self.rungs})

    @property
    def setting(self) -> str:
        """The same, in a form that does not depend on the rows."""
        return self._text(self._rung_names)

    @property
    def file_words(self) -> str:
        """The same for the name of a file, which cannot hold a formula: that goes by its number."""
        number = {"formula": str(self.formula_number)} if self.formula_number else {}
        return self._text(self._rung_names | number)

    @property
    def _rung_names(self) -> dict[str, str]:
        return {key: f"auto-{rung + 1:03}" for key, rung in self.rungs.items()}

    @cached_property
    def identity(self) -> str:
        return json.dumps([self.settings.changed(), self.rungs], sort_keys=True, default=repr)

    def at(self, values: Mapping[str, Any]) -> GridPoint:
        """With its automatic keys at these values."""
        if not (found := {key: values[key] for key in self.rungs}):
            return self
        settings = self.settings.model_copy(update=found)
        return replace(self, settings=settings, swept=self.swept | found)

    def fixed(self, values: Mapping[str, Any]) -> GridPoint:
        """The same, as if those values had been given: no other rows will change them."""
        return replace(self.at(values), rungs={})

    def _text(self, automatic: dict[str, str]) -> str:
        shown = {k: v if isinstance(v, str) else json.dumps(v) for k, v in self.swept.items()}
        return " ".join(f"{key}={text}" for key, text in (shown | automatic).items())


def grid_of(keys: Mapping[str, Any], where: Sequence[str] = ()) -> list[GridPoint]:
    """Every combination of the values, validated. `where` leads an error's message."""
    for key in (key for key, value in keys.items() if value == [] and key not in LISTS):
        raise InputError(f"{'.'.join([*where, key])}: the list is empty.")
    choices = {key: _choices(key, value) for key, value in keys.items()}
    if choices.get("options") == []:
        raise InputError(f"{'.'.join([*where, 'options'])}: a list in it is empty.")
    if (size := math.prod(map(len, choices.values()))) > MAX_FITS:
        fault = f"the grid has {size:,} points; the limit is {MAX_FITS:,}."
        raise InputError(f"{'.'.join(where)}: {fault}".removeprefix(": "))
    grid = [dict(zip(keys, row, strict=True)) for row in product(*choices.values())]
    checked = [_settings(chosen, where) for chosen in grid]

    # In a sweep over solvers a key may suit only some. It is an error if it suits none.
    idle = [idle_keys(settings, keys) for settings in checked]
    for key, place in idle[0].items():
        if all(key in unused for unused in idle) and any(key in meant_keys(x) for x in checked):
            name = ".".join([*where, key])
            raise InputError(f"{name}: this key has no effect here; it is for {place}.")
    varied, points = [key for key, value in keys.items() if is_swept(key, value)], []
    for chosen, settings, unused in zip(grid, checked, idle, strict=True):
        used = {key: value for key, value in chosen.items() if key not in unused}
        rungs = {key: value.position for key, value in used.items() if isinstance(value, _Rung)}
        swept: Swept = {}
        for key in filter(used.__contains__, varied):
            if key == "options":
                swept |= shown_options(keys[key], used[key] or {}, (*keys, *_RESERVED))
            else:
                swept[key] = _shown(key, used[key])
        number = choices["formula"].index(used["formula"]) + 1 if "formula" in swept else 0
        settings = _settings(used, where) if unused else settings
        points.append(GridPoint(settings, swept, rungs, number))
    return points


def formulas_of(points: Iterable[GridPoint]) -> list[str | None]:
    """Those that these points need a design for; None is the design without a formula."""
    return list(dict.fromkeys(point.settings.design_formula for point in points))


def is_swept(key: str, value: Any) -> bool:
    if key == "options":
        return bool(swept_options(value))
    return _is_auto(key, value) or (isinstance(value, list) and not _is_one_list(key, value))


def _is_one_list(key: str, value: Any) -> bool:
    return key in LISTS or (key == "start" and is_coefficients(value))


def path_key(points: Sequence[GridPoint]) -> str | None:
    """The penalty along which these points vary; l1 if several do."""
    return next((key for key in PENALTIES if any(key in point.swept for point in points)), None)


def paths_in(points: Sequence[GridPoint]) -> list[list[int]]:
    """The positions of the points that may share their starts. Any other is a path of one."""
    key = path_key(points)

    def path_of(position: int) -> str | int:
        settings, rungs = points[position].settings, points[position].rungs
        if not (key and getattr(settings, key) and settings.shares_starts):
            return position
        return json.dumps([settings.changed() | {key: None}, rungs | {key: None}], sort_keys=True)

    return list(grouped(range(len(points)), path_of).values())


def path_through(points: Sequence[GridPoint], position: int) -> tuple[list[GridPoint], int]:
    """The path on which a point lies, and its position there."""
    path = next(path for path in paths_in(points) if position in path)
    return [points[k] for k in path], path.index(position)


def understood(key: str, value: Any) -> Any:
    """A valid value or list of values, in its key's type."""
    if value is None or _is_auto(key, value):
        return value
    if _is_one_list(key, value) or isinstance(value, dict):
        return _parser(key).validate_python(value)
    if isinstance(value, list):
        return [understood(key, one) for one in value]
    value, typed = _parser(key).validate_python(str(value)), str(value)
    return int(typed) if isinstance(value, float) and typed.isdigit() else value


def _is_auto(key: str, value: Any) -> bool:
    return key in AUTOMATIC and isinstance(value, str) and value == "auto"


def _choices(key: str, value: Any) -> list[Any]:
    if key == "options":
        return combinations(value)
    values = [value] if _is_one_list(key, value) else as_list(value)
    rungs = list(map(_Rung, range(AUTO_POINTS)))
    return [choice for one in values for choice in (rungs if _is_auto(key, one) else [one])]


def _settings(chosen: dict[str, Any], where: Sequence[str]) -> Settings:
    keys = {key: 1.0 if isinstance(value, _Rung) else value for key, value in chosen.items()}
    return validated(Settings, keys, where)


def _shown(key: str, value: Any) -> Any:
    if isinstance(value, _Rung) or value == "none":
        return "none"
    if isinstance(value := understood(key, value), list):
        return ",".join(f"{one:.15g}" for one in value)
    return ",".join(f"{k}:{v:g}" for k, v in value.items()) if isinstance(value, dict) else value


@cache
def _parser(key: str) -> TypeAdapter:
    return TypeAdapter(Settings.model_fields[key].rebuild_annotation())
