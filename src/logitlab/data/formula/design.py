"""A formula's terms, coded by R's rule, and the design and offset that they give for any rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress, pairwise, product, starmap
from typing import Self

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.config.formula.functions import inner_of, variable_from
from logitlab.config.formula.syntax import COMPARISONS, Node, Operation, columns_in, parts_of
from logitlab.config.formula.terms import Expansion
from logitlab.data.contract import LevelRule
from logitlab.data.formula import products
from logitlab.data.formula.products import Coded, Product, stored_in, width_of
from logitlab.data.formula.values import Values
from logitlab.data.formula.variable import Variable
from logitlab.errors import InputError, listing

_MOST_COLUMNS = 2_000_000


@dataclass(frozen=True)
class Term:
    variables: tuple[str, ...]  # by their expressions
    in_full: tuple[str, ...] = ()  # the factors among them whose reference level has a column too


@dataclass(frozen=True)
class FormulaDesign:
    variables: tuple[Variable, ...]
    terms: tuple[Term, ...]
    offsets: tuple[str, ...] = ()
    array_columns: tuple[str, ...] = ()  # if it was fitted to an array, what its columns are called

    @classmethod
    def of(cls, formula: Expansion, values: Values, weights: Array | None) -> Self:
        variables = {node: Variable.of(node, values, weights) for node in formula.variables}
        factors = {node for node, variable in variables.items() if variable.rule}
        terms = _coded(formula, factors)
        design = cls(tuple(variables.values()), tuple(terms), tuple(map(str, formula.offsets)))
        if repeated := [name for name, count in Counter(design.names).items() if count > 1]:
            raise InputError(f"two terms are called {repeated[0]}. Rename the column.")
        return design

    def __post_init__(self) -> None:
        known = {variable.expression for variable in self.variables}
        if not all(term.variables and known >= {*term.variables} for term in self.terms):
            raise ValueError("a term of the formula has no variables, or unknown ones")
        if self.width > _MOST_COLUMNS:
            raise InputError(
                f"the design would have {self.width:,} columns; the limit is {_MOST_COLUMNS:,}. "
                "Leave out an interaction of factors with many levels."
            )

    @cached_property
    def columns(self) -> list[str]:
        """Those that it reads."""
        return columns_in(*(x.node for x in self.variables), *map(variable_from, self.offsets))

    @cached_property
    def _products(self) -> list[Product]:
        """Of the terms that have columns: a factor with one level has none."""
        known = {variable.expression: variable for variable in self.variables}
        found = ([Coded(known[x], x in t.in_full) for x in t.variables] for t in self.terms)
        return [term for term in found if width_of(term)]

    @property
    def width(self) -> int:
        return sum(map(width_of, self._products))

    @property
    def stored(self) -> int:
        """How many values of a row can differ from zero."""
        return sum(map(stored_in, self._products))

    @cached_property
    def names(self) -> list[str]:
        return [
            ":".join(names[::-1])
            for term in self._products
            for names in product(*(part.variable.names(part.in_full) for part in term[::-1]))
        ]

    @cached_property
    def groups(self) -> dict[str, range]:
        return {":".join(x.variable.name for x in term): places for term, places in self._placed}

    @property
    def baselines(self) -> list[int]:
        """The positions of the levels that stand in for an intercept."""
        return [
            j for term, places in self._placed if len(term) == 1 and term[0].in_full for j in places
        ]

    @property
    def curves(self) -> list[str]:
        """The groups that hold a spline or a polynomial, whose columns mean nothing one by one."""
        bent = (
            any(x.variable.basis and x.variable.basis.width > 1 for x in t) for t in self._products
        )
        return list(compress(self.groups, bent))

    @property
    def factors(self) -> list[tuple[LevelRule, range]]:
        """The main effects that are contrasts with a reference level."""
        alone = ((term[0], places) for term, places in self._placed if len(term) == 1)
        return [
            (x.variable.rule, places) for x, places in alone if x.variable.rule and not x.in_full
        ]

    @property
    def averages(self) -> Matrix:
        return products.unseen_meanings(self._products)

    @cached_property
    def _placed(self) -> list[tuple[Product, range]]:
        ends = accumulate(map(width_of, self._products), initial=0)
        return list(zip(self._products, starmap(range, pairwise(ends)), strict=True))

    def positions_using(self, column: str) -> list[int]:
        using = {x.expression for x in self.variables if column in columns_in(x.node)}
        return [
            j
            for term, places in self._placed
            if any(part.variable.expression in using for part in term)
            for j in places
        ]

    def has_step_in(self, column: str) -> bool:
        """Whether it makes levels of this column's numbers, or compares them."""
        parts = (part for variable in self.variables for part in parts_of(variable.node))
        steps = [x for x in parts if isinstance(x, Operation) and x.sign in (*COMPARISONS, "%in%")]
        return column in columns_in(*steps, *(x.node for x in self.variables if x.rule))

    def using(self, column: str) -> Self:
        """Only the terms and offsets that read this column."""
        terms = tuple(term for term in self.terms if _reads(column, *term.variables))
        needed = {expression for term in terms for expression in term.variables}
        variables = tuple(x for x in self.variables if x.expression in needed)
        offsets = tuple(offset for offset in self.offsets if _reads(column, offset))
        return replace(self, variables=variables, terms=terms, offsets=offsets)

    def matrix(self, values: Values, is_sparse: bool) -> Matrix:
        read = {variable.expression: variable.read(values) for variable in self.variables}
        build = products.sparse_design if is_sparse and self._products else products.dense_design
        with np.errstate(over="ignore", invalid="ignore"):
            return build(self._products, read, values.features.n_rows)

    def offset(self, values: Values) -> Array | None:
        nodes = list(map(variable_from, self.offsets))
        for node in (node for node in nodes if values.lacks(node).any()):
            raise InputError(
                f"{node} needs {listing(columns_in(node))}, which is missing in row "
                f"{values.lacks(node).argmax() + 1}. An offset is never imputed."
            )
        return np.sum([values.numbers(inner_of(x)) for x in nodes], axis=0) if nodes else None


def _reads(column: str, *expressions: str) -> bool:
    return column in columns_in(*map(variable_from, expressions))


def _coded(formula: Expansion, factors: set[Node]) -> Iterator[Term]:
    """A factor has contrasts where the rest of its term lies within an earlier term.

    Without an intercept, the first factor of all takes its place.
    """
    lacks_intercept, earlier = not formula.has_intercept, dict[Node, set[int]]()
    for number, term in enumerate(formula.terms):
        in_full = []
        for factor in filter(factors.__contains__, term):
            holders = [earlier.get(other, set()) for other in term if other != factor]
            if lacks_intercept or (holders and not set.intersection(*holders)):
                in_full.append(str(factor))
            lacks_intercept = False
        for variable in term:
            earlier.setdefault(variable, set()).add(number)
        yield Term(tuple(map(str, term)), tuple(in_full))
