"""The files that a solver of the user's own consists of."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from logitlab.config.grid import GridPoint
from logitlab.config.own import file_of
from logitlab.files import sha256_of


def solver_files(points: Iterable[GridPoint]) -> list[Path]:
    files = {file_of(point.settings.solver) for point in points}
    return sorted(Path(file).expanduser() for file in files if file)


def solver_hashes(files: Iterable[Path], root: Path) -> dict[str, str]:
    """Of each file and of those beside it that it imports, by their paths from `root`."""
    hashes, waiting = {}, [(file, file.parent) for file in files]
    for file, folder in waiting:
        if (name := file.as_posix()) not in hashes and (root / file).is_file():
            hashes[name] = sha256_of(root / file)
            for module in _imported(root / file):
                inside = sorted((root / folder / module).rglob("*.py"))
                found = [Path(f"{module}.py"), *(x.relative_to(root / folder) for x in inside)]
                waiting += [(folder / path, folder) for path in found]
    return hashes


def _imported(file: Path) -> Iterator[str]:
    """The first part of each imported name."""
    with suppress(SyntaxError, ValueError):  # the fit will tell of it
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.split(".")[0]
