"""What split.json says of a split, for those who need none of its rows. Imports no NumPy."""

import json
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import msgspec

from logitlab import archives
from logitlab.config.dataset import ALL_ROWS, suited_task
from logitlab.errors import Finding
from logitlab.files import digest

ABOUT_FILE = "split.json"
POOL_FOLDER = "columns"  # beside the splits
# After the first, small splits lie in this archive. So do those that repeat another's rows under a
# new seed, and they hold only what differs.
MORE = "more.zip"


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
    inner_folds: str = ""  # a hash of the training rows' folds for `select`
    repeats: str | None = None  # the split that has its rows, as a path from where all lie

    @staticmethod
    def of(folder: Path) -> About:
        return msgspec.convert(heading_of(folder), About)

    def home(self, folder: Path) -> Path:
        """Where its rows are, given its own folder."""
        return root_of(folder) / self.repeats if self.repeats else folder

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


def heading_of(folder: Path) -> dict[str, Any]:
    """The content of its split.json."""
    own = json.loads(archives.read(folder / ABOUT_FILE))
    return heading_of(root_of(folder) / own["repeats"]) | own if own.get("repeats") else own


def root_of(folder: Path) -> Path:
    """The folder of all splits."""
    return folder.parents[folder.parent.name == MORE]


def rounds_in(splits: Path, formulas: list[str | None]) -> list[Round]:
    by_formula = (split_folders(splits, formula) for formula in formulas)
    folders = (dict(zip(formulas, x, strict=True)) for x in zip(*by_formula, strict=True))
    return [Round(x, {formula: About.of(path) for formula, path in x.items()}) for x in folders]


def split_folder(splits: Path, formula: str | None, number: int) -> Path:
    """Under every formula, the same number is the same seed and fold."""
    return splits / f"{_prefix(formula)}{number}"


def split_folders(splits: Path, formula: str | None = None) -> list[Path]:
    """In the order in which they were made."""
    packed = {name.partition("/")[0] for name in archives.names_in(splits / MORE)}
    names = map(f"{_prefix(formula)}{{}}".format, count())
    folders = (splits / MORE / name if name in packed else splits / name for name in names)
    return list(takewhile(lambda x: x.name in packed or x.exists(), folders))


def first_split(splits: Path) -> Path:
    """That without a formula, unless every model has one."""
    plain = split_folder(splits, None, 0)
    return plain if plain.exists() else min(splits.glob("formula-*-0"), default=plain)


def _prefix(formula: str | None) -> str:
    return "" if formula is None else f"formula-{digest(formula)[:16]}-"
