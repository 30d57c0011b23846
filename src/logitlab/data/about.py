"""What split.json says of a split, for those who need none of its rows. Imports no NumPy."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from logitlab.config.dataset import ALL_ROWS, suited_task
from logitlab.errors import Finding
from logitlab.files import digest, read_json

ABOUT_FILE = "split.json"
POOL_FOLDER = "columns"  # beside the splits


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
    label_hashes: dict[str, str] = field(default_factory=dict)  # of files of labels, by config key

    @property
    def rows_dropped(self) -> int:
        return self.rows_read - self.rows_usable


@dataclass(frozen=True)
class Heading:
    """Which split it is, and what it predicts."""

    params: str  # the dataset's swept values, such as "polynomial=2 test=0.3"
    swept: dict[str, int | float]  # the same, typed
    seed: int
    fold: int | None
    task: str
    target: str
    classes: list[str]  # empty for regression; for a binary task [negative, positive]


@dataclass(frozen=True)
class About(Heading):
    terms: list[str]
    account: Account
    findings: list[Finding]
    train: str  # a hash of the part's rows and of all that gives them meaning, as is the next
    test: str | None
    rows: tuple[str, ...] = ()  # for each part, a hash of which rows it has
    formula: str | None = None
    ordered: bool = False  # split by time

    @staticmethod
    def of(folder: Path) -> "About":
        return msgspec.convert(read_json(folder / ABOUT_FILE), About)

    @property
    def is_final(self) -> bool:
        """Whether it trains on all rows, for `refit`."""
        return self.params.endswith(ALL_ROWS)

    @property
    def suited_task(self) -> str:
        return suited_task(self.task, self.classes)

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.task == "binary" else None


@dataclass(frozen=True, eq=False)
class Round:
    """One seed and fold, with its split under each of some formulas."""

    folders: dict[str | None, Path]
    abouts: dict[str | None, About]

    @property
    def about(self) -> About:
        """The first, for what they all share."""
        return next(iter(self.abouts.values()))

    @property
    def is_final(self) -> bool:
        return self.about.is_final


def rounds_in(splits: Path, formulas: list[str | None]) -> list[Round]:
    by_formula = (split_folders(splits, formula) for formula in formulas)
    folders = (dict(zip(formulas, x, strict=True)) for x in zip(*by_formula, strict=True))
    return [Round(x, {formula: About.of(path) for formula, path in x.items()}) for x in folders]


def split_folder(splits: Path, formula: str | None, number: int) -> Path:
    """Under every formula, the same number is the same seed and fold."""
    return splits / f"{_prefix(formula)}{number}"


def split_folders(splits: Path, formula: str | None = None) -> list[Path]:
    """In the order in which they were made."""
    count = sum(1 for _ in splits.glob(f"{_prefix(formula)}[0-9]*"))
    return [split_folder(splits, formula, number) for number in range(count)]


def first_split(splits: Path) -> Path:
    """That without a formula, unless every model has one."""
    plain = split_folder(splits, None, 0)
    return plain if plain.exists() else min(splits.glob("formula-*-0"), default=plain)


def _prefix(formula: str | None) -> str:
    return "" if formula is None else f"formula-{digest(formula)[:16]}-"
