"""A split on disk: design matrices that later jobs map rather than copy. Imports no pandas."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
lazy from scipy.sparse import csr_array

from logitlab import archives
from logitlab.archives import Put
from logitlab.arrays import Array, Matrix
from logitlab.config.dataset import WeightType
from logitlab.core.rows import Rows
from logitlab.data.about import ABOUT_FILE, MORE, POOL_FOLDER, Account, Heading, heading_of, root_of
from logitlab.data.column_files import open_pool
from logitlab.data.columns import Features
from logitlab.data.encoder import Encoder
from logitlab.data.offsets import Offset, offsets_from_json
from logitlab.data.pool import Pool
from logitlab.errors import Finding, InputError, listing
from logitlab.files import as_json, atomic, read_json, write_json

_CSR = ("data", "indices", "indptr")
_FOLDS = "train.inner_fold"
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


def save_split(split: Split, folder: Path, put: Put | None = None) -> dict[str, str]:
    """Write the arrays, and split.json with the other fields. Returns the hash of each part.

    If `put` is given, they go into its archive, under the folder's name.
    """
    about = {field.name: getattr(split, field.name) for field in fields(split)}
    about |= {"findings": [asdict(finding) for finding in split.findings], "test": None}
    about |= {"encoder": split.encoder.to_json(), "terms": split.terms}
    about |= {"account": asdict(split.account), "offsets": list(map(asdict, split.offsets))}
    del about["pool_folder"]
    about["rows"] = [
        hashlib.sha256(part.rows.tobytes()).hexdigest() for part in split.parts.values()
    ]
    meaning = json.dumps([about[key] for key in _MEANING]).encode()
    about |= {"inner_folds": _hash_of(split.train.inner_fold), "arrays": {}}
    for name, part in split.parts.items():
        digest = hashlib.sha256(meaning)
        for key, array in _arrays(part).items():
            about["arrays"][f"{name}.{key}"] = array.dtype.str, array.shape
            _save(folder / f"{name}.{key}", array := np.ascontiguousarray(array), put)
            digest.update(b"" if key == "inner_fold" else array.data)  # a fit does not see those
        about[name] = digest.hexdigest()
    _save(folder / ABOUT_FILE, as_json(about).encode(), put)
    return {name: about[name] for name in split.parts}


def save_repeat(split: Split, original: str, folder: Path, put: Put) -> None:
    """One that differs from the `original` only in its seed, and so in its inner folds."""
    folds = split.train.inner_fold
    assert folds is not None
    about = {"repeats": original, "seed": split.seed, "inner_folds": _hash_of(folds)}
    _save(folder / _FOLDS, folds, put)
    _save(folder / ABOUT_FILE, as_json(about).encode(), put)


def size_of(split: Split) -> int:
    """In bytes."""
    return sum(array.nbytes for part in split.parts.values() for array in _arrays(part).values())


def _save(path: Path, content: Array | bytes, put: Put | None) -> None:
    if put:
        put(f"{path.parent.name}/{path.name}", bytes(memoryview(content)))
        return
    with atomic(path) as scratch, scratch.open("wb") as file:
        file.write(content)


def _hash_of(array: Array | None) -> str:
    return "" if array is None else hashlib.sha256(array.tobytes()).hexdigest()


def replace_hashes(folder: Path, train: str | None, test: str | None) -> None:
    """For a saved split whose arrays are only a sample of the rows that these hashes cover."""
    write_json(folder / ABOUT_FILE, read_json(folder / ABOUT_FILE) | {"train": train, "test": test})


def open_split(folder: Path) -> Split:
    about, root = heading_of(folder), root_of(folder)
    home = root / about.pop("repeats") if "repeats" in about else folder
    arrays = {
        key: _load((folder if key == _FOLDS else home) / key, *form)
        for key, form in about.pop("arrays").items()
    }
    del about["terms"], about["rows"], about["inner_folds"]
    about["pool_folder"] = pool if (pool := root / POOL_FOLDER).exists() else None
    about |= {name: _part(arrays, name) if about[name] else None for name in ("train", "test")}
    about["findings"] = [Finding(**finding) for finding in about["findings"]]
    about |= {
        "account": Account(**about["account"]),
        "offsets": offsets_from_json(about["offsets"]),
    }
    about["encoder"] = Encoder.from_json(about["encoder"])
    return Split(**about)


def _arrays(part: Part) -> dict[str, Array]:
    arrays = {key: value for key, value in vars(part).items() if value is not None}
    if not isinstance(part.X, np.ndarray):
        del arrays["X"]
        arrays |= {key: getattr(part.X, key) for key in _CSR} | {"shape": np.array(part.X.shape)}
    return arrays


def _load(path: Path, dtype: str, shape: list[int]) -> Array:
    if path.parent.parent.name == MORE or not all(shape):
        return np.frombuffer(archives.read(path), dtype).reshape(shape)
    return np.asarray(np.memmap(path, dtype, "r", shape=tuple(shape)))


def _part(every: dict[str, Array], name: str) -> Part:
    arrays = {key.split(".")[1]: x for key, x in every.items() if key.startswith(name)}
    if "X" not in arrays:
        stored = tuple(arrays.pop(key) for key in _CSR)
        arrays["X"] = csr_array(stored, shape=tuple(arrays.pop("shape")))
    return Part(**arrays)
