"""What split.json says of a split, for those who need none of its rows. Imports no NumPy."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from logitlab.config.dataset import ALL_ROWS, COUNTS
from logitlab.errors import Finding
from logitlab.files import read_json

ABOUT_FILE = "split.json"


@dataclass(frozen=True)
class Account:
    """Where the rows of a source went."""

    rows_read: int
    rows_usable: int  # may exceed both parts together: a fold in time leaves its future unused
    rows_train: int
    rows_test: int
    cells_imputed: int
    sha256: str  # of the source
    test_sha256: str | None = None  # of a second file that is the test part

    @property
    def rows_dropped(self) -> int:
        return self.rows_read - self.rows_usable


@dataclass(frozen=True)
class About:
    params: str  # the dataset's swept values, such as "polynomial=2 test=0.3"
    swept: dict[str, int | float]  # the same, typed
    seed: int
    fold: int | None
    task: str
    target: str
    classes: list[str]  # empty for regression; for a binary task [negative, positive]
    terms: list[str]
    account: Account
    findings: list[Finding]
    train: str  # a hash of the part's rows and of all that gives them meaning, as is the next
    test: str | None

    @staticmethod
    def of(folder: Path) -> "About":
        return msgspec.convert(read_json(folder / ABOUT_FILE), About)

    @property
    def is_final(self) -> bool:
        """Whether it trains on all rows, for `refit`."""
        return self.params.endswith(ALL_ROWS)

    @property
    def suited_task(self) -> str:
        """What a model must take, to be fitted here without being asked by name."""
        are_counts = self.task == "multiclass" and all(map(str.isdecimal, self.classes))
        return COUNTS if are_counts else self.task

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.task == "binary" else None


def split_folders(splits: Path) -> list[Path]:
    """In the order in which they were made."""
    return sorted(splits.glob("[0-9]*"), key=lambda folder: int(folder.name))
