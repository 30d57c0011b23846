"""The typed columns on which models draw, and the encoder that each formula makes of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from logitlab.arrays import Array
from logitlab.config.formula.functions import FACTORS, function_of, inner_of
from logitlab.config.formula.syntax import Name, columns_in
from logitlab.config.formula.terms import Expansion, about, formula_from
from logitlab.data.columns import Features
from logitlab.data.contract import Contract, FileForm
from logitlab.data.encoder import Encoder
from logitlab.errors import InputError, suggestion


@dataclass(frozen=True)
class Pool:
    features: Features  # the usual ones, and any others that a formula names
    usual: list[str]  # those of a model without a formula, apart from a sparse block
    reference_levels: dict[str, str] = field(default_factory=dict)
    form: FileForm = field(default_factory=FileForm)
    polynomial: int = 1
    unread: list[str] = field(default_factory=list)  # the source's other names, for suggestions

    def take(self, rows: Array) -> Self:
        return replace(self, features=self.features.take(rows))

    def used_by(self, formula: str | None) -> Features:
        features = self.features
        names = self.expansion(formula).columns if formula else self.usual
        for name in sorted(set(names).intersection(self.unread) - features.columns.keys()):
            raise InputError(f"The column '{name}' is empty, or no model has asked for it.")
        columns = {name: features.column(name) for name in names}
        return Features(features.n_rows, columns, None if formula else features.block)

    def needed_by(self, formula: str | None) -> list[str]:
        """The columns that are never imputed: those of its offsets."""
        return columns_in(*self.expansion(formula).offsets) if formula else []

    def encoder(self, formula: str | None, features: Features, weights: Array | None) -> Encoder:
        """`features` are the training rows of the columns that it uses."""
        if formula is None:
            contract = Contract.of(features, weights, self.reference_levels, self.form)
            return Encoder.under(contract, self.polynomial, features.n_rows)
        empty = {name for name, column in features.columns.items() if column.missing.all()}
        expansion = replace(self, usual=[x for x in self.usual if x not in empty]).expansion(
            formula
        )
        features = replace(features, columns=dict(features.columns))
        for name in _only_factors(expansion):
            if (column := features.columns[name]).kind == "number" and not column.notation.unit:
                features.columns[name] = column.as_levels
        contract = Contract.of(features, weights, self.reference_levels, self.form)
        with about(formula):
            for name in filter(empty.__contains__, expansion.columns):
                raise InputError(f"'{name}' is empty in the training rows. Leave it out.")
            return Encoder.of_formula(expansion, contract, features, weights)

    def expansion(self, formula: str) -> Expansion:
        with about(formula):
            parsed, target, block = formula_from(formula), self.form.target, self.features.block
            names = [*self.features.columns, *(block.names if block else ()), *self.unread]
            spelling = partial(spelt, among=dict.fromkeys([*names, *filter(None, [target])]))
            if target and parsed.target and spelling(parsed.target) != target:
                raise InputError(
                    f"its left side is '{parsed.target}', but the target is '{target}'. "
                    "Set the dataset's 'target', or change the left side."
                )
            if parsed.has_dot and block:
                raise InputError("'.' is not for a large sparse file. Name the columns.")
            expansion = parsed.expanded(self.usual, spelling)
            if target in expansion.columns:
                raise InputError(f"'{target}' is the target, so it cannot be on the right.")
            return expansion


def spelt(name: str, among: Iterable[str]) -> str:
    """A column's name as the source has it, which may differ in letter case."""
    if name in among:
        return name
    if len(alike := [other for other in among if other.casefold() == name.casefold()]) == 1:
        return alike[0]
    raise InputError(f"there is no column '{name}'. {suggestion(name, [*among][:10_000])}")


def _only_factors(formula: Expansion) -> set[str]:
    """The columns that occur only as factor(column). They are levels throughout."""
    nodes = {*formula.variables, *formula.offsets}
    factors = {x for x in nodes if function_of(x) in FACTORS and isinstance(inner_of(x), Name)}
    return {*columns_in(*factors)} - {*columns_in(*nodes - factors)}
