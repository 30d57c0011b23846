"""The list of the results that we wrote, so that only those are ever removed.

Each job adds a file to <results>/.manifest/ that maps paths to the hashes of their content. A
file with other content, or one that is not listed, is the user's.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from logitlab.files import read_json, sha256_of, write_json


@dataclass(frozen=True)
class Manifest:
    root: Path  # results/<name>

    @property
    def folder(self) -> Path:
        return self.root / ".manifest"

    def add(self, originals: Mapping[Path, Path]) -> None:
        """List results, each with a file that has its content: itself, or its original."""
        self.add_hashes({path: sha256_of(original) for path, original in originals.items()})

    def add_hashes(self, hashes: Mapping[Path, str]) -> None:
        entries = {path.relative_to(self.root).as_posix(): sha for path, sha in hashes.items()}
        name = hashlib.sha256(repr(entries).encode()).hexdigest()[:20]
        write_json(self.folder / f"{name}.json", entries)

    def listed(self) -> dict[Path, set[str]]:
        """Each path, with the hashes that it has had."""
        hashes: dict[Path, set[str]] = {}
        for part in self._parts():
            with suppress(OSError, ValueError):  # a list that is lost or damaged removes nothing
                for name, sha in read_json(part).items():
                    if not (Path(name).is_absolute() or ".." in Path(name).parts):
                        hashes.setdefault(self.root / name, set()).add(sha)
        return hashes

    def ours(self, wanted: Callable[[Path], bool] = bool) -> list[Path]:
        """The results that are still as we wrote them."""
        return [
            path
            for path, hashes in self.listed().items()
            if wanted(path)
            and path.is_file()
            and not path.is_symlink()
            and sha256_of(path) in hashes
        ]

    def withdraw(self) -> None:
        self.remove(self.ours())
        for part in self._parts():
            part.unlink()

    def remove(self, paths: Iterable[Path]) -> None:
        """Remove files, and the folders that this leaves empty."""
        for path in paths:
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in path.relative_to(self.root).parents[:-1]:
                    (self.root / folder).rmdir()

    def _parts(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.json"))
