"""How a solver of the user's own is named, and its `options`."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, GetPydanticSchema, PlainValidator

from logitlab.catalogue.solvers import SOLVERS
from logitlab.config.hints import value_hint
from logitlab.config.schema import as_flag, as_list

ROOT_VARIABLE = "LOGITLAB_SOLVER_ROOT"  # where relative paths start, in a module with a prefix

_PYTHON = "python"  # stands for the file, where the function itself was given
_IN_A_FILE = r".+\.py:\w+"
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


class GivenFunction(str):
    """The name of a function that was given in Python. Copies and saved models keep only that."""

    function: Callable[..., Any]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str(self),)


def named(solvers: Any) -> Any:
    """A solver or a list of them, with each function under a name of its own."""
    found = list(as_list(solvers))
    for place, function in enumerate(found):
        if callable(function):
            inner = getattr(function, "func", function)  # of a partial
            name = f"{_PYTHON}:{getattr(inner, '__name__', type(inner).__name__)}"
            found[place] = GivenFunction(f"{name}#{place + 1}" if name in found else name)
            found[place].function = function
    return found if isinstance(solvers, list) else found[0]


def file_of(solver: str) -> str | None:
    """The file of FILE.py:NAME."""
    return solver.rpartition(":")[0] if re.fullmatch(_IN_A_FILE, solver) else None


def _solver(name: Any) -> str:
    if not isinstance(name, str):
        raise ValueError(f"expected a solver's name, or FILE.py:NAME, not {name!r}.")
    if name in SOLVERS or file_of(name) or name.startswith(f"{_PYTHON}:"):
        return name
    if ":" in name or ".py" in name:
        raise ValueError(
            f"'{name}' should name a file and a function in it, as in mine.py:heavy_ball."
        )
    raise ValueError(f"unknown value '{name}'. {value_hint('solver', name, SOLVERS)}")


def _choices(*_: Any) -> dict[str, Any]:
    return {"anyOf": [{"enum": list(SOLVERS)}, {"pattern": f"^{_IN_A_FILE}$"}], "type": "string"}


SolverName = Annotated[
    str, PlainValidator(_solver), GetPydanticSchema(get_pydantic_json_schema=_choices)
]


def _arguments(options: Any) -> Any:
    for name in options if isinstance(options, Mapping) else ():
        if not str(name).isidentifier():
            raise ValueError(f"'{name}' cannot be the name of a function's argument.")
    return options


Arguments = Annotated[dict[str, Any], BeforeValidator(_arguments)]


def typed(value: Any) -> Any:
    """Options from a config, which gives text: numbers and flags become what they spell."""
    if isinstance(value, Mapping):
        return {key: typed(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(typed, value))
    if not isinstance(value, str):
        return value
    if re.fullmatch(_NUMBER, value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return as_flag(value)


def combinations(options: Any) -> list[Any]:
    """A list in `options` is a sweep, and so is a list of such mappings."""
    found = []
    for one in as_list(options):
        if not isinstance(one, Mapping):  # it is refused when it is validated
            return [one]
        found += [dict(zip(one, row, strict=True)) for row in product(*map(as_list, one.values()))]
    return found


def swept_options(options: Any) -> list[str]:
    if isinstance(options, list):
        return [name for one in options if isinstance(one, Mapping) for name in one]
    items = options.items() if isinstance(options, Mapping) else ()
    return [name for name, value in items if isinstance(value, list)]


def shown_options(options: Any, chosen: dict[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """The swept ones among those chosen. One whose name is `taken` is shown as options.NAME."""
    return {
        f"options.{name}" if name in taken else name: _shown(chosen[name])
        for name in swept_options(options)
        if name in chosen
    }


def _shown(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)
    if value is None or isinstance(value, str | int):
        return value
    return json.dumps(value, separators=(",", ":"), default=repr).strip('[]"')
