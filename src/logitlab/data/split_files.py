"""Where each split of a dataset is kept, so that thousands of seeds make few files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import ReferenceType, ref

from logitlab import archives
from logitlab.arrays import Matrix
from logitlab.data.about import MORE, split_folder
from logitlab.data.store import Split, save_repeat, save_split, size_of

_WORTH_MAPPING = 2**20  # bytes


@contextmanager
def saving(splits: Path) -> Iterator[Callable[[Split, int], None]]:
    """Gives a function that takes a split and its number."""
    # By formula and setting: the last design that was written, and its place.
    latest: dict[tuple[str | None, str], tuple[ReferenceType[Matrix], str]] = {}

    def save(split: Split, number: int) -> None:
        folder, kind = split_folder(splits, split.formula, number), (split.formula, split.params)
        if (known := latest.get(kind)) and known[0]() is split.train.X:
            return save_repeat(split, known[1], folder, put)
        is_packed = number > 0 and size_of(split) < _WORTH_MAPPING
        save_split(split, folder, put if is_packed else None)
        latest[kind] = ref(split.train.X), f"{MORE}/" * is_packed + folder.name
        return None

    with archives.writing(splits / MORE) as put:
        yield save
