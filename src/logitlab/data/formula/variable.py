"""One variable of a formula, such as race or ns(age, 3), with what the training rows fixed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logitlab.arrays import Array
from logitlab.config.formula.functions import (
    BASES,
    FACTORS,
    arguments_of,
    function_of,
    inner_of,
    variable_from,
)
from logitlab.config.formula.syntax import Call, Name, Node
from logitlab.data.columns import Column
from logitlab.data.contract import LevelRule
from logitlab.data.formula.bases import Basis, basis_for
from logitlab.data.formula.values import Values
from logitlab.errors import Finding, InputError

_TRUTHS = ("FALSE", "TRUE")


@dataclass(frozen=True)
class Variable:
    expression: str
    rule: LevelRule | None = None  # if it is a factor
    basis: Basis | None = None

    @classmethod
    def of(cls, node: Node, values: Values, weights: Array | None) -> Self:
        inner = inner_of(node)
        if isinstance(node, Call) and node.function in BASES:
            x = values.numbers(inner)
            try:
                return cls(str(node), basis=basis_for(node.function, arguments_of(node), x))
            except InputError as error:
                raise InputError(f"{node}: {error}") from None
        found = values.of(inner)
        if isinstance(found, Column):
            rule = values.contract.by_name[found.name]
            assert isinstance(rule, LevelRule)
        elif function_of(node) in FACTORS or found.dtype == bool:
            rule = LevelRule.of(_levels(node, values), weights)
        else:
            return cls(str(node))
        return cls(str(node), replace(rule, name=_name(node)))

    def __post_init__(self) -> None:
        """A saved model is held to the listed functions, like any formula."""
        function = function_of(self.node)
        is_levelled = not self.basis if self.rule else function not in FACTORS
        if (function in BASES) != bool(self.basis) or not is_levelled:
            raise ValueError(f"the levels or knots of {self.expression} do not suit it")

    @cached_property
    def node(self) -> Node:
        return variable_from(self.expression)

    @property
    def name(self) -> str:
        return _name(self.node)

    def levels(self, in_full: bool) -> tuple[str, ...]:
        """Those that have a column."""
        assert self.rule
        return (self.rule.reference,) * in_full + self.rule.contrasts

    def shares(self, in_full: bool) -> Array:
        """The values of those columns for an unseen level."""
        assert self.rule
        first = self.rule.unseen[self.rule.levels.index(self.rule.reference)]
        return np.append([first] * in_full, self.rule.average)

    def names(self, in_full: bool) -> list[str]:
        """Of its columns."""
        name = self.name
        if self.rule:
            return [f"{name}[{level}]" for level in self.levels(in_full)]
        width = self.basis.width if self.basis else 1
        return [f"{name}[{k + 1}]" for k in range(width)] if width > 1 else [name]

    def read(self, values: Values) -> Array:
        """A factor's codes, with 0 for the reference. Else a row of numbers for each column."""
        if self.rule:
            return self.rule.codes(_levels(self.node, values))
        x = values.numbers(inner_of(self.node))
        with np.errstate(over="ignore", invalid="ignore"):
            return self.basis.at(x) if self.basis else x[None]

    def findings(self, values: Values, part: str) -> list[Finding]:
        """Unseen levels of a factor that is made of numbers. The contract reports all others."""
        if not self.rule or isinstance(values.of(inner_of(self.node)), Column):
            return []
        found = self.rule.findings(_levels(self.node, values), part)
        return [finding for finding in found if finding.kind == "unseen_level"]


def _name(node: Node) -> str:
    return node.column if isinstance(node, Name) else str(node)


def _levels(node: Node, values: Values) -> Column:
    """A mean is no level, so a factor of numbers is missing wherever they are."""
    found = values.of(inner_of(node))
    if isinstance(found, Column):
        return found
    if found.dtype == bool:
        return Column(_name(node), "level", found.astype(np.int32), _TRUTHS)
    return Column(_name(node), "number", np.where(values.lacks(node), np.nan, found)).as_levels
