"""What the fit step leaves for the steps that follow it."""

from dataclasses import dataclass, field
from pathlib import Path

from logitlab import archives
from logitlab.config.grid import Swept
from logitlab.grouping import grouped
from logitlab.models.selection import Selection
from logitlab.records.fit import FitRecord
from logitlab.records.storage import read_record, unpacked, write_record

RECORDS = "records.zip"  # in an entry's folder


@dataclass(frozen=True)
class ListedFit:
    """Where one fit stands in its experiment."""

    params: str  # the swept values of its split and its model, as the tables show them
    swept: Swept  # the same, typed
    # Equal for the fits that repeat one another on other seeds and folds. It differs from `params`
    # under `select`, and under `l1: auto`, whose values each split has for itself: "l1=auto-017".
    setting: str
    seed: int
    fold: int | None
    split: Path
    record: Path
    key: str  # a hash of all that the fit and its scores depend on
    path: str  # a hash of the path that it was solved on, and is scored and checked with
    selection: Selection | None = None  # if cross-validation chose it
    is_final: bool = False  # a refit on all rows: the model to use, and no part of any comparison
    rungs: dict[str, int] = field(default_factory=dict)  # as in `GridPoint`

    def open(self) -> FitRecord:
        return self.open_as(FitRecord)

    def open_as[T](self, fields: type[T]) -> T:
        """Only some of the record's fields."""
        return unpacked(archives.read(self.record), fields)


@dataclass(frozen=True)
class Entry:
    """One model entry, fitted on one dataset."""

    dataset: str
    model: str
    fits: list[ListedFit]
    solvers: dict[str, str] = field(default_factory=dict)  # the hash of each file of the user's

    def save(self, folder: Path) -> None:
        write_record(folder / "entry", self)

    @staticmethod
    def open(folder: Path) -> Entry:
        return read_record(folder / "entry", Entry)


def by_dataset(folders: list[Path]) -> dict[str, list[Entry]]:
    return grouped(map(Entry.open, folders), lambda entry: entry.dataset)
