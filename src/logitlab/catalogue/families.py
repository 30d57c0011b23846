"""The values of `family` and `link`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FamilyListing:
    links: dict[str, str]  # each with the place of its class; the first is the default
    task: str = "regression"
    is_least_squares: bool = False
    is_for_counts: bool = False
    kind: str = "kinds.base:Kind"  # the place of what fits it as a glm
    extends: str | None = None  # the family that it becomes where a parameter of its own is zero
    takes_row_updates: bool = True  # a solver may take one row at a time


FAMILIES = {
    "gaussian": FamilyListing(
        {"identity": "core.families.gaussian:Gaussian"}, is_least_squares=True
    ),
    "binomial": FamilyListing(
        {
            "logit": "core.families.binomial:Logit",
            "probit": "core.families.binomial:Probit",
            "cloglog": "core.families.binomial:Cloglog",
        },
        task="binary",
    ),
    "poisson": FamilyListing({"log": "core.families.poisson:Poisson"}, is_for_counts=True),
    "negative_binomial": FamilyListing(
        {"log": "core.families.negative_binomial:NegativeBinomial"},
        is_for_counts=True,
        kind="kinds.negative_binomial:Overdispersed",
        extends="poisson",
        takes_row_updates=False,
    ),
    "gamma": FamilyListing(
        {"log": "core.families.gamma:GammaLog", "inverse": "core.families.gamma:GammaInverse"}
    ),
}
