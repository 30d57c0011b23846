"""A column of the training rows, and what becomes of the design when it takes other values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from logitlab.arrays import Array, Matrix, dense
from logitlab.core.blocks import LocalBlocks
from logitlab.data.columns import Column, Features
from logitlab.data.contract import LevelRule, NumberRule
from logitlab.data.encoder import Encoder
from logitlab.data.pool import spelt
from logitlab.errors import InputError
from logitlab.kinds.training import Training

_MOST_COLUMNS = 500
_STEP = 1e-4  # of a column's standard deviation: half the base of its difference quotient


@dataclass(frozen=True)
class Varied:
    name: str
    positions: list[int]  # of the terms that use it
    values: Array  # a level's is its position in `levels`
    design_at: Callable[[Array], tuple[Matrix, Array | None]]  # those terms, and its offsets
    levels: list[str] = field(default_factory=list)  # the reference first
    terms: list[str] = field(default_factory=list)  # what the change to each other one is called
    is_date: bool = False
    is_in_step: bool = False

    @property
    def codes(self) -> range:
        return range(len(self.levels))

    @property
    def usual_range(self) -> tuple[float, float]:
        low, high = np.quantile(self.values, [0.01, 0.99])
        return (low, high) if low < high else (self.values.min(), self.values.max())

    @property
    def obstacle(self) -> str:
        """Why the prediction has no derivative along it, if that is so."""
        if not self.positions:
            return "no term of the model uses the column"
        if self.levels:
            return ""
        if self.is_in_step:
            return "a term is a step in the column"
        try:
            self.design_at(self.around()[0])
        except InputError:
            return "a term has no derivative at the column's least value"
        return ""

    def around(self) -> tuple[Array, Array]:
        """Each row's value, a little lower and a little higher. A positive column stays so."""
        values, step = self.values, _STEP * (self.values.std() or 1)
        step = np.minimum(step, values / 1000) if values.min() > 0 else step
        return values - step, values + step

    def change_to(self, values: Array | float) -> tuple[Matrix, Array | float]:
        """What its terms and the offset gain."""
        (X, offset), (before, own) = self.design_at(values + 0 * self.values), self._as_it_is
        return X - before, 0.0 if offset is None else offset - own

    @cached_property
    def _as_it_is(self) -> tuple[Matrix, Array | None]:
        return self.design_at(self.values)


def varied_columns(training: Training, asked: bool | Sequence[str]) -> Iterator[Varied]:
    """Those that are named, or all that have a term."""
    encoder = training.encoder
    known = (
        [*encoder.contract.sparse_columns, *encoder.contract.names] if encoder else training.terms
    )
    if isinstance(asked, bool):
        if len(known) > _MOST_COLUMNS:
            raise InputError(
                f"effects: the model has over {_MOST_COLUMNS} columns. Name those to show."
            )
        names = [name for name in known if not encoder or encoder.positions_using(name)]
    else:
        try:
            others = training.features.columns if training.features else ()
            names = [
                *dict.fromkeys(spelt(name, dict.fromkeys([*known, *others])) for name in asked)
            ]
        except InputError as error:
            raise InputError(f"effects: {error}") from None
    for name in names:
        if name not in known:  # another formula of its sweep may use it
            yield Varied(name, [], np.empty(0), lambda values: (values, None))
            continue
        column = _of_encoder(training, encoder, name) if encoder else _of_array(training, name)
        if not column.levels and {*np.unique(column.values)[:3].tolist()} == {0, 1}:
            column = replace(column, levels=["0", "1"], terms=[name])
        yield column


def _of_array(training: Training, name: str) -> Varied:
    assert isinstance(training.blocks, LocalBlocks)
    place = [training.terms.index(name)]
    values = dense(training.blocks.rows.X[:, place])[:, 0].astype(float)
    return Varied(name, place, values, lambda values: (values[:, None], None))


def _of_encoder(training: Training, encoder: Encoder, name: str) -> Varied:
    (part, positions), features = encoder.part_using(name), training.features
    assert features
    rule, column = encoder.contract.by_name.get(name, NumberRule(name)), features.column(name)
    others = {other: features.column(other) for other in part.contract.names}
    levels = (rule.reference, *rule.contrasts) if isinstance(rule, LevelRule) else ()

    def design_at(values: Array) -> tuple[Matrix, Array | None]:
        new = (
            Column(name, "level", values.astype(np.int32), levels)
            if levels
            else replace(column, values=values)
        )
        changed = Features(features.n_rows, others | {name: new})
        return part.transform(changed), part.offset(changed)

    if isinstance(rule, LevelRule):
        terms = [f"{name}[{level}]" for level in rule.contrasts]
        return Varied(name, positions, rule.codes(column.as_levels), design_at, [*levels], terms)
    is_in_step = bool(part.formula and part.formula.has_step_in(name))
    is_date = rule.notation.unit == "date"
    return Varied(name, positions, rule.filled(column), design_at, [], [], is_date, is_in_step)
