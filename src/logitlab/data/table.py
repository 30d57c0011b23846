"""A loaded dataset: typed columns and a target, before any split."""

from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

from logitlab.arrays import Array
from logitlab.config.dataset import WeightType, suited_task
from logitlab.data.column_files import open_columns, save_columns
from logitlab.data.columns import Features
from logitlab.data.contract import FileForm
from logitlab.data.copies import Copies
from logitlab.data.offsets import Offset, offsets_from_json
from logitlab.data.pool import Pool
from logitlab.errors import Finding
from logitlab.files import read_json, write_json

_ARRAYS = ("y", "rows", "weights", "offset", "cluster", "split_key")


@dataclass(frozen=True)
class Table:
    name: str  # the source, as messages call it
    features: Features
    y: Array  # float64: the value, or the label's position in `classes`
    rows: Array  # each row's position among the data rows of its file
    weights: Array | None
    weight_type: WeightType | None
    offset: Array | None  # the sum of what `offsets` add to each row's score
    offsets: tuple[Offset, ...]
    cluster: Array | None  # the hash of each row's value in `cluster_column`
    cluster_column: str | None
    split_key: Array | None  # each row's time, or the hash of its group or id
    given_test_rows: int  # how many rows at the end come from `test_source`
    task: str
    target: str
    classes: list[str]  # empty for regression; for a binary task [negative, positive]
    are_classes_ordered: bool
    are_classes_turned: bool  # two labels, against their order
    reference_levels: dict[str, str]  # the config's, by the file's own column names
    form: FileForm
    rows_read: int
    sha256: str
    test_sha256: str | None
    findings: list[Finding]
    # Where formulas are fitted, `features` also holds the columns that they name, and a row that
    # lacks a feature is still there. These are then the features of a model without a formula.
    usual: list[str] | None = None
    unread: list[str] = field(default_factory=list)  # some of the source's other columns
    label_hashes: dict[str, str] = field(default_factory=dict)  # of files of labels, by config key

    @property
    def pool(self) -> Pool:
        usual = list(self.features.columns) if self.usual is None else self.usual
        return Pool(self.features, usual, self.reference_levels, self.form, unread=self.unread)

    @cached_property
    def copies(self) -> Copies:
        ids = {name for x in self.findings if x.kind == "identifier" for name in x.terms}
        return Copies(self.features, self.y, ids)

    def take(self, rows: Array) -> Table:
        """These rows, which are in ascending order."""
        if len(rows) == len(self.y):
            return self
        arrays = {key: x[rows] for key in _ARRAYS if (x := getattr(self, key)) is not None}
        tested = int((rows >= len(self.y) - self.given_test_rows).sum())
        return replace(self, features=self.features.take(rows), given_test_rows=tested, **arrays)

    @property
    def suited_task(self) -> str:
        return suited_task(self.task, self.classes)

    def save(self, folder: Path) -> None:
        about = {x.name: getattr(self, x.name) for x in fields(self)}
        arrays = {key: about.pop(key) for key in _ARRAYS}
        del about["features"]
        save_columns(folder, self.features, {k: x for k, x in arrays.items() if x is not None})
        about["findings"] = [asdict(finding) for finding in self.findings]
        about["offsets"] = list(map(asdict, self.offsets))
        write_json(folder / "table.json", about | {"form": asdict(self.form)})

    @classmethod
    def open(cls, folder: Path) -> Table:
        about = read_json(folder / "table.json")
        about["features"], arrays = open_columns(folder)
        about["findings"] = [Finding(**finding) for finding in about["findings"]]
        about |= {"form": FileForm(**about["form"]), "offsets": offsets_from_json(about["offsets"])}
        return cls(**about, **{key: arrays.get(key) for key in _ARRAYS})  # type: ignore[arg-type]
