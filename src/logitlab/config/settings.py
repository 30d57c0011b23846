"""The keys of one fit: what `logitlab.fit` takes, and what each point of a sweep is."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from logitlab.catalogue.families import FAMILIES, FamilyListing
from logitlab.catalogue.kinds import KINDS, KindListing
from logitlab.catalogue.solvers import OWN, SOLVERS, SolverListing
from logitlab.config.formula.terms import formula_from
from logitlab.config.own import Arguments, SolverName
from logitlab.config.schema import Section, Text, Texts, as_flag, as_number, listed_in
from logitlab.config.start import Start
from logitlab.errors import InputError, listing


def _class_weights(given: Any) -> Any:
    if given in (None, "none", "balanced"):
        return None if given == "none" else given
    if not (isinstance(given, dict) and given):
        raise ValueError(
            f"expected balanced, or weights by label such as {{yes: 5}}, not {given!r}."
        )
    for label, weight in given.items():
        if not 0 < as_number(str(weight)) < float("inf"):
            raise ValueError(f"the weight of '{label}' must be a number above 0, not {weight!r}.")
    return given


ClassWeight = Annotated[
    Literal["balanced"] | dict[Text, float] | None, BeforeValidator(_class_weights)
]


def _formula(text: str) -> str:
    try:
        formula_from(text)
    except InputError as error:
        raise ValueError(f"in '{text}', {error}") from None
    return text


class Settings(Section):
    """A model and how to fit it."""

    place = "a model"

    kind: Annotated[str, *listed_in(KINDS)] = Field("logistic", description="The model.")
    formula: Annotated[Text, AfterValidator(_formula)] | None = Field(
        None, description="The terms in R's syntax, such as y ~ a*b + log(c); by default all."
    )
    base: Literal["logistic", "perceptron"] = Field(
        "logistic", description="What one_vs_rest fits for each class."
    )
    family: Annotated[str, *listed_in(FAMILIES)] = Field(
        "gaussian", description="The distribution of a glm."
    )
    link: str | None = Field(
        None,
        description="The link of a glm; by default canonical, but log for gamma.",
        examples=sorted({link for family in FAMILIES.values() for link in family.links}),
    )
    tau: float = Field(1.0, gt=0, description="The bandwidth of local regression.")
    solver: SolverName = Field(
        "auto", description="auto is the fastest; or a textbook method, or your own FILE.py:NAME."
    )
    options: Arguments = Field({}, description="The keyword arguments of your own solver.")
    start: Start = Field(None, description="zero, random, or the intercept and then the slopes.")
    l1: float = Field(0.0, ge=0, description="Adds l1 times the absolute slopes to the mean loss.")
    l1_ratio: float | None = Field(
        None, gt=0, le=1, description="In place of l2: l2 = l1·(1 − l1_ratio)/l1_ratio."
    )
    l2: float = Field(0.0, ge=0, description="Adds l2/2 times the squared slopes to the mean loss.")
    weka_ridge: float | None = Field(None, ge=0, description="Weka's -R: l2 = 2R/n.")
    unpenalised: Texts = Field([], description="Columns that no penalty touches.")
    class_weight: ClassWeight = Field(
        None, description="balanced, or a weight by label. It weighs the loss only."
    )
    errors: Literal["auto", "classical", "robust"] = Field(
        "auto", description="auto is robust or clustered wherever classical errors do not hold."
    )
    effects: Annotated[bool | Texts, BeforeValidator(as_flag)] = Field(
        False, description="Columns, or true: average marginal effects."
    )
    crude: bool = Field(False, description="Also fit each term alone, on the same rows.")
    standardize: bool = Field(True, description="Solver, penalty and tau see scaled columns.")
    intercept: bool = Field(True, validate_default=True, description="Whether to fit an intercept.")
    reference_class: Text | None = Field(None, description="The class that softmax holds at zero.")
    max_iter: int | None = Field(None, ge=-1, description="Iterations or epochs; -1 has no cap.")
    max_updates: int | None = Field(
        None, ge=0, lt=2**62, description="Stop sgd or the perceptron after so many updates."
    )
    trace: Literal["epochs", "updates"] | None = Field(
        None, description="What sgd and the perceptron record; updates if max_updates is given."
    )
    tol: float | None = Field(
        None, ge=0, description="Stop this many standard errors from the optimum; 0 never stops."
    )
    learning_rate: float | None = Field(None, gt=0, description="By default from the curvature.")
    step: Literal["fixed", "normalized", "line_search"] = Field(
        "fixed", description="How gd chooses its step."
    )
    line_search: bool = Field(True, description="Without it, newton takes every step in full.")
    batch_size: int = Field(1, ge=1, description="Rows per sgd update.")
    schedule: Literal["constant", "decay"] = Field("decay", description="The sgd learning rate.")
    shuffle: bool = Field(True, description="Visit rows in a new order each epoch.")
    average: bool = Field(True, description="sgd reports the average of its recent iterates.")
    pocket: bool = Field(True, description="The perceptron keeps the best weights seen.")
    threshold: float = Field(
        0.5, gt=0, lt=1, description="Predict the positive label above this probability."
    )

    @property
    def kind_listing(self) -> KindListing:
        return KINDS[self.kind]

    @property
    def member_listing(self) -> KindListing:
        """Of what is fitted to each response: the kind itself, or its `base`."""
        return KINDS[self.base] if "base" in self.kind_listing.keys else self.kind_listing

    @property
    def family_listing(self) -> FamilyListing | None:
        member = self.member_listing
        return FAMILIES.get(self.family if "family" in member.keys else member.family or "")

    @property
    def solver_listing(self) -> SolverListing | None:
        """None for a kind that has a method of its own."""
        return SOLVERS.get(self.solver, OWN) if "solver" in self.member_listing.keys else None

    @property
    def task(self) -> str:
        family = self.family_listing
        return self.kind_listing.task or (family.task if family else "regression")

    @property
    def has_probabilities(self) -> bool:
        return self.task != "regression" and self.member_listing.has_probabilities

    @property
    def takes_proportions(self) -> bool:
        """A family of two labels also takes their shares, where it is asked for by name."""
        return self.task == "binary" and "family" in self.kind_listing.keys

    @property
    def is_least_squares(self) -> bool:
        return bool(self.family_listing and self.family_listing.is_least_squares)

    @property
    def is_by_row(self) -> bool:
        """Whether its iterations are epochs, each of many updates."""
        return "max_updates" in (self.solver_listing or self.member_listing).keys

    @property
    def runs_on_spark(self) -> bool:
        solver = self.solver_listing
        needs_rows = solver and (solver.is_by_row or solver.runs_users_code)
        return self.member_listing.runs_on_spark and not needs_rows

    @property
    def shares_starts(self) -> bool:
        """Whether a neighbour's optimum may be its start: only if it runs on to its own."""
        solver, steering = self.solver_listing, (self.tol, self.max_iter, self.start)
        return bool(solver and solver.shares_starts) and steering == (None, None, None)

    @property
    def likelihood(self) -> tuple[Any, ...]:
        """Equal for models that differ only in their terms, or in how they are fitted."""
        family = self.family_listing
        link = family and family.links[self.link or next(iter(family.links))]
        kind = self.kind_listing
        # logistic and a binomial glm are one model, but Firth's is another.
        own = kind.place if kind.task or not kind.is_sum_over_rows else None
        return own, link, self.class_weight, self.reference_class

    @property
    def design_formula(self) -> str | None:
        """The formula with all that decides its terms: without an intercept, a factor has more."""
        if self.formula and not self.intercept and formula_from(self.formula).outline.has_intercept:
            return f"{self.formula} - 1"
        return self.formula

    def strength(self, n: float) -> tuple[float, float]:
        """l1 and l2, on `n` training rows."""
        if self.l1_ratio is not None:
            return self.l1, self.l1 * (1 - self.l1_ratio) / self.l1_ratio
        return self.l1, self.l2 if self.weka_ridge is None else 2 * self.weka_ridge / n

    def changed(self) -> dict[str, Any]:
        """The keys that are not at their default."""
        return self.model_dump(exclude_defaults=True)

    @field_validator("intercept")
    @classmethod
    def _unless_removed(cls, intercept: bool, others: ValidationInfo) -> bool:
        formula = others.data.get("formula")
        return intercept and (not formula or formula_from(formula).outline.has_intercept)

    @model_validator(mode="after")
    def _choices_agree(self) -> Self:
        links = FAMILIES[self.family].links
        if "link" in self.member_listing.keys and self.link not in (None, *links):
            known = " or ".join(links)
            raise ValueError(f"family '{self.family}' takes the link {known}, not '{self.link}'.")
        ridges = {"l2": self.l2 or None, "weka_ridge": self.weka_ridge, "l1_ratio": self.l1_ratio}
        if len(keys := [key for key, value in ridges.items() if value is not None]) > 1:
            raise ValueError(f"give '{keys[0]}' or '{keys[1]}', not both.")
        if self.max_iter == -1 and self.tol == 0 and self.max_updates is None:
            raise ValueError("'max_iter: -1' with 'tol: 0' would never stop.")
        if self.max_iter == -1 and not self.line_search:
            raise ValueError("'max_iter: -1' with 'line_search: false' might never stop.")
        has_offset = self.formula and formula_from(self.formula).outline.offsets
        if has_offset and not self.kind_listing.takes_offset:
            raise ValueError(f"'kind: {self.kind}' has no single score to add an offset to.")
        if self.errors == "robust" and not self.member_listing.has_robust_errors:
            raise ValueError(f"'kind: {self.kind}' has no robust errors. Leave out 'errors'.")
        if self.kind_listing.is_ordinal and not self.intercept:
            raise ValueError(
                f"the cuts of '{self.kind}' are its intercepts. Leave 'intercept' out."
            )
        if (solver := self.solver_listing) and (fault := self._fault_of(solver)):
            raise ValueError(f"solver '{self.solver}' {fault}")
        return self

    def _fault_of(self, solver: SolverListing) -> str | None:
        family, member = self.family_listing, self.member_listing
        if solver.needs_least_squares and not self.is_least_squares:
            return "is for 'kind: linear' only."
        if (solver.is_by_row or solver.runs_users_code) and not member.is_sum_over_rows:
            return f"cannot fit '{self.kind}', whose objective is no sum over rows."
        if solver.runs_users_code and member.is_ordinal:
            return f"cannot fit '{self.kind}', whose cuts must stay in order. Use one of ours."
        if solver.is_by_row and not all(x.takes_row_updates for x in (member, family) if x):
            what = self.family if member.takes_row_updates else self.kind
            return f"cannot fit '{what}' one row at a time. Use another solver."
        if self.l1 and "l1" in member.keys and not solver.takes_l1:
            able = listing(name for name, other in SOLVERS.items() if other.takes_l1)
            return f"cannot fit 'l1', which has a kink at zero. These can: {able}."
        if solver.is_by_row and self.unpenalised:
            return "shrinks all slopes alike, so it takes no 'unpenalised'. Use another solver."
        return None
