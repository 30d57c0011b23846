"""From a stored split to the rows as one kind of model reads them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from logitlab.arrays import Array
from logitlab.config.settings import Settings
from logitlab.core.blocks import Block, Blocks, LocalBlocks
from logitlab.core.families import FAMILIES
from logitlab.data.store import Part, Split, open_split
from logitlab.errors import InputError
from logitlab.kinds.training import Training
from logitlab.models.inputs import check_numbers
from logitlab.scoring.evaluate import baseline_of


@dataclass
class Rows:
    split: Split
    classes: list[str]  # none if the target is read as numbers
    parts: dict[str, Blocks]

    @cached_property
    def baseline(self) -> Array:
        return baseline_of(self.parts["train"], self.classes)

    @cached_property
    def training(self) -> Training:
        """A label without a training row is left out, unless it was declared."""
        split, blocks, classes = self.split, self.parts["train"], self.classes
        if classes and not split.classes_declared and not (seen := self.baseline > 0).all():
            classes = [label for label, is_seen in zip(classes, seen, strict=True) if is_seen]
            blocks = _looked_up(blocks, np.cumsum(seen) - 1.0)
        if len(classes) == 1:
            raise InputError(f"The training rows have only one class, '{classes[0]}'.")
        about = f"'{split.target}'", split.weight_type, split.imputed_share
        return Training(blocks, split.terms, classes, split.encoder, *about)


def rows_for(folder: Path, settings: Settings) -> Rows:
    return _rows_for(folder, settings.loss_name)


@lru_cache(maxsize=2)
def _rows_for(folder: Path, loss_name: str) -> Rows:
    """The split in `folder`, with labels turned into numbers if that is what the loss takes."""
    split, family = open_split(folder), FAMILIES[loss_name].name
    parts = {name: _blocks(folder, name, part) for name, part in split.parts.items()}
    if split.classes and family not in ("gaussian", "poisson", "gamma"):
        return Rows(split, split.classes, parts)
    for name, blocks in parts.items():
        if split.classes:
            parts[name] = blocks = _looked_up(blocks, split.label_values())
        places = split.parts[name].rows if isinstance(blocks, LocalBlocks) else None
        _check_target(blocks, f"The target '{split.target}'", family, places)
    return Rows(split, [], parts)


def _blocks(folder: Path, name: str, part: Part) -> Blocks:
    if not (folder / "shards.json").exists():
        return LocalBlocks(part.X, part.y, part.weights)
    from logitlab.spark.blocks import SparkBlocks

    return SparkBlocks.open(folder, name, part)


def _check_target(blocks: Blocks, name: str, family: str, places: Array | None) -> None:
    def place(row: int) -> str:
        return "some row" if places is None else f"data row {places[row] + 1}"

    def check(block: Block) -> None:
        check_numbers(block.y, name, family, lambda row: place(block.start + row))

    blocks.total(check, lambda first, second: None)


def _looked_up(blocks: Blocks, values: Array) -> Blocks:
    return blocks.relabelled(lambda y: values[y.astype(int)])
