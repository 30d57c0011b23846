"""A split on disk: design matrices that later jobs map rather than copy. Imports no pandas."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import WeightType
from logitlab.core.rows import Rows
from logitlab.data.about import ABOUT_FILE, POOL_FOLDER, Account, Heading
from logitlab.data.column_files import open_pool
from logitlab.data.columns import Features
from logitlab.data.encoder import Encoder
from logitlab.data.offsets import Offset, offsets_from_json
from logitlab.data.pool import Pool
from logitlab.errors import Finding, InputError, listing
from logitlab.files import read_json, write_json

_CSR = ("data", "indices", "indptr")
# What a fit depends on, besides the arrays.
_MEANING = (
    *("task", "target", "classes", "classes_declared", "ordered"),
    *("encoder", "weight_type", "imputed_share", "offsets", "cluster", "classes_ordered"),
    "classes_turned",
)


@dataclass(frozen=True)
class Part:
    """The training or the test rows, in file order."""

    X: Matrix  # float64, row-major or CSR, in original units and without an intercept column
    y: Array  # float64: the value, or the label's position in `Split.classes`
    rows: Array  # positions among the file's data rows
    weights: Array | None = None
    offset: Array | None = None
    cluster: Array | None = None
    inner_fold: Array | None = None  # training part: each row's fold when `select` cross-validates

    @property
    def for_fitting(self) -> Rows:
        return Rows(self.X, self.y, self.weights, self.offset, self.cluster)


@dataclass(frozen=True)
class Split(Heading):
    classes_declared: bool
    ordered: bool  # split by time: an inner fold may only be predicted from earlier folds
    encoder: Encoder
    offsets: tuple[Offset, ...]
    weight_type: WeightType | None  # sampling weights are stored with mean 1 in each part
    imputed_share: float  # of the training rows that hold an imputed cell
    account: Account
    findings: list[Finding]
    train: Part
    test: Part | None
    cluster: str | None = None  # the column that the parts' clusters come from
    classes_ordered: bool = False  # by the config or the source
    classes_turned: bool = False  # two labels, against that order
    formula: str | None = None
    pool_folder: Path | None = None  # of the dataset's typed columns, if they are stored

    @cached_property
    def pool(self) -> Pool | None:
        """Of the training rows."""
        if not self.pool_folder:
            return None
        pool = open_pool(self.pool_folder, self.train.rows)
        return pool if self.formula else replace(pool, polynomial=self.encoder.polynomial)

    @property
    def features(self) -> Features | None:
        """The typed columns of the training rows, with those that any formula names."""
        return self.pool.features if self.pool else None

    @property
    def terms(self) -> list[str]:
        return self.encoder.terms

    @property
    def parts(self) -> dict[str, Part]:
        return {"train": self.train} | ({"test": self.test} if self.test else {})

    def label_values(self) -> Array:
        """The numbers that a model of amounts takes in place of the labels."""
        try:
            return np.array([float(label) for label in self.classes])
        except ValueError:
            if len(self.classes) == 2:
                return np.array([0.0, 1.0])
            raise InputError(
                f"This model predicts a number, but the target '{self.target}' holds the labels "
                f"{listing(self.classes)}."
            ) from None


def save_split(split: Split, folder: Path) -> dict[str, str]:
    """Write the arrays, and split.json with the other fields. Returns the hash of each part."""
    folder.mkdir(parents=True, exist_ok=True)
    about = {field.name: getattr(split, field.name) for field in fields(split)}
    about |= {"findings": [asdict(finding) for finding in split.findings], "test": None}
    about |= {"encoder": split.encoder.to_json(), "terms": split.terms}
    about |= {"account": asdict(split.account), "offsets": list(map(asdict, split.offsets))}
    del about["pool_folder"]
    about["rows"] = [
        hashlib.sha256(part.rows.tobytes()).hexdigest() for part in split.parts.values()
    ]
    meaning = json.dumps([about[key] for key in _MEANING]).encode()
    for name, part in split.parts.items():
        digest = hashlib.sha256(meaning)
        for key, array in _arrays(part).items():
            np.save(folder / f"{name}.{key}.npy", array, allow_pickle=False)
            digest.update(np.ascontiguousarray(array).data)
        about[name] = digest.hexdigest()
    write_json(folder / ABOUT_FILE, about)
    return {name: about[name] for name in split.parts}


def replace_hashes(folder: Path, train: str | None, test: str | None) -> None:
    """For a saved split whose arrays are only a sample of the rows that these hashes cover."""
    write_json(folder / ABOUT_FILE, read_json(folder / ABOUT_FILE) | {"train": train, "test": test})


def open_split(folder: Path) -> Split:
    about = read_json(folder / ABOUT_FILE)
    del about["terms"], about["rows"]
    about["pool_folder"] = pool if (pool := folder.parent / POOL_FOLDER).exists() else None
    about |= {name: _open_part(folder, name) if about[name] else None for name in ("train", "test")}
    about["findings"] = [Finding(**finding) for finding in about["findings"]]
    about |= {
        "account": Account(**about["account"]),
        "offsets": offsets_from_json(about["offsets"]),
    }
    return Split(**about | {"encoder": Encoder.from_json(about["encoder"])})


def _arrays(part: Part) -> dict[str, Array]:
    arrays = {key: value for key, value in vars(part).items() if value is not None}
    if not isinstance(part.X, np.ndarray):
        del arrays["X"]
        arrays |= {key: getattr(part.X, key) for key in _CSR} | {"shape": np.array(part.X.shape)}
    return arrays


def _open_part(folder: Path, name: str) -> Part:
    arrays = {
        path.name.split(".")[1]: np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        for path in folder.glob(f"{name}.*.npy")
    }
    if "X" not in arrays:
        from scipy.sparse import csr_array

        stored = tuple(arrays.pop(key) for key in _CSR)
        arrays["X"] = csr_array(stored, shape=tuple(arrays.pop("shape")))
    return Part(**arrays)
