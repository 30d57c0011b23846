"""From a stored split to the rows as one family of models reads them."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from logitlab.arrays import Array
from logitlab.config.settings import Settings
from logitlab.core.blocks import Block, Blocks, LocalBlocks, relabelled
from logitlab.core.families.base import Family
from logitlab.data.about import About
from logitlab.data.labels import is_number
from logitlab.data.store import Part, Split, open_split
from logitlab.kinds.base import kind_of
from logitlab.kinds.training import Training
from logitlab.models.inputs import check_numbers
from logitlab.scoring.evaluate import baseline_of
from logitlab.selection.folds import Folds, shared_folds
lazy from logitlab.spark.blocks import SparkBlocks


@dataclass
class Prepared:
    split: Split
    classes: list[str]  # none if the target is read as amounts
    parts: dict[str, Blocks]
    original: Prepared | None = None  # with the same rows: what is known of them is shared
    _folds: dict[tuple[Path, ...], Folds] = field(default_factory=dict)

    @cached_property
    def baseline(self) -> Array:
        if self.original:
            return self.original.baseline
        return baseline_of(self.parts["train"], self.classes)

    @cached_property
    def training(self) -> Training:
        if self.original:
            return self.original.training
        split = self.split
        return Training(
            self.parts["train"],
            split.terms,
            self.classes,
            split.encoder,
            f"'{split.target}'",
            split.weight_type,
            split.imputed_share,
            split.offsets,
            split.classes_declared,
            cluster=split.cluster,
            are_classes_ordered=split.classes_ordered or all(map(is_number, split.classes)),
            are_classes_turned=split.classes_turned,
            read_pool=lambda: split.pool,
        ).without_absent_labels()

    def under(self, seed: int) -> Prepared:
        """The same rows. Its split keeps the inner folds of this one, which `folds` passes over."""
        return Prepared(replace(self.split, seed=seed), self.classes, self.parts, self)

    def folds(self, rivals: tuple[Path, ...]) -> Folds:
        """`rivals` are the splits of all the formulas that are compared, this one too."""
        if rivals not in self._folds:
            own, parts = self.split.train, [open_split(folder).train for folder in rivals]
            assert parts[0].inner_fold is not None
            numbers = shared_folds(own.rows, [part.rows for part in parts], parts[0].inner_fold)
            self._folds[rivals] = Folds(self.training, numbers, self.split.ordered)
        return self._folds[rivals]


def prepared(folder: Path, settings: Settings) -> Prepared:
    return opened(folder, kind_of(settings).family)


@lru_cache(maxsize=3)
def opened(folder: Path, family: Family) -> Prepared:
    """The split in `folder`, with labels turned into numbers if that is what the family takes."""
    if (home := (about := About.of(folder)).home(folder)) != folder:
        return opened(home, family).under(about.seed)
    split = open_split(folder)
    parts = {name: _blocks(folder, name, part) for name, part in split.parts.items()}
    if split.classes and family.takes_labels:
        return Prepared(split, split.classes, parts)
    for name, blocks in parts.items():
        if split.classes:
            parts[name] = blocks = relabelled(blocks, split.label_values())
        places = split.parts[name].rows if isinstance(blocks, LocalBlocks) else None
        _check_target(blocks, f"The target '{split.target}'", family, places)
    return Prepared(split, [], parts)


def _blocks(folder: Path, name: str, part: Part) -> Blocks:
    if not (folder / "shards.json").exists():
        return LocalBlocks(part.for_fitting)
    return SparkBlocks.open(folder, name)


def _check_target(blocks: Blocks, name: str, family: Family, places: Array | None) -> None:
    def check(block: Block) -> None:
        def place(row: int) -> str:
            return "some row" if places is None else f"data row {places[block.start + row] + 1}"

        check_numbers(block.y, name, f"A {family.name} model", family.impossible, place)

    blocks.total(check, lambda first, second: None)
