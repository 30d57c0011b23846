"""The keys of one fit: what `logitlab.fit` takes, and what each point of a sweep is."""

from collections.abc import Callable, Container
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from logitlab.config.schema import Section, Text

# The first link of a family is its default.
LINKS = {
    "gaussian": ("identity",),
    "binomial": ("logit", "probit", "cloglog"),
    "poisson": ("log",),
    "gamma": ("log", "inverse"),
}


class Settings(Section):
    """A model and how to fit it."""

    kind: Literal[
        "logistic", "perceptron", "one_vs_rest", "softmax", "firth", "linear", "local", "glm"
    ] = Field("logistic", description="The model.")
    base: Literal["logistic", "perceptron"] = Field(
        "logistic", description="What one_vs_rest fits for each class."
    )
    family: Literal["gaussian", "binomial", "poisson", "gamma"] = Field(
        "gaussian", description="The distribution of a glm."
    )
    link: Literal["identity", "logit", "probit", "cloglog", "log", "inverse"] | None = Field(
        None, description="The link of a glm; by default canonical, but log for gamma."
    )
    tau: float = Field(1.0, gt=0, description="The bandwidth of local regression.")
    solver: Literal["auto", "gd", "sgd", "newton", "lbfgs", "normal", "qr"] = Field(
        "auto", description="A textbook method, or auto: the fastest route to the same answer."
    )
    l2: float = Field(0.0, ge=0, description="Adds l2/2 times the squared slopes to the mean loss.")
    l1: float = Field(0.0, ge=0, description="Adds l1 times the absolute slopes to the mean loss.")
    weka_ridge: float | None = Field(None, ge=0, description="Weka's -R: l2 = 2R/n.")
    standardize: bool = Field(True, description="Solver, penalty and tau see scaled columns.")
    intercept: bool = Field(True, description="Whether to fit an intercept.")
    reference_class: Text | None = Field(None, description="The class that softmax holds at zero.")
    max_iter: int | None = Field(None, ge=-1, description="Iterations or epochs; -1 has no cap.")
    tol: float | None = Field(
        None, ge=0, description="Stop this many standard errors from the optimum; 0 never stops."
    )
    learning_rate: float | None = Field(None, gt=0, description="By default from the curvature.")
    step: Literal["fixed", "normalized", "line_search"] = Field(
        "fixed", description="How gd chooses its step."
    )
    batch_size: int = Field(1, ge=1, description="Rows per sgd update.")
    schedule: Literal["constant", "decay"] = Field("decay", description="The sgd learning rate.")
    shuffle: bool = Field(True, description="Visit rows in a new order each epoch.")
    average: bool = Field(True, description="sgd reports the average of its recent iterates.")
    pocket: bool = Field(True, description="The perceptron keeps the best weights seen.")
    threshold: float = Field(
        0.5, gt=0, lt=1, description="Predict the positive label above this probability."
    )

    @property
    def is_perceptron(self) -> bool:
        return (self.base if self.kind == "one_vs_rest" else self.kind) == "perceptron"

    @property
    def has_solver(self) -> bool:
        return not self.is_perceptron and self.kind != "local"

    @property
    def loss_name(self) -> str:
        if self.is_perceptron:
            return "perceptron"
        match self.kind:
            case "softmax":
                return "softmax"
            case "linear" | "local":
                return "gaussian/identity"
            case "glm":
                return f"{self.family}/{self.link or LINKS[self.family][0]}"
        return "binomial/logit"

    @property
    def is_binary(self) -> bool:
        """Whether one score decides between two labels."""
        two_way = self.loss_name.startswith(("binomial", "perceptron"))
        return two_way and self.kind != "one_vs_rest"

    def penalty(self, n: float) -> float:
        """The l2 strength on `n` training rows."""
        return self.l2 if self.weka_ridge is None else 2 * self.weka_ridge / n

    def changed(self) -> dict[str, Any]:
        """The keys that are not at their default."""
        return self.model_dump(exclude_defaults=True)

    def idle_keys(self, among: Container[str]) -> dict[str, str]:
        """The keys `among` those given that have no effect here, each with where it has one."""
        return {
            key: where
            for keys, (applies, where) in _USES.items()
            for key in keys
            if key in among and not applies(self)
        }

    @model_validator(mode="after")
    def _choices_agree(self) -> Self:
        if self.kind == "glm" and self.link not in (None, *LINKS[self.family]):
            links = " or ".join(LINKS[self.family])
            raise ValueError(f"family '{self.family}' takes the link {links}, not '{self.link}'.")
        if self.solver in ("normal", "qr") and self.loss_name != "gaussian/identity":
            raise ValueError(f"solver '{self.solver}' is for 'kind: linear' only.")
        if self.kind == "firth" and self.solver == "sgd":
            raise ValueError("Firth's penalty is no sum over rows, so solver 'sgd' cannot fit it.")
        if self.l2 and self.weka_ridge is not None:
            raise ValueError("give 'l2' or 'weka_ridge', not both.")
        if self.max_iter == -1 and self.tol == 0:
            raise ValueError("'max_iter: -1' with 'tol: 0' would never stop.")
        return self


def _iterates(s: Settings) -> bool:
    return s.kind != "local" and s.solver not in ("normal", "qr")


_USES: dict[tuple[str, ...], tuple[Callable[[Settings], bool], str]] = {
    ("base",): (lambda s: s.kind == "one_vs_rest", "kind: one_vs_rest"),
    ("family", "link"): (lambda s: s.kind == "glm", "kind: glm"),
    ("tau",): (lambda s: s.kind == "local", "kind: local"),
    ("reference_class",): (lambda s: s.kind == "softmax", "kind: softmax"),
    ("solver",): (lambda s: s.has_solver, "kinds other than perceptron and local"),
    ("l2", "weka_ridge"): (
        lambda s: not s.is_perceptron and s.kind != "firth",
        "kinds other than perceptron and firth",
    ),
    ("max_iter", "tol"): (_iterates, "solvers that iterate"),
    ("learning_rate",): (
        lambda s: s.is_perceptron or s.solver in ("gd", "sgd"),
        "solver: gd, solver: sgd and the perceptron",
    ),
    ("step",): (lambda s: s.solver == "gd", "solver: gd"),
    ("batch_size", "schedule", "average"): (lambda s: s.solver == "sgd", "solver: sgd"),
    ("shuffle",): (
        lambda s: s.is_perceptron or s.solver == "sgd",
        "solver: sgd and the perceptron",
    ),
    ("pocket",): (lambda s: s.is_perceptron, "the perceptron"),
    ("threshold",): (
        lambda s: s.is_binary and not s.is_perceptron,
        "models that give the probability of one of two labels",
    ),
}
