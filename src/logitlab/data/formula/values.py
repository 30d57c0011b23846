"""The value of a checked expression in each row."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from logitlab.arrays import Array
from logitlab.config.formula.functions import arguments_of, constants_in
from logitlab.config.formula.syntax import Call, Constant, Name, Node, Operation, columns_in
from logitlab.data import labels
from logitlab.data.columns import Column, Features
from logitlab.data.contract import Contract, LevelRule
from logitlab.errors import InputError, listing, suggestion

_OF_ONE: dict[str, Any] = {
    **{"log": np.log, "log2": np.log2, "log10": np.log10, "log1p": np.log1p},
    **{"sqrt": np.sqrt, "exp": np.exp, "abs": np.abs},
    **{"-": np.negative, "+": np.positive, "!": np.logical_not},
}
_OF_TWO: dict[str, Any] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": pow},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"==": np.equal, "!=": np.not_equal, "&": np.logical_and, "|": np.logical_or},
}
_LOGARITHM = "A logarithm needs values above 0: shift the column, or leave those rows out."
_ADVICE = dict.fromkeys(("log", "log2", "log10", "log1p"), _LOGARITHM)
_ADVICE["sqrt"] = "A square root needs values of 0 or more."


@dataclass(frozen=True)
class Values:
    """Of some rows. A missing cell is filled in before any function sees it."""

    features: Features
    contract: Contract
    is_training: bool = False  # then a level that is not there is a slip of the hand

    def of(self, node: Node) -> Array | Column:
        """Numbers, truth values, or a column of levels."""
        match node:
            case Name(name):
                return self._column(name)
            case Constant(str()):
                raise InputError(f"{node} is text, which can only be compared with levels.")
            case Constant(value):
                return np.asarray(value)
            case Operation("(", (inner,)) | Call("I", (inner,)):
                return self.of(inner)
            case Operation("%in%", (left, right)):
                return self._is_among(left, constants_in(right) or [])
            case Operation("==" | "!=" as sign, (left, right)):
                return self._is_equal(left, right) ^ (sign == "!=")
        assert isinstance(node, Operation | Call)
        with np.errstate(all="ignore"):
            return self._finite(node, self._computed(node))

    def numbers(self, node: Node) -> Array:
        values = self.of(node)
        if not isinstance(values, Column):
            return np.asarray(values, float)
        if {level.lower() for level in values.levels} <= {"false", "true"}:
            return np.array([level.lower() == "true" for level in values.levels], float)[
                values.values
            ]
        raise InputError(
            f"'{values.name}' holds levels ({listing(values.levels, 3)}) where numbers are needed. "
            f'A level can be compared, as in I({Name(values.name)} == "{values.levels[0]}").'
        )

    def lacks(self, node: Node) -> Array:
        """Whether each row lacks a cell that the expression reads."""
        return self.features.incomplete(columns_in(node))

    def _column(self, name: str) -> Array | Column:
        rule, column = self.contract.by_name[name], self.features.column(name)
        if not isinstance(rule, LevelRule):
            return rule.filled(column)
        column = column.as_levels
        if not (gaps := column.missing).any():
            return column
        levels = tuple(dict.fromkeys((*column.levels, rule.fill)))
        codes = np.where(gaps, levels.index(rule.fill), column.values)
        return replace(column, values=codes, levels=levels)

    def _computed(self, node: Operation | Call) -> Array:
        if isinstance(node, Operation):
            table = _OF_ONE if len(node.operands) == 1 else _OF_TWO
            return table[node.sign](*map(self.numbers, node.operands))
        given = arguments_of(node)
        values = _OF_ONE[node.function](self.numbers(given.x))
        return values / np.log(given.base) if given.base else values

    def _is_equal(self, left: Node, right: Node) -> Array:
        for one, other in ((left, right), (right, left)):
            if isinstance(other, Constant):
                return self._is_among(one, [other.value])
        first, second = self.of(left), self.of(right)
        if isinstance(first, Column) and isinstance(second, Column):
            return first.codes_among(second.levels) == second.values
        return self.numbers(left) == self.numbers(right)

    def _is_among(self, node: Node, wanted: list[float | str]) -> Array:
        values = self.of(node)
        if isinstance(values, Column):
            return np.isin(values.values, self._codes(wanted, values))
        if any(isinstance(value, str) for value in wanted):
            raise InputError(f"{node} holds numbers, which cannot be compared with text.")
        return np.isin(values, wanted)

    def _codes(self, wanted: list[float | str], column: Column) -> list[int]:
        """Matched among the training levels first, so that a row's value depends on no other."""
        rule, codes = self.contract.by_name[column.name], []
        assert isinstance(rule, LevelRule)
        for text in (x if isinstance(x, str) else str(Constant(x)) for x in wanted):
            (place,) = labels.positions([text], rule.levels)
            if (level := rule.levels[place] if place >= 0 else text) in column.levels:
                codes.append(column.levels.index(level))
            elif self.is_training:
                hint = suggestion(text, column.levels)
                raise InputError(f"'{column.name}' has no level '{text}'. {hint}")
        return codes

    def _finite(self, node: Operation | Call, values: Array) -> Array:
        if (is_finite := np.isfinite(values)).all():
            return values
        faulty = ~np.broadcast_to(is_finite, self.features.n_rows)
        names, first = [*map(Name, columns_in(node))], faulty.argmax()
        cells = ((x, self.of(x)) for x in names)
        shown = (f"{x} = {cell[first]:g}" for x, cell in cells if not isinstance(cell, Column))
        where = f", such as where {found}" if (found := listing(shown)) else ""
        usual = "Look for a division by zero, a root of a negative number or an overflow."
        advice = _ADVICE.get(node.function if isinstance(node, Call) else "", usual)
        raise InputError(
            f"{node} has no finite value in {faulty.sum():,} of {len(faulty):,} rows{where}. "
            + advice
        )
