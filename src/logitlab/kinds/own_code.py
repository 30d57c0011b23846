"""From `solver: FILE.py:NAME` to that function. Only a fit comes this way, and no saved model."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from functools import lru_cache, partial
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from logitlab.config.own import ROOT_VARIABLE, GivenFunction, file_of
from logitlab.errors import InputError, suggestion
from logitlab.files import digest

_OURS = str(Path(__file__).parent.parent) + os.sep

Guard = Callable[[], AbstractContextManager[None]]


def generator_of(solver: str, options: dict[str, Any]) -> Callable[[Any], Iterator[Any]]:
    """The errors of a function that was given in Python are left as they are."""
    guard: Guard = nullcontext
    if isinstance(solver, GivenFunction):
        function = solver.function
    else:
        guard = partial(_blaming, solver)
        function = _from_file(solver, guard)
    _check_arguments(solver, function, options)
    return partial(_points, solver, function, options, guard)


def _points(
    solver: str, function: Callable[..., Any], options: dict[str, Any], guard: Guard, problem: Any
) -> Iterator[Any]:
    with guard():
        points = function(problem, **deepcopy(options))  # one fit's changes must not reach the next
        if isinstance(points, Iterator):
            return (yield from points)
    raise InputError(
        f"solver '{solver}' returned its result, but it must be a generator: let it yield the "
        "start, and then a point for each iteration."
    )


def _check_arguments(solver: str, function: Callable[..., Any], options: dict[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind("problem", **options)
    except TypeError as error:
        known = list(signature.parameters)[1:]
        for name in (name for name in options if name not in known and f"'{name}'" in str(error)):
            hint = suggestion(name, known) if known else "It takes none."
            raise InputError(f"options: solver '{solver}' has no '{name}'. {hint}") from None
        raise InputError(
            f"solver '{solver}' is called with the problem and its 'options', but: {error}."
        ) from None


def _from_file(solver: str, guard: Guard) -> Callable[..., Any]:
    if not (file := file_of(solver)):
        raise InputError(f"solver: '{solver}' is only a name. Give the function, or FILE.py:NAME.")
    path = Path(os.environ.get(ROOT_VARIABLE, ""), Path(file).expanduser())
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"solver: cannot read {path}: {error.strerror}.") from None
    with guard():
        defined = vars(_module(path, path.absolute(), source))
    if not callable(function := defined.get(name := solver.rpartition(":")[2])):
        functions = [key for key, x in defined.items() if inspect.isfunction(x)]
        hint = suggestion(name, functions) if functions else ""
        raise InputError(f"solver: {file} has no function '{name}'. {hint}".strip())
    return function


@lru_cache(maxsize=32)
def _module(path: Path, place: Path, source: bytes) -> ModuleType:
    """Run like a script, so that it may import the files beside it.

    No bytecode is kept: that goes by a file's size and second, and could outlive an edit.
    """
    name = f"logitlab_solver_{digest(str(place))}"
    spec = spec_from_file_location(name, place)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    if str(place.parent) not in sys.path:
        sys.path.append(str(place.parent))
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = usual
    return module


@contextmanager
def _blaming(solver: str) -> Iterator[None]:
    """Tell of an error in the user's code by its own frames, and none of ours."""
    try:
        yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith(_OURS)]
        lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
        text = "".join(lines).replace(f"{InputError.__module__}.InputError: ", "").rstrip()
        raise InputError(f"solver '{solver}' failed. Its traceback:\n{text}") from error
