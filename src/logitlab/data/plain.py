"""The design without a formula: every column as it is, and then any products."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, starmap

import numpy as np
lazy from scipy.sparse import csr_array, hstack, vstack

from logitlab.arrays import Array, Matrix
from logitlab.config.formula.syntax import Name
from logitlab.data.columns import Features
from logitlab.data.contract import UNSEEN, Contract, LevelRule, NumberRule
from logitlab.data.formula.design import FormulaDesign, Term
from logitlab.data.formula.variable import Variable
from logitlab.data.polynomial import Monomial, monomials, products, term_name

_BLOCK_ROWS = 4096  # rows of a dense design filled at a time, so that they stay in the cache
_SPARSE_BLOCK_ROWS = 32_768

# Some rows of one column: numbers, or with its rule the indicator that is 1 (-1 for none).
_Strip = tuple[Array, LevelRule | None]


@dataclass(frozen=True)
class PlainDesign:
    contract: Contract
    polynomial: int
    sparse: bool

    @cached_property
    def names(self) -> list[str]:
        names = list(self.contract.sparse_columns)
        for rule in self.contract.rules:
            if isinstance(rule, LevelRule):
                names += [f"{rule.name}[{level}]" for level in rule.contrasts]
            else:
                names.append(rule.name)
        return names + [term_name(monomial) for monomial in self._monomials]

    @property
    def stored(self) -> int:
        """How many values of a row can differ from zero, outside a sparse block."""
        return len(self.contract.rules) + len(self._monomials)

    @cached_property
    def factors(self) -> list[tuple[LevelRule, range]]:
        """Each with the positions of its terms."""
        return [(x, self._places[x.name]) for x in self.contract.factors]

    @property
    def groups(self) -> dict[str, range]:
        """The terms of several columns."""
        return {rule.name: places for rule, places in self.factors if places}

    @property
    def averages(self) -> Matrix:
        """A row for each factor: its terms' values for an unseen level."""
        rules, places = zip(*self.factors, strict=True)
        ends = np.cumsum([0, *map(len, places)])
        entries = np.concatenate([rule.average for rule in rules]), np.concatenate(places), ends
        return csr_array(entries, (len(rules), len(self.names)))

    def positions_using(self, column: str) -> list[int]:
        if column in (block := self.contract.sparse_columns):
            return [block.index(column)]
        first = len(self.names) - len(self._monomials)
        higher = (first + k for k, monomial in enumerate(self._monomials) if column in monomial)
        return [*self._places.get(column, ()), *higher]

    def using(self, column: str) -> FormulaDesign:
        """The terms that read this column, as a formula would have them."""
        if not self.positions_using(column):
            return FormulaDesign((), ())
        rule, name = self.contract.by_name.get(column), str(Name(column))
        variables = {name: Variable(name, rule if isinstance(rule, LevelRule) else None)}
        terms = [Term((name,))]
        for monomial in (x for x in self._monomials if column in x):
            terms.append(Term(tuple(f"I({Name(x)}^{power})" for x, power in monomial.items())))
            variables |= {x: Variable(x) for x in terms[-1].variables}
        return FormulaDesign(tuple(variables.values()), tuple(terms))

    def matrix(self, features: Features) -> Matrix:
        return self._sparse(features) if self.sparse else self._dense(features)

    @cached_property
    def _places(self) -> dict[str, range]:
        rules = self.contract.rules
        widths = [len(rule.contrasts) if isinstance(rule, LevelRule) else 1 for rule in rules]
        ends = accumulate(widths, initial=len(self.contract.sparse_columns))
        return dict(zip(self.contract.names, starmap(range, pairwise(ends)), strict=True))

    @cached_property
    def _monomials(self) -> list[Monomial]:
        numeric = [rule.name for rule in self.contract.rules if isinstance(rule, NumberRule)]
        return monomials(numeric, self.polynomial)

    def _filled(self, features: Features) -> dict[str, _Strip]:
        filled: dict[str, _Strip] = {}
        for rule in self.contract.rules:
            column = features.columns[rule.name]
            if isinstance(rule, LevelRule):
                codes = rule.codes(column)
                filled[rule.name] = codes - (codes >= 0), rule
            else:
                filled[rule.name] = rule.filled(column), None
        return filled

    def _strips(self, features: Features) -> Iterator[list[_Strip]]:
        """Each block of rows, from left to right."""
        filled = self._filled(features)
        unseen = [codes == UNSEEN for codes, rule in filled.values() if rule and self.sparse]
        unseen = unseen if any(flags.any() for flags in unseen) else []
        height = _SPARSE_BLOCK_ROWS if self.sparse else _BLOCK_ROWS
        for start in range(0, max(1, features.n_rows), height):
            rows = slice(start, start + height)
            block = {name: (values[rows], rule) for name, (values, rule) in filled.items()}
            numeric = {name: values for name, (values, rule) in block.items() if not rule}
            more = *products(numeric, self._monomials, self.polynomial), *(x[rows] for x in unseen)
            yield [*block.values(), *((values, None) for values in more)]

    def _dense(self, features: Features) -> Array:
        design = np.empty((features.n_rows, len(self.names)))
        for number, strips in enumerate(self._strips(features)):
            rows = design[number * _BLOCK_ROWS : (number + 1) * _BLOCK_ROWS]
            columns = [_dense_indicators(x, rule) if rule else x[None] for x, rule in strips]
            rows[:] = np.concatenate([np.empty((0, len(rows))), *columns]).T
        return design

    def _sparse(self, features: Features) -> Matrix:
        names = list(self.contract.sparse_columns)
        parts = [features.block.select(names).matrix] if features.block else []
        if self.contract.rules:
            parts.append(vstack([*map(_sparse_rows, self._strips(features))], "csr"))
        design = hstack(parts, "csr") if len(parts) > 1 else parts[0]
        design.sort_indices()
        design.indices = design.indices.astype(np.int32, copy=False)
        design.indptr = design.indptr.astype(np.int32, copy=False)
        return design


def _dense_indicators(codes: Array, rule: LevelRule) -> Array:
    indicators = np.arange(len(rule.contrasts))[:, None] == codes
    is_unseen = codes == UNSEEN
    return np.where(is_unseen, rule.average[:, None], indicators) if is_unseen.any() else indicators


def _sparse_rows(strips: list[_Strip]) -> Matrix:
    widths = (len(rule.contrasts) if rule else 1 for _, rule in strips)
    starts = np.cumsum([0, *widths], dtype=np.int32)
    shape = len(strips[0][0]), len(strips)
    values, columns = np.empty(shape), np.empty(shape, np.int32)
    for k, (x, rule) in enumerate(strips):
        values[:, k] = x >= 0 if rule else x
        columns[:, k] = starts[k] + (np.maximum(x, 0) if rule else 0)
    ends = np.arange(0, values.size + 1, len(strips), dtype=np.int32)
    rows = csr_array((values.ravel(), columns.ravel(), ends), shape=(len(values), starts[-1]))
    rows.eliminate_zeros()
    return rows
