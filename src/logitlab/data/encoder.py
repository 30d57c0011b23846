"""From typed columns to a design matrix, under the contract of the training rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, with_config

from logitlab.arrays import Array, Matrix
from logitlab.data.columns import Features
from logitlab.data.contract import UNSEEN, Contract, LevelRule, NumberRule
from logitlab.data.polynomial import Monomial, monomials, products, term_name
from logitlab.errors import InputError
from logitlab.limits import MAX_DESIGN_CELLS, MAX_POLYNOMIAL_DEGREE

SPARSE_FROM = 200  # indicator columns
_BLOCK_ROWS = 4096  # rows of a dense design filled at a time, so that they stay in the cache

# Some rows of one column: numbers, or with its rule the indicator that is 1 (-1 for none).
_Strip = tuple[Array, LevelRule | None]


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class Encoder:
    contract: Contract
    polynomial: Annotated[int, Field(ge=1, le=MAX_POLYNOMIAL_DEGREE)] = 1
    sparse: bool = False

    @classmethod
    def under(cls, contract: Contract, polynomial: int = 1) -> Self:
        """Sparse if the file was, or if indicators far outnumber the columns."""
        indicators = sum(len(rule.contrasts) for rule in contract.factors)
        are_many = indicators >= max(SPARSE_FROM, 3 * len(contract.rules))
        return cls(contract, polynomial, bool(contract.sparse_columns) or are_many)

    @classmethod
    def from_json(cls, saved: Any) -> "Encoder":
        return _validator().validate_python(saved)

    def to_json(self) -> dict[str, Any]:
        return self._json

    @cached_property
    def _json(self) -> dict[str, Any]:
        """Every model of a sweep saves the same."""
        return asdict(self)

    @cached_property
    def terms(self) -> list[str]:
        terms = list(self.contract.sparse_columns)
        for rule in self.contract.rules:
            if isinstance(rule, LevelRule):
                terms += [f"{rule.name}[{level}]" for level in rule.contrasts]
            else:
                terms.append(rule.name)
        terms = ["intercept (column)" if term == "intercept" else term for term in terms]
        return terms + [term_name(monomial) for monomial in self._monomials]

    @cached_property
    def indicators(self) -> dict[str, range]:
        """For each factor, the positions of its terms."""
        rules = self.contract.rules
        widths = [len(rule.contrasts) if isinstance(rule, LevelRule) else 1 for rule in rules]
        starts = accumulate(widths, initial=len(self.contract.sparse_columns))
        return {
            rule.name: range(start, start + width)
            for rule, start, width in zip(rules, starts, widths, strict=False)
            if isinstance(rule, LevelRule)
        }

    @cached_property
    def groups(self) -> dict[str, range]:
        """The positions of the terms that are tested together, such as a factor's, by name."""
        named = {places.start: (name, places) for name, places in self.indicators.items() if places}
        groups, j = {}, 0
        while j < len(self.terms):
            name, places = named.get(j, (self.terms[j], range(j, j + 1)))
            groups[name], j = places, places.stop
        return groups

    @cached_property
    def averages(self) -> Matrix:
        """A row for each factor: its terms' values for an unseen level."""
        from scipy.sparse import csr_array

        factors, places = self.contract.factors, self.indicators.values()
        ends = np.cumsum([0, *map(len, places)])
        entries = (
            np.concatenate([rule.average for rule in factors]),
            np.concatenate([*places]),
            ends,
        )
        return csr_array(entries, (len(factors), len(self.terms)))

    @cached_property
    def _monomials(self) -> list[Monomial]:
        numeric = [rule.name for rule in self.contract.rules if isinstance(rule, NumberRule)]
        return monomials(numeric, self.polynomial)

    def transform(self, features: Features) -> Matrix:
        """The design in original units. An unseen level gets its factor's training average.

        That would fill a sparse row, so a sparse design with unseen levels ends in one more column
        per factor, which stands for that factor's row of `averages`.
        """
        rules = self.contract.rules
        stored = len(rules) + len(self._monomials) if self.sparse else len(self.terms)
        if features.n_rows * stored > MAX_DESIGN_CELLS:
            raise InputError(
                f"The design would hold {features.n_rows:,} rows of {stored:,} values; the limit "
                f"is {MAX_DESIGN_CELLS:,} in all. Use fewer 'features' or a lower 'polynomial'."
            )
        return self._sparse(features) if self.sparse else self._dense(features)

    def _filled(self, features: Features) -> dict[str, _Strip]:
        filled: dict[str, _Strip] = {}
        for rule in self.contract.rules:
            column = features.columns[rule.name]
            values, gaps = column.values, column.missing
            if isinstance(rule, LevelRule):
                order = (rule.reference, *rule.contrasts)
                codes = column.codes_among(order, UNSEEN)
                codes[gaps] = order.index(rule.fill)
                filled[rule.name] = codes - (codes >= 0), rule
            elif not gaps.any():
                filled[rule.name] = values, None
            elif rule.fill is not None:
                filled[rule.name] = np.where(gaps, rule.fill, values), None
            else:
                raise InputError(
                    f"'{rule.name}' is missing in row {gaps.argmax() + 1}, and a model that was "
                    "fitted to an array has no mean to put there."
                )
        return filled

    def _strips(self, features: Features) -> Iterator[list[_Strip]]:
        """Each block of rows, from left to right."""
        filled = self._filled(features)
        unseen = [codes == UNSEEN for codes, rule in filled.values() if rule and self.sparse]
        unseen = unseen if any(flags.any() for flags in unseen) else []
        for start in range(0, max(1, features.n_rows), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            block = {name: (values[rows], rule) for name, (values, rule) in filled.items()}
            numeric = {name: values for name, (values, rule) in block.items() if not rule}
            more = *products(numeric, self._monomials, self.polynomial), *(x[rows] for x in unseen)
            yield [*block.values(), *((values, None) for values in more)]

    def _dense(self, features: Features) -> Array:
        design = np.empty((features.n_rows, len(self.terms)))
        for number, strips in enumerate(self._strips(features)):
            rows = design[number * _BLOCK_ROWS : (number + 1) * _BLOCK_ROWS]
            columns = [_dense_indicators(x, rule) if rule else x[None] for x, rule in strips]
            rows[:] = np.concatenate([np.empty((0, len(rows))), *columns]).T
        return design

    def _sparse(self, features: Features) -> Matrix:
        from scipy.sparse import hstack, vstack

        names = list(self.contract.sparse_columns)
        parts = [features.block.select(names).matrix] if features.block else []
        if self.contract.rules:
            parts.append(vstack([*map(_sparse_rows, self._strips(features))], "csr"))
        design = hstack(parts, "csr") if len(parts) > 1 else parts[0]
        design.sort_indices()
        design.indices = design.indices.astype(np.int32, copy=False)
        design.indptr = design.indptr.astype(np.int32, copy=False)
        return design


@cache
def _validator() -> TypeAdapter[Encoder]:
    return TypeAdapter(Encoder)


def _dense_indicators(codes: Array, rule: LevelRule) -> Array:
    indicators = np.arange(len(rule.contrasts))[:, None] == codes
    is_unseen = codes == UNSEEN
    return np.where(is_unseen, rule.average[:, None], indicators) if is_unseen.any() else indicators


def _sparse_rows(strips: list[_Strip]) -> Matrix:
    from scipy.sparse import csr_array

    widths = (len(rule.contrasts) if rule else 1 for _, rule in strips)
    starts = np.cumsum([0, *widths], dtype=np.int32)
    values = np.array([x >= 0 if rule else x for x, rule in strips], float).T
    offsets = np.array([x if rule else np.zeros(len(x)) for x, rule in strips], np.int32).T
    stored = values != 0
    ends = np.cumsum(np.append(0, stored.sum(axis=1)), dtype=np.int32)
    entries = (values[stored], (offsets + starts[:-1])[stored], ends)
    return csr_array(entries, shape=(len(values), starts[-1]))
