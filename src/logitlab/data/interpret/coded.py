"""A column whose codes have value labels, and the config's ways to name them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitlab.config.dataset import Dataset
from logitlab.config.schema import spells
from logitlab.data import labels
from logitlab.data.columns import Column
from logitlab.data.interpret.cells import Cells
from logitlab.data.raw import Raw
from logitlab.errors import listing


@dataclass(frozen=True)
class Coded:
    cells: Cells  # the codes
    table: dict[str, str]  # the label of each code that has one
    codes: list[str]  # those that occur, in order

    @classmethod
    def of(cls, cells: Cells, table: dict[str, str] | None = None) -> Coded:
        """Less what `missing_values` names, by code or by label."""
        table, markers = table or cells.raw.value_labels[cells.name], cells.spec.missing_values
        texts = cells.words.texts.filter(cells.words.counts > 0).to_pylist()
        named = [code for code, label in table.items() if any(spells(label, x) for x in markers)]
        coded = cls(cells, table, labels.in_order([*{*texts}]))
        return coded.without([*named, *markers, *map(labels.canonical, markers)])

    @property
    def labelled(self) -> list[str]:
        return [code for code in self.codes if code in self.table]

    def without(self, codes: Iterable[str]) -> Coded:
        if not (gone := {*codes} & {*self.codes}):
            return self
        words = self.cells.words
        is_gone = np.isin(words.texts.to_pylist(), [*gone])[words.codes]
        cells = replace(self.cells, stored=pc.if_else(is_gone, None, self.cells.stored))
        return Coded(cells, self.table, [code for code in self.codes if code not in gone])

    def named(self, names: dict[str, str]) -> Cells:
        """As levels in the order of the codes. A code without a name is its own."""
        levels = [*dict.fromkeys(names.get(code, code) for code in self.codes)]
        position, words = {level: k for k, level in enumerate(levels)}, self.cells.words
        of_code = {code: position[names.get(code, code)] for code in self.codes}
        places = pa.array([*map(of_code.get, words.texts.to_pylist())], pa.int32())
        stored = pa.DictionaryArray.from_arrays(places.take(words.codes), pa.array(levels, "str"))
        return replace(self.cells, stored=pa.chunked_array([stored]))

    def shown(self, codes: Iterable[str]) -> str:
        return listing((f"{code} = '{self.table[code]}'" for code in codes), 4)


def with_labels(raw: Raw, spec: Dataset) -> Dataset:
    """The config with labels where it gives codes. Of 0 and 1 the positive is 1, however called."""
    if not raw.value_labels:
        return spec

    def label(column: str, given: str) -> str:
        table = raw.value_labels.get(column, {})
        is_label = any(spells(x, given) for x in table.values())
        return given if is_label else table.get(given) or table.get(labels.canonical(given), given)

    target, positive = str(spec.target), spec.positive
    classes = spec.classes and [*dict.fromkeys(label(target, x) for x in spec.classes)]
    positive = positive and label(target, positive)
    if target in spec.numeric:
        classes, positive = spec.classes, spec.positive
    elif target in raw.value_labels and not positive and spec.task in (None, "binary"):
        coded = Coded.of(Cells(raw, spec, target, raw.cells(target)))
        if coded.codes in (["0", "1"], ["-1", "1"]) and len(classes or coded.codes) == 2:
            positive = coded.table.get("1", "1")
    references = {name: label(name, x) for name, x in spec.reference_levels.items()}
    keys = {"positive": positive, "classes": classes, "reference_levels": references}
    return spec.model_copy(update=keys)


def labels_of_levels(raw: Raw, columns: Iterable[Column]) -> dict[str, dict[str, str]]:
    """What a model keeps, so that new rows may give a level by its code."""
    names = (column.name for column in columns if column.kind == "level")
    return {name: raw.value_labels[name] for name in names if name in raw.value_labels}
