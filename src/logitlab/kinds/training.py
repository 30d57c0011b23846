"""Training rows, checked, with the names of their terms and labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import WeightType
from logitlab.config.formula.terms import about
from logitlab.core.blocks import Blocks, LocalBlocks, label_counts, relabelled
from logitlab.core.design import Design
from logitlab.core.diagnosis.culprits import Factor
from logitlab.data.columns import Features
from logitlab.data.encoder import Encoder
from logitlab.data.offsets import Offset
from logitlab.data.pool import Pool
from logitlab.data.weights import scaled
from logitlab.errors import InputError, suggestion


@dataclass(frozen=True, eq=False)
class Training:
    blocks: Blocks  # y holds amounts, or positions in `classes`
    terms: list[str]
    classes: list[Any] = field(default_factory=list)  # two labels: [negative, positive]
    encoder: Encoder | None = None
    target: str = "y"
    weight_type: WeightType | None = None
    imputed_share: float = 0.0  # of the rows that hold an imputed cell
    offsets: tuple[Offset, ...] = ()
    are_classes_declared: bool = False
    absent_labels: tuple[str, ...] = ()  # those that only other rows of the same table have
    cluster: str | None = None  # the name of what the rows' clusters come from
    are_classes_ordered: bool = False  # they are numbers, or their order was declared or stored
    are_classes_turned: bool = False  # two labels, against that order
    is_borrowed: bool = False  # the arrays are the caller's own, who may edit them later
    # Gives the typed columns of these rows. Few fits need them, so it is called only then.
    read_pool: Callable[[], Pool | None] | None = field(default=None, repr=False)
    _designs: dict[bool, Design] = field(default_factory=dict, init=False, repr=False)

    def design(self, intercept: bool) -> Design:
        if intercept not in self._designs:
            self._designs[intercept] = self._checked(Design.of(self.blocks, intercept))
        return self._designs[intercept]

    def take(self, rows: Array) -> Self:
        assert isinstance(self.blocks, LocalBlocks)
        taken = self.blocks.rows.take(rows)
        weights = scaled(taken.weights, self.weight_type)
        blocks = LocalBlocks(replace(taken, weights=weights))
        return replace(
            self,
            blocks=blocks,
            is_borrowed=False,
            read_pool=lambda: self.pool and self.pool.take(rows),
        )

    @cached_property
    def pool(self) -> Pool | None:
        return self.read_pool() if self.read_pool else None

    @property
    def features(self) -> Features | None:
        """The typed columns of exactly these rows, also those that the model does not use."""
        return self.pool.features if self.pool else None

    def under(self, formula: str | None) -> Self:
        """The same rows under another formula; None stands for all features.

        Only the columns that this model uses are imputed for that one.
        """
        if not (self.pool and self.encoder and isinstance(self.blocks, LocalBlocks)):
            raise InputError("Another formula needs named columns, such as those of a DataFrame.")
        rows, features = self.blocks.rows, self.pool.used_by(formula)
        with about(formula):
            for name, column in features.columns.items():
                if name not in self.encoder.contract.by_name and column.missing.any():
                    raise InputError(
                        f"'{name}' is missing in {column.missing.sum():,} of the "
                        f"{features.n_rows:,} rows that it is to be fitted on."
                    )
            encoder, offset = self.pool.encoder(formula, features, rows.weights), rows.offset
            if (own := self.encoder.offset(self.pool.features)) is not None:
                offset = offset - own if self.offsets else None
            X, offset = encoder.transform(features), encoder.offset(features, offset)
        return replace(
            self,
            blocks=LocalBlocks(replace(rows, X=X, offset=offset)),
            terms=encoder.terms,
            encoder=encoder,
            imputed_share=encoder.contract.imputed_share(features, rows.weights),
            read_pool=lambda: self.pool,
        )

    def without_absent_labels(self) -> Self:
        """A label that no row has is left out, unless it was declared."""
        if self.are_classes_declared or not self.classes:
            return self
        if (seen := label_counts(self.blocks, len(self.classes)) > 0).all():
            return self
        classes = [label for label, is_seen in zip(self.classes, seen, strict=True) if is_seen]
        if len(classes) == 1:
            raise InputError(f"The training rows have only one class, '{classes[0]}'.")
        absent = (*self.absent_labels, *np.array(self.labels)[~seen].tolist())
        blocks = relabelled(self.blocks, np.cumsum(seen) - 1.0)
        return replace(self, blocks=blocks, classes=classes, absent_labels=absent)

    @cached_property
    def labels(self) -> list[str]:
        return [str(label) for label in self.classes]

    @cached_property
    def factors(self) -> list[Factor]:
        if not self.encoder:
            return []
        return [
            Factor(rule.name, f"{rule.name}[{rule.reference}]", list(places))
            for rule, places in self.encoder.factors
        ]

    @cached_property
    def groups(self) -> Mapping[str, Sequence[int]]:
        """The positions of the terms that are tested together, such as a factor's, by name."""
        return self.encoder.groups if self.encoder else {x: [j] for j, x in enumerate(self.terms)}

    def positions_of(self, name: str, key: str) -> list[int]:
        """Among the terms: those of a term or a factor, or else of all that use a column."""
        for spelling in (str, str.casefold, lambda text: "".join(text.split())):
            found = [x for known, x in self._places.items() if spelling(known) == spelling(name)]
            if len(found) == 1:
                return found[0]
        hint = suggestion(name, [*self._places][:10_000])
        raise InputError(f"{key}: '{name}' is none of the model's columns or terms. {hint}")

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        by_factor = {factor.name: factor.positions for factor in self.factors}
        if (encoder := self.encoder) and encoder.formula:
            by_column = {name: encoder.positions_using(name) for name in encoder.contract.names}
            by_factor = by_column | {name: [*places] for name, places in encoder.groups.items()}
        return by_factor | {term: [j] for j, term in enumerate(self.terms)}

    def _checked(self, design: Design) -> Design:
        if not np.isfinite(design.scale.sum() + design.shift.sum()):
            term = self.terms[np.isfinite(design.scale + design.shift).argmin()]
            raise InputError(
                f"Column {term} holds a missing value (NaN or masked), an infinite one (inf), or "
                "one too large to square."
            )
        if not design.informative.any():
            raise InputError("There is nothing to fit: no intercept, and every column is zero.")
        return design
