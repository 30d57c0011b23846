"""From typed columns to a design matrix, under the contract of the training rows."""

from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter, with_config

from logitlab.arrays import Array, Matrix
from logitlab.config.formula.terms import Expansion
from logitlab.data.columns import Features
from logitlab.data.contract import NEW_FILE, Contract, LevelRule, NumberRule
from logitlab.data.formula.design import FormulaDesign
from logitlab.data.formula.values import Values
from logitlab.data.plain import PlainDesign
from logitlab.errors import Finding, InputError
from logitlab.limits import MAX_DESIGN_CELLS, MAX_POLYNOMIAL_DEGREE

SPARSE_FROM = 200  # indicator columns
_LONG = 2_000_000  # cells, from which fewer indicators are worth it


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class Encoder:
    contract: Contract
    polynomial: Annotated[int, Field(ge=1, le=MAX_POLYNOMIAL_DEGREE)] = 1
    sparse: bool = False
    formula: FormulaDesign | None = None

    @classmethod
    def under(cls, contract: Contract, polynomial: int = 1, rows: int = 0) -> Self:
        """Sparse if the file was, or if indicators far outnumber the columns."""
        indicators = sum(len(rule.contrasts) for rule in contract.factors)
        are_many = _are_many(indicators, len(contract.rules), rows)
        return cls(contract, polynomial, bool(contract.sparse_columns) or are_many)

    @classmethod
    def of_formula(
        cls, formula: Expansion, contract: Contract, features: Features, weights: Array | None
    ) -> Self:
        """With the levels and knots of these training rows."""
        design = FormulaDesign.of(formula, Values(features, contract, is_training=True), weights)
        return cls(contract, 1, _are_many(design.width, design.stored, features.n_rows), design)

    @classmethod
    def from_json(cls, saved: Any) -> Encoder:
        return _validator().validate_python(saved)

    def __post_init__(self) -> None:
        if self.formula and {*self.formula.columns} != {*self.contract.names}:
            raise ValueError("the formula does not have the columns of the contract")

    def to_json(self) -> dict[str, Any]:
        return self._json

    @cached_property
    def _json(self) -> dict[str, Any]:
        """Every model of a sweep saves the same."""
        return asdict(self)

    @cached_property
    def terms(self) -> list[str]:
        return ["intercept (column)" if x == "intercept" else x for x in self._design.names]

    @property
    def factors(self) -> list[tuple[LevelRule, range]]:
        """The main effects that are contrasts with a reference level, with their positions."""
        return self._design.factors

    @cached_property
    def groups(self) -> dict[str, range]:
        """The positions of the terms that are tested together, such as a factor's, by name."""
        named = {places.start: (name, places) for name, places in self._design.groups.items()}
        groups, j = {}, 0
        while j < len(self.terms):
            name, places = named.get(j, (self.terms[j], range(j, j + 1)))
            groups[self.terms[j] if name == "intercept" else name], j = places, places.stop
        return groups

    @cached_property
    def curve_of(self) -> dict[str, str]:
        """The group of each term that is part of a spline or a polynomial."""
        curves = self.formula.curves if self.formula else ()
        return {self.terms[j]: name for name in curves for j in self.groups[name]}

    @cached_property
    def baselines(self) -> set[str]:
        """The terms of a factor without a reference level, which are intercepts of their own."""
        return {self.terms[j] for j in (self.formula.baselines if self.formula else ())}

    @cached_property
    def averages(self) -> Matrix:
        """A row for each column that flags unseen levels: the terms' values for them."""
        return self._design.averages

    def transform(self, features: Features) -> Matrix:
        """The design in original units. An unseen level gets its factor's training average.

        That would fill a sparse row, so a sparse design with unseen levels ends in more columns,
        each of which stands for a row of `averages`.
        """
        design = self._design
        stored = design.stored if self.sparse else len(self.terms)
        if features.n_rows * stored > MAX_DESIGN_CELLS:
            fewer = "fewer terms" if self.formula else "fewer 'features' or a lower 'polynomial'"
            raise InputError(
                f"The design would hold {features.n_rows:,} rows of {stored:,} values; the limit "
                f"is {MAX_DESIGN_CELLS:,} in all. Use {fewer}."
            )
        if isinstance(design, PlainDesign):
            return design.matrix(features)
        return design.matrix(Values(features, self.contract), self.sparse)

    def offset(self, features: Features, given: Array | None = None) -> Array | None:
        """What the formula's offset(...) adds to each row's score, plus any offset `given`."""
        own = self.formula.offset(Values(features, self.contract)) if self.formula else None
        return given if own is None else own if given is None else given + own

    def findings(self, features: Features, part: str, widths: float = NEW_FILE) -> list[Finding]:
        """What was imputed in these rows, and which of their values the model has never seen."""
        return self.contract.findings(features, part, widths) + self.formula_findings(
            features, part
        )

    def formula_findings(self, features: Features, part: str) -> list[Finding]:
        """Those that the contract cannot know of."""
        variables, values = (
            self.formula.variables if self.formula else (),
            Values(features, self.contract),
        )
        return [finding for variable in variables for finding in variable.findings(values, part)]

    def positions_using(self, column: str) -> list[int]:
        return self._design.positions_using(column)

    def part_using(self, column: str) -> tuple[Encoder, list[int]]:
        """An encoder of only the terms and offsets that read a column, and their positions."""
        part, known = self._design.using(column), self.contract.by_name
        rules = tuple(known.get(name, NumberRule(name)) for name in part.columns)
        contract = replace(self.contract, rules=rules, sparse_columns=())
        is_sparse = self.sparse and part.width >= 3 * part.stored
        return Encoder(contract, 1, is_sparse, part), self.positions_using(column)

    @cached_property
    def _design(self) -> FormulaDesign | PlainDesign:
        return self.formula or PlainDesign(self.contract, self.polynomial, self.sparse)


def _are_many(columns: int, stored: int, rows: int) -> bool:
    is_long = rows * columns >= _LONG and columns >= max(SPARSE_FROM / 5, 5 * stored)
    return is_long or columns >= max(SPARSE_FROM, 3 * stored)


@cache
def _validator() -> TypeAdapter[Encoder]:
    return TypeAdapter(Encoder)
